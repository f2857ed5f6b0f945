"""A duration needs a start and an end that come from one clock."""

import pytest

from tests.ingest.helpers import read_file

NOON = 1_767_268_800  # 2026-01-01 12:00:00 UTC
WRITERS = {
    "steps": lambda times: (
        {"task_id": "a", "prediction": "1", "intermediate_steps": [{"model_output": "1"}]} | times
    ),
    "span tree": lambda times: {"span_id": "a", "name": "agent", "child_spans": []} | times,
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    ("start", "end", "duration_ms"),
    [
        (NOON, "2026-01-01 14:00:05", None),
        (NOON * 1000, "2026-01-01T14:00:05.25", None),
        ("2026-01-01 07:00:00", str(NOON + 5), None),
        (NOON, "2026-01-01T14:00:05+02:00", 5000),
        (NOON, "2026-01-01T12:00:05Z", 5000),
        (NOON, NOON + 5, 5000),
        ("2026-01-01 14:00:00", "2026-01-01 14:00:05", 5000),
    ],
)
def test_a_count_since_1970_and_a_local_time_give_none(tmp_path, writer, start, end, duration_ms):
    record = WRITERS[writer]({"start_time": start, "end_time": end})
    _, rows, _ = read_file(tmp_path, "a.jsonl", [record])
    [session] = (row for row in rows if hasattr(row, "spans"))
    assert session.spans[0].started_at is not None
    assert session.spans[0].duration_ms == duration_ms
