"""Find a span's token usage and cost among its attributes."""

import re

from ...rows import Warn
from ..toolkit.fields import as_object, below, find, first, flatten, unpacked
from ..toolkit.usage import Keys, Usage, UsageKeys, amount_in, usage_in
from ..toolkit.usage_objects import (
    USAGE_KEYS,
    add_details,
    add_iterations,
    service_tier_in,
    usage_in_object,
)
from .raw import Attributes, RawSpan
from .span_values import output_of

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
        *("gen_ai.usage.output_token_details.reasoning", "gen_ai.usage.details.thoughts_tokens"),
    ),
)
# Every key with a count holds one of these, and every key with a cost holds "cost".
_COUNT_WORDS = ("token", "Token", "usage")
# LangSmith writes these as Python reprs.
_DETAILS_AS_TEXT = ("gen_ai.usage.input_token_details", "gen_ai.usage.output_token_details")
_USAGE_OBJECTS = ("langfuse.observation.usage_details", "mlflow.chat.tokenUsage")
_SERVED_TIER_KEYS = (
    *("openai.response.service_tier", "gen_ai.openai.response.service_tier"),
    "gen_ai.response.service_tier",
)
_ASKED_TIER_KEYS = ("openai.request.service_tier", "gen_ai.openai.request.service_tier")
_LONG_WRITES_KEY = "gen_ai.usage.details.ephemeral_1h_input_tokens"
# Where a provider's or LangChain's whole response keeps its usage.
_RESPONSE_USAGE = (
    *USAGE_KEYS,
    *("generations.0.0.message.kwargs.usage_metadata", "generations.0.0.message.usage_metadata"),
)
_PRICED_WORDS = ("service_tier", "ephemeral_1h", "traffic_type")
_NOT_STANDARD = re.compile(
    r'ephemeral_1h_input_tokens": ?[1-9]|speed": ?"f|traffic_type": ?"(?!ON_DEMAND")'
    r'|service_tier": ?"(?!default|standard)'
)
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
    has_counts = span.keys.mention_any(_COUNT_WORDS)
    if not (has_counts or span.usage or span.events):
        return Usage(cost_usd=_cost(attributes, warn) if span.keys.mention("cost") else None)
    for key in filter(attributes.get, _DETAILS_AS_TEXT):
        attributes = attributes | flatten({key: unpacked(attributes[key])})
    usage = usage_in(attributes, _KEYS, warn) if has_counts else Usage()
    if span.usage and (own := usage_in_object(span.usage, warn)).has_tokens:
        _fill_details(own, usage)
        usage = own
    elif usage.total is usage.input is usage.output is None:
        packed = as_object(unpacked(first(attributes, *_USAGE_OBJECTS)))
        monocles = span.event("metadata")
        usage = usage_in_object(below(attributes, "usage.") or packed or monocles, warn)
    if details := attributes.get("langsmith.metadata.usage_metadata"):
        _fill_details(usage, usage_in_object(as_object(unpacked(details)), warn))
    if usage.has_tokens:
        _add_rates(usage, span, attributes)
    if iterations := attributes.get("metadata.usage_iterations"):
        add_iterations(usage, unpacked(iterations), warn)
    usage.cost_usd = _cost(attributes, warn) if span.keys.mention("cost") else None
    return usage


def _fill_details(usage: Usage, other: Usage) -> None:
    usage.cache_read = usage.cache_read or other.cache_read
    usage.cache_write = usage.cache_write or other.cache_write
    usage.reasoning = usage.reasoning or other.reasoning
    usage.long_cache_write = usage.long_cache_write or other.long_cache_write
    usage.service_tier = usage.service_tier or other.service_tier


def _add_rates(usage: Usage, span: RawSpan, attributes: Attributes) -> None:
    """Add what sets a call's price apart: its service tier, and its cache writes for an hour."""
    for key in filter(attributes.get, _DETAILS_AS_TEXT):
        add_details(usage, as_object(attributes[key]))
    if long := attributes.get(_LONG_WRITES_KEY):
        add_details(usage, {"ephemeral_1h_input_tokens": long})
    asked = None
    if span.keys.mention("service_tier"):
        usage.service_tier = usage.service_tier or service_tier_in(attributes, _SERVED_TIER_KEYS)
        asked = service_tier_in(attributes, _ASKED_TIER_KEYS)
    request = attributes.get("llm.invocation_parameters")
    if request and not asked and ("service_tier" in str(request) or "speed" in str(request)):
        asked = service_tier_in(as_object(unpacked(request)))
    output = output_of(span)
    # Parsing every response would be slow, and few are billed at other than the standard rates.
    if isinstance(output, str) and not (
        any(map(output.__contains__, _PRICED_WORDS)) and (asked or _NOT_STANDARD.search(output))
    ):
        output = None
    if output and (response := as_object(unpacked(output))):
        if stated := as_object(find(response, *_RESPONSE_USAGE)):
            _fill_details(usage, usage_in_object(stated, lambda _: None))
        usage.service_tier = usage.service_tier or service_tier_in(response, ("service_tier",))
    # A provider may serve a call in another tier than the one asked for.
    usage.service_tier = usage.service_tier or asked


def _cost(attributes: Attributes, warn: Warn) -> float | None:
    if (total := amount_in(attributes, _COST_KEYS, warn)) is not None:
        return total
    details = as_object(unpacked(first(attributes, *_COST_OBJECTS)))
    if (total := amount_in(details, ("total", "total_cost"), warn)) is not None:
        return total
    places: list[tuple[Attributes, Keys]] = [(attributes, keys) for keys in _COST_PART_KEYS]
    places += [(details, (key,)) for key in details if key not in ("total", "total_cost")]
    parts = [amount_in(*place, warn) for place in places if first(place[0], *place[1]) is not None]
    return sum(filter(None, parts)) if parts and None not in parts else None
