"""A script's GraphQL query through the web app."""

import json


def test_a_script_posts_a_query_but_never_a_mutation(world):
    world.show('{"data": {"open": 3}}')
    monitor = world.monitor("emit(tools.web.get({url: '$PAGE', graphql: {query: '{ open }'}}).data)")
    assert monitor.news()[0]["data"] == {"open": 3}
    refused = world.monitor("tools.web.get({url: '$PAGE', graphql: {query: 'mutation { close }'}})").first
    assert "never writes" in refused["error"]["message"]
    assert [(each.method, json.loads(each.body)) for each in world.site.requests] == [("POST", {"query": "{ open }"})]
