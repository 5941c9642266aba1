"""Formats an event for a chat service, so that page text can neither mention anyone nor format anything."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from wakewhen.model.enums import ChatService
from wakewhen.model.values import Json, encode

JSON = {"Content-Type": "application/json"}
LINK_TITLE = "Open the page"

_LOOKALIKES = str.maketrans("<>@[]*_~`", "‹›＠［］∗＿∼ˋ")


class HttpMessage(NamedTuple):
    headers: dict[str, str]
    body: bytes


def inert(text: str) -> str:
    """Replace the characters that chat services act on. This is for a receiver whose markup is not known."""
    return text.translate(_LOOKALIKES)


def chat_message(service: ChatService, summary: str, url: str | None) -> HttpMessage:
    return _FORMATS[service](summary, url and quote(url, safe="%/:?#&=+,;!$'()@~"))


def _slack(summary: str, link: str | None) -> HttpMessage:
    blocks: list[Json] = [{"type": "section", "text": {"type": "plain_text", "text": summary, "emoji": False}}]
    if link:
        text = f"<{link.replace('&', '&amp;')}|{LINK_TITLE}>"
        blocks.append({"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}})
    # `text` is what a phone's notification shows.
    return HttpMessage(JSON, encode({"text": inert(summary), "blocks": blocks, "unfurl_links": False}))


def _discord(summary: str, link: str | None) -> HttpMessage:
    text = re.sub(r"[\\*_~`|<>@#\[\]():-]", r"\\\g<0>", summary)
    # A message holds 2,000 characters, and the angle brackets stop a preview.
    content = f"{text}\n<{link}>" if link and len(text) + len(link) < 1990 else text
    return HttpMessage(JSON, encode({"content": content, "allowed_mentions": {"parse": []}}))


def _teams(summary: str, link: str | None) -> HttpMessage:
    card = {
        "type": "AdaptiveCard",
        "version": "1.2",
        # A TextRun is never read as Markdown, as a TextBlock is.
        "body": [{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": summary}]}],
        "actions": [{"type": "Action.OpenUrl", "title": LINK_TITLE, "url": link}] if link else [],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return HttpMessage(JSON, encode({"type": "message", "attachments": [attachment]}))


def _ntfy(summary: str, link: str | None) -> HttpMessage:
    headers = {"Content-Type": "text/plain; charset=utf-8", "Title": "wakewhen", **({"Click": link} if link else {})}
    return HttpMessage(headers, summary.encode())


_FORMATS: dict[ChatService, Callable[[str, str | None], HttpMessage]] = {
    "slack": _slack,
    "discord": _discord,
    "teams": _teams,
    "ntfy": _ntfy,
}
