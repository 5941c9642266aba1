"""What `wakewhen mcp` adds to tool calls when Claude Code runs it, so that the right conversation is woken, once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import mcp_types as types

from wakewhen.cli.claude_code.records import SESSION_VARIABLE, Conversation, Window

STARTS = ("web_poll_start", "monitor_start", "channel_start")
WAITS = ("web_poll_wait", "monitor_wait", "watch_inbox")

WILL_BE_WOKEN = "Do not wait or poll: each event will wake you. You can end your turn."
FIRED_AT_ONCE = "It fired at once: act on firstCheck now."
LATER_EVENTS = "Do not wait: later events will wake you."


class RunningCall(NamedTuple):
    conversation: Conversation
    wakes: bool
    """Whether the call starts a watch whose events `claude-code follow` will deliver to that conversation."""


class ConversationCalls:
    def __init__(self) -> None:
        self._running: dict[types.RequestId, RunningCall] = {}

    @contextmanager
    def running(self, request: types.JSONRPCRequest) -> Iterator[None]:
        """Wrap a tool call: default a start's `parentRunId` to the conversation, and delay events until the reply."""
        session_id, params = os.environ.get(SESSION_VARIABLE), request.params or {}
        if not (session_id and request.method == "tools/call" and params.get("name") in (*STARTS, *WAITS)):
            yield
            return
        followed = Window(os.getppid()).followed_conversation()
        conversation, arguments, wakes = Conversation(followed or session_id), params.get("arguments"), False
        if params["name"] in STARTS and isinstance(arguments, dict):
            arguments["parentRunId"] = arguments.get("parentRunId") or conversation.id
            wakes = arguments["parentRunId"] == followed
        self._running[request.id] = RunningCall(conversation, wakes)
        try:
            with conversation.tool_call():
                yield
        finally:
            self._running.pop(request.id, None)

    def on_message(self, request: types.JSONRPCRequest, message: types.JSONRPCMessage) -> None:
        """Record the events that a result gives, and tell the agent in a start reply if it need not wait."""
        call = self._running.get(request.id)
        if not (call and isinstance(message, types.JSONRPCResponse)) or message.result.get("isError"):
            return
        reply = message.result.get("structuredContent", {})
        call.conversation.mark_given(event["id"] for event in reply.get("events", ()))
        if not call.wakes:
            return
        advice, first = WILL_BE_WOKEN, reply.get("firstCheck", {})
        # A script's report only counts its events, so those have still to be delivered.
        if first.get("fired") and "conditions" in first:
            call.conversation.mark_given([f"{reply['jobId']}:1"])
            advice = f"{FIRED_AT_ONCE} {LATER_EVENTS}" if reply["status"] == "active" else FIRED_AT_ONCE
        reply["next"] = advice
        message.result["content"].append({"type": "text", "text": advice})
