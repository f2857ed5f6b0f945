"""Which column of a home-made table becomes what, and which tables are no results."""

import io
import json
from itertools import product
from random import Random

import pandas as pd
import pytest

from tests.ingest.helpers import read_file, read_folder
from tracemart.ingest import Answer
from tracemart.ingest.options import AnswerKeys
from tracemart.ingest.rows import TableReading

ASKED = "Iron glaze?|Cobalt glaze?|Tin glaze?|Copper glaze?"


def table(**columns):
    """Rows from a text for each column, whose cells stand between bars."""
    cells = {name: text.split("|") for name, text in columns.items()}
    return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def as_csv(rows):
    return pd.DataFrame(rows).to_csv(index=False)


def roles_of(tmp_path, content, name="otter.csv", **options):
    content = as_csv(content) if name.endswith("csv") else content
    rows = read_folder(tmp_path, {name: content}, **options)[name].rows
    return next((row.columns for row in rows if isinstance(row, TableReading)), None)


TRUTHS, GIVEN, MARKS = "red|blue|white|green", "red|pink|white|grey", "True|False|True|False"
LONG = "|".join(
    f"Having thought about the kiln for a while I would say that it is {c}"
    for c in GIVEN.split("|")
)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            table(prompt=ASKED, reference=TRUTHS, prediction=GIVEN),
            "question = prompt, answer = prediction, truth = reference",
        ),
        (
            table(input=ASKED, expected=TRUTHS, actual=GIVEN),
            "question = input, answer = actual, truth = expected",
        ),
        (
            table(Query=ASKED, goldLabel=TRUTHS, predLabel=GIVEN),
            "question = Query, answer = predLabel, truth = goldLabel",
        ),
        (
            table(text=ASKED, colour=TRUTHS, predicted_colour=GIVEN),
            "question = text, answer = predicted_colour, truth = colour",
        ),
        (
            table(problem=ASKED, answer=TRUTHS, llm_answer=GIVEN),
            "question = problem, answer = llm_answer, truth = answer",
        ),
        (
            table(question=ASKED, answer=TRUTHS, model_output=GIVEN),
            "question = question, answer = model_output, truth = answer",
        ),
        (
            table(question=ASKED, answer=GIVEN, response=LONG, gold=TRUTHS),
            "question = question, answer = answer, truth = gold",
        ),
        (
            table(question=ASKED, answer=TRUTHS, response=LONG, correct=MARKS),
            "question = question, answer = response, truth = answer, verdict = correct",
        ),
        (
            table(question=ASKED, correct="A|B|C|D", pred="A|C|C|A"),
            "question = question, answer = pred, truth = correct",
        ),
        (
            table(id="1|2|3|4", ground_truth=TRUTHS, otter=GIVEN),
            "task_id = id, answer = otter, truth = ground_truth",
        ),
        (
            table(qid="1|2|3|4", result="✅ PASS|❌ FAIL|✅ PASS|❌ FAIL"),
            "task_id = qid, verdict = result",
        ),
        (
            table(test_name="a|b|c|d", status="passed|failed|passed|timeout"),
            "task_id = test_name, verdict = status",
        ),
        (
            table(qid="1|2|3|4", model="o|o|o|o", category="correct|made up|refused|made up"),
            "task_id = qid, model = model, verdict = category",
        ),
        (
            table(qid="1|2|3|4", **{"Correct (Y/N)": "Y|N|Y|N"}),
            "task_id = qid, verdict = Correct (Y/N)",
        ),
        (
            table(
                id="1|2|3|4",
                sql_correct=MARKS,
                pred_rows=GIVEN,
                gold_rows=TRUTHS,
                pred_cols=GIVEN,
                gold_cols=TRUTHS,
            ),
            "task_id = id, answer = pred_rows or pred_cols, truth = gold_rows or gold_cols, "
            "verdict = sql_correct",
        ),
        (
            table(question_no="1|2|1|2", prediction=GIVEN, gold=TRUTHS),
            "task_id = (row number), answer = prediction, truth = gold",
        ),
        (
            table(
                question=ASKED,
                model_answer=GIVEN,
                temp="0.2|0.2|0.2|0.2",
                label="Correct Answer|Refusal|Incorrect Answer|Refusal",
            ),
            "question = question, answer = model_answer, verdict = label",
        ),
        (
            table(task="a|b|a|b", trial="1|1|2|2", solved=MARKS, token_f1="0.5|1|0|1"),
            "task_id = task, trial = trial, verdict = solved, scores = token_f1",
        ),
        (
            table(faithfulness="1|0.5|0", context_recall="1|1|0"),
            "task_id = (row number), scores = faithfulness, context_recall",
        ),
        (
            table(y_true="1|0|1|1", y_pred="1|1|1|0"),
            "task_id = (row number), answer = y_pred, truth = y_true",
        ),
        (
            table(qid="1|2|3|4", reply=GIVEN, success="1|1|1|1", is_correct=MARKS),
            "task_id = qid, answer = reply, verdict = is_correct, scores = success",
        ),
        (
            table(qid="1|2|3|4", reply=GIVEN, success=MARKS),
            "task_id = qid, answer = reply, verdict = success",
        ),
        (
            table(qid="1|2|3|4", reply=GIVEN, format_correct=MARKS),
            "task_id = qid, answer = reply, scores = format_correct",
        ),
        (
            table(qid="1|2|3|4", reply=GIVEN, score="1|0|0.5|1"),
            "task_id = qid, answer = reply, scores = score",
        ),
        (
            table(qid="1|2|3|4", reply=GIVEN, tone="1|5|3|4", year="1|2|3|4", has_file=MARKS),
            "task_id = qid, answer = reply, scores = tone",
        ),
        (
            table(qid="1|2|3|4", passed=MARKS, latency="0.5|2.1|3|4", tokens="5|6|7|8"),
            "task_id = qid, verdict = passed, seconds = latency, total_tokens = tokens",
        ),
        (
            table(qid="1|2|3|4", passed=MARKS, elapsed_ms="500|210|30|40"),
            "task_id = qid, verdict = passed, milliseconds = elapsed_ms",
        ),
    ],
)
def test_names_and_values_decide_together(tmp_path, rows, expected):
    assert roles_of(tmp_path, rows) == expected


DOUBTS = [
    (table(qid="1|2|3|4", passed=MARKS, correct="1|1|1|0"), "verdict: passed", "verdict: correct"),
    (
        table(qid="1|2|3|4", human_correct=MARKS, judge_correct="no|no|yes|no"),
        "verdict: human_correct",
        "verdict: judge_correct",
    ),
    (
        table(qid="1|2|3|4", exact_match=MARKS, execution_match="1|1|1|0"),
        "verdict: exact_match",
        "verdict: execution_match",
    ),
    (
        table(qid="1|2|3|4", gold=TRUTHS, response=GIVEN, output="red|blue|x|y"),
        "answer: response",
        "answer: output",
    ),
    (
        table(qid="1|2|3|4", pred=GIVEN, expected=TRUTHS, target="red|pink|x|y"),
        "truth: expected",
        "truth: target",
    ),
    (
        table(qid="1|2|3|4", answer=TRUTHS, response=GIVEN),
        "answer: answer",
        "answer: response, truth: answer",
    ),
]


@pytest.mark.parametrize(("rows", "one", "other"), DOUBTS)
def test_of_two_candidates_neither_is_taken_and_both_are_offered(tmp_path, rows, one, other):
    _, answers, [problem] = read_file(tmp_path, "otter.csv", as_csv(rows))
    assert len(answers) == 4
    assert not any(row.stated_verdict or (row.answer and row.truth) for row in answers)
    assert problem.severity == "warning"
    for keys in (one, other):
        assert f"`tables: {{otter.csv: {{{keys}}}}}`" in problem.message
        chosen = dict(pair.split(": ") for pair in keys.split(", "))
        tables = {"otter.csv": AnswerKeys(**chosen)}
        assert read_file(tmp_path, "otter.csv", as_csv(rows), tables=tables)[2] == []
        roles = roles_of(tmp_path, rows, tables=tables)
        assert all(f"{field} = {column}" in roles for field, column in chosen.items())


def test_a_flag_that_fails_only_with_an_error_is_no_verdict(tmp_path):
    rows = table(qid="1|2|3", response="a|b|", success="True|True|False", error="||Timeout")
    _, answers, [problem] = read_file(tmp_path, "otter.csv", as_csv(rows))
    assert [row.stated_verdict for row in answers] == [None] * 3
    assert "{verdict: success}" in problem.message


def test_of_a_scale_of_grades_only_the_best_passes(tmp_path):
    grades = "PASS|SOFT_FAIL|partially correct|Not attempted|timeout|judge error|soft pass|N/A"
    _, answers, _ = read_file(tmp_path, "a.csv", as_csv(table(qid="1|2|3|4|5|6|7|8", grade=grades)))
    assert [row.stated_verdict for row in answers] == [True, *[False] * 4, *[None] * 3]


def test_rows_without_tasks_are_numbered_within_each_variant(tmp_path):
    rows = [{"pred": 1, "gold": n, "style": style} for n in range(12) for style in ("cot", "act")]
    _, answers, _ = read_file(tmp_path, "a.jsonl", rows)
    found = [(row.task_id, row.variant) for row in answers]
    assert found == [(f"row-{row['gold'] + 1}", row["style"]) for row in rows]


@pytest.mark.parametrize("name", ["scores.tone", "judge.tone", "metrics.tone"])
def test_a_flattened_column_is_the_score_that_the_nested_one_is(tmp_path, name):
    outer, inner = name.split(".")
    nested = [{"qid": n, "response": "Red.", outer: {inner: n}} for n in (1, 2)]
    flat = pd.json_normalize(nested).to_csv(index=False)
    for file, content in (("a.jsonl", nested), ("b.csv", flat), ("c.csv", as_csv(nested))):
        scores = [row.scores for row in read_file(tmp_path, file, content)[1]]
        assert [[(s.name[-4:], s.value) for s in own] for own in scores] == [
            [("tone", 1)],
            [("tone", 2)],
        ]


def test_every_grade_counts_in_a_scores_mean(tmp_path):
    rows = table(qid="1|2|3|4", correct=MARKS, retried_result="pass|pass|runtime_error|pass")
    _, answers, _ = read_file(tmp_path, "a.csv", as_csv(rows))
    assert [score.value for row in answers for score in row.scores] == [1, 1, 0, 1]


def test_a_file_of_results_that_passes_for_truth_says_so(tmp_path):
    rows = table(id="1|2|3|4", ground_truth=TRUTHS, otter=LONG)
    [problem] = read_file(tmp_path, "results.csv", as_csv(rows))[2]
    assert "read as ground truth" in problem.message and "otter" in problem.message


def test_each_factor_of_an_experiment_splits_the_run(tmp_path):
    cells = product((1, 2), ("hot", "cold"), ("clay", "stone"))
    rows = [{"qid": n, "kiln": kiln, "body": body, "correct": True} for n, kiln, body in cells]
    assert "variant = kiln and body" in roles_of(tmp_path, rows)


def test_neither_a_replys_id_nor_its_judges_are_the_runs(tmp_path):
    judges = {name: {"score": 4, "reason": "Fine."} for name in ("gpt-4", "claude")}
    rows = [{"qid": n, "response": {"id": f"r{n}"}, "judge_scores": judges} for n in (1, 2)]
    expected = "task_id = qid, scores = judge_scores.gpt-4, judge_scores.claude"
    assert roles_of(tmp_path, rows, "a.jsonl") == expected


def test_a_tasks_tests_are_no_tasks(tmp_path):
    tests = [{"passed": True, "result": 1, "expected": 1}] * 2
    content = {f"PotEval/{n}": {"score": 0.5, "total_tests": 2, "checks": tests} for n in range(12)}
    _, answers, _ = read_file(tmp_path, "results.json", content)
    assert [(row.task_id, row.variant) for row in answers] == [(key, None) for key in content]


def test_a_unit_in_a_cell_is_read_and_an_unclear_number_is_named(tmp_path):
    rows = table(
        qid="1|2", passed="1|0", latency="2.5s|40 ms", cost="$0.25|1 USD", tokens="1,500|1.250"
    )
    _, answers, [problem] = read_file(tmp_path, "a.csv", as_csv(rows))
    found = [(row.duration_ms, row.cost_usd, row.total_tokens) for row in answers]
    assert found == [(2500, 0.25, None), (40, 1, None)]
    assert (problem.line, "'tokens' such as '1,500'" in problem.message) == (2, True)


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


@pytest.mark.parametrize("column", ["classification", "label", "failure_category"])
def test_a_judges_labels_stay_a_file_of_scores(tmp_path, column):
    rows = table(task_id="a|b", faithfulness="1|0.5", **{column: "tool|plan"})
    assert read_file(tmp_path, "labels.json", {"classifications": rows})[0] == "scores"


def test_the_settings_give_the_way_to_the_rows(tmp_path):
    content = {"old": table(qid="1", passed="0"), "new": {"cases": table(qid="1|2", passed="1|1")}}
    for way, count, words in (("new.cases", 2, []), ("new.tasks", 0, ["'new.tasks'"])):
        tables = {"a.json": AnswerKeys(rows=way)}
        _, answers, problems = read_file(tmp_path, "a.json", content, tables=tables)
        assert (len(answers), len(problems)) == (count, len(words))
        assert all(word in problems[0].message for word in words)


def test_a_percentage_is_the_share_that_a_spreadsheet_shows_so(tmp_path):
    rows = table(qid="1|2", response="a|b", score="85%|100 %", recall="12.5%|0%")
    answers = read_file(tmp_path, "a.csv", as_csv(rows))[1]
    assert [[score.value for score in row.scores] for row in answers] == [[0.85, 0.125], [1, 0]]


def test_lists_of_one_length_are_columns(tmp_path):
    content = {"model": "otter", "predictions": [1, 2, 3], "labels": [1, 2, 4], "classes": [1, 2]}
    _, answers, _ = read_file(tmp_path, "a.json", content)
    assert [(a.model, a.answer, a.truth) for a in answers] == [
        ("otter", *p) for p in ("11", "22", "34")
    ]


def test_a_flag_that_is_never_false_is_no_verdict_beside_other_figures(tmp_path):
    rows = table(question=ASKED, ok="1|1|1|1", citation_rate="0.5|0.2|0.1|0")
    assert "verdict" not in roles_of(tmp_path, rows, "results.csv")


def test_a_stated_total_says_which_column_is_the_verdict(tmp_path):
    rows = table(qid="1|2|3|4", passed=MARKS, correct="1|1|1|0")
    content = {"summary": {"accuracy": "75%"}, "rows": rows}
    assert "verdict = correct" in roles_of(tmp_path, content, "otter.json")


def test_the_settings_can_undo_any_role(tmp_path):
    rows = table(qid="1|2|3|4", pred=GIVEN, gold=TRUTHS, correct=MARKS, f1="1|0|1|0", n="7|8|9|9")
    keys = AnswerKeys(verdict="none", truth="none", attributes=("f1", "correct"), scores=("n",))
    assert (
        roles_of(tmp_path, rows, tables={"*.csv": keys})
        == "task_id = qid, answer = pred, scores = n"
    )
    _, answers, _ = read_file(tmp_path, "otter.csv", as_csv(rows), tables={"*.csv": keys})
    assert answers[0].attributes == {"gold": "red", "correct": "True", "f1": "1"}


def test_a_column_that_the_settings_name_must_exist(tmp_path):
    rows, tables = table(qid="1|2", passed="1|0"), {"otter.csv": AnswerKeys(verdict="pased")}
    [problem] = read_file(tmp_path, "otter.csv", as_csv(rows), tables=tables)[2]
    assert "'pased'" in problem.message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("exam.csv", table(id="1|2", student="Ada|Bo", score="71|40", passed="yes|no")),
        ("tickets.csv", table(id="1|2", subject="Login|Refund", resolved="True|False")),
        ("payments.csv", table(id="1|2", amount="5|9", success="True|False")),
        ("films.csv", table(title="Kiln|Clay", year="1990|1991", rating="7.5|6.1")),
        ("iris.csv", table(id="1|2", petal="1.4|4.7", target="0|1")),
        ("reviews.csv", table(id="1|2", text="Good pot|Bad pot", label="1|0")),
        ("results.csv", table(model="otter|vole", accuracy="0.5|0.7", f1="0.6|0.8")),
        ("results.csv", table(task="mmlu|gsm8k", accuracy="0.5|0.7", n="100|200")),
        ("history.csv", table(epoch="1|2", loss="0.9|0.4", accuracy="0.5|0.7")),
        ("requests.jsonl", table(id="1|2", level="INFO|ERROR", response="OK|Gone", success="1|0")),
        ("results.json", {"gpt-4": 0.8, "llama-3": 0.5}),
        (
            "results.json",
            {"level1": {"correct": 3, "total": 5}, "level2": {"correct": 1, "total": 4}},
        ),
        ("summary.json", {"model": "otter", "total": 20, "correct": 12, "accuracy": 0.6}),
        ("package.json", {"name": "kiln", "version": "1.0.0", "output": "dist"}),
    ],
)
def test_ordinary_data_stays_out_quietly(tmp_path, name, content):
    content = as_csv(content) if name.endswith("csv") else content
    assert read_file(tmp_path, name, content) == (None, [], [])


@pytest.mark.parametrize("name", ["otter.csv", "metadata.csv", "ground_truth.csv"])
@pytest.mark.parametrize("outcome", [{"generated": GIVEN}, {"passed": MARKS}, {"otter": GIVEN}])
def test_answers_or_verdicts_are_never_truth_alone(tmp_path, name, outcome):
    rows = table(id="1|2|3|4", ground_truth=TRUTHS, **outcome)
    found = read_file(tmp_path, name, as_csv(rows))[1]
    assert [row.truth for row in found if isinstance(row, Answer)] == TRUTHS.split("|")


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
