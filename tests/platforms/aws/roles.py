"""template.yaml's values and roles, read closely enough to say whether a role may make a call.

No emulator enforces dynamodb:LeadingKeys or a KMS encryption context, and those are what keep the functions apart.
"""

import re
from fnmatch import fnmatchcase

from tests.dynamo import template

TRANSACTED = {"Put": "PutItem", "Delete": "DeleteItem", "Update": "UpdateItem", "ConditionCheck": "ConditionCheckItem"}


def resolve(node, names):
    """`names` has what Ref, GetAtt and Sub look up."""
    match node:
        case {"Ref": name} | {"GetAtt": name}:
            return names[name]
        case {"Sub": text}:
            return re.sub(r"\$\{(.+?)\}", lambda found: names[found[1]], text)
        case {"If": [condition, then, otherwise]}:
            left, right = resolve(template()["Conditions"][condition]["Equals"], names)
            return resolve(then if left == right else otherwise, names)
        case dict():
            return {key: resolve(value, names) for key, value in node.items()}
        case list():
            return [resolve(value, names) for value in node]
    return node


def properties(name):
    return template()["Resources"][name]["Properties"]


def statements_of(function, names):
    role = properties(properties(function)["Role"]["GetAtt"].removesuffix(".Arn"))
    policies = role["Policies"] + [properties(policy["Ref"]) for policy in role["ManagedPolicyArns"]]
    return [resolve(each, names) for policy in policies for each in policy["PolicyDocument"]["Statement"]]


def _partition(request):
    return (request.get("Item") or request.get("Key") or {"p": request["ExpressionAttributeValues"][":partition"]})["p"]


def needs(service, operation, request, names):
    """The actions that a call is authorised as, each with its resource and its condition keys."""
    match service, operation:
        case "dynamodb", "TransactWriteItems":
            # The strictest reading of AWS's guide: each action is judged with every partition of its transaction.
            actions = [each for action in request["TransactItems"] for each in action.items()]
            context = {"dynamodb:LeadingKeys": [_partition(body)["S"] for _, body in actions]}
            for kind, _ in actions:
                yield f"dynamodb:{TRANSACTED[kind]}", names["Table.Arn"], context
        case "dynamodb", "Query" if "IndexName" in request:
            yield "dynamodb:Query", f"{names['Table.Arn']}/index/{request['IndexName']}", {}
        case "dynamodb", _:
            batch = request.get("RequestItems", {}).get(names["Table"])
            keys = [key["p"] for key in batch["Keys"]] if batch else [_partition(request)]
            yield f"dynamodb:{operation}", names["Table.Arn"], {"dynamodb:LeadingKeys": [key["S"] for key in keys]}
        case "sqs", _:
            queue = next(name for name, value in names.items() if value == request["QueueUrl"])
            yield f"sqs:{operation.removesuffix('Batch')}", names[f"{queue}.Arn"], {}
        case "kms", _:
            context = {f"kms:EncryptionContext:{key}": value for key, value in request["EncryptionContext"].items()}
            yield f"kms:{operation}", request["KeyId"], context
        case "scheduler", _:
            prefix = f"arn:aws:scheduler:{names['AWS::Region']}:{names['AWS::AccountId']}:schedule"
            yield f"scheduler:{operation}", f"{prefix}/{request['GroupName']}/{request['Name']}", {}
            if "Target" in request:
                yield "iam:PassRole", request["Target"]["RoleArn"], {"iam:PassedToService": "scheduler.amazonaws.com"}
        case _:
            yield {
                ("events", "PutEvents"): ("events:PutEvents", names["Bus.Arn"], {}),
                ("lambda", "GetAccountSettings"): ("lambda:GetAccountSettings", "*", {}),
                ("lambda", "Invoke"): ("lambda:InvokeFunction", request.get("FunctionName"), {}),
            }[service, operation]


HOLDS = {
    "ForAllValues:StringLike": lambda found, wanted: all(_matches(value, wanted) for value in found or ()),
    "StringEquals": lambda found, wanted: found == wanted,
    "Null": lambda found, wanted: (found is None) == (wanted == "true"),
}


def _matches(value, patterns):
    return any(fnmatchcase(value, pattern) for pattern in ([patterns] if isinstance(patterns, str) else patterns))


def allows(statements, action, resource, context):
    return any(
        _matches(action, statement["Action"])
        and _matches(resource, statement["Resource"])
        and all(
            HOLDS[operator](context.get(key), wanted)
            for operator, keys in statement.get("Condition", {}).items()
            for key, wanted in keys.items()
        )
        for statement in statements
    )
