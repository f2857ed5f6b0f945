import json

import pytest

from tests.ingest.readers.traces.reading import only_span
from tracemart.ingest.readers.toolkit.usage_objects import usage_in_object

COMPACTION = {"type": "compaction", "input_tokens": 60, "output_tokens": 10}


@pytest.mark.parametrize(
    ("usage", "cached", "reasoning"),
    [
        (
            {"prompt_tokens": 100, "completion_tokens": 30}
            | {"prompt_tokens_details": {"cached_tokens": 40}}
            | {"completion_tokens_details": {"reasoning_tokens": 5}},
            40,
            5,
        ),
        (
            {"input_tokens": 50, "output_tokens": 30}
            | {"cache_read_input_tokens": 40, "cache_creation_input_tokens": 10},
            40,
            None,
        ),
        # Anthropic's keys, from a writer whose total shows that its input is already whole.
        (
            {"input_tokens": 100, "output_tokens": 30, "total_tokens": 130}
            | {"cache_read_input_tokens": 40},
            40,
            None,
        ),
        (
            {"promptTokenCount": 100, "candidatesTokenCount": 25}
            | {"cachedContentTokenCount": 40, "thoughtsTokenCount": 5},
            40,
            5,
        ),
        ({"input": 60, "input_cached_tokens": 40, "output": 25, "output_reasoning": 5}, 40, 5),
        ({"input_tokens": 60, "input_tokens_cache_read": 40, "output_tokens": 30}, 40, None),
        (
            {"input_tokens": 40, "output_tokens": 20}
            | {"iterations": [COMPACTION, {"type": "message", "input_tokens": 40}]},
            None,
            None,
        ),
    ],
)
def test_every_spelling_of_100_in_and_30_out(usage, cached, reasoning):
    found = usage_in_object(usage, pytest.fail)
    assert (found.input, found.output, found.total) == (100, 30, 130)
    assert (found.cache_read, found.reasoning) == (cached, reasoning)


def test_an_input_below_its_cached_part_was_written_without_it():
    span = only_span({"gen_ai.usage.input_tokens": 3, "gen_ai.usage.cache_read.input_tokens": 97})
    assert (span.input_tokens, span.cached_input_tokens) == (100, 97)


@pytest.mark.parametrize(
    "attributes",
    [
        {"langfuse.observation.cost_details": json.dumps({"input": 0.25, "output": 0.5})},
        {"mlflow.llm.cost": json.dumps({"input_cost": 0.25, "total_cost": 0.75})},
        {"gen_ai.cost.total_cost": 0.75},
        {"litellm.cost.total": 0.75},
    ],
)
def test_vendors_costs(attributes):
    assert only_span(attributes).cost_usd == 0.75
