"""Take bulky attributes and stack traces out of an OTLP/JSON span."""

from typing import Any

BULKY_PREFIXES = (
    "crew_agents",
    "crew_tasks",
    "exception.stacktrace",
    "llm.input_messages.",
    "llm.invocation_parameters",
    "llm.tools.",
    "tool.description",
)
PAYLOAD_PREFIXES = ("input.", "output.")
TRACEBACK = "Traceback (most recent call last):"


def trim(span: dict[str, Any]) -> None:
    """Edit the span in place. Its name, kind, ids, times and status code stay as emitted."""
    dropped = BULKY_PREFIXES if _keeps_payload(span) else BULKY_PREFIXES + PAYLOAD_PREFIXES
    for item in (span, *span.get("events", ())):
        if "attributes" in item:
            item["attributes"] = [a for a in item["attributes"] if not a["key"].startswith(dropped)]

    # LangChain appends the stack trace, with its local paths, to the status message.
    status = span.get("status", {})
    if "message" in status:
        status["message"] = status["message"].partition(TRACEBACK)[0]


def _keeps_payload(span: dict[str, Any]) -> bool:
    """Whether it is a root or a tool. The payloads of other spans repeat the conversation."""
    tool_kind = {"key": "openinference.span.kind", "value": {"stringValue": "TOOL"}}
    return "parentSpanId" not in span or tool_kind in span.get("attributes", ())
