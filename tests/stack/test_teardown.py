"""Deleting the stack. This file's name puts it after the others that use that stack."""

from tests.stack.emulator import STACK, eventually


def test_schedules_go_with_the_stack_and_the_data_stays(aws, stack, organisation):
    def scheduled():
        return [each["Name"] for each in aws.client("scheduler").list_schedules(GroupName=STACK)["Schedules"]]

    monitor = organisation("last").call("POST", "/v1/monitors", {"name": "last", "script": "1", "interval": 3600})
    eventually(lambda: monitor["ref"] in scheduled())
    aws.client("cloudformation").delete_stack(StackName=STACK)
    eventually(lambda: not scheduled())
    assert aws.client("dynamodb").describe_table(TableName=stack["Table"])["Table"]["DeletionProtectionEnabled"]
    assert aws.client("kms").describe_key(KeyId=stack["VaultKey"])["KeyMetadata"]["Enabled"]
