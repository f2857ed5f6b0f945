"""Files as pandas itself writes them."""

import io
import json

import pandas as pd
import pytest

from tests.ingest.helpers import read_file
from tracemart.ingest import Answer
from tracemart.ingest.options import AnswerKeys
from tracemart.ingest.rows import Session

LAYOUTS = {
    **{
        orient: lambda frame, orient=orient: frame.to_json(orient=orient)
        for orient in ("columns", "index", "split", "table", "records")
    },
    "lines": lambda frame: frame.to_json(orient="records", lines=True),
    "indented": lambda frame: frame.to_json(indent=2),
    "lists": lambda frame: json.dumps(frame.to_dict("list")),
    "tight": lambda frame: json.dumps(frame.to_dict("tight")),
    "csv": lambda frame: frame.to_csv(),
}
CHAT = [{"role": "user", "content": "It's?"}, {"role": "assistant", "content": "x", "name": None}]


def read(folder, layout, frame):
    name = {"csv": "a.csv", "lines": "a.jsonl"}.get(layout, "a.json")
    return read_file(folder, name, LAYOUTS[layout](frame))


def pairs(rows):
    return [(row.task_id, row.answer) for row in rows]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(
    ("key", "format"), [("model_answer", "answers"), ("Final answer", "ground truth")]
)
def test_answers_and_truths_with_float_ids(tmp_path, layout, size, key, format):
    frame = pd.DataFrame({"task_id": [1, 20, None, 4], key: ["3.10", "3.0", "c", "d"]}).dropna()
    found, rows, problems = read(tmp_path, layout, frame[:size])
    assert (found, problems) == (format, [])
    assert pairs(rows) == [("1", "3.10"), ("20", "3.0"), ("4", "d")][:size]
    assert {row.run for row in rows if isinstance(row, Answer)} <= {"a"}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("more", [{}, {"model_answer": ["p", "q"]}])
def test_chats(tmp_path, layout, more):
    frame = pd.DataFrame({"task_id": [1.0, 2.0], "messages": [CHAT, CHAT]} | more)
    format, rows, problems = read(tmp_path, layout, frame)
    assert (format, problems) == ("conversations", [])
    sessions = [row for row in rows if isinstance(row, Session)]
    llm_calls = [[span.kind for span in session.spans].count("LLM") for session in sessions]
    assert ([session.task_id for session in sessions], llm_calls) == (["1", "2"], [1, 1])
    answers = [row for row in rows if isinstance(row, Answer)]
    assert pairs(answers) == ([("1", "p"), ("2", "q")] if more else [])


@pytest.mark.parametrize("layout", ["columns", "index", "split", "table", "csv"])
def test_chats_without_ids(tmp_path, layout):
    frame = pd.DataFrame({"model": ["m", "m"], "messages": [CHAT, CHAT]})
    _, sessions, problems = read(tmp_path, layout, frame)
    assert ([session.model for session in sessions], problems) == (["m", "m"], [])


@pytest.mark.parametrize("layout", ["columns", "index", "split"])
@pytest.mark.parametrize(("ids", "severities"), [(["t1", "t2"], []), (["5", "9"], ["warning"])])
def test_ids_in_the_index(tmp_path, layout, ids, severities):
    frame = pd.DataFrame({"task_id": ids, "model_answer": ["x", "y"]}).set_index("task_id")
    _, rows, problems = read(tmp_path, layout, frame)
    assert pairs(rows) == [(ids[0], "x"), (ids[1], "y")]
    assert [problem.severity for problem in problems] == severities


def test_float_ids_in_other_tables(tmp_path):
    frame = pd.DataFrame({"task_id": [1.0, 2.0], "level": [1.0, None], "answer": ["x", "y"]})
    for name, write in {"a.xlsx": frame.to_excel, "a.parquet": frame.to_parquet}.items():
        write(buffer := io.BytesIO())
        _, rows, _ = read_file(tmp_path, name, buffer.getvalue())
        assert [(row.task_id, row.level) for row in rows] == [("1", "1"), ("2", None)]
    _, rows, _ = read_file(tmp_path, "a.csv", frame.to_csv())
    assert [(row.task_id, row.level) for row in rows] == [("1", "1"), ("2", None)]


def test_ids_that_are_decimals_stay_as_written(tmp_path):
    _, rows, _ = read_file(tmp_path, "a.csv", "task_id,answer\n3.0,a\n3.1,b\n3.10,c\n")
    assert [row.task_id for row in rows] == ["3.0", "3.1", "3.10"]


def test_rounded_ids_get_a_warning(tmp_path):
    _, _, [problem] = read_file(tmp_path, "a.csv", "task_id,answer\n1.23457E+11,a\n")
    assert (problem.line, "rounded" in problem.message) == (2, True)


@pytest.mark.parametrize(
    ("content", "keys", "answer"),
    [
        ({"task": {"task_id": "t"}, "result": {"answer": "x"}}, {"answer": "result.answer"}, "x"),
        ({"ours": {"answer": "x"}, "gold": {"answer": "y"}}, {"answer": "ours.answer"}, "x"),
        ({"answer": ["x", "y"], "ground_truth": ["x", "z"]}, {}, "x, y"),
    ],
)
def test_one_tasks_object_is_no_dataframe(tmp_path, content, keys, answer):
    _, rows, _ = read_file(tmp_path, "t.json", content, keys=AnswerKeys(**keys))
    assert pairs(rows) == [("t", answer)]
