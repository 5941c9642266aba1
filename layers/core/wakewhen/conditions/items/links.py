"""Reduces a link to the part that says which item it leads to."""

import re

_ORIGIN = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#]*)", re.IGNORECASE)
_SESSION = r"(?:sid|\w*sess(?:ion)?_?id|(?:request|tracking)[-_]?id)="
# A short number may be the item's own id, as in `story?sid=12` or `talk?session_id=7`.
_VISIT_PARAMETER = re.compile(
    r"[?&;](?:(?:(?:utm|mtm|pk|mc|hsa)_\w+|\w*clid|_hs\w+|_ga|_gl|igshid|mkt_tok|spm|xtor|trk|ref_src"
    rf"|(?:search|query|impression)[-_]?id)=|{_SESSION}(?!\d{{1,9}}(?:[&#]|$)))[^&#?]*",
    re.IGNORECASE,
)
_PLACE = r"[&/](?:pos(?:ition)?|rank|index|page(?:num)?|ref(?:_?id)?|qid|sr|ts)=[^&#/]*"
"""Parameters that say where and when a search listed the item."""
_TOKEN = re.compile(rf"(?<==)(?=[^&#=]*\d)[\w%-]{{12,}}+|&{_SESSION}\d+|{_PLACE}", re.IGNORECASE)


def is_address(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def canonical(link: str) -> str:
    """Return the link without its scheme, `www.`, final slash, and parameters that track a visit."""
    if origin := _ORIGIN.match(link):
        host = origin[1].lower()
        link = (host.rpartition(":")[0] if host.endswith((":80", ":443")) else host) + link[origin.end() :]
    if "=" not in link:
        return link.rstrip("/")
    address, mark, fragment = _VISIT_PARAMETER.sub("", link).partition("#")
    path, *parameters = re.split("[?&]", address)
    return "&".join([path.rstrip("/"), *sorted(filter(None, parameters))]) + mark + fragment


def without_tokens(link: str) -> str:
    """Return the canonical link, less the parameters that might be issued anew with each request."""
    link = canonical(link)
    return _TOKEN.sub("", link) if "=" in link else link
