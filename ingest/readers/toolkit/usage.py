"""`Usage`, a call's tokens and cost: read its counts, and make them agree with a stated total."""

import re
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

from ...decode.values import as_float, as_int
from ...normalising.plausibility import MOST_DOLLARS, MOST_TOKENS, UNKNOWN_RATE
from ...rows import Span, Warn
from .fields import Object, first

Keys = tuple[str, ...]

_DEEPEST_USAGE = 6
# A gateway counts the reasoning with its own tokenizer, which may give a few more.
_RECOUNT_MARGIN = 1.05
_TOKEN_COUNT = re.compile(
    r"(input|prompt|total|completion|output)[._]?tokens?|tokens?[._]?(in|out|used|sent)",
    re.IGNORECASE,
)
STANDARD_TIER = "standard"
_PARTS_BY_WORD = {
    "cache_write": re.compile(r"cache.*(write|creation)", re.IGNORECASE),
    "cache_read": re.compile(r"cache(?!.*(write|creation|miss))", re.IGNORECASE),
    "reasoning": re.compile(r"reasoning|thought|thinking", re.IGNORECASE),
    "input": re.compile(r"tool_?use_?prompt", re.IGNORECASE),
}


@dataclass(slots=True)
class Usage:
    """A call's tokens and cost. `input` includes the cached tokens, and `output` the reasoning."""

    input: int | None = None
    output: int | None = None
    total: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    reasoning: int | None = None
    cost_usd: float | None = None
    long_cache_write: int | None = None
    service_tier: str | None = None

    @property
    def has_tokens(self) -> bool:
        return bool(self.input or self.output or self.total)


class UsageKeys(NamedTuple):
    """The keys under which a format keeps each count. The first that has a value holds."""

    input: Keys
    output: Keys
    total: Keys
    cache_read: Keys
    cache_write: Keys
    reasoning: Keys


def token_key_in(value: object, depth: int = 0) -> str | None:
    """Return the first key, in the value or nested in it, that plainly counts tokens."""
    if depth >= _DEEPEST_USAGE or not isinstance(value, dict | list):
        return None
    for key, member in value.items() if isinstance(value, dict) else enumerate(value[:6]):
        if isinstance(key, str) and is_token_count(key, member):
            return key
        if key not in ("arguments", "args", "input", "content") and (
            found := token_key_in(member, depth + 1)
        ):
            return found
    return None


def is_token_count(key: str, value: object) -> bool:
    is_named_so = "oken" in key and _TOKEN_COUNT.search(key) and "max" not in key.lower()
    return bool(is_named_so) and (as_int(value) or 0) > 0


def unread_tokens(key: str) -> str:
    return (
        f"Token counts such as '{key[:60]}' are in a form that isn't read, so tokens and cost are "
        "missing. Write them as a usage object with input_tokens and output_tokens."
    )


def usage_in(fields: Object, keys: UsageKeys, warn: Warn) -> Usage:
    """Return the usage under flat keys, whose input and output should include their parts."""
    found, bad = counts_in(fields, keys, warn)
    add_up(found, fields, bad)
    return found


def amount_in(fields: Object, keys: Keys, warn: Warn) -> float | None:
    if (written := first(fields, *keys)) is None:
        return None
    if (amount := as_float(written)) is not None and 0 <= amount <= MOST_DOLLARS:
        return amount
    warn(_left_out(fields, keys, "an amount"))
    return None


def set_usage(span: Span, usage: Usage) -> None:
    span.input_tokens, span.output_tokens = usage.input, usage.output
    span.total_tokens, span.cost_usd = usage.total, usage.cost_usd
    span.cached_input_tokens, span.cache_write_tokens = usage.cache_read, usage.cache_write
    span.reasoning_tokens, span.long_cache_write_tokens = usage.reasoning, usage.long_cache_write
    if usage.service_tier:
        span.service_tier = None if usage.service_tier == STANDARD_TIER else usage.service_tier


def counts_in(fields: Object, keys: UsageKeys, warn: Warn) -> tuple[Usage, list[str]]:
    """Return the counts, and the names of those that are stated but can't be right."""
    usage, bad, present = Usage(), [], fields.keys()
    for name, each in zip(keys._fields, keys, strict=True):
        if not present.isdisjoint(each) and (written := first(fields, *each)) is not None:
            setattr(usage, name, count := as_count(written))
            if count is None:
                bad.append(name)
                warn(_left_out(fields, each, "a count"))
    return usage, bad


def as_count(written: object) -> int | None:
    count = written if type(written) is int else as_int(written)
    return count if count is not None and 0 <= count <= MOST_TOKENS else None


def _left_out(fields: Object, keys: Keys, wanted: str) -> str:
    key = next(key for key in keys if first(fields, key) is not None)
    if (number := as_float(fields[key]) or 0) > MOST_DOLLARS:
        return (
            f"A span's {key} is {number:.3g}, which can't be right, so it was left out. "
            "Check its unit."
        )
    return f"A span's {key} is not {wanted}, so it was left out. Write a plain number."


def add_up(
    usage: Usage,
    fields: Object,
    bad: list[str],
    input_buckets: int | None = 0,
    output_buckets: int | None = 0,
) -> None:
    """Make input and output whole, by adding the buckets that the keys' names put beside them.

    A side's buckets are None if one of them can't be right. `bad` names the counts that can't be.
    Writers don't all keep to their own convention, so a stated total has the last word.
    """
    has_parts = usage.cache_read or usage.cache_write or usage.reasoning
    if not (bad or has_parts) and input_buckets == output_buckets == 0:
        both = (usage.input or 0) + (usage.output or 0)
        if not usage.total and (usage.input, usage.output) != (None, None):
            usage.total = both
        elif (usage.total or 0) > both:
            _explain_total(usage, fields)
        return
    if "cache_read" in bad or "cache_write" in bad:
        usage.service_tier = UNKNOWN_RATE
    cached = (usage.cache_read or 0) + (usage.cache_write or 0)
    inputs: list[int | None] = [None]
    outputs: list[int | None] = [None]
    if input_buckets is not None and "input" not in bad:
        inputs = _candidate_counts(usage.input, cached, input_buckets)
        # LiteLLM used to count Anthropic's cache reads in prompt_tokens, and not its writes.
        if "prompt_tokens" in fields and 0 < (usage.cache_read or 0) <= (usage.input or 0) < cached:
            inputs.insert(0, (usage.input or 0) + (usage.cache_write or 0))
    if output_buckets is not None and "output" not in bad:
        outputs = _candidate_counts(usage.output, usage.reasoning or 0, output_buckets)
        if usage.output and usage.output < (usage.reasoning or 0) <= usage.output * _RECOUNT_MARGIN:
            outputs.append(usage.output)
    if None in (input_buckets, output_buckets) or "input" in bad or "output" in bad:
        # Half a call is no total, and neither is one that was worked out from the bad count.
        usage.input, usage.output = inputs[0], outputs[0]
        if (usage.total or 0) <= (usage.input or 0) + (usage.output or 0):
            usage.total = None
        return
    sums = {pair: (pair[0] or 0) + (pair[1] or 0) for pair in product(inputs, outputs)}
    chosen = next(iter(sums))
    if usage.total:
        within = (pair for pair, total in sums.items() if total <= (usage.total or 0))
        exact = (pair for pair, total in sums.items() if total == usage.total)
        chosen = next(exact, None) or next(within, None) or min(sums, key=sums.__getitem__)
    was_added_to = chosen != (usage.input, usage.output)
    usage.input, usage.output = chosen
    if chosen != (None, None) and (not usage.total or was_added_to):
        usage.total = max(sums[chosen], usage.total or 0)
    if (usage.total or 0) > sums[chosen]:
        _explain_total(usage, fields)


def _explain_total(usage: Usage, fields: Object) -> None:
    """Add the parts, under keys of any spelling, that make up the rest of a stated total.

    The models decide what a rest is that no key explains, since that depends on the model.
    """
    if usage.input is None or usage.output is None:
        return
    parts: dict[str, int] = {}
    for key, written in fields.items():
        if type(written) is int and as_count(written) and not _is_setting(key):
            name = next((name for name, word in _PARTS_BY_WORD.items() if word.search(key)), None)
            if name:
                parts.setdefault(name, written)
    rest = (usage.total or 0) - usage.input - usage.output
    choices = (names for size in range(len(parts)) for names in combinations(parts, size + 1))
    fitting = (names for names in choices if sum(parts[name] for name in names) == rest)
    for name in next(fitting, ()):
        if name == "reasoning":
            usage.output += parts[name]
        else:
            usage.input += parts[name]
        if name != "input":
            setattr(usage, name, parts[name])


def _is_setting(key: str) -> bool:
    return "budget" in key.lower() or "max" in key.lower()


def _candidate_counts(plain: int | None, part: int, buckets: int) -> list[int | None]:
    """Return what the whole count may be, likeliest first. It can't include a larger part."""
    if not part and not buckets:
        return [plain]
    added = (plain or 0) + (buckets or part)
    if plain is not None and part > plain:
        return [added]
    return [added, plain] if buckets else [plain, added]
