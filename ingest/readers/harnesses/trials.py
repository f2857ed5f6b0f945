"""Add an agent's own log, times, usage, tests and failures to the session of a harness's trial."""

from collections.abc import Iterator
from datetime import datetime

from ...rows import GradedTest, Problem, Session, Span
from ...source import Source, suffix_of
from .. import agents
from ..toolkit.endings import has_agent_worked
from ..toolkit.scores import scores_of
from ..toolkit.timeline import ROOT_ID
from ..toolkit.times import set_times
from ..toolkit.usage import Usage, set_usage

# The models leave the calls of a session with only this span unknown, and don't count them as 0.
TOTALS_ONLY = "(totals only)"


def take_agents_log(session: Session, source: Source, folder: str) -> Iterator[Problem]:
    """Give the session the steps of the first known log in `folder`, and yield its problems."""
    names = (name for name in source.companions if name.startswith(folder))
    for name in sorted(names, key=lambda name: (name.count("/"), name)):
        formats = [format for format in agents.FORMATS if suffix_of(name) in format.suffixes]
        if not formats:
            continue
        log = source.companions[name]()
        if format := next((format for format in formats if format.recognises(log)), None):
            rows = list(format.read(log))
            if found := next((row for row in rows if isinstance(row, Session) and row.spans), None):
                session.spans, session.messages = found.spans, found.messages
                session.model = session.model or found.model
                session.evidence |= found.evidence
                yield from (row.within(name) for row in rows if isinstance(row, Problem))
                return


def may_never_have_run(session: Session) -> bool:
    """Return whether nothing so far shows the agent at work."""
    has_tokens = any(span.total_tokens for span in session.spans)
    return not (session.verdict or has_tokens or has_agent_worked(session))


def note_failed_start(session: Session, quotation: str | None) -> None:
    if quotation:
        session.evidence["agent_never_ran"] = f"The agent failed before any step: {quotation}"
    # The evidence may also come from the agent's own log.
    if "agent_never_ran" in session.evidence and session.end_reason == "completed":
        session.end_reason = "crashed"


def note_failed_grader(session: Session, quotation: str | None) -> None:
    if quotation:
        session.evidence["grader_never_ran"] = f"The test command ran no test: {quotation}"


def add_test(
    session: Session, harness: str, name: str | None, status: object, message: str | None
) -> None:
    session.scores += scores_of("tests", status, harness, criterion=name)
    if status in ("passed", "failed"):
        is_passed = status == "passed"
        session.tests.append(GradedTest(name, is_passed, message=None if is_passed else message))


def output_in(source: Source, name: str) -> str:
    """Return what a terminal showed. Commands print any bytes, so odd ones are no problem."""
    file = source.companion(name)
    return file.data.decode(errors="replace") if file else ""


def set_agents_times(session: Session, start: datetime | None, end: datetime | None) -> None:
    """Set the root's times. A trial that has no log gets one span, for its times and totals."""
    if not session.spans:
        session.spans = [Span(ROOT_ID, None, "SPAN", TOTALS_ONLY)]
    if start and end:
        set_times(session.spans[0], start, end)


def add_unlogged_usage(session: Session, stated: Usage) -> bool:
    """Add a span for usage that only the harness counted, and return whether there was any."""
    # The harness's own count is what was paid for, and what gets published.
    calls = [span for span in session.spans if span.kind == "LLM" and span.total_tokens]
    sent = (stated.input or 0) - sum(call.input_tokens or 0 for call in calls)
    received = (stated.output or 0) - sum(call.output_tokens or 0 for call in calls)
    cached = (stated.cache_read or 0) - sum(call.cached_input_tokens or 0 for call in calls)
    if not calls or not (sent or received) or min(sent, received) < 0:
        return False
    rest = Usage(sent, received, sent + received, cache_read=min(max(cached, 0), sent) or None)
    if stated.cost_usd and all(call.cost_usd for call in calls):
        rest.cost_usd = max(stated.cost_usd - sum(call.cost_usd or 0 for call in calls), 0)
    span = Span(
        "unlogged", ROOT_ID, "AGENT", "(calls not in the log)", llm_model=calls[0].llm_model
    )
    set_usage(span, rest)
    session.spans.append(span)
    return True
