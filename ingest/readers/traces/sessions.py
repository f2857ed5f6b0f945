"""Group a file's spans into one Session a trace."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from datetime import datetime

from ...rows import Problem, Row, Session, Severity, Span
from ...source import Source
from .conventions import to_span
from .ids import NO_SPAN
from .labels import Level, label_session
from .raw import Attributes, Item, RawSpan, TraceHeader

_SPAN_FIELDS = tuple(field.name for field in fields(Span))


@dataclass
class _Trace:
    line: int
    headers: list[TraceHeader] = field(default_factory=list)
    spans: dict[str, tuple[RawSpan, Span]] = field(default_factory=dict)


def to_sessions(source: Source, items: Iterable[Item]) -> Iterator[Row]:
    problems: list[Problem] = []
    traces: dict[str, _Trace] = {}
    for item in items:
        if isinstance(item, Problem):
            problems.append(item)
            continue
        trace = traces.setdefault(item.trace_id, _Trace(item.line))
        if isinstance(item, TraceHeader):
            trace.headers.append(item)
        else:
            _add(trace, item, problems)
    for trace_id, trace in traces.items():
        yield _session(source, trace_id, trace, problems)
    if not traces and not problems:
        message = "The export holds no spans. Check its filter and its time range."
        problems.append(Problem(message, severity="warning"))
    yield from _summarise(problems)


def _add(trace: _Trace, raw: RawSpan, problems: list[Problem]) -> None:
    copy = raw, to_span(raw, problems)
    kept = trace.spans.setdefault(raw.span_id, copy)
    if kept is copy:
        return
    starts = kept[0].started_at, raw.started_at
    is_later = starts[0] and starts[1] and abs(starts[0] - starts[1]).total_seconds() > 0.001
    if is_later or (kept[0].name != raw.name and "(unnamed)" not in (kept[0].name, raw.name)):
        message = (
            f"Two different spans of the trace {raw.trace_id} have the id {raw.span_id}, "
            "so only the fuller was kept. Give each span its own id."
        )
        problems.append(Problem(message, raw.line))
    trace.spans[raw.span_id] = max(kept, copy, key=_fullness)


def _fullness(copy: tuple[RawSpan, Span]) -> tuple[bool, bool, int, int]:
    raw, span = copy
    filled = sum(getattr(span, name) not in (None, False, "SPAN") for name in _SPAN_FIELDS)
    return span.ended_at is not None, span.is_error, len(raw.attributes), filled


def _session(source: Source, trace_id: str, trace: _Trace, problems: list[Problem]) -> Session:
    copies = list(trace.spans.values())
    # Clocks that count milliseconds make ties, and many exports list the newest span first.
    if all(span.started_at for _, span in copies):
        copies.sort(key=lambda copy: (copy[1].started_at, copy[1].ended_at or datetime.max))
    spans = [span for _, span in copies]
    for span in spans:
        if span.parent_span_id == NO_SPAN and NO_SPAN not in trace.spans:
            span.parent_span_id = None
    starts = [span.started_at for span in spans] or [head.started_at for head in trace.headers]
    session = Session(
        key=f"trace:{trace_id}",
        session=trace_id,
        run=source.folder or "traces",
        run_source=source.folder,
        spans=spans,
        started_at=min(filter(None, starts), default=None),
        line=trace.line,
    )
    header: Attributes = {}
    for head in trace.headers:
        header |= {key: value for key, value in head.attributes.items() if value is not None}
    label_session(session, source, header, _levels(copies), problems)
    problems += _cautions(spans, trace.line)
    return session


def _levels(copies: list[tuple[RawSpan, Span]]) -> list[Level]:
    """The spans by depth. Level 0 holds the true roots, and is empty in a part of a trace."""
    ids = {span.span_id for _, span in copies}
    children: dict[str | None, Level] = defaultdict(list)
    orphans: Level = []
    for copy in copies:
        parent = copy[1].parent_span_id
        (children[parent] if parent is None or parent in ids else orphans).append(copy)
    levels = [children.pop(None, [])]
    while level := orphans + [c for _, s in levels[-1] for c in children.pop(s.span_id, [])]:
        levels.append(level)
        orphans = []
    in_cycles = [copy for level in children.values() for copy in level]
    return [*levels, in_cycles]


def _cautions(spans: list[Span], line: int) -> Iterator[Problem]:
    if not spans:
        message = "A trace has no spans in this file. Make sure that another file holds them."
        yield Problem(message, line, "warning")
    calls = Counter((span.kind, span.name) for span in spans)
    if any(span.retry_attempt == 1 and calls[span.kind, span.name] == 1 for span in spans):
        message = (
            "A span is marked as a first retry, but the file has no other call of its name. "
            "If the attribute counts the first call as 1, rename it to `attempt`."
        )
        yield Problem(message, line, "warning")


def _summarise(problems: list[Problem]) -> Iterator[Problem]:
    """Errors keep their own lines. A warning that repeats is given once, at its first line."""
    groups: dict[tuple[str, Severity, int | None], list[Problem]] = defaultdict(list)
    for problem in problems:
        line = problem.line if problem.severity == "error" else None
        groups[problem.message, problem.severity, line].append(problem)
    for (message, severity, _), group in groups.items():
        times = f" (This occurs {len(group)} times.)" if len(group) > 1 else ""
        yield Problem(message + times, group[0].line, severity)
