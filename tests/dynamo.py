"""The DynamoDB store on moto, with the table that template.yaml defines."""

import os
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import yaml
from botocore.httpsession import URLLib3Session
from moto import mock_aws
from moto.core.botocore_stubber import BotocoreStubber
from moto.core.models import responses_mock

from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.dynamo import DynamoStore
from wakewhen.storage.items import PENDING, Put

ROOT = Path(__file__).parent.parent
TABLE = "wakewhen"
NO_ACCOUNT = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


class TemplateLoader(yaml.SafeLoader):
    """Reads `!Ref x` as {"Ref": "x"}, and the other intrinsic functions likewise."""

    def intrinsic(self, name, node):
        untagged = type(node)(self.resolve(type(node), "", (False, False)), node.value)
        return {name: self.construct_object(untagged, deep=True)}


TemplateLoader.add_multi_constructor("!", TemplateLoader.intrinsic)


@cache
def template():
    return yaml.load((ROOT / "template.yaml").read_text(), TemplateLoader)


def create_table(dynamodb, name=TABLE):
    table = template()["Resources"]["Table"]["Properties"]
    shape = ("BillingMode", "AttributeDefinitions", "KeySchema", "GlobalSecondaryIndexes")
    dynamodb.create_table(TableName=name, **{part: table[part] for part in shape})


_send, _turn = URLLib3Session.send, threading.RLock()


def _send_on_loopback(session, request):
    assert urlsplit(request.url).hostname in ("127.0.0.1", "localhost"), f"a call to {request.url} outlived its mock"
    return _send(session, request)


# For good, since a thread that a failed test left behind would otherwise go on to the real AWS.
URLLib3Session.send = _send_on_loopback


@contextmanager
def mocked_aws():
    """Inside this, `client` gives fresh clients of an empty account. moto is not thread-safe, so calls take turns."""
    answer = BotocoreStubber.__call__

    def in_turn(*arguments, **options):
        with _turn:
            return answer(*arguments, **options)

    client.cache_clear()
    with (
        mock.patch.dict(os.environ, NO_ACCOUNT),
        mock.patch.object(BotocoreStubber, "__call__", in_turn),
        mock_aws(config={"core": {"reset_boto3_session": False}}),
    ):
        # moto also takes over requests, with which the product fetches from the tests' own sites.
        responses_mock.stop()
        yield
    client.cache_clear()


class MotoStore(DynamoStore):
    """Adds the event feed that SqliteStore has."""

    def __init__(self, feed):
        self.client = client("dynamodb")
        super().__init__(self.client, TABLE)
        self._feed = feed

    def write(self, *changes, sync=True):
        super().write(*changes, sync=sync)
        for change in changes:
            if isinstance(change, Put) and change.item.due and change.item.due.lane == PENDING:
                self._feed(change.item)


@contextmanager
def dynamo_store(feed=lambda item: None):
    """An empty store. `feed` is told of each pending item once it is committed."""
    with mocked_aws():
        create_table(client("dynamodb"))
        yield MotoStore(feed)
