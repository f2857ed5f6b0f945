"""Read a call's token usage and cost, however a provider or a library spells and splits them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

from ...decode.values import as_float, as_int, snake_case
from ...normalising.plausibility import MOST_DOLLARS, MOST_TOKENS, UNKNOWN_RATE
from ...rows import Span, Warn
from .fields import Object, as_object, find, first, flatten, objects_in, unpacked

Keys = tuple[str, ...]

_DEEPEST_USAGE = 6
_RECOUNTED = 1.05
_TOKEN_COUNT = re.compile(
    r"(input|prompt|total|completion|output)[._]?tokens?|tokens?[._]?(in|out|used|sent)",
    re.IGNORECASE,
)
_STANDARD = "standard"
# Vertex AI's ON_DEMAND_FLEX is flex, and its ON_DEMAND is standard.
_STANDARD_TIERS = ("", _STANDARD, "default", "auto", "unspecified", "traffic_type_unspecified")
_TIER_KEYS = ("speed", "service_tier", "traffic_type")
# LangChain and LangSmith put the tier before the names of their details, as in flex_cache_read.
_TIERS_IN_DETAILS = ("priority", "flex", "ultrafast")
_LONG_WRITES, _SHORT_WRITES = "ephemeral_1h_input_tokens", "ephemeral_5m_input_tokens"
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
        *("cached_input_tokens", "prompt_cache_hit_tokens", "cached_tokens"),
        "cached_prompt_text_tokens",
    ),
    cache_write=(
        *("cache_creation_input_tokens", "prompt_tokens_details.cache_write_tokens"),
        *("input_tokens_details.cache_write_tokens", "input_token_details.cache_creation"),
        *("input_tokens_cache_write", "input_cache_creation", "input_cache_write"),
        *("cache_write_input_tokens", "prompt_tokens_details.cache_creation_tokens"),
    ),
    reasoning=(
        *("completion_tokens_details.reasoning_tokens", "output_tokens_details.reasoning_tokens"),
        *("output_tokens_details.thinking_tokens", "output_token_details.reasoning"),
        *("reasoning_tokens", "output_reasoning_tokens", "output_reasoning"),
        "reasoning_output_tokens",
        *("thoughts_token_count", "thoughts_tokens"),
    ),
)
# Langfuse's counts, where a call has no cached or reasoning tokens.
_PLAIN_KEYS = {"input", "output", "total"}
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
    if usage.keys() <= _PLAIN_KEYS and all(type(n) is int and _count(n) for n in usage.values()):
        found = Usage(usage.get("input"), usage.get("output"), usage.get("total"))
        _add_up(found, usage, [], 0, 0)
        return found
    usage = {snake_case(key): value for key, value in usage.items()}
    flat = flatten(usage)
    found, bad = _counts(flat, _OBJECT_KEYS, warn)
    # Langfuse has a bucket for each lifetime, and its plain one holds only the other writes.
    if parts := [n for key, n in usage.items() if key.startswith("input_cache_creation_")]:
        found.cache_write = sum(_count(part) or 0 for part in (found.cache_write, *parts))
        found.long_cache_write = _count(usage.get("input_cache_creation_1h"))
    found.service_tier = service_tier_in(usage)
    for key in ("cache_creation", "input_token_details", "output_token_details"):
        if details := usage.get(key):
            add_details(found, as_object(details))
    if details := flat.get("prompt_tokens_details.cache_creation_token_details"):  # LiteLLM
        add_details(found, as_object(details))
    if found.input is not None and (results := usage.get("tool_use_prompt_token_count")):
        found.input += _count(results) or 0
    # OpenAI's prompt_tokens is always the whole input, and Gemini's output is without its thoughts.
    input_buckets = 0 if first(usage, "prompt_tokens") is not None else _buckets(usage, "input")
    is_gemini = "prompt_token_count" in usage or "candidates_token_count" in usage
    output_buckets = (found.reasoning if is_gemini else None) or _buckets(usage, "output")
    if is_gemini and "reasoning" in bad:
        output_buckets = None
    _add_up(found, flat, bad, input_buckets, output_buckets)
    add_iterations(found, usage.get("iterations"), warn)
    found.cost_usd = amount_in(usage, ("cost", "total_cost"), warn)
    if not (bad or found.has_tokens) and all(getattr(found, n) is None for n in UsageKeys._fields):
        unread = (key for key, value in usage.items() if "token" in key and as_int(value))
        if key := next(unread, ""):
            warn(unread_tokens(key))
    return found


def usage_beside(fields: Object) -> Object:
    """Return a message's or a response's usage object. OpenAI states the tier outside of it."""
    usage = as_object(unpacked(find(fields, *USAGE_KEYS)))
    holder = fields.get("response_metadata") or fields
    tier = usage and as_object(holder).get("service_tier")
    return {"service_tier": tier} | usage if tier else usage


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
            for name in (*UsageKeys._fields, "long_cache_write"):
                if (count := getattr(extra, name)) is not None:
                    setattr(usage, name, as_int((getattr(usage, name) or 0) + count))


def service_tier_in(fields: Object, keys: Keys = _TIER_KEYS) -> str | None:
    """Return the mode that a call was billed in. Anthropic states a speed beside its tier."""
    stated = [tier for key in keys if key in fields and isinstance(tier := fields[key], str)]
    if not stated:
        return None
    tiers = (
        tier.lower().rpartition(".")[2].removeprefix("on_demand").strip("_ ") for tier in stated
    )
    return " ".join(dict.fromkeys(t[:40] for t in tiers if t not in _STANDARD_TIERS)) or _STANDARD


def add_details(usage: Usage, details: Object) -> None:
    """Add the counts that are named by a cache's lifetime or by a service tier."""
    if long := _count(details.get(_LONG_WRITES)):
        usage.long_cache_write = long
    if written := (long or 0) + (_count(details.get(_SHORT_WRITES)) or 0):
        usage.cache_write = usage.cache_write or written
    for tier in filter(details.__contains__, _TIERS_IN_DETAILS):
        writes = first(details, f"{tier}_cache_creation", f"{tier}_cache_write")
        usage.service_tier = tier
        usage.cache_read = usage.cache_read or _count(details.get(f"{tier}_cache_read"))
        usage.cache_write = usage.cache_write or _count(writes)
        usage.reasoning = usage.reasoning or _count(details.get(f"{tier}_reasoning"))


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
    found, bad = _counts(fields, keys, warn)
    _add_up(found, fields, bad, 0, 0)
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
        span.service_tier = None if usage.service_tier == _STANDARD else usage.service_tier


def _counts(fields: Object, keys: UsageKeys, warn: Warn) -> tuple[Usage, list[str]]:
    """Return the counts, and the names of those that are stated but can't be right."""
    usage, bad, present = Usage(), [], fields.keys()
    for name, each in zip(keys._fields, keys, strict=True):
        if not present.isdisjoint(each) and (written := first(fields, *each)) is not None:
            setattr(usage, name, count := _count(written))
            if count is None:
                bad.append(name)
                warn(_left_out(fields, each, "a count"))
    return usage, bad


def _count(written: object) -> int | None:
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


def _buckets(usage: Object, side: str) -> int | None:
    """Sum the tokens that Anthropic, Inspect and Langfuse count beside a side's plain count.

    The sum is None if one of them can't be right.
    """
    counts = [
        _count(count)
        for key, count in usage.items()
        if _is_bucket(key, side) and (number := as_float(count)) and number.is_integer()
    ]
    return None if None in counts else sum(filter(None, counts))


@lru_cache(maxsize=1024)
def _is_bucket(key: str, side: str) -> bool:
    is_of_side = key.startswith(f"{side}_") or key.endswith(f"_{side}_tokens")
    is_other = key == f"{side}_tokens" or key.startswith(_REPEATED_BUCKETS) or "cost" in key
    return is_of_side and not is_other


def _add_up(
    usage: Usage,
    fields: Object,
    bad: list[str],
    input_buckets: int | None,
    output_buckets: int | None,
) -> None:
    """Make input and output whole, by adding the buckets that the keys' names put beside them.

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
        # A gateway counts the reasoning with its own tokenizer, which may give a few more.
        if usage.output and usage.output < (usage.reasoning or 0) <= usage.output * _RECOUNTED:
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
        if type(written) is int and _count(written) and not _is_setting(key):
            name = next((name for name, word in _PARTS_BY_WORD.items() if word.search(key)), None)
            if name:
                parts.setdefault(name, written)
    rest = (usage.total or 0) - usage.input - usage.output
    choices = (names for size in range(len(parts)) for names in combinations(parts, size + 1))
    for name in next(
        (names for names in choices if sum(map(parts.__getitem__, names)) == rest), ()
    ):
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
