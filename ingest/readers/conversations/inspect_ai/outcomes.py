"""Find how an Inspect sample ended, and what its log shows of whether it was fairly run."""

from ....decode.values import as_label, as_text
from ....rows import EndReason, Session
from ...toolkit.endings import note_if_agent_never_ran, set_crash
from ...toolkit.errors import Failure, error_type_of, last_exception
from ...toolkit.fields import Object, as_list, as_object, dig, find, objects_in
from ...toolkit.outages import outage_in
from .attachments import resolve
from .events import SCORING

# Our own mark on a sample whose log also holds an earlier run of it.
WAS_RERUN = "tracemart.was_rerun"
# The other limits are on time, tokens, cost or the context window. An operator is a person.
_LIMITS: dict[str, EndReason] = {
    "message": "step_limit",
    "turn": "step_limit",
    "operator": "infrastructure",
}
# Inspect cancels the samples under way when another's error, or a person, stops the task.
_CANCELLED = ("CancelledError(", "Cancelled(")
_GRADER_FAILURES = ("grader_failed", "scoring_failed")


def last_runs(samples: list[object]) -> list[object]:
    """Return a JSON log's samples, and of those with one id and epoch only the last."""
    kept: dict[object, object] = {}
    for place, sample in enumerate(samples):
        fields = as_object(sample)
        key = (as_text(fields["id"]), as_text(fields.get("epoch"))) if "id" in fields else place
        kept[key] = fields | {WAS_RERUN: True} if key in kept else sample
    return list(kept.values())


def set_ending(session: Session, sample: Object) -> None:
    """Set a sample's ending and its evidence for the audit. It must have its spans and verdict."""
    limit = as_label(dig(sample, "limit.type"))
    session.end_reason = _LIMITS.get(limit, "budget_limit") if limit else "completed"
    session.end_detail = limit and f"{limit} limit"
    if error := resolve(sample.get("error"), sample):
        _set_error(session, sample, error)
    scores = map(as_object, as_object(sample.get("scores")).values())
    if session.verdict is None and any(s.get("reason") in _GRADER_FAILURES for s in scores):
        session.evidence["grader_never_ran"] = "The scorer says that it failed to judge it."
    if crashes := len(as_list(sample.get("error_retries"))):
        session.evidence["superseded"] = f"Inspect ran it again after {crashes:,} error(s)."
    elif sample.get(WAS_RERUN):
        session.evidence["superseded"] = "The log also holds an earlier run of this sample."


def _set_error(session: Session, sample: Object, error: object) -> None:
    message = as_text(find(error, "message") or error) or ""
    events = objects_in(find(sample, "events", "transcript.events"))
    phase = _phase_of_error(events)
    if phase == "scoring" and not message.startswith(_CANCELLED):
        if session.verdict is None:
            session.evidence["grader_never_ran"] = "The agent finished, and a scorer then failed."
        return
    # The message of a provider's error doesn't name its class.
    raised = last_exception(as_text(find(error, "traceback")))
    set_crash(session, Failure(message, outage_in(raised) or error_type_of(message) or raised))
    if phase == "init" or message.startswith(_CANCELLED):
        session.end_reason = "infrastructure"
    if events and not sample.get("model_usage"):
        note_if_agent_never_ran(session)


def _phase_of_error(events: list[Object]) -> str | None:
    """Return `init` (the sandbox's start), `solving` or `scoring`, if the events show one."""
    phase = None
    for event in events:
        kind = event.get("event")
        if kind == "error":
            break
        is_start = kind == "span_begin" or (kind == "step" and event.get("action") == "begin")
        if is_start and event.get("type") in SCORING:
            return "scoring"
        if is_start and event.get("type") == "init":
            phase = "init"
        elif kind in ("model", "tool") or (is_start and event.get("type") in ("solver", "solvers")):
            phase = "solving"
    return phase
