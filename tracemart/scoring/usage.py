"""Count each LLM call, token and dollar of a session once, however many spans report it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import accumulate
from typing import NamedTuple

_COUNTS = (
    *("input_tokens", "output_tokens", "tokens"),
    *("cached_input_tokens", "cache_write_tokens", "long_cache_write_tokens", "reasoning_tokens"),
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
    long_cache_write_tokens: int | None
    service_tier: str | None
    depth: int


@dataclass(slots=True)
class CountedUsage:
    """The usage that counts for one span. A twin is a second span, beside it, for one call.

    A call `has_tokens_above` or `has_cost_above` if a total on a span around it includes its own.
    """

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
    long_cache_write_tokens: int | None
    service_tier: str | None
    is_call: bool
    is_twin: bool = False
    repeats_error: bool = False
    has_failed_wrapper: bool = False
    has_tokens_above: bool = False
    has_cost_above: bool = False

    @property
    def lacks_tokens(self) -> bool:
        has_failed = self.is_error or self.has_failed_wrapper
        return self.is_call and not (self.tokens or has_failed or self.has_tokens_above)

    def clear(self) -> None:
        self.is_call, self.cost_usd = False, None
        for name in _COUNTS:
            setattr(self, name, None)


_REPORTED = [field.name for field in fields(CountedUsage) if field.name in ReportedUsage._fields]


def _as_reported(span: ReportedUsage) -> CountedUsage:
    usage = {name: getattr(span, name) for name in _REPORTED}
    return CountedUsage(**usage, is_call=span.kind == "LLM")


def count_usage(reported: Iterable[ReportedUsage]) -> list[CountedUsage]:
    """Count the usage of a session's LLM, TOOL and AGENT spans, and any with usage or errors."""
    spans = sorted(reported)
    tree = _Tree(spans)
    for index in reversed(range(len(spans))):
        tree.settle_wrapper(index)
    tree.merge_twins()
    tree.settle_totals()
    return tree.counted


class _Tree:
    def __init__(self, spans: list[ReportedUsage]) -> None:
        self.spans = spans
        self.counted = list(map(_as_reported, spans))
        positions = [span.position for span in spans]
        self._ends = [bisect_right(positions, span.last_position) for span in spans]
        # The LLM calls that an LLM span wraps, with no tool or agent in between.
        self._wrapped: list[list[int]] = [[] for _ in spans]
        # The one call that a span's subtree consists of, and whether it holds an error.
        self._only_call: list[int | None] = [None] * len(spans)
        self._has_error = [span.is_error for span in spans]
        self._owner: list[int | None] = []
        owners: list[int] = []
        for index, span in enumerate(spans):
            while owners and self._ends[owners[-1]] <= index:
                owners.pop()
            self._owner.append(owners[-1] if owners else None)
            if span.kind in ("LLM", "TOOL", "AGENT"):
                owners.append(index)

    def settle_wrapper(self, index: int) -> None:
        """Move what only a wrapper reports to the one call that it wraps. Inner spans go first."""
        span, own, wrapped = self.spans[index], self.counted[index], self._wrapped[index]
        inner = index + 1
        has_one_child = inner < self._ends[index] and self._ends[inner] == self._ends[index]
        call = self._only_call[inner] if has_one_child and span.kind != "TOOL" else None
        if span.kind == "LLM":
            # An agent that holds only a call with the same tokens is a wrapper, and no handover.
            if not wrapped and call is not None and _agree(own.tokens, self.counted[call].tokens):
                wrapped = [call]
            own.is_call = not wrapped
            if (owner := self._owner[index]) is not None and self.spans[owner].kind == "LLM":
                self._wrapped[owner] += wrapped or [index]
            if not wrapped:
                is_bare = all(s.kind != "TOOL" for s in self.spans[inner : self._ends[index]])
                self._only_call[index] = index if is_bare else None
                return
        if call is not None:
            self._only_call[index] = call
            self._settle_error(index, call)
        if span.kind == "LLM":
            call = wrapped[0] if len(wrapped) == 1 else None
        if call is not None:
            _move_usage(own, self.counted[call])
            self.spans[call] = self.spans[call]._replace(
                response_id=self.spans[call].response_id or span.response_id
            )

    def _settle_error(self, index: int, call: int) -> None:
        """Count a call's error once. A root keeps its own, which says how the session ended."""
        span, own, inner = self.spans[index], self.counted[index], self.spans[call]
        holds_nothing_else = (
            span.last_position == inner.last_position
            and inner.position - span.position == inner.depth - span.depth
        )
        if span.kind == "LLM" or (holds_nothing_else and span.depth > 0):
            own.repeats_error = span.is_error and self._has_error[index + 1]
        if span.kind == "LLM" and span.is_error and not (own.tokens or self.counted[call].tokens):
            self.counted[call].has_failed_wrapper = True
        self._has_error[index] |= self._has_error[index + 1]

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
                    other.repeats_error = counted.is_error and other.is_error
                    counted.is_error |= other.is_error
                    _move_usage(other, counted)
                    other.is_twin = True
                    break
            latest |= dict.fromkeys(keys, index)

    def settle_totals(self) -> None:
        """Leave each span that is no LLM call only what the spans below it don't account for."""
        holders = [
            index
            for index, counted in enumerate(self.counted)
            if not counted.is_call
            and any((counted.tokens, counted.input_tokens, counted.output_tokens, counted.cost_usd))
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
                and span.kind not in ("LLM", "TOOL", "AGENT")
                and not below
            ):
                # A span for the request inside a call.
                if self.counted[owner].is_call:
                    _move_usage(own, self.counted[owner])
                own.clear()
                continue
            # Where the context was lost, the calls that a span adds up stand elsewhere in the tree.
            first, last = (bisect_left(calls, (time or 0,)) for time in (span.starts, span.ends))
            is_repeat = span.tokens in (running[-1], running[last] - running[first]) or (
                span.kind not in ("LLM", "AGENT") and span.tokens in sizes and not below
            )
            if span.tokens and is_repeat and not any(part.tokens for part in below):
                own.clear()
                continue
            _keep_remainder(own, below)
            _cover_calls(own, below)
            if below:
                cost, own.cost_usd = own.cost_usd, None
                _share_cost(cost, [*below, own] if own.tokens else below)


def _agree(a: int | None, b: int | None) -> bool:
    return not a or not b or a == b


def _move_usage(source: CountedUsage, call: CountedUsage) -> None:
    """Fill in what `call` lacks from `source`, and clear `source`."""
    if (not call.tokens and source.tokens) or (call.tokens is None and source.tokens == 0):
        call.input_tokens, call.output_tokens = source.input_tokens, source.output_tokens
        call.tokens = source.tokens
    if source.tokens == call.tokens:
        for name in _COUNTS:
            if not getattr(call, name) and (count := getattr(source, name)) is not None:
                setattr(call, name, count)
    call.cost_usd = call.cost_usd or source.cost_usd
    call.service_tier = call.service_tier or source.service_tier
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
    has_gap = any(part.lacks_tokens for part in below)
    rests = {
        name: (getattr(own, name) or 0) - sum(getattr(part, name) or 0 for part in below)
        for name in _COUNTS
    }
    for name, rest in rests.items():
        is_known = has_gap and rests["tokens"] > 0 and getattr(own, name) is not None and rest >= 0
        setattr(own, name, rest if is_known else None)


def _cover_calls(own: CountedUsage, below: list[CountedUsage]) -> None:
    """Mark the calls that a total stands for, and give it their model, if they have only one."""
    covered = [part for part in below if part.lacks_tokens] if own.tokens else []
    rates = {(call.llm_model, call.service_tier) for call in covered if call.llm_model}
    if len(rates) > 1:
        own.llm_model = None
    elif rates:
        [(model, tier)] = rates
        own.llm_model, own.service_tier = own.llm_model or model, own.service_tier or tier
    for call in covered:
        call.has_tokens_above = True
    for part in below if own.cost_usd else ():
        part.has_cost_above = True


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
