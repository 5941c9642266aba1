"""The service as a conformance scenario's client: a script calls the suite's server, after any sign-in it needs."""

import json
import os
import re
import sys

import requests

from wakewhen.client import Client, Refusal

url, name = sys.argv[1], re.sub(r"\W", "_", os.environ["MCP_CONFORMANCE_SCENARIO"])
given = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))

with Client() as client, requests.Session() as browser:
    browser.trust_env = False
    client.put_app(name, url, read_only_tools=["test-tool"])
    if "client_id" in given:
        try:
            client.begin_app_login(name)
        except Refusal as refusal:
            issuer = re.search(r"http://[\w.:]+", refusal.message)[0]
        registered = {"issuer": issuer, "clientId": given["client_id"], "clientSecret": given["client_secret"]}
        client.put_app(name, url, read_only_tools=["test-tool"], oauth_client=registered)
    for _ in range(3):
        error = client.preview({"name": name, "script": f"tools.{name}['test-tool']()"})["error"]
        if error is None or error["code"] != "sign_in_required":
            sys.exit(error and error["message"])
        approved = browser.get(client.begin_app_login(name)["url"], allow_redirects=False)
        client.finish_app_login(name, approved.headers["Location"])
