import gzip
import html

import pytest

from tests.net.loopback import failure_of
from wakewhen.net.ports import Fetch

CLOUDFLARE = "<title>Just a moment...</title><script>window._cf_chl_opt={}</script>"
ANUBIS = '<script id="anubis_challenge" type="application/json">{}</script><script src="/.within.website/x.mjs">'
IMPERVA = '<iframe id="main-iframe" src="/_Incapsula_Resource?a=1&incident_id=2"></iframe>'
DATADOME = "<p id=\"cmsg\">Enable JS</p><script>var dd={'host':'geo.captcha-delivery.com'}</script>"


@pytest.mark.parametrize(
    ("status", "body", "headers", "vendor"),
    [
        (403, "", {"CF-Mitigated": "challenge"}, "Cloudflare"),
        (202, "", {"x-amzn-waf-action": "challenge"}, "AWS WAF"),
        (429, "", {"x-vercel-mitigated": "challenge"}, "Vercel"),
        (503, CLOUDFLARE, {}, "Cloudflare"),
        (403, gzip.compress(DATADOME.encode(), mtime=0), {"Content-Encoding": "gzip"}, "DataDome"),
        (200, ANUBIS, {}, "Anubis"),
        (200, IMPERVA, {}, "Imperva"),
    ],
)
def test_a_challenge_is_blocked(web, site, status, body, headers, vendor):
    failure = failure_of(web.fetch, Fetch(site.serve("/", body, status, headers=headers)))
    assert failure.code == "blocked"
    assert vendor in failure.message


@pytest.mark.parametrize(
    ("status", "body", "media_type"),
    [
        (200, "<title>Just a moment...</title><p>A song about Cloudflare, captchas and waiting.", "text/html"),
        (200, f"<pre>{html.escape(CLOUDFLARE + ANUBIS + IMPERVA + DATADOME, quote=False)}</pre>", "text/html"),
        (200, '<p>Shop<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>', "text/html"),
        (200, '<p>Shop<script src="/_Incapsula_Resource?a=1"></script><div class="g-recaptcha">', "text/html"),
        (200, CLOUDFLARE, "text/plain"),
        (403, "<h1>Forbidden</h1><p>cloudflare", "text/html"),
    ],
)
def test_a_page_that_only_mentions_one_is_not(web, site, status, body, media_type):
    assert web.fetch(Fetch(site.serve("/", body, status, media_type, {"Server": "cloudflare"}))).status == status
