"""What stands in for a value is not taken for one."""

from datetime import datetime

import pytest

from tests.ingest.helpers import read_file
from tests.ingest.readers.traces.reading import only_span, read, span
from tracemart.ingest.decode.values import as_start_time


@pytest.mark.parametrize("hidden", ["__REDACTED__", "[REDACTED]", "redacted-by-litellm"])
def test_a_hidden_value_is_no_answer_and_no_arguments(hidden):
    result = read([span(1, None, {"task_id": "t", "output.value": hidden})])
    assert result.session.answer is None
    assert "hidden" in result.problems[0].message
    assert only_span({"tool.name": "f", "input.value": hidden}).arguments is None


def test_the_empty_output_of_a_run_that_raised_is_no_answer():
    result = read([span(1, None, {"task_id": "t", "gen_ai.completion": "{}"})])
    assert (result.session.answer, result.problems) == (None, [])


@pytest.mark.parametrize("unset", [0, "0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z"])
def test_an_unset_time_gives_no_duration(unset):
    for times in ({"start_time": unset, "end_time": "2025-05-01T08:00:09Z"}, {"end_time": unset}):
        result = read([span(1), span(2, 1, **times)])
        assert [one.duration_ms for one in result.spans] == [None, None]
        assert result.session.started_at == datetime(2025, 5, 1, 8, 0, 1)


@pytest.mark.parametrize(
    ("written", "time"),
    [
        (20250131, datetime(2025, 1, 31)),
        ("20250131093000", datetime(2025, 1, 31, 9, 30)),
        (1738281600, datetime(2025, 1, 31)),
        (45688, None),  # a spreadsheet's count of days
        (2025, None),
    ],
)
def test_a_date_in_digits_is_no_count_of_seconds(written, time):
    assert as_start_time(written) == time


@pytest.mark.parametrize(
    ("key", "value", "field"),
    [
        ("llm.token_count.prompt", -1, "input_tokens"),
        ("llm.token_count.prompt", 10**15, "input_tokens"),
        ("llm.cost.total", -1, "cost_usd"),
        ("llm.cost.total", 1e300, "cost_usd"),
    ],
)
def test_an_impossible_amount_is_left_out_with_a_warning(tmp_path, key, value, field):
    _, [session], problems = read_file(tmp_path, "t.jsonl", [span(1, None, {key: value})])
    assert getattr(session.spans[0], field) is None
    assert {problem.severity for problem in problems} == {"warning"}
