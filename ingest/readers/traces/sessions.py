"""Group a file's spans by trace, and make a `Session` of each trace."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from ...decode.values import FIRST_REAL_YEAR, as_float
from ...normalising.arranging import arrange_spans
from ...rows import Problem, Recurrence, Row, Score, Session, Severity
from ...source import JSON_SUFFIXES, Format, Source
from ..toolkit.fields import is_true
from ..toolkit.ids import NO_SPAN, TRACE_KEY, UNNAMED
from ..toolkit.runs import folder_as_run
from .arguments import drop_unrecorded_arguments
from .attributes import complete_keys, with_metadata
from .conventions import to_span
from .graders import is_graders_trace, without_graders
from .kinds import CREATE_AGENT, restore_numbered_names
from .labels import label_session, metadata_of
from .outcomes import limit_reached, note_failed_model, scores_on, stated_totals
from .raw import APP_ROOT, Attributes, Item, LoggedEvent, RawSpan, SpanPairs, TraceHeader
from .transcript import transcript_of

_GRADER = "A grader's spans are not the agent's work, and were left out."
_CUT = (
    "A span says that some of its attributes or events were dropped, so its tokens, cost, messages "
    "or error may be missing. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT and "
    "OTEL_SPAN_EVENT_COUNT_LIMIT where it is recorded."
)
# Formats that have no field for these counts keep them as attributes.
_DROPPED_KEYS = tuple(
    f"{prefix}otel.dropped_{what}_count"
    for prefix in ("", "metadata.")
    for what in ("attributes", "events")
)


@dataclass
class Trace:
    line: int
    headers: list[TraceHeader] = field(default_factory=list)
    spans: list[RawSpan] = field(default_factory=list)
    events: list[LoggedEvent] = field(default_factory=list)


def format_of_spans(
    name: str,
    recognises: Callable[[Source], bool],
    items_of: Callable[[Source], Iterable[Item]],
    suffixes: frozenset[str] = JSON_SUFFIXES,
) -> Format:
    return Format(name, recognises, lambda source: to_sessions(source, items_of(source)), suffixes)


def to_sessions(source: Source, items: Iterable[Item]) -> Iterator[Row]:
    traces, scores, problems = group_by_trace(items)
    yield from scores
    yield from sessions_of(source, traces, problems)
    if not traces and not problems:
        message = "The export holds no spans. Check its filter and its time range."
        problems.append(Problem(message, severity="warning"))
    yield from summarise(problems)


def group_by_trace(items: Iterable[Item]) -> tuple[dict[str, Trace], list[Score], list[Problem]]:
    problems: list[Problem] = []
    scores: list[Score] = []
    traces: dict[str, Trace] = {}
    for item in items:
        if isinstance(item, Problem):
            problems.append(item)
            continue
        if isinstance(item, Score):
            scores.append(item)
            continue
        if (trace := traces.get(item.trace_id)) is None:
            trace = traces[item.trace_id] = Trace(item.line)
        if isinstance(item, TraceHeader):
            trace.headers.append(item)
        elif isinstance(item, LoggedEvent):
            trace.events.append(item)
        else:
            trace.spans.append(item)
    return traces, scores, problems


def sessions_of(
    source: Source, traces: dict[str, Trace], problems: list[Problem]
) -> Iterator[Session]:
    for trace_id, trace in traces.items():
        problems += _attach_events(trace)
        if not trace.spans and not trace.headers:
            continue
        if trace.spans and all(map(_only_creates_agent, trace.spans)):
            message = "A trace that only constructs an agent is no session, and was left out."
            problems.append(Problem(message, trace.line, "info"))
        elif is_graders_trace(trace.headers, trace.spans):
            problems.append(Problem(_GRADER, trace.line, "info"))
        else:
            yield _session(source, trace_id, trace, problems)


def _attach_events(trace: Trace) -> Iterator[Problem]:
    if not trace.events:
        return
    by_span = defaultdict(list)
    for logged in sorted(trace.events, key=lambda logged: logged.nanoseconds):
        by_span[logged.span_id].append(logged)
    for span in trace.spans:
        span.events += (logged.event for logged in by_span.get(span.span_id, ()))
    for span_id in by_span.keys() - {span.span_id for span in trace.spans}:
        message = (
            "A log record holds a message of a span that is not in this file, so the message was "
            "left out. Put the logs and the spans in one file."
        )
        yield Problem(message, by_span[span_id][0].line, "warning")


def _only_creates_agent(span: RawSpan) -> bool:
    is_creation = span.attributes.get("gen_ai.operation.name") == CREATE_AGENT
    # Microsoft's Agent Framework traces the building of a workflow apart from its runs.
    return span.parent_id is None and (is_creation or span.name == "workflow.build")


def _id_clashes(trace: Trace) -> Iterator[Problem]:
    """Report different spans with one id. Copies of one span agree on its name and its start."""
    first_copies: dict[str, RawSpan] = {}
    for raw in trace.spans:
        if (earlier := first_copies.setdefault(raw.span_id, raw)) is raw:
            continue
        gap = raw.started_at and earlier.started_at and raw.started_at - earlier.started_at
        is_renamed = earlier.name != raw.name and UNNAMED not in (earlier.name, raw.name)
        if is_renamed or (gap and abs(gap.total_seconds()) > 0.001):
            message = (
                f"Two different spans of the trace {raw.trace_id} have the id {raw.span_id}, "
                "so only the fuller was kept. Give each span its own id."
            )
            yield Problem(message, raw.line)


def _session(source: Source, trace_id: str, trace: Trace, problems: list[Problem]) -> Session:
    _repair_spans(trace.spans, is_turn=source.options.traces.session is not None)
    span_count, trace.spans = len(trace.spans), without_graders(trace.spans)
    restore_numbered_names(trace.spans)
    problems += _id_clashes(trace)
    every_copy = [to_span(raw, problems) for raw in trace.spans]
    spans = arrange_spans(every_copy)
    raw_of = dict(zip(map(id, every_copy), trace.spans, strict=True))
    copies = [(raw_of[id(span)], span) for span in spans]
    starts = [span.started_at for span in spans] or [head.started_at for head in trace.headers]
    session = Session(
        key=TRACE_KEY + trace_id,
        session=trace_id,
        **folder_as_run(source.folder, "traces"),
        spans=spans,
        started_at=min(filter(None, starts), default=None),
        line=trace.line,
    )
    header: Attributes = {}
    for head in trace.headers:
        header |= {key: value for key, value in head.attributes.items() if value is not None}
    levels = _levels(copies)
    session.messages = transcript_of(trace_id, copies)
    drop_unrecorded_arguments(copies)
    label_session(session, source, with_metadata(header), levels, problems)
    session.end_reason, session.end_detail = limit_reached(copies)
    note_failed_model(session)
    if len(trace.spans) == span_count:
        session.stated_totals = stated_totals(header, copies)
    else:  # the trace's own totals include the graders'
        problems.append(Problem(_GRADER, trace.line, "info"))
    if cut := [raw for raw, _ in copies if _is_cut(raw)]:
        session.evidence["lost"] = f"Attributes or events were dropped from {len(cut):,} span(s)."
        problems += (Problem(_CUT, raw.line, "warning") for raw in cut)
    session.scores = [score for raw, _ in copies for score in scores_on(raw)]
    session.attributes = metadata_of(header, [raw for raw, _ in levels[0]], trace.spans)
    problems += _trace_warnings(session, trace)
    return session


def _is_cut(span: RawSpan) -> bool:
    if span.is_cut or not span.keys.mention("otel.dropped_"):
        return span.is_cut
    return any(map(as_float, filter(None, map(span.attributes.get, _DROPPED_KEYS))))


def _levels(copies: SpanPairs) -> list[SpanPairs]:
    """Return the spans by depth. Level 0 holds the true roots, and is empty in a partial trace."""
    ids = {span.span_id for _, span in copies}
    children: dict[str | None, SpanPairs] = defaultdict(list)
    orphans: SpanPairs = []
    for copy in copies:
        parent = copy[1].parent_span_id
        (children[parent] if parent is None or parent in ids else orphans).append(copy)
    levels = [children.pop(None, [])]
    while level := orphans + [c for _, s in levels[-1] for c in children.pop(s.span_id, [])]:
        levels.append(level)
        orphans = []
    in_cycles = [copy for level in children.values() for copy in level]
    return [*levels, in_cycles]


def _trace_warnings(session: Session, trace: Trace) -> Iterator[Problem]:
    spans, line = session.spans, trace.line
    is_whole = any(span.parent_span_id is None and span.kind != "LLM" for span in spans)
    has_results = any(m.role == "tool" and m.span_id is None for m in session.messages)
    if is_whole and has_results and all(span.kind != "TOOL" for span in spans):
        message = (
            "A trace's messages hold tool results, but it has no tool spans, so its tool calls "
            "and their errors aren't counted. Instrument the tools too."
        )
        yield Problem(message, line, "warning")
    calls = Counter((span.kind, span.name) for span in spans)
    if any(span.retry_attempt == 1 and calls[span.kind, span.name] == 1 for span in spans):
        message = (
            "A span is marked as a first retry, but the file has no other call of its name. "
            "If the attribute counts the first call as 1, rename it to `attempt`."
        )
        yield Problem(message, line, "warning")


def summarise(problems: list[Problem]) -> Iterator[Problem]:
    """Yield each problem once, with a count. Errors on different lines stay apart."""
    groups: dict[tuple[str, Severity, int | None], list[Problem]] = defaultdict(list)
    for problem in problems:
        line = problem.line if problem.severity == "error" else None
        groups[problem.message, problem.severity, line].append(problem)
    for topic, group in groups.items():
        first, wording = group[0], partial(_with_count, topic[0])
        once = first.recurrence or Recurrence(topic, len(group), wording)
        yield Problem(wording(len(group)), first.line, first.severity, once)


def _with_count(message: str, times: int) -> str:
    return f"{message} (This occurs {times} times.)" if times > 1 else message


def _repair_spans(spans: list[RawSpan], *, is_turn: bool) -> None:
    """Mend odd parents, times and ids. If it `is_turn`, other traces may join the session."""
    ids = {span.span_id for span in spans}
    has_real_clock = any(s.started_at and s.started_at.year >= FIRST_REAL_YEAR for s in spans)
    for span in spans:
        span.keys = complete_keys(span.attributes)
        is_top = span.parent_id == NO_SPAN or is_true(span.attributes.get(APP_ROOT))
        if is_top and span.parent_id not in ids:
            span.parent_id = None
        if has_real_clock and span.started_at and span.started_at.year < FIRST_REAL_YEAR:
            span.started_at = None
        if is_turn:
            span.span_id = _unique_span_id(span.span_id, span.trace_id)
            span.parent_id = span.parent_id and _unique_span_id(span.parent_id, span.trace_id)


def _unique_span_id(span_id: str, trace_id: str) -> str:
    """Return an id that is unique among traces. Random ids are, but counters and names are not."""
    is_random = len(span_id) >= 16 and not span_id.startswith("00000000")
    return span_id if is_random else f"{trace_id}:{span_id}"
