"""`RawSpan` and the other items that trace formats are parsed into, before conventions apply."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from ...rows import Problem, Score, Span
from ..toolkit.ids import span_id_of, trace_id_of
from ..toolkit.messages import ToolResult
from .key_sets import KeySet

Attributes = dict[str, Any]
Status = Literal["OK", "ERROR", "UNSET"]
# Marks the top of an application's work, whose parent Langfuse was not sent.
APP_ROOT = "langfuse.internal.is_app_root"
# This event may hold the `gen_ai.*` attributes in place of the span.
DETAILS_EVENT = "gen_ai.client.inference.operation.details"


class Event(NamedTuple):
    name: str
    attributes: Attributes


@dataclass(slots=True, kw_only=True)
class RawSpan:
    """A span as its file has it.

    `kind_hint` is the format's own word for the kind, which attributes outrank. `usage` is a usage
    object that the format keeps outside the attributes.
    """

    trace_id: str
    span_id: str
    parent_id: str | None
    name: str
    line: int
    started_at: datetime | None = None
    ended_at: datetime | None = None
    duration_ms: float | None = None
    status: Status = "UNSET"
    status_message: str | None = None
    kind_hint: str | None = None
    attributes: Attributes = field(default_factory=dict)
    resource: Attributes = field(default_factory=dict)
    usage: Attributes = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    # The tracing library dropped some of its attributes or events.
    is_cut: bool = False
    # A tool's result, once it has been read.
    result: ToolResult | None = None
    # Most conventions are absent from any one span, and these rule one out without a search.
    # They are set when the trace is read, since the attributes are then complete.
    keys: KeySet = field(init=False, compare=False, repr=False)

    def event(self, name: str) -> Attributes:
        """Return the attributes of the last event of that name."""
        for event in reversed(self.events):
            if event.name == name:
                return event.attributes
        return {}


@dataclass(slots=True)
class TraceHeader:
    """The attributes that a format gives a trace as a whole, outside any span."""

    trace_id: str
    attributes: Attributes
    line: int
    started_at: datetime | None = None


class LoggedEvent(NamedTuple):
    """An event that was sent as a log record, apart from its span."""

    trace_id: str
    span_id: str
    event: Event
    line: int
    nanoseconds: int


TraceItem = RawSpan | TraceHeader | LoggedEvent
Item = TraceItem | Score | Problem
# Spans as the file has them, each beside the row that was made of it.
SpanPairs = list[tuple[RawSpan, Span]]


def new_span(
    name: str, trace: object, span: object, parent: object, line: int
) -> RawSpan | Problem:
    """Return a raw span with its ids normalised, or the problem if one is missing or damaged."""
    try:
        trace_id, span_id, parent_id = trace_id_of(trace), span_id_of(span), span_id_of(parent)
    except ValueError as error:
        cause = str(error)
    else:
        if trace_id and span_id:
            return RawSpan(
                trace_id=trace_id, span_id=span_id, parent_id=parent_id, name=name, line=line
            )
        cause = "no span id" if trace_id else "no trace id"
    remedy = "Export it again with its ids, as text."
    return Problem(f"The span '{name[:80]}' has {cause}, so it was skipped. {remedy}", line)


def unreadable(what: str, effect: str, line: int) -> Problem:
    return Problem(f"{what} can't be read, so {effect}. Export the file again.", line, "warning")


def misshapen(what: str, shape: str, line: int) -> Problem:
    return Problem(f"{what} is not {shape}, so it was skipped. Mend or remove it.", line)


def more_pages(line: int) -> Problem:
    message = "This is one page of a longer export. Make sure that the other pages are here too."
    return Problem(message, line, "warning")
