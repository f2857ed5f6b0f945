"""What makes a run, a session and a dataset."""

import pytest

from tests.cases import counting_cases
from tests.cases.counting_cases import span, trace
from tests.workspaces import ONE_ANSWER, build, tracemart, write


def said_of(built, folder):
    query = "select string_agg(message, ' ') from ingest_problems where starts_with(path, ?)"
    return built.value(query, folder) or ""


def test_a_folder_a_task_or_a_trace_is_one_run(counting):
    query = "select run, scored, correct from answer_accuracy where run like 'per-task%'"
    assert counting.tuples(query) == [("per-task/run", 3, 2)]
    query = "select run, sessions from success_rates where run like 'per-trace%'"
    assert counting.tuples(query) == [("per-trace", 3)]


def test_the_folder_of_a_task_that_was_killed_is_in_that_run_too(counting):
    query = "select run, crashed, sessions_counted from success_rates where run like 'one-killed%'"
    assert counting.tuples(query) == [("one-killed", 1, 3)]


def test_folders_that_repeat_a_task_stay_apart(counting):
    assert counting.value("select count(*) from dim_runs where run like 'same-task%'") == 3


@pytest.mark.parametrize(
    ("folder", "words"),
    [
        ("reused", "stand for other traces"),
        ("mixed", "pools files that belong with different truths"),
        ("turns", "traces.session"),
    ],
)
def test_a_doubtful_grouping_is_reported(counting, folder, words):
    assert words in said_of(counting, folder)


def test_runs_whose_truths_differ_are_not_chained_by_a_third(counting):
    query = "select run_a, run_b from run_comparisons where run_a like 'chain%' and run_a < run_b"
    assert counting.tuples(query) == [("chain/a", "chain/b")]


def test_each_task_weighs_the_same_however_many_trials_it_has(counting):
    query = "select successes, sessions, success_rate from success_rates where run = 'uneven'"
    assert counting.tuples(query) == [(1, 10, 0.5)]


def test_results_appended_daily_give_a_point_a_day(counting):
    query = "select accuracy from results_over_time where run = 'daily/run' order by day"
    assert counting.tuples(query) == [(1,), (0.5,), (0,)]


def test_empty_results_over_time_say_what_would_fill_them(tmp_path, counting):
    root = build(write(tmp_path, ONE_ANSWER)).root
    note = "results_over_time is empty until a scored answer"
    done = tracemart("sql", "select day from results_over_time", root, "--format", "csv")
    assert (done.stdout.split(), note in done.stderr) == (["day"], True)
    assert note in tracemart("tables", root).stderr
    assert tracemart("sql", "from results_over_time where false", counting.root).stderr == ""

    row = ONE_ANSWER["run.jsonl"][0] | {"when": "2025-01-31"}
    write(root, {"run.jsonl": [row], "tracemart.yml": "keys: {started_at: when}"})
    assert build(root).tuples("select day::string from results_over_time") == [("2025-01-31",)]


@pytest.fixture(scope="module")
def joined(build_once):
    """The settings that join turns, and that take the verdict from a file of scores."""
    traces = [row for n in "abc" for row in trace(n * 32, span(1, None, "AGENT"))]
    scores = [
        {"id": f"s{day}", "traceId": n * 32, "name": "is_correct", "dataType": "NUMERIC"}
        | {"value": value, "timestamp": f"2025-06-0{day}T00:00:00Z"}
        for day, (n, value) in enumerate([("a", 0), ("a", 1), ("b", 0), ("f", 1)], 1)
    ]
    files = {
        "turns/spans.jsonl": counting_cases.turns(),
        "scored/spans.jsonl": traces,
        "scored/scores.jsonl": scores,
    }

    def built(name, settings):
        files["tracemart.yml"] = f"traces: {settings}"
        return build_once(name, lambda root: write(root, files))

    return built


def test_turns_are_one_session(joined):
    built = joined("turns", "{session: {attribute: session.id}}")
    query = """
        select task_id, is_success, llm_calls, total_tokens, end_reason from fct_sessions
        where run = 'turns' order by 1
    """
    assert built.tuples(query) == [
        *(("x", True, 2, 220, "completed"), ("y", False, 2, 220, "completed"))
    ]
    assert "traces.session" not in said_of(built, "turns")


def test_the_latest_score_in_another_file_is_the_verdict(joined):
    built = joined("scored", "{verdict: {attribute: scores.is_correct}}")
    query = "select is_success from fct_sessions where run = 'scored' order by session"
    assert built.tuples(query) == [(True,), (False,), (None,)]
    assert "1 score(s) name a trace or span that is in no file" in said_of(built, "scored")
    assert "1 session(s) of run 'scored' have no score" in said_of(built, "scored")
