"""The console's sign-in link."""

import pytest

from wakewhen.model.limits import DAY, MINUTE


def code_for(world, key=...):
    place, _, code = world.ok("POST", "/v1/sign-in-links", key=key)["url"].partition("#code=")
    assert place == "http://wakewhen.test/console"
    return {"code": code}


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
def test_a_code_works_once_and_gives_a_token_that_acts_as_the_key(make_world, store):
    world = make_world(store)
    code = code_for(world)
    world.refused(401, "GET", "/v1/whoami", key=code["code"])
    token = world.ok("POST", "/v1/sessions", code, key=None)["key"]
    assert token != world.admin
    assert world.ok("GET", "/v1/whoami", key=token) == world.ok("GET", "/v1/whoami")
    assert "has been used" in world.refused(401, "POST", "/v1/sessions", code, key=None)["message"]


def test_codes_and_tokens_expire_but_the_watches_stay(world):
    late, token = code_for(world), world.ok("POST", "/v1/sessions", code_for(world), key=None)["key"]
    watch = world.watch(key=token)
    world.now += 16 * MINUTE
    world.refused(401, "POST", "/v1/sessions", late, key=None)
    world.now += 7 * DAY
    world.refused(401, "GET", watch.path, key=token)
    assert world.ok("GET", watch.path)["status"] == "active"


@pytest.mark.parametrize(("method", "action"), [("POST", "/rotate"), ("DELETE", "")])
def test_codes_and_tokens_end_with_their_key(world, method, action):
    issued = world.ok("POST", "/v1/keys", {"user": "dev"})
    unused = code_for(world, issued["key"])
    token = world.ok("POST", "/v1/sessions", code_for(world, issued["key"]), key=None)["key"]
    world.ok(method, f"/v1/keys/{issued['id']}{action}")
    world.refused(401, "GET", "/v1/whoami", key=token)
    world.refused(401, "POST", "/v1/sessions", unused, key=None)
