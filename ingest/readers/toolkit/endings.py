"""Record a session's crash, and the evidence that its agent never ran or met an outage."""

from ...rows import Session, Span
from .errors import MALFORMED_TYPES, Failure, error_text, error_type_of, mark_error
from .outages import outage_in


def set_crash(session: Session, failure: Failure) -> None:
    """End a session with an error, which is the infrastructure's if it shows an outage."""
    outage = outage_in(failure.error_type, failure.message)
    session.end_reason = "infrastructure" if outage else "crashed"
    session.end_detail = failure.error_type or error_type_of(failure.message) or outage
    session.end_error = error_text(failure.message)
    for root in session.spans[:1]:
        mark_error(root, *failure)


def has_agent_worked(session: Session) -> bool:
    """Return whether any span shows a tool call or a reply of the model."""
    for span in session.spans:
        has_reply = not span.is_error or span.output_tokens or span.error_type in MALFORMED_TYPES
        if span.kind == "TOOL" or (span.kind == "LLM" and has_reply):
            return True
    return False


def note_if_agent_never_ran(session: Session) -> None:
    """Note that no model call worked, if so. The log must show that the session failed."""
    if not has_agent_worked(session):
        session.evidence["agent_never_ran"] = "The agent failed before any model call worked."


def failed_roots(session: Session) -> list[Span]:
    return [span for span in session.spans if span.is_error and not span.parent_span_id]


def failed_last_reply(session: Session) -> Span | None:
    """Return the session's last call, if that was of the model and failed."""
    last = next((span for span in reversed(session.spans) if span.kind in ("LLM", "TOOL")), None)
    return last if last and last.kind == "LLM" and last.is_error else None


def note_if_ended_by_outage(session: Session) -> None:
    """Note an outage in a crash's own error, or in that of the model call that it ended with."""
    if session.end_reason not in (None, "crashed"):
        return
    roots = failed_roots(session)
    if not (roots or session.end_reason):
        return
    failed = filter(None, (*roots, failed_last_reply(session)))
    errors = (error for span in failed for error in (span.error_type, span.error_message))
    if outage := outage_in(session.end_detail, session.end_error, *errors):
        session.evidence.setdefault("infrastructure", f"It ended with {outage}.")
