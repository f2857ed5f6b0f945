"""Scores, slices and verdicts by score, against SciPy, statsmodels and work by hand."""

from statistics import fmean

import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from tests.cases.score_cases import CATEGORIES, RUBRIC, SLICED, TOOL_CALLS
from tests.workspaces import build, tracemart, write


def comparison(built, run_a, run_b, name):
    query = "from score_comparisons where run_a = ? and run_b = ? and name = ?"
    return built.row(query, run_a, run_b, name)


def problems(built, path):
    return " ".join(built.value("select list(message) from ingest_problems where path = ?", path))


@pytest.mark.parametrize("run", RUBRIC)
def test_a_mean_and_its_interval_go_by_tasks(scores, run):
    means = list(map(fmean, RUBRIC[run].values()))
    row = scores.row("from score_summaries where run = ? and name = 'reward'", run)
    assert (row["n"], row["tasks"]) == (sum(map(len, RUBRIC[run].values())), len(means))
    expected = fmean(means), *stats.ttest_1samp(means, 0).confidence_interval()
    assert (row["mean"], row["mean_low"], row["mean_high"]) == pytest.approx(expected)


def test_only_the_attempt_that_counts_takes_its_score(scores):
    query = "select task_id, name, value from fct_scores where run = 'redone/run' order by 1"
    assert scores.tuples(query) == [("e1", "mark", 5), ("e2", "mark", 3)]
    assert "task 'e1', attempt 1. Only one attempt" in problems(scores, "redone/labels.csv")


def test_scores_are_paired_by_task(scores):
    shared = RUBRIC["rubric/old"]
    new, old = ([fmean(tasks[task]) for task in shared] for tasks in RUBRIC.values())
    row, expected = comparison(scores, *RUBRIC, "reward"), stats.ttest_rel(new, old)
    found = [row[name] for name in ("tasks", "mean_a", "mean_b", "p_value")]
    assert found == pytest.approx([len(shared), fmean(new), fmean(old), expected.pvalue])
    ends = row["difference_low"], row["difference_high"]
    assert ends == pytest.approx(expected.confidence_interval())


def test_runs_without_tasks_get_welchs_test(scores):
    runs = "arch/M/flat", "arch/N/flat"
    row = comparison(scores, *runs, "tool_calls")
    expected = stats.ttest_ind(*map(TOOL_CALLS.get, runs), equal_var=False)
    found = row["p_value"], row["difference_low"], row["difference_high"]
    assert found == pytest.approx((expected.pvalue, *expected.confidence_interval()))
    assert scores.tuples("from score_comparisons where run_a = 'arch/M/deep'") == []


def test_a_rubric_is_not_cut_to_pass_or_fail(scores):
    query = "select distinct is_success from fct_sessions where run like 'rubric/%'"
    assert scores.tuples(query) == [(None,)]
    query = "select run, place, basis, score from run_rankings where project = 'rubric' order by 2"
    assert scores.tuples(query) == [
        ("rubric/new", 1, "score", "reward"),
        ("rubric/old", 2, "score", "reward"),
    ]


def test_crashes_that_are_missing_from_a_mean_are_counted_and_named(scores):
    row = scores.row("from score_summaries where run = 'gate/crashy' and name = 'score'")
    assert (row["n"], row["mean"], row["missing"], row["missing_unfinished"]) == (8, 5, 12, 12)
    caveat = comparison(scores, "gate/crashy", "gate/base", "score")["caveat"]
    assert "12 session(s) of gate/crashy crashed" in caveat


def test_score_fields_and_keys_named_in_the_settings(scores):
    query = "select name, mean, is_measure from score_summaries where run = 'fields/run' order by 1"
    assert scores.tuples(query) == [
        ("f1", 0.5, False),
        ("helpful", 3, False),
        ("judge.depth", 7, False),
    ]
    assert "'a_score' are too large" in problems(scores, "fields/run.jsonl")


def test_files_of_scores_find_their_subjects(scores):
    query = """
        select run, task_id, name, value, label, explanation from fct_scores
        where source = 'file' order by all
    """
    assert scores.tuples(query) == [
        ("judged/one", "j1", "rating", 5, None, "Close"),
        ("judged/one", "j2", "rating", 3, None, "Terse"),
        ("judged/two", "j1", "rating", 4, None, None),
        ("judged/two", "j1", "style", 1, None, None),
        ("judged/two", "j1", "style", 2, None, None),
        ("judged/two", "j2", "rating", 2, None, None),
        ("redone/run", "e1", "mark", 5, None, None),
        ("redone/run", "e2", "mark", 3, None, None),
        ("tone/run", "o0", "label", None, "good", None),
        ("tone/run", "o1", "label", None, "rude", None),
        ("versions/traces (1.0)", "v0", "score", 0.25, None, None),
    ]
    assert scores.value("select value from fct_measures where name = 'style'") == 1.5


def test_a_score_that_fits_nothing_or_too_much_is_reported(scores):
    said = problems(scores, "judged/labels.csv")
    assert "2 score(s) match no answer" in said and "run 'two', task 'j9'" in said
    assert scores.value("select line from ingest_problems where path = 'judged/labels.csv'") == 6
    assert "match more than one" in problems(scores, "judged/unclear_scores.jsonl")


def test_a_score_is_a_datasets_verdict(scores):
    query = """
        select task_id, gaia_correct, is_correct, miss_reason from fct_answers
        where run = 'judged/one' order by 1
    """
    assert scores.tuples(query) == [
        ("j1", False, True, None),
        ("j2", True, False, "wrong"),
        ("j3", False, False, "no_answer"),
        ("j4", True, None, None),
    ]
    row = scores.row("from answer_accuracy where run = 'judged/one'")
    assert (row["correct_by"], row["coverage"], row["accuracy_over_all_tasks"]) == (
        "score",
        0.75,
        0.25,
    )
    assert "of run 'judged/one' have no verdict" in problems(scores, "tracemart.yml")
    query = "select is_success from fct_sessions where run = 'tone/run' order by task_id"
    assert scores.tuples(query) == [(True,), (False,), (None,)]


def test_a_run_with_its_own_verdicts_needs_no_truth(scores):
    query = "select run, successes, attempts from run_rankings where project = 'own' order by 1"
    assert scores.tuples(query) == [("own/chats", 2, 4), ("own/run", 3, 4)]
    assert "Ground Truth Comparison: own/" not in scores.output
    assert scores.tuples("from ingest_problems where message like '%GAIA%'") == []


def test_a_dataset_is_narrowed_to_its_list(scores):
    query = """
        select run, tasks, accuracy_over_all_tasks from answer_accuracy
        where project = 'course' order by 1
    """
    assert scores.tuples(query) == [("course/all", 20, 0.5), ("course/mine", 20, 0.9)]
    assert "no task for 1 of the listed ids, such as 'nowhere'" in problems(scores, "tracemart.yml")
    query = "select sessions, success_rate from success_rates where run = 'narrow/run'"
    assert scores.tuples(query) == [(2, 0.5)]
    assert scores.value("select count(*) from fct_spans where name = 'pay'") == 2


def test_scoring_without_dbt_is_narrowed_too(scores, tmp_path):
    for name in ("mine.jsonl", "metadata.jsonl"):
        (tmp_path / name).write_bytes((scores.root / "course" / name).read_bytes())
    (tmp_path / "tracemart.yml").write_text("datasets: {metadata: {tasks: [c0, c2, c3, c99]}}")
    output = tracemart("score", "mine.jsonl", "--truth", "metadata.jsonl", cwd=tmp_path).stdout
    assert "GAIA accuracy: 2/3" in output and "Over all 4 tasks: 50.0%" in output


def test_a_run_is_split_by_an_attribute_and_keeps_its_model(scores):
    query = "select run, model, success_rate from success_rates where run like 'vers%' order by 1"
    assert scores.tuples(query) == [
        ("versions/traces (1.0)", "big", 1),
        ("versions/traces (1.1)", "big", 0),
    ]


def test_slices_have_intervals_and_a_corrected_test_against_the_other_tasks(scores):
    rows = scores.rows("from slice_rates where run = 'sliced/a' order by value")
    assert [(row["attribute"], row["value"]) for row in rows] == [
        ("category", value) for value in ("code", "law", "maths")
    ]
    results, p_values = SLICED["sliced/a"], []
    for row in rows:
        inside = sum(won for task, won in results.items() if CATEGORIES[task] == row["value"])
        outside = sum(results.values()) - inside
        p_values.append(stats.fisher_exact([[inside, 20 - inside], [outside, 40 - outside]]).pvalue)
        expected = 20, inside / 20, *proportion_confint(inside, 20, method="wilson")
        found = [row[name] for name in ("tasks", "rate", "rate_low", "rate_high")]
        assert found == pytest.approx(expected, abs=1e-7)
    assert [row["p_value"] for row in rows] == pytest.approx(p_values)
    corrected = multipletests(p_values, method="holm")[1]
    assert [row["p_value_holm"] for row in rows] == pytest.approx(list(corrected))


def test_question_types_gather_tools_and_attachments_have_types(scores):
    query = """
        select attribute, value, successes, tasks from slice_rates
        where run = 'types/run' and attribute not like 'Annotator%' and attribute != 'file_name'
        order by all
    """
    assert scores.tuples(query) == [
        ("attachment", "(none)", 1, 1),
        ("attachment", "pdf", 1, 2),
        ("attachment", "xlsx", 0, 1),
        ("level", "1", 1, 2),
        ("level", "2", 1, 2),
        ("question_type", "(other)", 1, 1),
        ("question_type", "no tools", 0, 1),
        ("question_type", "pdf", 1, 2),
        ("question_type", "web", 1, 1),
    ]


def test_scores_that_are_not_plain_numbers_are_reported(tmp_path):
    files = {
        "run.jsonl": [{"task_id": task, "model_answer": "1"} for task in "abc"],
        "labels.csv": "task_id;rating;depth;label\na;4,5;2;t 1\nb;3,5;about 3;t 2\nc;;4;t 2\n",
    }
    built = build(write(tmp_path, files))
    query = "select message from ingest_problems where path = 'labels.csv' order by 1"
    assert [message.partition(", are not")[0] for (message,) in built.tuples(query)] == [
        "1 value(s) of the score 'depth', such as 'about 3'",
        "2 value(s) of the score 'rating', such as '3,5'",
    ]
