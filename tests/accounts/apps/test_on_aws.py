"""An app's sign-in through the Lambda functions, each under its own IAM role."""

import httpx2

from tests.accounts.apps.oauth_app import OAuthApp
from tests.platforms.aws.account import Account
from wakewhen.watches.managing.revocation import Revoker


def test_the_check_function_refreshes_tokens_and_the_sweep_revokes(monkeypatch):
    with Account(AllowHosts="127.0.0.1") as account, OAuthApp() as app:
        account.call("PUT", "/v1/apps/crm", {"url": app.url})
        url = account.call("POST", "/v1/apps/crm/login", {"port": None})["url"]
        callback = httpx2.get(url, trust_env=False).headers["Location"]
        account.call("POST", "/v1/apps/crm/login/finish", {"callbackUrl": callback})
        app.access.clear()
        monitor = account.call("POST", "/v1/monitors", {"name": "m", "script": "tools.crm.me()"})
        assert (monitor["firstCheck"]["error"], app.refreshes) == (None, 1)
        assert account.call("GET", "/v1/tools?q=crm")["tools"][0]["sampleResult"]["person"] == "ada"

        monkeypatch.setattr(Revoker, "begin", lambda *_: None)
        account.call("DELETE", "/v1/apps/crm")
        account.advance(60)
        account.invoke("sweep", {})
        assert account.call("GET", f"/v1/watches/{monitor['ref']}")["reason"] == "access revoked"
