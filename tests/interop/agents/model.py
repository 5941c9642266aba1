"""A scripted model on loopback. It makes the tool calls that it was given, and otherwise ends its turn."""

import json
import time
from collections import deque
from typing import NamedTuple
from uuid import uuid4

from tests.served import eventually

USAGE = {"input_tokens": 1, "output_tokens": 1}


class Turn(NamedTuple):
    time: float
    request: dict
    news: str
    """The text of all that follows the model's last answer."""


class ScriptedModel:
    """Speaks Anthropic's Messages API for Claude Code, and OpenAI's Responses API for Codex."""

    def __init__(self, site):
        self.url = site.url("")
        self.tool_calls = deque()
        self.turns = []
        site.handle("/v1/messages", self._messages)
        site.handle("/v1/responses", self._responses)

    def turn_with(self, text):
        """Wait for the first turn that brings this text."""
        return eventually(lambda: self.turns_with(text), 60)[0]

    def turns_with(self, text):
        return [turn for turn in self.turns if text in turn.news]

    def _messages(self, exchange):
        request = json.loads(exchange.body)
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Noted."}, "end_turn"
        # Requests without tools are Claude Code's own, such as for a title.
        if request.get("tools"):
            self._record(request, request["messages"])
            if self.tool_calls:
                name, arguments = self._next_call([tool["name"] for tool in request["tools"]])
                block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}
                delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
        message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "content": [], "usage": USAGE}
        _stream(
            exchange,
            {"type": "message_start", "message": {**message, "model": request["model"]}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": USAGE},
            {"type": "message_stop"},
        )

    def _next_call(self, offered):
        """A tool that is not offered yet is looked for first."""
        name, _ = self.tool_calls[0]
        if name in offered:
            return self.tool_calls.popleft()
        return ("ToolSearch", {"query": f"select:{name}"}) if "ToolSearch" in offered else ("WaitForMcpServers", {})

    def _responses(self, exchange):
        request = json.loads(exchange.body)
        self._record(request, request["input"])
        answer = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Noted."}]}
        _stream(
            exchange,
            {"type": "response.created", "response": {"id": "resp_1"}},
            {"type": "response.output_item.done", "item": answer},
            {"type": "response.completed", "response": {"id": "resp_1"}},
        )

    def _record(self, request, messages):
        answered = max((n for n, message in enumerate(messages) if message.get("role") == "assistant"), default=-1)
        self.turns.append(Turn(time.monotonic(), request, "\n".join(_texts(messages[answered + 1 :]))))


def _texts(content):
    if isinstance(content, str):
        return [content]
    return [text for part in content for text in _texts(part.get("text") or part.get("content") or [])]


def _stream(exchange, *events):
    exchange.reply(
        "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events), type="text/event-stream"
    )
