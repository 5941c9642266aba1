import json
import subprocess

import pytest

from tests.served import COMMAND, Served
from wakewhen.platforms.local.allow_list import parse_entry


def allow(served, *arguments):
    return json.loads(subprocess.check_output([*COMMAND, "allow", "--json", *arguments], env=served.env))["allowed"]


def test_a_dev_server_is_allowed_and_removed_without_a_restart(tmp_path, site):
    def refusal(url, seconds=30):
        body = {"url": url, "conditions": [{"id": "c", "type": "content_changed"}], "intervalSeconds": seconds}
        return served.call("POST", "/v1/watches", {**body, "ttlSeconds": 600}).json().get("error")

    url, entry = site.serve("/", "one"), f"localhost:{site.port}"
    with Served(tmp_path, WAKEWHEN_ALLOW_HOSTS=None, WAKEWHEN_MIN_INTERVAL_SECONDS=None) as served:
        assert f"`wakewhen allow 127.0.0.1:{site.port}`" in refusal(url)["message"]
        assert allow(served, entry) == allow(served) == [entry]
        watch = served.watch(url, intervalSeconds=1)
        site.serve("/", "two")
        assert [event["kind"] for event in served.events(watch, timeout=15)] == ["poll.triggered"]

        assert refusal(served.url)["code"] == "url_forbidden"
        assert "30 or more" in refusal(served.url, seconds=1)["message"]

        assert allow(served, "--remove", entry) == []
        (failed,) = served.events(watch, after=1, timeout=30)
        assert "url_forbidden" in json.dumps(failed)


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("[::1]:3000", "localhost:3000"),
        ("http://LOCALHOST:5173/app", "localhost:5173"),
        ("https://Wiki.Internal.", "wiki.internal:443"),
        ("[fd00:0::7]:80", "[fd00::7]:80"),
    ],
)
def test_an_entry_has_one_form(text, entry):
    assert parse_entry(text) == entry


@pytest.mark.parametrize(
    "text", ["localhost", "3000", ":80", "a:0", "a:70000", "*:80", "10.0.0.0/8:80", "a b:1", "u@a:1"]
)
def test_anything_but_one_host_and_port_is_refused(text):
    with pytest.raises(ValueError, match="not one host and port"):
        parse_entry(text)
