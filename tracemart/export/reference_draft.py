"""Draft a reference trajectory from one session, for a person to loosen."""

import json

from tracemart.errors import TracemartError
from tracemart.formatting import one_line
from tracemart.scoring.reference import DEFAULT_KINDS
from tracemart.warehouse.reader import Connection, Row, fetch_rows


def draft_reference(connection: Connection, session: Row, arguments: bool) -> str:
    """Return the reference as YAML. It leaves out retried attempts, and allows any model."""
    query = """
        from fct_spans where session_id = ? and list_contains(?, kind) and not repeats_parent
        order by position
    """
    every_span = fetch_rows(connection, query, [session["session_id"], list(DEFAULT_KINDS)])
    spans = [span for span in every_span if not span["is_superseded"]]
    if not spans:
        raise TracemartError(f"Session '{session['session']}' has no trace. Choose another.")
    tools = list(dict.fromkeys(span["name"] for span in spans if span["kind"] == "TOOL"))
    lines = [
        f"# From session {one_line(session['session'])} of {one_line(session['run'])}.",
        "# Allow other paths with optional, one_of, repeat, any_order and batch.",
        f"project_name: {_quoted(session['project'])}",
        f"extract_types: [{', '.join(DEFAULT_KINDS)}]",
        f"retries: {'collapse' if len(spans) < len(every_span) else 'keep'}",
        f"target_tools: {_quoted(tools)}",
        "reference_trajectory:",
        *(f"  - {_step(span, arguments)}" for span in spans),
    ]
    return "\n".join(lines) + "\n"


def _step(span: Row, with_arguments: bool) -> str:
    label = "LLM: *" if span["kind"] == "LLM" else f"{span['kind']}: {span['name']}"
    try:
        arguments = json.loads(span["arguments"]) if with_arguments else None
    except (TypeError, ValueError):
        arguments = None
    is_constrained = span["kind"] == "TOOL" and arguments and isinstance(arguments, dict)
    return _quoted({"step": label, "args": arguments} if is_constrained else label)


def _quoted(value: object) -> str:
    """Return the value as JSON that is valid YAML too, with the forbidden characters escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)
