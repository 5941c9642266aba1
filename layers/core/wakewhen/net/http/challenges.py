"""Recognising a bot challenge that stands in for the page."""

from collections.abc import Mapping

from wakewhen.model.limits import KB

_HEADERS = {
    "cf-mitigated": "Cloudflare",
    "x-amzn-waf-action": "AWS WAF",
    "x-vercel-mitigated": "Vercel",
    "sg-captcha": "SiteGround",
}
# Every mark must be there. The first is live markup, which a page that writes about the challenge has to escape,
# and none is of the sensor scripts that these vendors add to ordinary pages.
_MARKS = (
    ("Cloudflare", b"<title>Just a moment...</title>", b"_cf_chl_opt"),
    ("Cloudflare", b"<title>Attention Required! | Cloudflare</title>", b'id="cf-wrapper"'),
    ("DataDome", b'<p id="cmsg">', b"captcha-delivery.com"),
    ("HUMAN", b"<title>Access to this page has been denied", b"px-captcha"),
    ("Imperva", b'<iframe id="main-iframe" src="/_Incapsula_Resource', b"incident_id"),
    ("Imperva", b"<title>Pardon Our Interruption</title>", b"reeseSkipExpirationCheck"),
    ("Anubis", b'<script id="anubis_challenge"', b"/.within.website/"),
    ("Fastly", b"<title>Client Challenge</title>", b"/_fs-ch-"),
    ("Sucuri", b"<title>You are being redirected...</title>", b"sucuri_cloudproxy_js"),
    ("DDoS-Guard", b"<title>DDoS-Guard</title>", b"/.well-known/ddos-guard/"),
    ("Amazon", b'<form method="get" action="/errors/validateCaptcha"', b"amzn"),
)
# Challenges that come with a successful status are small, so the usual page is not searched at all.
_SUCCESS_BYTES = 16 * KB
_REFUSALS = (401, 403, 405, 429, 503)


def challenger(status: int, headers: Mapping[str, str], body: bytes) -> str | None:
    """Return the vendor whose challenge this reply is, or None. Header names are in lower case."""
    for header, vendor in _HEADERS.items():
        if headers.get(header, "").lower() in ("challenge", "captcha"):
            return vendor
    suspect = status in _REFUSALS or (status < 300 and len(body) <= _SUCCESS_BYTES)
    if body and suspect and "html" in headers.get("content-type", "html").lower():
        for vendor, markup, mark in _MARKS:
            if markup in body and mark in body:
                return vendor
    return None
