"""Read OpenHands' events: actions and observations up to version 1, and the SDK's since."""

from datetime import datetime

from ...decode.values import as_label, as_text, as_time
from ...rows import Span
from ..toolkit.content import rendered
from ..toolkit.errors import MALFORMED_CALL, Failure, failure_of_exit
from ..toolkit.fields import Object, as_object, dig, find, objects_in
from ..toolkit.messages import Call, ToolResult, parse_message
from ..toolkit.timeline import Timeline, reply_of

# These come from OpenHands itself, and not from a model or a tool.
_BOOKKEEPING = (
    *("null", "change_agent_state", "agent_state_changed", "recall", "condensation", "condense"),
    "condensation_request",
)
_TOOL_NAMES = {"run": "execute_bash", "run_ipython": "execute_ipython_cell"}


def is_event(record: Object) -> bool:
    is_older = record.keys() >= {"action", "args"} or record.keys() >= {"observation", "extras"}
    is_sdk = str(record.get("kind")).endswith("Event")
    return (is_older or is_sdk) and record.keys() >= {"id", "timestamp", "source"}


def add_events(timeline: Timeline, events: list[Object]) -> list[tuple[str | None, Span]]:
    """Add the events, and return each model reply's span with the provider's id for it, if any."""
    replies = []
    for event in events:
        at = as_time(event.get("timestamp"))
        reply_id = as_label(find(event, "llm_response_id", "tool_call_metadata.model_response.id"))
        span = None
        if "kind" in event:
            span = _add_sdk_event(timeline, event, at, reply_id)
        elif "action" in event:
            span = _add_action(timeline, event, at, reply_id)
        else:
            _add_observation(timeline, event, at)
        if span:
            replies.append((reply_id, span))
    return replies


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


def _add_observation(timeline: Timeline, event: Object, at: datetime | None) -> None:
    if event.get("observation") in _BOOKKEEPING:
        return
    text = rendered(event.get("content"))
    failure = _failure_of_command(
        find(event, "extras.metadata.exit_code", "extras.exit_code"), text
    )
    if (
        event.get("observation") == "error"
        or text.startswith("ERROR:\n")
        or dig(event, "extras.error") is True
    ):
        failure = failure or Failure(text)
    if event.get("cause") is None:
        timeline.say("user", text, at)
    else:
        result = ToolResult(text, f"event-{event['cause']}", None, failure)
        # A command that the user ran has an observation too, but is no call.
        timeline.add_result(result, at, may_lack_call=event.get("source") == "user")


def _failure_of_command(exit_code: object, text: str) -> Failure | None:
    # The code is -1 for a command that is still running, or that waits for input.
    return None if exit_code == -1 else failure_of_exit(exit_code, text)


def _add_sdk_event(
    timeline: Timeline, event: Object, at: datetime | None, reply_id: str | None
) -> Span | None:
    kind, call_id = event["kind"], as_label(event.get("tool_call_id"))
    if kind == "ActionEvent":
        arguments = find(event, "tool_call.arguments", "tool_call.function.arguments", "action")
        call = Call(as_label(event.get("tool_name")) or "tool", as_text(arguments), call_id)
        if "action" not in event or event["action"] is None:
            call.failure = Failure("The call can't be run as it is written.", MALFORMED_CALL)
        message = reply_of(event.get("thought"), call, reasoning=event.get("reasoning_content"))
        return timeline.add_reply(message, at, reply_id=reply_id)
    if kind == "MessageEvent" and event.get("source") == "agent":
        return timeline.add_reply(parse_message(event.get("llm_message")), at, reply_id=reply_id)
    if kind == "MessageEvent":
        timeline.say("user", objects_in(dig(event, "llm_message.content")), at)
    elif kind == "SystemPromptEvent":
        timeline.say("system", dig(event, "system_prompt.text"), at)
    elif kind in ("ObservationEvent", "AgentErrorEvent", "UserRejectObservation"):
        seen = as_object(event.get("observation"))
        text = rendered(find(seen, "content", "output") or find(event, "error", "rejection_reason"))
        failure = _failure_of_command(seen.get("exit_code"), text)
        has_failed = not seen or seen.get("is_error") or seen.get("error")
        timeline.add_result(
            ToolResult(text, call_id, None, failure or (Failure(text) if has_failed else None)), at
        )
    elif kind == "ACPToolCallEvent" and event.get("status") in ("completed", "failed"):
        text = rendered(event.get("raw_output"))
        call = Call(
            as_label(find(event, "tool_kind", "title")) or "tool",
            as_text(event.get("raw_input")),
            call_id,
        )
        timeline.add_calls(reply_of(None, call), at)
        timeline.add_result(
            ToolResult(text, call_id, None, Failure(text) if event.get("is_error") else None), at
        )
    return None
