"""Find a span's token usage and cost among its attributes."""

from ...rows import Warn
from ..toolkit.fields import as_object, below, first, flatten, unpacked
from ..toolkit.usage import Usage, UsageKeys, add_iterations, amount_in, usage_in, usage_in_object
from .raw import Attributes, RawSpan

_KEYS = UsageKeys(
    input=(
        *("llm.token_count.prompt", "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
        *("ai.usage.inputTokens", "ai.usage.promptTokens", "input_tokens", "prompt_tokens"),
    ),
    output=(
        *("llm.token_count.completion", "gen_ai.usage.output_tokens"),
        *("gen_ai.usage.completion_tokens", "ai.usage.outputTokens", "ai.usage.completionTokens"),
        *("output_tokens", "completion_tokens"),
    ),
    total=(
        *("llm.token_count.total", "gen_ai.usage.total_tokens", "llm.usage.total_tokens"),
        *("ai.usage.totalTokens", "total_tokens"),
    ),
    cache_read=(
        *("llm.token_count.prompt_details.cache_read", "gen_ai.usage.cache_read.input_tokens"),
        *("gen_ai.usage.cache_read_input_tokens", "gen_ai.usage.details.cache_read_tokens"),
        *("ai.usage.inputTokenDetails.cacheReadTokens", "ai.usage.cachedInputTokens"),
        "gen_ai.usage.input_token_details.cache_read",
    ),
    cache_write=(
        *("llm.token_count.prompt_details.cache_write", "gen_ai.usage.cache_creation.input_tokens"),
        *("gen_ai.usage.cache_write.input_tokens", "gen_ai.usage.cache_creation_input_tokens"),
        *("gen_ai.usage.cache_write_input_tokens", "gen_ai.usage.details.cache_write_tokens"),
        "ai.usage.inputTokenDetails.cacheWriteTokens",
        "gen_ai.usage.input_token_details.cache_creation",
    ),
    reasoning=(
        *("llm.token_count.completion_details.reasoning", "gen_ai.usage.reasoning.output_tokens"),
        *("gen_ai.usage.reasoning_tokens", "llm.usage.reasoning_tokens"),
        *("gen_ai.usage.details.reasoning_tokens", "ai.usage.reasoningTokens"),
        "ai.usage.outputTokenDetails.reasoningTokens",
        "gen_ai.usage.output_token_details.reasoning",
    ),
)
# LangSmith writes these as Python reprs.
_DETAILS_AS_TEXT = ("gen_ai.usage.input_token_details", "gen_ai.usage.output_token_details")
_USAGE_OBJECTS = ("langfuse.observation.usage_details", "mlflow.chat.tokenUsage")
_COST_KEYS = (
    "llm.cost.total",
    "gen_ai.usage.cost",
    "gen_ai.usage.total_cost",
    "operation.cost",
    "gen_ai.cost.total_cost",
    "litellm.cost.total",
)
_COST_OBJECTS = ("langfuse.observation.cost_details", "mlflow.llm.cost")
_COST_PART_KEYS = (
    ("llm.cost.prompt", "gen_ai.usage.input_cost"),
    ("llm.cost.completion", "gen_ai.usage.output_cost"),
)


def usage_of(span: RawSpan, warn: Warn) -> Usage:
    """Return a span's usage: from the format itself, or else attributes, or else a usage object."""
    attributes = span.attributes
    for key in filter(attributes.get, _DETAILS_AS_TEXT):
        attributes = flatten({key: unpacked(attributes[key])}) | attributes
    usage = usage_in(attributes, _KEYS, warn)
    if (own := usage_in_object(span.usage, warn)).has_tokens:
        _fill_details(own, usage)
        usage = own
    elif usage.total is None:
        packed = as_object(unpacked(first(attributes, *_USAGE_OBJECTS)))
        monocles = span.event("metadata")
        usage = usage_in_object(below(attributes, "usage.") or packed or monocles, warn)
    if details := attributes.get("langsmith.metadata.usage_metadata"):
        _fill_details(usage, usage_in_object(as_object(unpacked(details)), warn))
    add_iterations(usage, unpacked(attributes.get("metadata.usage_iterations")), warn)
    usage.cost_usd = _cost(attributes, warn)
    return usage


def _fill_details(usage: Usage, other: Usage) -> None:
    usage.cache_read = usage.cache_read or other.cache_read
    usage.cache_write = usage.cache_write or other.cache_write
    usage.reasoning = usage.reasoning or other.reasoning


def _cost(attributes: Attributes, warn: Warn) -> float | None:
    if (total := amount_in(attributes, _COST_KEYS, warn)) is not None:
        return total
    details = as_object(unpacked(first(attributes, *_COST_OBJECTS)))
    if (total := amount_in(details, ("total", "total_cost"), warn)) is not None:
        return total
    parts = [amount_in(attributes, keys, warn) for keys in _COST_PART_KEYS]
    parts += [amount_in(details, (key,), warn) for key in details]
    return None if set(parts) == {None} else sum(part or 0.0 for part in parts)
