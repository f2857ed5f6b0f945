"""Read a call's token usage and cost, however a provider or a library spells and splits them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from ...decode.values import as_float, as_int, snake_case
from ...rows import Span, Warn
from .fields import Object, first, flatten, objects_in

Keys = tuple[str, ...]

_DEEPEST_USAGE = 6
_TOKEN_COUNT = re.compile(
    r"(input|prompt|total|completion|output)[._]?tokens?|tokens?[._]?(in|out|used|sent)",
    re.IGNORECASE,
)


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


# Where a message keeps its usage object.
USAGE_KEYS = (
    *("usage", "usage_metadata", "usageMetadata", "token_usage"),
    *("response_metadata.token_usage", "response_metadata.usage"),
)
# The objects of OpenAI, Anthropic, Gemini, Bedrock, LangChain, Inspect, MLflow and Langfuse.
_OBJECT_KEYS = UsageKeys(
    input=("prompt_tokens", "input_tokens", "input", "prompt_token_count"),
    output=("completion_tokens", "output_tokens", "output", "candidates_token_count"),
    total=("total_tokens", "total", "total_token_count"),
    cache_read=(
        *("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens"),
        *("cache_read_input_tokens", "input_token_details.cache_read", "input_tokens_cache_read"),
        *("input_cached_tokens", "input_cache_read", "cached_content_token_count"),
        *("cached_input_tokens", "prompt_cache_hit_tokens"),
    ),
    cache_write=(
        *("cache_creation_input_tokens", "prompt_tokens_details.cache_write_tokens"),
        *("input_tokens_details.cache_write_tokens", "input_token_details.cache_creation"),
        *("input_tokens_cache_write", "input_cache_creation", "input_cache_write"),
        "cache_write_input_tokens",
    ),
    reasoning=(
        *("completion_tokens_details.reasoning_tokens", "output_tokens_details.reasoning_tokens"),
        *("output_tokens_details.thinking_tokens", "output_token_details.reasoning"),
        *("reasoning_tokens", "output_reasoning_tokens", "output_reasoning"),
        "reasoning_output_tokens",
        *("thoughts_token_count", "thoughts_tokens"),
    ),
)
# These count tokens again that another key of the same object has.
_REPEATED_BUCKETS = (
    "input_priority",
    "output_priority",
    "cache_creation_ephemeral",
    "cached_input",
    "reasoning_output",
)


def usage_in_object(usage: Object, warn: Warn) -> Usage:
    if not usage:
        return Usage()
    usage = {snake_case(key): value for key, value in usage.items()}
    found = _counts(flatten(usage), _OBJECT_KEYS, warn)
    if found.cache_write is None:  # Langfuse has a bucket for each lifetime
        parts = [n for key, n in usage.items() if key.startswith("input_cache_creation_")]
        found.cache_write = sum(as_int(part) or 0 for part in parts) if parts else None
    # OpenAI's prompt_tokens is always the whole input, and Gemini's output is without its thoughts.
    input_buckets = 0 if first(usage, "prompt_tokens") is not None else _buckets(usage, "input")
    thoughts = found.reasoning if "candidates_token_count" in usage else None
    _add_up(found, input_buckets, thoughts or _buckets(usage, "output"))
    add_iterations(found, usage.get("iterations"), warn)
    found.cost_usd = amount_in(usage, ("cost", "total_cost"), warn)
    unread = [key for key, value in usage.items() if "token" in key and as_int(value)]
    if unread and found == Usage(cost_usd=found.cost_usd):
        warn(unread_tokens(unread[0]))
    return found


def whole_usage(
    input: object, output: object, cached: object = None, cost: object = None, **parts: object
) -> Object:
    """Return a usage object for counts whose input includes the cached tokens."""
    counts = {"prompt_tokens": input, "completion_tokens": output, "cached_input_tokens": cached}
    return {key: n for key, n in (counts | {"cost": cost} | parts).items() if n is not None}


def add_iterations(usage: Usage, iterations: object, warn: Warn) -> None:
    """Add the tokens of compaction and of an advisor, which Anthropic's counts leave out."""
    for iteration in objects_in(iterations):
        if iteration.get("type") != "message":
            extra = usage_in_object(iteration | {"iterations": None}, warn)
            for name in UsageKeys._fields:
                if (count := getattr(extra, name)) is not None:
                    setattr(usage, name, as_int((getattr(usage, name) or 0) + count))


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
    found = _counts(fields, keys, warn)
    _add_up(found, 0, 0)
    return found


def amount_in(fields: Object, keys: Keys, warn: Warn) -> float | None:
    return _number(fields, keys, as_float, "an amount", warn)


def set_usage(span: Span, usage: Usage) -> None:
    span.input_tokens, span.output_tokens = usage.input, usage.output
    span.total_tokens, span.cost_usd = usage.total, usage.cost_usd
    span.cached_input_tokens, span.cache_write_tokens = usage.cache_read, usage.cache_write
    span.reasoning_tokens = usage.reasoning


def _counts(fields: Object, keys: UsageKeys, warn: Warn) -> Usage:
    return Usage(*(as_int(_number(fields, each, as_int, "a count", warn)) for each in keys))


def _number(
    fields: Object, keys: Keys, convert: Callable[[object], float | None], wanted: str, warn: Warn
) -> float | None:
    if (written := first(fields, *keys)) is None:
        return None
    if (value := convert(written)) is not None and value >= 0:
        return value
    key = next(key for key in keys if fields.get(key) is written)
    warn(f"A span's {key} is not {wanted}, so it was left out. Write a plain number.")
    return None


def _buckets(usage: Object, side: str) -> int:
    """Sum the tokens that Anthropic, Inspect and Langfuse count beside a side's plain count."""
    return sum(
        max(as_int(count) or 0, 0)
        for key, count in usage.items()
        if (key.startswith(f"{side}_") or key.endswith(f"_{side}_tokens"))
        and key != f"{side}_tokens"
        and not key.startswith(_REPEATED_BUCKETS)
    )


def _add_up(usage: Usage, input_buckets: int, output_buckets: int) -> None:
    """Make input and output whole, by adding the buckets that the keys' names put beside them.

    Writers don't all keep to their own convention, so a stated total has the last word.
    """
    cached = (usage.cache_read or 0) + (usage.cache_write or 0)
    inputs = _candidate_counts(usage.input, cached, input_buckets)
    outputs = _candidate_counts(usage.output, usage.reasoning or 0, output_buckets)
    sums = {pair: (pair[0] or 0) + (pair[1] or 0) for pair in product(inputs, outputs)}
    chosen = next(iter(sums))
    if usage.total:
        within = (pair for pair, total in sums.items() if total <= (usage.total or 0))
        exact = (pair for pair, total in sums.items() if total == usage.total)
        chosen = next(exact, None) or next(within, None) or min(sums, key=sums.__getitem__)
    was_added_to = chosen != (usage.input, usage.output)
    usage.input, usage.output = as_int(chosen[0]), as_int(chosen[1])
    if chosen != (None, None) and (not usage.total or was_added_to):
        usage.total = as_int(max(sums[chosen], usage.total or 0))


def _candidate_counts(plain: int | None, part: int, buckets: int) -> list[int | None]:
    """Return what the whole count may be, likeliest first. It can't include a larger part."""
    if not part and not buckets:
        return [plain]
    added = (plain or 0) + (buckets or part)
    if plain is not None and part > plain:
        return [added]
    return [added, plain] if buckets else [plain, added]
