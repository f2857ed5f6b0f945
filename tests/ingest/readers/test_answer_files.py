import codecs
import gzip
import io
import json

import pandas as pd
import pytest

from tests.ingest.helpers import read_file, read_folder
from tracemart.ingest import Answer
from tracemart.ingest.options import AnswerKeys

PAIRS = [("007", "Zoë"), ("b", "NA"), ("c", "1e3"), ("d", "None"), ("e", 'two\nlines, "quoted"')]
ROWS = [{"task_id": task, "model_answer": answer} for task, answer in PAIRS]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
FRAME = pd.DataFrame(ROWS)
CSV = FRAME.to_csv(index=False, lineterminator="\n")


def saved(writer, **options):
    writer(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


SHAPES = {
    "plain.jsonl": LINES,
    "bom.jsonl": codecs.BOM_UTF8 + LINES.encode(),
    "utf16.jsonl": LINES.encode("utf-16"),
    "windows.jsonl": LINES.replace("}\n", "}\r\n").encode("cp1252"),
    "no-final-newline.jsonl": LINES.rstrip(),
    "blank-lines.jsonl": LINES.replace("}\n", "}\n\n  \n"),
    "raw-newline.jsonl": LINES.replace("\\n", "\n"),
    "pretty.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "bare-nan.jsonl": LINES.replace("}", ', "error": NaN}'),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "lines.json": LINES,
    "array.json": json.dumps(ROWS, indent=1),
    "fenced.json": f"```json\n{json.dumps(ROWS, indent=1)}\n```\n",
    "envelope.json": {"answers": ROWS},
    "spaced-keys.jsonl": [{"Task ID": f" {t} ", "Submitted Answer": a} for t, a in PAIRS],
    "nested-id.jsonl": [{"meta": {"task_id": t}, "prediction": a} for t, a in PAIRS],
    "plain.csv": CSV,
    "UPPER.CSV": CSV,
    "semicolons.csv": FRAME.to_csv(index=False, sep=";"),
    "index.csv": FRAME.to_csv(),
    "title.csv": f"Answers, March\n\n{CSV},\n\n",
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "sheet.xlsx": saved(FRAME.to_excel, startrow=2),
    "table.parquet": saved(FRAME.to_parquet),
    "it's {a} [b]*.jsonl": LINES,
}


@pytest.mark.parametrize("name", SHAPES)
def test_every_way_of_saving_gives_the_same_answers(tmp_path, name):
    format, rows, problems = read_file(tmp_path, name, SHAPES[name])
    assert format == "answers"
    assert [(row.task_id, row.answer) for row in rows] == PAIRS
    is_guessed = name == "windows.jsonl"
    said = [(p.severity, "'encoding'" in p.message) for p in problems if p.severity != "info"]
    assert said == ([("warning", True)] if is_guessed else [])


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(("name", "text"), [("a.jsonl", LINES), ("a.csv", CSV)])
def test_utf16_without_its_mark_is_read_once_it_is_named(tmp_path, name, text, encoding):
    _, rows, problems = read_file(tmp_path, name, text.encode(encoding), encoding=encoding)
    assert ([(row.task_id, row.answer) for row in rows], problems) == (PAIRS, [])
    for plain in (text, text.encode("ascii", "ignore").decode()):
        _, rows, problems = read_file(tmp_path, name, plain.encode(encoding))
        assert rows == []
        assert any("utf-16-le or utf-16-be" in problem.message for problem in problems)


def test_json_values_are_answers_as_written(tmp_path):
    values = ["3", "3.0", "3.10", "1e3", '["a", 2.50]', "null", "NaN", "true"]
    text = "".join(f'{{"task_id": {n}, "answer": {value}}}\n' for n, value in enumerate(values))
    _, rows, _ = read_file(tmp_path, "a.jsonl", text)
    assert [row.answer for row in rows] == [
        "3",
        "3.0",
        "3.10",
        "1e3",
        "a, 2.50",
        None,
        None,
        "true",
    ]


def test_a_bad_line_is_reported_and_the_rest_loads(tmp_path):
    first, second, third, *_ = LINES.splitlines()
    text = "\n".join([first, second[:-4], "[1]", '{"model_answer": "x"}', third, third[:20]])
    _, rows, problems = read_file(tmp_path, "a.jsonl", text)
    assert [(row.task_id, row.line) for row in rows] == [("007", 1), ("c", 5)]
    assert sorted(problem.line for problem in problems) == [2, 3, 4, 6]


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.csv", "task_id,answer\na,1\nb,1,000\n", 3, "3 cells"),
        ("a.csv", 'task_id,answer\na,1\nb,"open\nand cut\n', 3, "lines 3 to 4 were skipped"),
        ("a.csv", "task_id,answer\na,1\nb", 3, "cut off"),
        ("a.csv", "task_id,answer,answer\na,1,2\n", 1, "Two columns"),
        ("a.csv", "task_id,answer,start_time\na,1,01/02/2026\n", 2, "01/02/2026"),
        ("a.csv", "task_id,answer,trial\na,1,first\n", 2, "not a whole number"),
        ("a.csv", "task_id,answer\na,1\nb,2\nTotal,3\n", 4, "counts as a task"),
        ("a.csv", "task_id,mine\na,1\n", None, "keys.answer"),
        ("a.csv", "task_id,answer\n", None, "no records"),
        ("a.json", '[{"task_id": "a", "answer": "1"},\n', 1, "cut off"),
        ("a.jsonl", "", None, "no records"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-9], None, "damaged"),
        ("a.parquet", "not parquet", None, "Parquet"),
        ("a.xlsx", "not a workbook", None, "workbook"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, line, cause):
    [problem] = read_file(tmp_path, name, content)[2]
    assert (problem.line, cause in problem.message) == (line, True), problem


def test_a_line_in_another_encoding_garbles_no_other_and_the_setting_is_named(tmp_path):
    content = LINES.encode() + b'{"task_id": "f", "model_answer": "caf\xe9"}'
    _, rows, [problem] = read_file(tmp_path, "a.jsonl", content)
    assert (rows, problem.severity) == (read_file(tmp_path, "a.jsonl", LINES)[1], "error")
    assert "'encoding'" in problem.message


def test_a_crashed_rows_truth_is_not_its_answer(tmp_path):
    rows = [{"id": 1, "prediction": "x", "answer": "y"}, {"id": 2, "answer": "z"}]
    _, answers, _ = read_file(tmp_path, "a.jsonl", rows)
    assert [(row.answer, row.truth) for row in answers] == [("x", "y"), (None, "z")]


@pytest.mark.parametrize(
    ("name", "key", "options", "format"),
    [
        ("a.jsonl", "answer", {}, "answers"),
        ("a.jsonl", "final_answer", {}, "answers"),
        ("a.jsonl", "answer", {"truth": ("a.jsonl",)}, "ground truth"),
        ("metadata_v2.jsonl", "answer", {}, "ground truth"),
        ("metadata.jsonl", "model_answer", {}, "answers"),
        ("a.jsonl", "Final answer", {}, "ground truth"),
        ("a.jsonl", "true_answer", {}, "ground truth"),
        ("a.jsonl", "gold", {"keys": AnswerKeys(truth="gold")}, "ground truth"),
    ],
)
def test_truth_is_told_from_answers(tmp_path, name, key, options, format):
    assert read_file(tmp_path, name, [{"task_id": "a", key: "1"}], **options)[0] == format


def test_settings_map_other_keys(tmp_path):
    keys = AnswerKeys(task_id="uid", answer="result.text")
    _, [row], _ = read_file(tmp_path, "a.jsonl", [{"uid": 5, "result": {"text": "x"}}], keys=keys)
    assert (row.task_id, row.answer) == ("5", "x")


def test_a_folder_of_task_files_is_one_run(tmp_path):
    files = {"run/t1.json": {"answer": "1"}, "run/x.json": {"task_id": "t2", "answer": "2"}}
    rows = [row for reading in read_folder(tmp_path, files).values() for row in reading.rows]
    answers = [row for row in rows if isinstance(row, Answer)]
    assert [(row.run, row.task_id) for row in answers] == [("run", "t1"), ("run", "t2")]


def test_a_task_with_two_truths_has_none(tmp_path):
    rows = [{"task_id": task, "Final answer": truth} for task, truth in ["a1", "b2", "b2", "a3"]]
    _, tasks, [problem] = read_file(tmp_path, "metadata.jsonl", rows)
    assert [(task.task_id, task.answer) for task in tasks] == [("a", None), ("b", "2")]
    assert (problem.line, "line 1" in problem.message) == (4, True)


@pytest.mark.parametrize("write", [json.dumps, repr])
def test_needed_tools_are_found_in_metadata_that_was_saved_as_text(tmp_path, write):
    metadata = write({"Steps": None, "Checked": True, "Tools": "1. Calculator"})
    rows = [{"task_id": "a", "Final answer": "x", "Annotator Metadata": metadata}]
    _, [task], _ = read_file(tmp_path, "metadata.jsonl", rows)
    assert task.tools == ["calculator"]


def test_needed_tools_are_tidied(tmp_path):
    written = ["1. A Web browser.\n2. (Optional) Calculator \n3. web browser", "None"]
    rows = [
        {"task_id": n, "Final answer": "x", "Annotator Metadata": {"Tools": tools}}
        for n, tools in enumerate(written)
    ]
    _, tasks, _ = read_file(tmp_path, "metadata.jsonl", rows)
    assert [task.tools for task in tasks] == [["calculator", "web browser"], ["(none)"]]
