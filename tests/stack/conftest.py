"""The real template, built by SAM and deployed to ministack with IAM enforced. `make test-stack` runs these."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.site import Site
from tests.stack.emulator import ARCHITECTURE, PARAMETERS, STACK, Api, Emulator, sam, wakewhen
from tests.subscriber import Receiver


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    """The builds and the unpacked layers are too large to leave behind."""
    folder = tmp_path_factory.mktemp("stack")
    yield folder
    # One by one, their files can take minutes to delete.
    with ThreadPoolExecutor(32) as pool:
        for folders in ("*/Core/python/*", "*/python/*", "*"):
            list(pool.map(partial(shutil.rmtree, ignore_errors=True), folder.glob(folders)))


@pytest.fixture(scope="session")
def built(scratch):
    """From an architecture to the folder of its artifacts."""

    def build(architecture=ARCHITECTURE):
        folder = scratch / architecture
        if not folder.exists():
            sam("build", "--build-dir", folder, "--parameter-overrides", f"Architecture={architecture}")
        return folder

    return build


@pytest.fixture(scope="session")
def receiver(scratch):
    """An https endpoint whose certificate the functions trust. The test that uses it opens it."""
    return Receiver(scratch)


@pytest.fixture(scope="session")
def aws(scratch, receiver):
    with Emulator(scratch, REQUESTS_CA_BUNDLE=receiver.ca_file) as emulator:
        yield emulator


def statements_of(iam, role):
    documents = [iam.get_role_policy(RoleName=role, PolicyName="own")["PolicyDocument"]]
    for policy in iam.list_attached_role_policies(RoleName=role)["AttachedPolicies"]:
        latest = iam.get_policy(PolicyArn=policy["PolicyArn"])["Policy"]["DefaultVersionId"]
        version = iam.get_policy_version(PolicyArn=policy["PolicyArn"], VersionId=latest)
        documents.append(version["PolicyVersion"]["Document"])
    return [statement for document in documents for statement in document["Statement"]]


def for_ministack(statements, stack_name):
    """Restate the rights that ministack misjudges. tests/platforms/aws checks them as the template has them."""
    for statement in statements:
        # IAM has no action for a batch: SendMessage covers it.
        if "sqs:SendMessage" in statement["Action"]:
            yield {**statement, "Action": "sqs:SendMessageBatch"}
        # It takes every schedule to be in the default group.
        if "scheduler:CreateSchedule" in statement["Action"]:
            yield {**statement, "Resource": statement["Resource"].replace(f"/{stack_name}/", "/default/")}
        # It has no condition keys for an encryption context.
        if {"kms:Decrypt", "kms:GenerateDataKey"} & set(statement["Action"]):
            yield {part: value for part, value in statement.items() if part != "Condition"}


@pytest.fixture(scope="session")
def deploy(aws):
    """Creates or updates a stack from built artifacts, and returns its resources."""

    def deploy(name, artifacts):
        # With the default quota of tool calls, a monitor that makes one is slowed to a check every 43 s.
        parameters = PARAMETERS | {"AllowHosts": "127.0.0.1", "MinIntervalSeconds": 0, "MaxDailyToolCalls": 100_000}
        stack, iam = aws.deploy(name, artifacts / "template.yaml", parameters), aws.client("iam")
        for role in (stack["CheckRole"], stack["DeliverRole"], stack["DispatchRole"], stack["SweepRole"]):
            policy = {"Version": "2012-10-17", "Statement": list(for_ministack(statements_of(iam, role), name))}
            iam.put_role_policy(RoleName=role, PolicyName="ministack", PolicyDocument=json.dumps(policy))
        return stack

    return deploy


@pytest.fixture(scope="session")
def stack(deploy, built):
    return deploy(STACK, built())


@pytest.fixture(scope="session")
def organisation(aws, stack, scratch):
    """From a name to the API with a new organisation's first key."""

    def create(name):
        printed = wakewhen("org", "create", name, "--stack", STACK, "--json", folder=scratch / name)
        return Api(aws, stack["Gateway"], json.loads(printed)["key"])

    return create


@pytest.fixture(scope="session")
def site():
    with Site() as site:
        yield site
