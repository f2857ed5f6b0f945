"""Whatever a file holds, its reader ends with rows or a problem that it meant to raise."""

import json

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.ingest.helpers import read_folder
from tracemart.ingest import Problem
from tracemart.ingest.decode.json_records import parse_json_records
from tracemart.ingest.loading.raw_tables import Batch

PIECES = {
    "a.jsonl": ['{"task_id":', '"answer":', '"trial":', '"trace_id":', '"\\ud800"', "1e999", "NaN"],
    "a.csv": ["task_id,answer\n", "trial", "start_time", ";", "\t", "\0", "9" * 30],
    "M/P/test_results/s/execution_path.md": [
        *("[Tool] ", "[ERROR: ", "❌", "[RETRY", "(retry ", "├─ ", "```", "# tree", "[∑ "),
        *("(1→2", "total: ", "1.5s", "9" * 30, "²"),
    ],
    "reference_trajectory.yaml": [
        *("reference_trajectory:", "\n- ", "Tool: a", "repeat: ", "any_order: ", "&a ", "*a"),
        *("<<: ", "tasks:", "min: ", "\n  ", "!!x ", "? ", "1e999", "args: "),
    ],
}
COMMON = ["{", "}", "[", "]", ")", ",", '"', ":", "\n", " ", "a", "1", "-", "null"]
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=6,
)
KEYS = ["task_id", "answer", "Final answer", "trial", "level", "trace_id", "start_time", "tools"]
KEYS += ["messages", "resourceSpans", "spans", "span_id", "observations", "traj", "reward", "name"]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def read_and_store(name, content):
        folder = tmp_path_factory.getbasetemp() / "fuzz" / name.replace("/", "-")
        [reading] = read_folder(folder, {name: content}).values()
        messages = [row.message for row in reading.rows if isinstance(row, Problem)]
        assert not [message for message in messages if "unexpectedly" in message]
        batch = Batch()
        batch.add(name, reading.rows)
        assert len(batch.tables()["problems"]) == len(messages)

    return read_and_store


@pytest.mark.parametrize("name", PIECES)
@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_scrambled_syntax(load, name, data):
    pieces = data.draw(st.lists(st.sampled_from(PIECES[name] * 2 + COMMON), max_size=25))
    load(name, "".join(pieces))


@pytest.mark.parametrize("name", ["a.json", "a.csv", "a.xlsx", "a.eval", "a.json.gz", "a.parquet"])
@settings(max_examples=30)
@given(content=st.binary(max_size=40))
def test_arbitrary_bytes(load, name, content):
    load(name, content)


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.lists(st.dictionaries(st.sampled_from(KEYS), JSON_VALUES, max_size=5), max_size=3))
@example([{"task_id": "\ud800", "answer": "\udfff", "trial": 2**70}])
def test_known_keys_with_any_values(load, rows):
    load("a.jsonl", rows)


@given(
    st.lists(st.dictionaries(st.text("ab{"), st.text('a{}"\n')), min_size=2, max_size=6), st.data()
)
def test_a_line_cut_anywhere_costs_only_that_line(rows, data):
    lines = [json.dumps({"n": n} | row) for n, row in enumerate(rows)]
    index = data.draw(st.integers(0, len(lines) - 1))
    lines[index] = lines[index][: data.draw(st.integers(1, len(lines[index]) - 1))]
    problems = []
    records = parse_json_records("\n".join(lines), problems)
    assert [record.value["n"] for record in records] == [n for n in range(len(rows)) if n != index]
    assert [problem.line for problem in problems] == [index + 1]
