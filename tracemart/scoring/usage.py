"""Count each LLM call, token and dollar of a session once, however many spans report it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

_COUNTS = (
    *("input_tokens", "output_tokens", "tokens"),
    *("cached_input_tokens", "cache_write_tokens", "reasoning_tokens"),
)
# Two libraries' spans for one call start and end within this many microseconds of each other.
_TWIN_TOLERANCE = 20_000


class ReportedUsage(NamedTuple):
    """The usage that one span reports. `starts` and `ends` are microseconds."""

    position: int
    last_position: int
    kind: str
    name: str
    starts: int | None
    ends: int | None
    is_error: bool
    response_id: str | None
    reply_digest: str | None
    llm_model: str | None
    input_tokens: int | None
    output_tokens: int | None
    tokens: int | None
    cached_input_tokens: int | None
    cache_write_tokens: int | None
    reasoning_tokens: int | None
    cost_usd: float | None


@dataclass(slots=True)
class CountedUsage:
    """The usage that counts for one span. A twin is a second span, beside it, for one call."""

    position: int
    is_error: bool
    llm_model: str | None
    input_tokens: int | None
    output_tokens: int | None
    tokens: int | None
    cached_input_tokens: int | None
    cache_write_tokens: int | None
    reasoning_tokens: int | None
    cost_usd: float | None
    is_call: bool
    is_twin: bool = False

    def clear(self) -> None:
        self.is_call, self.cost_usd = False, None
        for name in _COUNTS:
            setattr(self, name, None)


def count_usage(reported: Iterable[ReportedUsage]) -> list[CountedUsage]:
    """Count the usage of a session's LLM, TOOL and AGENT spans, and any with tokens or a cost."""
    spans = sorted(reported)
    tree = _Tree(spans)
    for index in reversed(range(len(spans))):
        if spans[index].kind == "LLM":
            tree.settle_wrapper(index)
    tree.merge_twins()
    tree.settle_totals()
    return tree.counted


class _Tree:
    def __init__(self, spans: list[ReportedUsage]) -> None:
        self.spans = spans
        self.counted = [
            CountedUsage(span.position, span.is_error, *span[9:], is_call=span.kind == "LLM")
            for span in spans
        ]
        positions = [span.position for span in spans]
        self._ends = [bisect_right(positions, span.last_position) for span in spans]
        # The LLM calls that an LLM span wraps, with no tool or agent in between.
        self._wrapped: list[list[int]] = [[] for _ in spans]
        self._owner: list[int | None] = []
        owners: list[int] = []
        for index, span in enumerate(spans):
            while owners and self._ends[owners[-1]] <= index:
                owners.pop()
            self._owner.append(owners[-1] if owners else None)
            if span.kind in ("LLM", "TOOL", "AGENT"):
                owners.append(index)

    def settle_wrapper(self, index: int) -> None:
        """Move what only an LLM span reports to the calls that it wraps. Inner spans go first."""
        own, wrapped, owner = self.counted[index], self._wrapped[index], self._owner[index]
        calls = [self.counted[inner] for inner in wrapped]
        if len(calls) == 1:
            _move_usage(own, calls[0])
        elif calls:
            if not any(call.tokens for call in calls):
                _move_usage(own, calls[0], with_cost=False)
            _share_cost(own.cost_usd or self.spans[index].cost_usd, calls)
            own.clear()
        if owner is not None and self.spans[owner].kind == "LLM":
            self._wrapped[owner] += wrapped or [index]

    def merge_twins(self) -> None:
        calls = [index for index, counted in enumerate(self.counted) if counted.is_call]
        latest: dict[object, int] = {}
        for index in sorted(
            calls, key=lambda i: (self.spans[i].starts or 0, -(self.spans[i].ends or 0))
        ):
            span, counted = self.spans[index], self.counted[index]
            keys = ["any", span.response_id, span.reply_digest, counted.tokens]
            for earlier in dict.fromkeys(latest[key] for key in keys if key and key in latest):
                other = self.counted[earlier]
                if other.is_call and _are_twins(self.spans[earlier], other, span, counted):
                    counted.is_error |= other.is_error
                    _move_usage(other, counted)
                    other.is_twin = True
                    break
            latest |= dict.fromkeys(keys, index)

    def settle_totals(self) -> None:
        """Leave each span that is no LLM call only what the spans below it don't account for."""
        holders = [
            index
            for index, span in enumerate(self.spans)
            if span.kind != "LLM" and (span.tokens or span.cost_usd)
        ]
        calls = sorted(
            (span.starts or 0, counted.tokens)
            for span, counted in zip(self.spans, self.counted, strict=True)
            if counted.is_call and counted.tokens
        )
        running = [0, *accumulate(tokens for _, tokens in calls)]
        sizes = {tokens for _, tokens in calls}
        for index in reversed(holders):
            span, own, owner = self.spans[index], self.counted[index], self._owner[index]
            below = [
                c
                for c in self.counted[index + 1 : self._ends[index]]
                if c.is_call or c.tokens or c.cost_usd
            ]
            if (
                owner is not None
                and self.spans[owner].kind == "LLM"
                and span.kind not in ("TOOL", "AGENT")
            ):
                # A span for the request inside a call.
                if self.counted[owner].is_call:
                    _move_usage(own, self.counted[owner])
                own.clear()
                continue
            # Where the context was lost, the calls that a span adds up stand elsewhere in the tree.
            first, last = (bisect_left(calls, (time or 0,)) for time in (span.starts, span.ends))
            is_repeat = span.tokens in (running[-1], running[last] - running[first]) or (
                span.kind != "AGENT" and span.tokens in sizes
            )
            if span.tokens and is_repeat and not any(part.tokens for part in below):
                own.clear()
                continue
            _keep_remainder(own, below)
            if below:
                cost, own.cost_usd = own.cost_usd, None
                _share_cost(cost, [*below, own] if own.tokens else below)


def _move_usage(source: CountedUsage, call: CountedUsage, *, with_cost: bool = True) -> None:
    """Fill in what `call` lacks from `source`, and clear `source`."""
    if not call.tokens and source.tokens:
        call.input_tokens, call.output_tokens = source.input_tokens, source.output_tokens
        call.tokens = source.tokens
    if source.tokens == call.tokens:
        for name in _COUNTS:
            setattr(call, name, getattr(call, name) or getattr(source, name) or getattr(call, name))
    if with_cost:
        call.cost_usd = call.cost_usd or source.cost_usd
    call.llm_model = call.llm_model or source.llm_model
    source.clear()


def _share_cost(cost: float | None, parts: list[CountedUsage]) -> None:
    """Share what the parts don't state of a cost among those that state none, by their tokens."""
    rest = (cost or 0) - sum(part.cost_usd or 0 for part in parts)
    unpriced = [part for part in parts if not part.cost_usd]
    weights = [part.tokens or 0 for part in unpriced]
    weights = weights if any(weights) else [1] * len(unpriced)
    whole = sum(weights)
    for part, weight in zip(unpriced, weights, strict=True):
        if rest > 1e-9 and weight:
            part.cost_usd = rest * weight / whole


def _keep_remainder(own: CountedUsage, below: list[CountedUsage]) -> None:
    """Subtract the parts' tokens. A remainder counts only if a call's tokens are unknown."""
    if not any(part.tokens for part in below):
        return
    has_gap = any(part.is_call and not part.tokens and not part.is_error for part in below)
    rests = {
        name: (getattr(own, name) or 0) - sum(getattr(part, name) or 0 for part in below)
        for name in _COUNTS
    }
    for name, rest in rests.items():
        setattr(own, name, rest if has_gap and rests["tokens"] > 0 and rest > 0 else None)


def _are_twins(
    outer: ReportedUsage, outer_use: CountedUsage, inner: ReportedUsage, inner_use: CountedUsage
) -> bool:
    """Return whether two spans are one call. Parallel calls differ in reply or share a library."""
    has_clock = None not in (outer.starts, outer.ends, inner.starts, inner.ends)
    lead, lag = (inner.starts or 0) - (outer.starts or 0), (outer.ends or 0) - (inner.ends or 0)
    is_inside = has_clock and lag > -_TWIN_TOLERANCE and (inner.starts or 0) < (outer.ends or 0)
    if outer.response_id and inner.response_id:
        is_same = outer.response_id == inner.response_id
        return is_same and (is_inside if has_clock else outer.name != inner.name)
    facts = [(outer.reply_digest, inner.reply_digest), (outer_use.tokens, inner_use.tokens)]
    agreements = [ours == theirs for ours, theirs in facts if ours and theirs]
    has_same_timing = (
        lead > 0
        and max(lead, lag) < _TWIN_TOLERANCE < ((inner.ends or 0) - (inner.starts or 0)) / 10
    )
    return (
        is_inside
        and outer.name != inner.name
        and _is_same_model(outer_use.llm_model, inner_use.llm_model)
        and all(agreements)
        and (has_same_timing or len(agreements) >= (1 if lead > 0 or lag > 0 else 2))
    )


def _is_same_model(a: str | None, b: str | None) -> bool:
    """Return whether two names may be one model's, such as a name and its dated version."""
    short, long = sorted(((name or "").rpartition("/")[2] for name in (a, b)), key=len)
    return not short or (long.startswith(short) and not long[len(short) + 1 :][:1].isalpha())
