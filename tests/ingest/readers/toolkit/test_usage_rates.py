"""What sets a call's price apart, totals above their parts, and counts that can't be right."""

import json

import pytest

from tests.ingest.readers.traces.reading import only_span
from tracemart.ingest.normalising.plausibility import drop_implausible
from tracemart.ingest.readers.toolkit.usage import set_usage
from tracemart.ingest.readers.toolkit.usage_objects import usage_in_object
from tracemart.ingest.rows import Session, Span

PLAIN = {"input_tokens": 1000, "output_tokens": 10, "total_tokens": 1010}
TRACED = {"gen_ai.usage.input_tokens": 1000, "gen_ai.usage.output_tokens": 10}
LIFETIMES = {"ephemeral_5m_input_tokens": 300, "ephemeral_1h_input_tokens": 600}
HOUR_BUCKET = {"input_cache_creation_1h": 600}
LITELLM_DETAILS = {"cache_creation_tokens": 900, "cache_creation_token_details": LIFETIMES}
FLEX = {"flex_cache_read": 800, "flex_cache_write": 100, "flex": 100}


def call_with(usage):
    span, warnings = Span("1", None, "LLM", "chat"), []
    set_usage(span, usage_in_object(usage, warnings.append))
    session = Session(key="s", session="s", run="r", run_source="r", spans=[span])
    return span, warnings + drop_implausible([session])


@pytest.mark.parametrize(
    "span",
    [
        call_with(PLAIN | {"input_token_details": LIFETIMES | {"cache_creation": 0}})[0],
        call_with(
            {"input_tokens": 100, "cache_creation_input_tokens": 900, "cache_creation": LIFETIMES}
        )[0],
        call_with({"input": 100, "input_cache_creation_5m": 300, **HOUR_BUCKET})[0],
        call_with({"input": 100, "input_cache_creation": 300, **HOUR_BUCKET})[0],
        call_with(
            {"input": 100, "input_cache_creation": 0, "input_cache_creation_5m": 300, **HOUR_BUCKET}
        )[0],
        call_with({"prompt_tokens": 1000, "prompt_tokens_details": LITELLM_DETAILS})[0],
        only_span(TRACED | {"gen_ai.usage.input_token_details": repr(LIFETIMES)}),
        only_span(TRACED | {"output.value": json.dumps({"usage": {"cache_creation": LIFETIMES}})}),
    ],
)
def test_cache_writes_by_lifetime(span):
    counts = (span.input_tokens, span.cache_write_tokens, span.long_cache_write_tokens)
    assert counts == (1000, 900, 600)


def test_cached_tokens_that_are_named_by_their_tier():
    span, _ = call_with(PLAIN | {"input_token_details": FLEX})
    assert (span.cached_input_tokens, span.cache_write_tokens) == (800, 100)
    assert (span.input_tokens, span.service_tier) == (1000, "flex")


@pytest.mark.parametrize(
    ("stated", "tier"),
    [
        ({"service_tier": "standard", "speed": "fast"}, "fast"),
        ({"service_tier": "batch"}, "batch"),
        ({"service_tier": "standard", "speed": "standard"}, None),
        ({"trafficType": "ON_DEMAND_PRIORITY"}, "priority"),
        ({"trafficType": "ON_DEMAND"}, None),
    ],
)
def test_the_tier_in_a_usage_object(stated, tier):
    assert call_with(PLAIN | stated)[0].service_tier == tier


@pytest.mark.parametrize(
    ("attributes", "tier"),
    [
        ({"openai.response.service_tier": "flex"}, "flex"),
        ({"openai.request.service_tier": "flex", "openai.response.service_tier": "default"}, None),
        ({"output.value": '{"service_tier":"priority"}'}, "priority"),
        ({"llm.invocation_parameters": '{"service_tier": "flex"}'}, "flex"),
        (
            {"llm.invocation_parameters": '{"service_tier": "priority"}'}
            | {"output.value": '{"service_tier": "default"}'},
            None,
        ),
    ],
)
def test_the_tier_of_a_traced_call(attributes, tier):
    assert only_span(TRACED | attributes).service_tier == tier


@pytest.mark.parametrize(
    ("usage", "sides"),
    [
        ({"completionTokensDetails": {"reasoningTokens": 300}}, (100, 320)),
        ({"cacheReadTokens": 300}, (400, 20)),
        ({"cache": {"read": 100, "write": 50}, "thinking_tokens": 150}, (250, 170)),
        ({"thoughtsTokenCount": 200, "toolUsePromptTokenCount": 100}, (200, 220)),
    ],
)
def test_the_counts_that_make_up_a_total_go_to_their_side(usage, sides):
    span, _ = call_with({"prompt_tokens": 100, "completion_tokens": 20, "total": 420} | usage)
    assert (span.input_tokens, span.output_tokens, span.total_tokens) == (*sides, 420)


@pytest.mark.parametrize("bad", [-5, 2**32 - 1, 10**15, 1e300])
@pytest.mark.parametrize(
    ("key", "counts"),
    [
        ("input_tokens", (None, 10)),
        ("output_tokens", (140, None)),
        ("cache_read_input_tokens", (None, 10)),
        ("total_tokens", (140, 10)),
    ],
)
def test_a_bad_count_leaves_no_partial_sum(key, counts, bad):
    usage = {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 40}
    span, problems = call_with(usage | {key: bad})
    assert (span.input_tokens, span.output_tokens) == counts
    assert span.total_tokens in (None, 150 if key == "total_tokens" else None)
    assert problems


def test_a_bad_part_of_a_cost_leaves_the_cost_unknown():
    assert only_span({"llm.cost.prompt": -1, "llm.cost.completion": 0.5}).cost_usd is None
