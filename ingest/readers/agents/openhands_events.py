"""Read OpenHands' events: actions and observations up to version 1, and the SDK's since."""

import re
from datetime import datetime

from ...decode.values import as_int, as_label, as_text, as_time
from ...rows import Span
from ..toolkit.content import rendered
from ..toolkit.errors import MALFORMED_CALL, Failure, failure_of_exit, mark_error
from ..toolkit.fields import Object, as_object, dig, find, objects_in
from ..toolkit.messages import Call, ToolResult, parse_message
from ..toolkit.timeline import Timeline, is_unique_id, reply_of
from .identities import identity_of

# These come from OpenHands itself, and not from a model or a tool.
_BOOKKEEPING = (
    *("null", "change_agent_state", "agent_state_changed", "recall", "condensation", "condense"),
    "condensation_request",
)
_TOOL_NAMES = {"run": "execute_bash", "run_ipython": "execute_ipython_cell"}
# Early versions report these as errors without a cause too, though no reply was at fault.
_CONTROLLERS_ERROR = re.compile(r"Agent (?:reached maximum|got stuck)|There was an? |Delegator ")
# The SDK writes an ACP server's failure as a message of the agent's.
_ACP_FAILURES = ("ACP error:", "ACP prompt timed out")


def is_event(record: Object) -> bool:
    is_older = record.keys() >= {"action", "args"} or record.keys() >= {"observation", "extras"}
    is_sdk = str(record.get("kind")).endswith("Event")
    return (is_older or is_sdk) and record.keys() >= {"id", "timestamp", "source"}


def add_events(
    timeline: Timeline, events: list[Object], *, may_be_fork: bool = False
) -> list[tuple[str | None, Span]]:
    """Add the events, and return each model reply's span with the provider's id for it, if any."""
    replies: list[tuple[str | None, Span]] = []
    parts = 0
    for event in _without_acp_repeats(events):
        kind, at = event.get("kind"), as_time(event.get("timestamp"))
        reply_id = as_label(find(event, "llm_response_id", "tool_call_metadata.model_response.id"))
        span = None
        if kind == "ActionEvent" or (kind == "MessageEvent" and event.get("source") == "agent"):
            span = _add_sdk_reply(timeline, event, at, reply_id, may_be_fork=may_be_fork)
        elif "kind" in event:
            _add_sdk_event(timeline, event, at)
        elif "action" in event:
            span = _add_action(timeline, event, at, reply_id)
        else:
            span = _add_observation(timeline, event, at)
        if span and not (replies and replies[-1][1] is span):
            replies.append((reply_id, span))
            parts = 0
        parts += span is not None
        if replies and _ends_reply(event, parts):
            timeline.end_reply(replies[-1][0])
    return replies


def _ends_reply(event: Object, parts: int) -> bool:
    # The SDK logs all calls of a reply before it runs any. Before it, each call said their number.
    if "kind" in event:
        return event["kind"] in ("ObservationEvent", "MessageEvent")
    return parts == as_int(dig(event, "tool_call_metadata.total_calls_in_response"))


def _without_acp_repeats(events: list[Object]) -> list[Object]:
    """Keep each ACP call's last update, which is the one that holds, in the place of its first."""
    kept: list[Object] = []
    places: dict[str, int] = {}
    for event in events:
        kind = event.get("kind")
        if kind == "ACPToolCallEvent" and (call_id := as_label(event.get("tool_call_id"))):
            if (place := places.setdefault(call_id, len(kept))) < len(kept):
                kept[place] |= {k: v for k, v in event.items() if v is not None}
                continue
            event = dict(event)
        elif kind == "MessageEvent" and event.get("source") == "user":
            places.clear()
        elif kind == "ActionEvent" and kept and _repeats_message(event, kept[-1]):
            kept.pop()
        kept.append(event)
    return kept


def _repeats_message(action: Object, before: Object) -> bool:
    """Return whether an ACP turn's closing `finish` repeats the message that was its reply."""
    is_unnamed = before.get("source") == "agent" and not before.get("llm_response_id")
    said = is_unnamed and dig(before, "llm_message.content.0.text")
    return bool(said) and said == dig(action, "action.message")


def _add_action(
    timeline: Timeline, event: Object, at: datetime | None, reply_id: str | None
) -> Span | None:
    action, arguments = as_label(event["action"]) or "null", dict(as_object(event.get("args")))
    if action in _BOOKKEEPING:
        return None
    if action == "system" or event.get("source") != "agent":
        timeline.say("system" if action == "system" else "user", arguments.get("content"), at)
        return None
    if action == "message":
        return timeline.add_reply(reply_of(arguments.get("content")), at)
    metadata, thought = as_object(event.get("tool_call_metadata")), arguments.pop("thought", None)
    response = as_object(metadata.get("model_response"))
    asked = parse_message(dig(response, "choices.0.message")).calls
    written = next((c.arguments for c in asked if c.call_id == metadata.get("tool_call_id")), None)
    name = as_label(metadata.get("function_name")) or _TOOL_NAMES.get(action, action)
    call = Call(name, written or as_text(arguments), f"event-{event.get('id')}")
    usage = as_object(response.get("usage"))
    return timeline.add_reply(reply_of(thought, call), at, usage=usage, reply_id=reply_id)


def _add_observation(timeline: Timeline, event: Object, at: datetime | None) -> Span | None:
    """Add an observation. Return a reply's span if it is all that is left of a rejected reply."""
    if event.get("observation") in _BOOKKEEPING:
        return None
    text, is_error = rendered(event.get("content")), event.get("observation") == "error"
    exit_code = find(event, "extras.metadata.exit_code", "extras.exit_code")
    failure = _failure_of_command(exit_code, text)
    says_so = exit_code is None and text.startswith("ERROR:\n")
    if is_error or says_so or dig(event, "extras.error") is True:
        failure = failure or Failure(text)
    if event.get("cause") is not None:
        result = ToolResult(text, f"event-{event['cause']}", None, failure, exit_code == 0)
        # A command that the user ran has an observation too, but is no call.
        timeline.add_result(result, at, may_lack_call=event.get("source") == "user")
        return None
    span = None
    if is_error and event.get("source") != "environment" and not _CONTROLLERS_ERROR.match(text):
        span = timeline.add_reply(reply_of(None), at)
        mark_error(span, text, MALFORMED_CALL)
    timeline.say("user", text, at)
    return span


def _failure_of_command(exit_code: object, text: str) -> Failure | None:
    # The code is -1 for a command that is still running, or that waits for input.
    return None if exit_code == -1 else failure_of_exit(exit_code, text)


def _add_sdk_reply(
    timeline: Timeline,
    event: Object,
    at: datetime | None,
    reply_id: str | None,
    *,
    may_be_fork: bool,
) -> Span:
    name = as_label(event.get("tool_name"))
    if event["kind"] == "MessageEvent":
        message = parse_message(event.get("llm_message"))
    else:
        message = reply_of(event.get("thought"), reasoning=event.get("reasoning_content"))
    if name:
        arguments = find(event, "tool_call.arguments", "tool_call.function.arguments", "action")
        call = Call(name, as_text(arguments), as_label(event.get("tool_call_id")))
        if event.get("action") is None:
            call.failure = Failure("The call can't be run as it is written.", MALFORMED_CALL)
        message.calls.append(call)
    # A fork copies its parent's events as they are.
    is_known = may_be_fork and is_unique_id(as_label(event.get("id")))
    identity = identity_of(message, event["id"], at) if is_known else None
    span = timeline.add_reply(message, at, reply_id=reply_id, identity=identity)
    if event["kind"] == "ActionEvent" and not name:
        mark_error(span, "The reply calls a tool without a name.", MALFORMED_CALL)
    elif not reply_id and message.text.startswith(_ACP_FAILURES):
        mark_error(span, message.text, "ACPPromptError")
    return span


def _add_sdk_event(timeline: Timeline, event: Object, at: datetime | None) -> None:
    kind, call_id = event["kind"], as_label(event.get("tool_call_id"))
    if kind == "MessageEvent":
        timeline.say("user", objects_in(dig(event, "llm_message.content")), at)
    elif kind == "SystemPromptEvent":
        timeline.say("system", dig(event, "system_prompt.text"), at)
    elif kind in ("ObservationEvent", "AgentErrorEvent", "UserRejectObservation"):
        seen = as_object(event.get("observation"))
        text = rendered(find(seen, "content", "output") or find(event, "error", "rejection_reason"))
        failure = _failure_of_command(seen.get("exit_code"), text)
        has_failed = not seen or seen.get("is_error") or seen.get("error")
        failure = failure or (Failure(text) if has_failed else None)
        is_clean = seen.get("exit_code") == 0
        timeline.add_result(ToolResult(text, call_id, None, failure, is_clean), at)
    elif kind == "ACPToolCallEvent":
        text, status = rendered(event.get("raw_output")), event.get("status")
        name = as_label(find(event, "tool_kind", "title")) or "tool"
        timeline.add_calls(reply_of(None, Call(name, as_text(event.get("raw_input")), call_id)), at)
        if status in ("completed", "failed"):
            failure = Failure(text) if status == "failed" or event.get("is_error") else None
            timeline.add_result(ToolResult(text, call_id, None, failure), at)
