"""How a table's rows are found, however it was saved."""

import io
import json
from itertools import product
from random import Random

import pandas as pd
import pytest

from tests.ingest.helpers import read_file
from tests.ingest.readers.table_samples import (
    ASKED,
    MARKS,
    as_csv,
    roles_of,
    table,
)
from tracemart.ingest.options import AnswerKeys


def test_rows_without_tasks_are_numbered_within_each_variant(tmp_path):
    rows = [{"pred": 1, "gold": n, "style": style} for n in range(12) for style in ("cot", "act")]
    _, answers, _ = read_file(tmp_path, "a.jsonl", rows)
    found = [(row.task_id, row.variant) for row in answers]
    assert found == [(f"row-{row['gold'] + 1}", row["style"]) for row in rows]


def test_each_factor_of_an_experiment_splits_the_run(tmp_path):
    cells = product((1, 2), ("hot", "cold"), ("clay", "stone"))
    rows = [{"qid": n, "kiln": kiln, "body": body, "correct": True} for n, kiln, body in cells]
    assert "variant = kiln and body" in roles_of(tmp_path, rows)


def test_a_tasks_tests_are_no_tasks(tmp_path):
    tests = [{"passed": True, "result": 1, "expected": 1}] * 2
    content = {f"PotEval/{n}": {"score": 0.5, "total_tests": 2, "checks": tests} for n in range(12)}
    _, answers, _ = read_file(tmp_path, "results.json", content)
    assert [(row.task_id, row.variant) for row in answers] == [(key, None) for key in content]


@pytest.mark.parametrize(
    "rows",
    [
        table(task_id="total|sort|mean", passed="True|False|True"),
        table(difficulty="average|hard|average", qid="1|2|3", score="0.5|1|0"),
        table(qid="1|2|overall", topic="a|b|c", score="0.5|1|0"),
    ],
)
def test_a_task_is_not_taken_for_a_summary(tmp_path, rows):
    assert len(read_file(tmp_path, "a.csv", as_csv(rows))[1]) == 3


@pytest.mark.parametrize("key", ["logs", "history", "samples", "whatever"])
def test_the_rows_may_stand_under_any_key(tmp_path, key):
    assert len(read_file(tmp_path, "a.json", {key: table(question=ASKED, correct=MARKS)})[1]) == 4


def test_a_list_with_other_results_for_every_task_is_no_excerpt(tmp_path):
    content = {
        "greedy": table(qid="1|2", correct="0|1"),
        "best_of_5": table(qid="1|2", correct="1|1"),
    }
    assert [row.variant for row in read_file(tmp_path, "a.json", content)[1]] == [
        key for key in content for _ in range(2)
    ]


def test_a_task_whose_list_of_trials_is_empty_still_has_a_row(tmp_path):
    trials = [
        [{"prediction": "red", "correct": True}] * 2,
        [],
        [{"prediction": "x", "correct": False}],
    ]
    rows = [{"task_id": f"t{n}", "tries": own} for n, own in enumerate(trials)]
    found = [(row.task_id, row.variant) for row in read_file(tmp_path, "a.jsonl", rows)[1]]
    assert found == [(task, None) for task in ("t0", "t0", "t1", "t2")]


def test_the_settings_give_the_way_to_the_rows(tmp_path):
    content = {"old": table(qid="1", passed="0"), "new": {"cases": table(qid="1|2", passed="1|1")}}
    for way, count, words in (("new.cases", 2, []), ("new.tasks", 0, ["'new.tasks'"])):
        tables = {"a.json": AnswerKeys(rows=way)}
        _, answers, problems = read_file(tmp_path, "a.json", content, tables=tables)
        assert (len(answers), len(problems)) == (count, len(words))
        assert all(word in problems[0].message for word in words)


def test_lists_of_one_length_are_columns(tmp_path):
    content = {"model": "otter", "predictions": [1, 2, 3], "labels": [1, 2, 4], "classes": [1, 2]}
    _, answers, _ = read_file(tmp_path, "a.json", content)
    assert [(a.model, a.answer, a.truth) for a in answers] == [
        ("otter", *p) for p in ("11", "22", "34")
    ]


def _saved(write, **options):
    write(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def _ways_of_saving(rows, id_column):
    frame = pd.DataFrame(rows)
    by_id = {row[id_column]: {k: v for k, v in row.items() if k != id_column} for row in rows}
    return {
        "plain.csv": frame.to_csv(index=False),
        "index.csv": frame.to_csv(),
        "excel.csv": frame.to_csv(index=False, sep=";", lineterminator="\r\n").encode("utf-8-sig"),
        "title.csv": "Results of March\n\n" + frame.to_csv(index=False),
        "tabs.tsv": frame.to_csv(index=False, sep="\t").encode("utf-16"),
        "sheet.xlsx": _saved(frame.to_excel, index=False, startrow=1),
        "table.parquet": _saved(frame.to_parquet),
        "lines.jsonl": rows,
        "array.json": json.dumps(rows, indent=2),
        "columns.json": frame.to_json(),
        "split.json": frame.to_json(orient="split"),
        "lists.json": frame.to_dict("list"),
        "any_key.json": {"when": "March", "details": rows},
        "deep.json": {"evaluation": {"kiln": {"outcomes": rows}}},
        "by_id.json": by_id,
        "by_id_below.json": {"name": "March", "per_task": by_id},
    }


@pytest.mark.parametrize("seed", range(8))
def test_every_way_of_saving_gives_the_same_rows(tmp_path, seed):
    rng = Random(seed)
    names = [
        rng.choice(choices)
        for choices in (
            ("id", "qid", "Problem ID"),
            ("question", "Prompt", "user_input"),
            ("response", "Generated Answer", "pred"),
            ("reference", "expectedOutput", "gold"),
            ("passed", "Is Correct", "judge_verdict"),
            ("faithfulness", "ROUGE-L", "judge_score"),
            ("latency_ms", "Duration (ms)"),
        )
    ]
    words, marks = (
        ["hybrid", "valid", "correct", "prompt"],
        rng.choice([(1, 0), (True, False), ("PASS", "FAIL")]),
    )
    written = [
        (
            f"t{n}",
            f"Is pot {n} paid?",
            rng.choice(words),
            rng.choice(words),
            n % 3 > 0,
            (n + 1) / 16,
            40 * n + 1,
        )
        for n in range(rng.randint(3, 9))
    ]
    rows = [
        dict(zip(names, (*row[:4], marks[not row[4]], *row[5:]), strict=True)) for row in written
    ]
    for name, content in _ways_of_saving(rows, names[0]).items():
        _, answers, problems = read_file(tmp_path / name[:-4], name, content)
        found = [
            (
                a.task_id,
                a.question,
                a.answer,
                a.truth,
                a.stated_verdict,
                *(s.value for s in a.scores),
                a.duration_ms,
            )
            for a in answers
        ]
        assert (found, problems) == (written, []), name
