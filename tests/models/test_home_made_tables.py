"""Home-made result files give their authors' figures. tests/cases/table_cases.py writes them."""

import re

import pytest

from tests.cases import table_cases
from tests.cases.table_cases import csv, only, rows
from tests.workspaces import assert_exit, build, tracemart, write


@pytest.fixture(scope="module")
def built(build_once):
    return build_once("tables", lambda root: write(root, table_cases.files()))


def accuracy(built, folder):
    query = """
        select run, correct, scored, correct_by from answer_accuracy
        where starts_with(run, ?) order by run
    """
    return built.tuples(query, folder)


def means(built, run):
    return dict(built.tuples("select name, mean from score_summaries where run = ?", run))


def warnings(built, folder):
    query = "select message from ingest_problems where starts_with(path, ?) and severity != 'info'"
    return [message for (message,) in built.tuples(query, f"{folder}/")]


@pytest.mark.parametrize(
    "folder", ["column", "method", "grid", "keyed", "listed", "wide", "nested", "inner"]
)
def test_each_model_in_a_file_is_a_run(built, folder):
    otter, vole = f"{folder}/all (otter)", f"{folder}/all (vole)"
    assert accuracy(built, folder) == [(otter, 3, 4, "own_verdict"), (vole, 1, 4, "own_verdict")]
    query = "select count(*) from flipped_tasks where run_a = ?"
    assert built.value(query, otter) == 2


def test_lists_of_one_model_are_runs_by_their_keys(built):
    found = [run[:2] for run in accuracy(built, "tuned")]
    assert found == [("tuned/all (baseline)", 1), ("tuned/all (improved)", 3)]


def test_own_verdicts_hold_and_a_different_match_is_named(built):
    assert accuracy(built, "lenient") == [("lenient/run", 4, 4, "own_verdict")]
    [warning] = warnings(built, "lenient")
    assert "with 4 right" in warning and "gives 3" in warning and "'lenient-3'" in warning


@pytest.mark.parametrize(
    "settings",
    [{"answers": {"correct_by": "gaia_correct"}}, {"tables": {"*": {"verdict": "none"}}}],
)
def test_the_settings_can_put_matching_first(tmp_path, settings):
    lenient = [row | {"correct": True} for row in rows("a")]
    built = build(write(tmp_path, {"run.csv": csv(lenient), "tracemart.yml": settings}))
    assert accuracy(built, "run") == [("run", 3, 4, "gaia_correct")]


def test_verdicts_without_answers_match_nothing_and_miss_no_answer(built):
    query = "select exact_match, is_correct, miss_reason from fct_answers where run = ? order by 2"
    assert built.tuples(query, "unanswered/run") == [
        (None, False, "wrong"),
        *[(None, True, None)] * 3,
    ]


def test_why_does_not_say_that_an_answer_is_missing_where_none_is_logged(built):
    done = tracemart("why", "unanswered/run", built.root)
    assert_exit(done, 0, "task unanswered-3: its row says that it failed")


def test_own_verdicts_hold_where_every_answer_is_blank(built):
    assert accuracy(built, "blank") == [("blank/run", 3, 4, "own_verdict")]


def test_scores_with_decimal_commas_are_not_lost_in_silence(built):
    assert any("'0,25', are not plain numbers" in text for text in warnings(built, "commas"))


def test_prose_gets_no_verdict_by_matching(built):
    assert accuracy(built, "essays") == [
        (f"essays/{run}", 0, 0, "gaia_correct") for run in ("chinese", "run")
    ]
    assert "prose" in warnings(built, "essays")[0]


def test_a_build_does_not_say_that_prose_lacks_its_truths(tmp_path):
    essays = [row | {"pred": table_cases.PROSE.format(row["pred"])} for row in rows("a")]
    built = build(write(tmp_path, {"run.jsonl": only(essays, "question", "gold", "pred")}))
    assert "Unscored: 4 answers that matching cannot judge" in built.output


def test_a_ragas_table_is_ranked_by_its_scores(built):
    assert means(built, "ragas/run") == {"faithfulness": 0.375, "context_recall": 1}
    assert built.value("select basis from run_rankings where run = 'ragas/run'") == "score"
    assert warnings(built, "ragas") == []


def test_a_judges_nested_scores_keep_their_reasons_and_its_model_is_not_the_runs(built):
    assert means(built, "judged/run") == {"judge.tone": 2.5, "judge.depth": 2}
    query = "select distinct model, explanation from fct_scores where name = 'judge.tone'"
    assert built.tuples(query) == [("run", "Curt.")]


def test_a_file_for_each_task_is_judged_as_one_table(built):
    assert means(built, "graded") == {"score": 0.5}
    assert [run[2] for run in accuracy(built, "graded") + accuracy(built, "flagged")] == [0, 0]
    assert accuracy(built, "claimed") == [("claimed", 1, 3, "own_verdict")]
    assert means(built, "claimed")["success"] == 0.75
    assert any("may only say that a task ran" in text for text in warnings(built, "flagged"))


def test_time_tokens_and_cost_are_the_runs_measures(built):
    expected = {"f1": 0.375, "duration_ms": 2500, "total_tokens": 105, "cost_usd": 0.25}
    assert means(built, "summed/run") == expected
    query = (
        "select total_tokens, cost_per_success_usd, retry_cost_share from run_costs where run = ?"
    )
    assert built.tuples(query, "summed/run") == [(420, pytest.approx(1 / 3), None)]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (
            "summed/run.json",
            [("answers", 4, 4), ("correct", 2, 3), ("cost_usd", 1, 1), ("mean f1", 0.375, 0.375)],
        ),
        ("parted/run.json", []),
        ("footed/run.csv", [("accuracy", 0.75, 0.75)]),
        ("closed/run.jsonl", [("accuracy", 0.75, 0.75), ("answers", 4, 4)]),
        ("listed/all.json", [("accuracy", 0.5, 0.25), ("accuracy", 0.75, 0.75)]),
    ],
)
def test_a_summary_is_checked_against_its_rows(built, path, expected):
    query = "select measure, stated, computed from source_totals where path = ? order by all"
    assert built.tuples(query, path) == expected
    wrong = [total for total in expected if total[1] != total[2]]
    assert len(warnings(built, path.partition("/")[0])) == len(wrong)


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("restarted", (3, 4, 4)),
        ("alike", (3, 4, 4)),
        ("twice", (3, 5, 5)),
        ("sampled", (4, 8, 4)),
        ("filed", (4, 8, 4)),
        ("checked", (3, 4, 4)),
        ("counted", (4, 8, 4)),
        ("resumed", (2, 4, 4)),
    ],
)
def test_repeated_rows_are_other_tasks_or_trials_or_attempts(built, run, expected):
    query = "select correct, scored, tasks from answer_accuracy where run = ?"
    assert built.tuples(query, f"{run}/run") == [expected]


def test_the_workspace_shows_what_a_bare_table_is(built):
    formats = dict(built.tuples("select path, format from input_files"))
    assert (formats["alone/night.jsonl"], formats["marked/night.jsonl"]) == ("answers", "scores")
    assert accuracy(built, "alone") == [("alone/night", 2, 4, "own_verdict")]
    assert means(built, "marked/run") == {"score": 0.5}
    assert accuracy(built, "cache") == [("cache/otter", 3, 4, "gaia_correct")]
    assert (formats["cache/pictures.json"], formats["games/high.csv"]) == (None, None)
    assert [warnings(built, folder) for folder in ("alone", "marked", "cache", "games")] == [[]] * 4


def test_pooled_tables_that_differ_only_in_their_marks_are_no_copies(tmp_path):
    files = {
        f"{kind}/{model}.jsonl": [
            {"question": row["question"], column: int(row["correct"])} for row in rows(kind, model)
        ]
        for kind, column in (("verdicts", "passed"), ("scores", "f1"))
        for model in table_cases.ANSWERS
    }
    rules = [{"match": f"{kind}/*", "name": kind} for kind in ("verdicts", "scores")]
    built = build(write(tmp_path, files | {"tracemart.yml": {"runs": rules}}))
    assert accuracy(built, "verdicts") == [("verdicts", 4, 8, "own_verdict")]
    assert built.tuples("select n, mean from score_summaries where run = 'scores'") == [(8, 0.5)]


def test_both_commands_say_how_a_table_was_read_and_the_offered_line_works(tmp_path):
    disputed = [row | {"passed": True} for row in only(rows("a"), "question", "pred", "correct")]
    write(tmp_path, {"my, run.csv": csv(disputed)})
    line = "my, run.csv: question = question, answer = pred, scores = correct, passed"
    assert_exit(tracemart("build", tmp_path), 0, line, "could be 'correct' or 'passed'")
    assert_exit(preview := tracemart("build", tmp_path, "--dry-run"), 0, line)
    for offered, right in zip(re.findall("`(tables: .*?)`", preview.stdout), (3, 4), strict=True):
        built = build(write(tmp_path, {"tracemart.yml": offered}))
        assert accuracy(built, "my") == [("my, run", right, 4, "own_verdict")]


def test_an_id_that_the_truth_file_lacks_leaves_the_question_to_find_the_task(tmp_path):
    truths = only(rows("a"), "id", "question", "gold")
    answers = [row | {"uid": n} for n, row in enumerate(only(rows("a"), "question", "pred"))]
    write(tmp_path, {"metadata.jsonl": truths, "run.jsonl": answers})
    assert accuracy(build(tmp_path), "run") == [("run", 3, 4, "gaia_correct")]
    done = tracemart("score", tmp_path / "run.jsonl", "--truth", tmp_path / "metadata.jsonl")
    assert_exit(done, 0, "GAIA accuracy: 3/4")
