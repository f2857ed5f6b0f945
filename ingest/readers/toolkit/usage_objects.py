"""Read the usage objects of providers and libraries, however they spell and split the counts."""

from functools import lru_cache

from ...decode.values import as_float, as_int, snake_case
from ...rows import Warn
from .fields import Object, as_object, find, first, flatten, objects_in, unpacked
from .usage import (
    STANDARD_TIER,
    Keys,
    Usage,
    UsageKeys,
    add_up,
    amount_in,
    as_count,
    counts_in,
    unread_tokens,
)

# Vertex AI's ON_DEMAND_FLEX is flex, and its ON_DEMAND is standard.
_STANDARD_TIERS = ("", STANDARD_TIER, "default", "auto", "unspecified", "traffic_type_unspecified")
_TIER_KEYS = ("speed", "service_tier", "traffic_type")
# LangChain and LangSmith put the tier before the names of their details, as in flex_cache_read.
_TIERS_IN_DETAILS = ("priority", "flex", "ultrafast")
_LONG_WRITES, _SHORT_WRITES = "ephemeral_1h_input_tokens", "ephemeral_5m_input_tokens"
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
    if usage.keys() <= _PLAIN_KEYS and all(type(n) is int and as_count(n) for n in usage.values()):
        found = Usage(usage.get("input"), usage.get("output"), usage.get("total"))
        add_up(found, usage, [])
        return found
    usage = {snake_case(key): value for key, value in usage.items()}
    flat = flatten(usage)
    found, bad = counts_in(flat, _OBJECT_KEYS, warn)
    # Langfuse has a bucket for each lifetime, and its plain one holds only the other writes.
    if parts := [n for key, n in usage.items() if key.startswith("input_cache_creation_")]:
        found.cache_write = sum(as_count(part) or 0 for part in (found.cache_write, *parts))
        found.long_cache_write = as_count(usage.get("input_cache_creation_1h"))
    found.service_tier = service_tier_in(usage)
    for key in ("cache_creation", "input_token_details", "output_token_details"):
        if details := usage.get(key):
            add_details(found, as_object(details))
    if details := flat.get("prompt_tokens_details.cache_creation_token_details"):  # LiteLLM
        add_details(found, as_object(details))
    if found.input is not None and (results := usage.get("tool_use_prompt_token_count")):
        found.input += as_count(results) or 0
    # OpenAI's prompt_tokens is always the whole input, and Gemini's output is without its thoughts.
    input_buckets = 0 if first(usage, "prompt_tokens") is not None else _buckets(usage, "input")
    is_gemini = "prompt_token_count" in usage or "candidates_token_count" in usage
    output_buckets = (found.reasoning if is_gemini else None) or _buckets(usage, "output")
    if is_gemini and "reasoning" in bad:
        output_buckets = None
    add_up(found, flat, bad, input_buckets, output_buckets)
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
    return (
        " ".join(dict.fromkeys(t[:40] for t in tiers if t not in _STANDARD_TIERS)) or STANDARD_TIER
    )


def add_details(usage: Usage, details: Object) -> None:
    """Add the counts that are named by a cache's lifetime or by a service tier."""
    if long := as_count(details.get(_LONG_WRITES)):
        usage.long_cache_write = long
    if written := (long or 0) + (as_count(details.get(_SHORT_WRITES)) or 0):
        usage.cache_write = usage.cache_write or written
    for tier in filter(details.__contains__, _TIERS_IN_DETAILS):
        writes = first(details, f"{tier}_cache_creation", f"{tier}_cache_write")
        usage.service_tier = tier
        usage.cache_read = usage.cache_read or as_count(details.get(f"{tier}_cache_read"))
        usage.cache_write = usage.cache_write or as_count(writes)
        usage.reasoning = usage.reasoning or as_count(details.get(f"{tier}_reasoning"))


def _buckets(usage: Object, side: str) -> int | None:
    """Sum the tokens that Anthropic, Inspect and Langfuse count beside a side's plain count.

    The sum is None if one of them can't be right.
    """
    counts = [
        as_count(count)
        for key, count in usage.items()
        if _is_bucket(key, side) and (number := as_float(count)) and number.is_integer()
    ]
    return None if None in counts else sum(filter(None, counts))


@lru_cache(maxsize=1024)
def _is_bucket(key: str, side: str) -> bool:
    is_of_side = key.startswith(f"{side}_") or key.endswith(f"_{side}_tokens")
    is_other = key == f"{side}_tokens" or key.startswith(_REPEATED_BUCKETS) or "cost" in key
    return is_of_side and not is_other
