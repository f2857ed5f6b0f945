"""Drop implausible values, such as a ten-year span. One would swamp or overflow every sum."""

import math
from collections.abc import Iterable, Iterator
from operator import attrgetter

from ..rows import Answer, Problem, Recurrence, Row, Score, Session, Span, Total

# It stands for a call's service tier where a bad count of cached tokens leaves its price unknown.
UNKNOWN_RATE = "unknown"
MOST_TOKENS = 10**11
MOST_DOLLARS = 10**7
_TEN_YEARS_MS = 3.2e11
_MOST_RETRIES = 10**6
_LARGEST_TOTAL = 10**14
_ABSURD_TOTAL = (
    "A total that the file states can't be right, so ours was not checked against it. "
    "Check its unit."
)
_CACHE_COUNTS = ("cached_input_tokens", "cache_write_tokens", "long_cache_write_tokens")
_COUNTS = ("input_tokens", "output_tokens", "total_tokens", "reasoning_tokens", *_CACHE_COUNTS)
_LIMITS = {
    "duration_ms": _TEN_YEARS_MS,
    "cost_usd": MOST_DOLLARS,
    **dict.fromkeys(("retry_attempt", "call_count"), _MOST_RETRIES),
    **dict.fromkeys(_COUNTS, MOST_TOKENS),
}
# One call uses far less than a session may, and an overflowed 32-bit count is above this.
_LIMITS_OF_A_CALL = _LIMITS | {"cost_usd": 10**4} | dict.fromkeys(_COUNTS, 5 * 10**8)
_NUMBERS = attrgetter(*_LIMITS)


def drop_implausible(rows: list[Row]) -> list[Problem]:
    """Remove implausible values from the rows, and return a warning for each field that had one."""
    problems: dict[str, Problem] = {}
    if any(map(_is_absurd_total, rows)):
        rows[:] = [row for row in rows if not _is_absurd_total(row)]
        problems["total"] = _absurd_total(line=None)
    for session in (row for row in rows if isinstance(row, Session)):
        for measure, total in list(session.stated_totals.items()):
            if abs(total) > _LARGEST_TOTAL:
                del session.stated_totals[measure]
                problems.setdefault("total", _absurd_total(session.line))
        for span in filter(_may_be_implausible, session.spans):
            for name, value in _drop_values(span):
                message = f"A span's {name} is {value:.3g}, which can't be right, so it was left "
                remedy = "out. Check its unit."
                line, once = span.line or session.line, Recurrence(name)
                problems.setdefault(name, Problem(message + remedy, line, "warning", once))
    for score, line in _infinite_scores(rows):
        message = (
            f"A score '{score.name[:80]}' is {score.value}, which no mean can hold, so it was kept "
            "as a label and left out of the figures. Write a finite number."
        )
        once = Recurrence(("infinite", score.name))
        problems.setdefault(f"score {score.name}", Problem(message, line, "warning", once))
        score.value, score.label = None, score.label or str(score.value)
    return list(problems.values())


def are_usual_figures(durations: Iterable[float | None], tokens: Iterable[int | None]) -> bool:
    """Return whether none of these figures, which are never negative, needs a closer look."""
    most_tokens = max(filter(None, tokens), default=0)
    longest = max(filter(None, durations), default=0)
    return longest <= _TEN_YEARS_MS and most_tokens <= _LIMITS_OF_A_CALL["total_tokens"]


def _infinite_scores(rows: list[Row]) -> Iterator[tuple[Score, int | None]]:
    for row in rows:
        if isinstance(row, Score | Session | Answer):
            for score in [row] if isinstance(row, Score) else row.scores:
                if score.value and math.isinf(score.value):
                    yield score, score.line or row.line


def _absurd_total(line: int | None) -> Problem:
    return Problem(_ABSURD_TOTAL, line, "warning", Recurrence("total", rank=line is not None))


def _is_absurd_total(row: Row) -> bool:
    return type(row) is Total and abs(row.stated) > _LARGEST_TOTAL


def _may_be_implausible(span: Span) -> bool:
    # Most spans have only a duration, so this spares them the look at every field.
    has_usage = span.total_tokens or span.input_tokens or span.output_tokens or span.cost_usd
    if not (span.kind == "LLM" or has_usage or span.retry_attempt):
        return not 0 <= (span.duration_ms or 0) <= _TEN_YEARS_MS
    numbers = [0, *filter(None, _NUMBERS(span))]
    is_dear = (span.cost_usd or 0) > _LIMITS_OF_A_CALL["cost_usd"]
    return is_dear or min(numbers) < 0 or not sum(numbers) <= _MOST_RETRIES


def _drop_values(span: Span) -> Iterator[tuple[str, float]]:
    is_one_call = span.kind == "LLM" and not span.call_count
    for name, limit in (_LIMITS_OF_A_CALL if is_one_call else _LIMITS).items():
        value = getattr(span, name)
        if value and not 0 <= value <= limit:
            if name == "duration_ms":
                span.ended_at = None
            elif name in _CACHE_COUNTS:
                span.service_tier = UNKNOWN_RATE
            elif name in ("input_tokens", "output_tokens"):
                _drop_derived_total(span)
            setattr(span, name, None)
            yield name, min(value, 1e308)


def _drop_derived_total(span: Span) -> None:
    if span.total_tokens == (span.input_tokens or 0) + (span.output_tokens or 0):
        span.total_tokens = None
