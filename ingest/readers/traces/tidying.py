"""Put right what libraries record oddly, before any meaning is taken from a trace's spans."""

from ..toolkit.fields import is_true
from ..toolkit.ids import NO_SPAN
from .attributes import with_metadata
from .raw import APP_ROOT, RawSpan

_FIRST_REAL_YEAR = 1980


def repair_spans(spans: list[RawSpan], *, is_turn: bool) -> None:
    """`is_turn` says that other traces may join this one in a session."""
    ids = {span.span_id for span in spans}
    has_real_clock = any(s.started_at and s.started_at.year >= _FIRST_REAL_YEAR for s in spans)
    for span in spans:
        with_metadata(span.attributes)
        is_top = span.parent_id == NO_SPAN or is_true(span.attributes.get(APP_ROOT))
        if is_top and span.parent_id not in ids:
            span.parent_id = None
        if has_real_clock and span.started_at and span.started_at.year < _FIRST_REAL_YEAR:
            span.started_at = None
        if is_turn:
            span.span_id = _unique(span.span_id, span.trace_id)
            span.parent_id = span.parent_id and _unique(span.parent_id, span.trace_id)


def _unique(span_id: str, trace_id: str) -> str:
    """Random ids are unique among traces. Those that are counted from 1, or are names, are not."""
    is_random = len(span_id) >= 16 and not span_id.startswith("00000000")
    return span_id if is_random else f"{trace_id}:{span_id}"
