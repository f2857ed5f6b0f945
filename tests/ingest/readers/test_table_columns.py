"""Which column of a home-made table becomes what."""

import pandas as pd
import pytest

from tests.ingest.helpers import read_file
from tests.ingest.readers.table_samples import (
    ASKED,
    GIVEN,
    LONG,
    MARKS,
    TRUTHS,
    as_csv,
    roles_of,
    table,
)
from tracemart.ingest.options import AnswerKeys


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
            table(qid="1|2|3|4", reply=GIVEN, goal_reached=MARKS, step_limit_exceeded=MARKS),
            "task_id = qid, answer = reply, scores = goal_reached",
        ),
        (
            table(qid="1|2|3|4", reply=GIVEN, f1="1|0|0.5|1", timed_out=MARKS, truncated=MARKS),
            "task_id = qid, answer = reply, scores = f1",
        ),
        (
            table(task_id="1|2|3|4", ground_truth=TRUTHS, tools_needed="1|3|2|2"),
            "task_id = task_id, truth = ground_truth",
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


def test_neither_a_replys_id_nor_its_judges_are_the_runs(tmp_path):
    judges = {name: {"score": 4, "reason": "Fine."} for name in ("gpt-4", "claude")}
    rows = [{"qid": n, "response": {"id": f"r{n}"}, "judge_scores": judges} for n in (1, 2)]
    expected = "task_id = qid, scores = judge_scores.gpt-4, judge_scores.claude"
    assert roles_of(tmp_path, rows, "a.jsonl") == expected


def test_a_unit_in_a_cell_is_read_and_an_unclear_number_is_named(tmp_path):
    rows = table(
        qid="1|2", passed="1|0", latency="2.5s|40 ms", cost="$0.25|1 USD", tokens="1,500|1.250"
    )
    _, answers, [problem] = read_file(tmp_path, "a.csv", as_csv(rows))
    found = [(row.duration_ms, row.cost_usd, row.total_tokens) for row in answers]
    assert found == [(2500, 0.25, None), (40, 1, None)]
    assert (problem.line, "'tokens' such as '1,500'" in problem.message) == (2, True)


def test_a_percentage_is_the_share_that_a_spreadsheet_shows_so(tmp_path):
    rows = table(qid="1|2", response="a|b", score="85%|100 %", recall="12.5%|0%")
    answers = read_file(tmp_path, "a.csv", as_csv(rows))[1]
    assert [[score.value for score in row.scores] for row in answers] == [[0.85, 0.125], [1, 0]]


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
