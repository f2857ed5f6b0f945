"""Which trials count, which were never fairly run, and what the commands say of those."""

import pytest

from tests.cases import audit_cases
from tests.workspaces import assert_exit, build, tracemart, without_comparisons, write


def _unfair(built, run):
    return dict(built.tuples("select task_id, unfair_flag from fct_sessions where run = ?", run))


def _audit(built, run):
    return dict(built.tuples("select flag, records from run_audit where run = ?", run))


def _rates(built, run):
    query = (
        "select successes, attempts, unfair_attempts, fair_value from run_rankings where run = ?"
    )
    return built.tuples(query, run)[0]


def _warnings(built, folder):
    query = "select message from ingest_problems where severity != 'info' and starts_with(path, ?)"
    return [message for (message,) in built.tuples(query, folder)]


def test_terminal_benchs_panes_show_what_never_ran(audited):
    assert _unfair(audited, "tb/monday") == {
        "solved": None,
        "failed": None,
        **dict.fromkeys(("absent", "both", "uninstalled"), "agent_never_ran"),
        "unchecked": "grader_never_ran",
        **dict.fromkeys(("slow", "unbuilt"), "infrastructure"),
    }
    assert _rates(audited, "tb/monday") == (1, 8, 6, 0.5)
    query = "select evidence from fct_trial_flags where task_id = 'absent' and is_unfair"
    assert audited.value(query).endswith('"bash: potter: command not found"')


def test_a_run_that_was_copied_into_its_neighbour_counts_once(audited):
    query = "select run, sessions from dim_runs where starts_with(run, 'tb/') order by run"
    assert audited.tuples(query) == [("tb/monday", 8), ("tb/tuesday", 1)]
    assert (_audit(audited, "tb/monday")["duplicate"], _warnings(audited, "tb/")) == (8, [])


def test_harbors_files_show_what_never_ran(audited):
    assert _unfair(audited, "kilns/mixed") == {
        **dict.fromkeys(("solved", "failed", "unprovided", "timed-out", "crashed")),
        "no-runner": "grader_never_ran",
        **dict.fromkeys(("no-credit", "no-command", "no-image"), "agent_never_ran"),
        **dict.fromkeys(("throttled", "unpaid"), "infrastructure"),
    }
    assert _rates(audited, "kilns/mixed") == (1, 11, 6, 0.2)
    # The agent's own crash left this one ungraded, and it stays a fair failure.
    assert _audit(audited, "kilns/mixed")["ungraded"] == 1
    query = "select criterion, value from fct_scores where run = 'kilns/mixed' and name = 'tests'"
    assert audited.tuples(query) == [("test_rim", 0)]


@pytest.mark.parametrize("run", ["kilns/unverified", "outage/lite"])
def test_a_run_in_which_nothing_was_graded_has_no_rate(audited, run):
    assert audited.tuples("select place, value from run_rankings where run = ?", run) == [
        (None, None)
    ]
    assert _audit(audited, run) == {"ungraded": 2}


def test_predictions_that_were_never_graded_are_no_failures(audited):
    assert _rates(audited, "subset/heron.a") == (1, 2, 0, 0.5)
    assert _audit(audited, "subset/heron.a") == {"ungraded": 1}


def test_a_patch_that_cannot_be_applied_is_a_fair_failure_and_other_errors_are_not(audited):
    expected = dict.fromkeys(("e__1", "e__3")) | dict.fromkeys(("e__2", "e__4"), "infrastructure")
    assert _unfair(audited, "errors/heron.night") == expected | {"e__5": "ungraded"}
    assert _rates(audited, "errors/heron.night") == (1, 5, 3, 0.5)


def test_a_summary_outranks_a_report_from_an_earlier_grading(audited):
    assert _rates(audited, "stale/heron.night")[:2] == (1, 2)
    [warning] = _warnings(audited, "stale/")
    assert "t__2/report.json" in warning


def test_summaries_that_agree_are_one_run_unless_they_are_of_one_kind(audited):
    query = """
        select run, sessions, successes from success_rates
        where regexp_matches(run, '^(twice|thinned|logged|elsewhere|tie)') order by run
    """
    assert audited.tuples(query) == [
        ("logged", 2, 1),
        ("thinned/heron.night", 3, 2),
        ("tie/heron.night", 2, 1),
        ("tie/otter.night", 2, 1),
        ("twice/heron.night", 3, 1),
    ]
    assert _audit(audited, "twice/heron.night") == _audit(audited, "tie/otter.night") == {}
    assert [_warnings(audited, folder) for folder in ("twice/", "logged/", "elsewhere/")] == [
        []
    ] * 3


def test_a_list_of_successes_judges_all_trajectories_and_gives_no_rate_alone(audited):
    assert _rates(audited, "board")[:2] == (1, 3)
    assert _rates(audited, "bare")[:2] == (None, None)
    assert len(_warnings(audited, "bare/")) == 1


@pytest.mark.parametrize("name", ["seed", "sample", "id", "nested"])
def test_rows_that_differ_by_a_seed_are_trials(audited, name):
    query = "select answers, correct, uncounted_attempts from answer_accuracy where run = ?"
    assert audited.tuples(query, f"seeds/{name}") == [(6, 2, 0)]
    assert_exit(tracemart("score", audited.root / f"seeds/{name}.jsonl"), 0, "33.3%")


def test_seeds_are_numbered_in_their_own_order(audited):
    query = (
        "select trial from fct_answers where run = 'seeds/seed' and task_id = 'seed1' order by line"
    )
    assert audited.tuples(query) == [(2,), (1,), (3,)]


def test_an_answers_attempts_and_outages_are_flagged(audited):
    assert _audit(audited, "resumed/run") == {"superseded": 1, "duplicate": 1, "infrastructure": 1}
    assert _rates(audited, "resumed/run") == (1, 4, 1, pytest.approx(1 / 3))


def test_ids_that_differ_only_in_invalid_unicode_stay_apart(audited):
    assert _rates(audited, "unicode/run")[:2] == (1, 2)
    assert audited.value("select span_count from fct_sessions where run = 'unicode'") == 2


@pytest.mark.parametrize(("run", "answers"), [("pooled", 1), ("doubled/chats", 0)])
def test_a_chat_that_was_saved_twice_counts_once_and_so_does_its_answer(audited, run, answers):
    assert audited.tuples("select sessions, answers from dim_runs where run = ?", run) == [
        (1, answers)
    ]
    assert _audit(audited, run)["duplicate"] == 1


def test_a_prediction_counts_where_nothing_else_tells_of_its_instance(audited):
    query = """
        select run, min(model), count(*), count(is_success), count(*) filter (where is_success)
        from fct_sessions where starts_with(run, 'submitted') group by run order by run
    """
    assert audited.tuples(query) == [
        ("submitted/listed", "wren", 5, 5, 1),
        ("submitted/logged", "heron", 4, 4, 1),
        ("submitted/reported", "wren", 4, 4, 1),
        ("submitted/sample", "wren", 2, 2, 1),
        ("submitted/ungraded", "heron", 4, 0, 0),
    ]
    assert _rates(audited, "submitted/logged") == (1, 4, 0, 0.25)
    [warning] = _warnings(audited, "submitted/")
    assert "only some predictions" in warning


@pytest.mark.parametrize("key", audit_cases.DIFFERENCES)
def test_rows_that_differ_in_one_field_are_no_copies(audited, key):
    query = "select line from fct_sessions where path = ? order by line"
    assert audited.tuples(query, f"alike/{key}.jsonl") == [(1,), (2,)]


def test_a_folder_with_any_answer_of_its_own_is_no_copy(audited):
    query = "select run, answers from dim_runs where starts_with(run, 'outer') order by run"
    assert audited.tuples(query) == [("outer", 2), ("outer/second", 2)]


@pytest.mark.parametrize("folder", ["each", "each-chat"])
@pytest.mark.parametrize("kind", audit_cases.FOLDERS_OF_TRACES)
def test_a_folder_for_each_trace_is_one_run_unless_they_are_versions(audited, folder, kind):
    query = "select sessions from dim_runs where starts_with(run, ?)"
    count = len(audit_cases.FOLDERS_OF_TRACES[kind])
    expected = [(1,)] * count if kind == "versions" else [(count,)]
    assert audited.tuples(query, f"{folder}/{kind}") == expected


def test_a_forks_calls_count_once_for_as_long_as_its_parent_is_there(tmp_path):
    files = audit_cases.forked_sessions()
    query = "select session, llm_calls, total_tokens from fct_sessions order by session"
    assert build(write(tmp_path, {"forks/a.jsonl": files["forks/a.jsonl"]})).tuples(query) == [
        ("a", 2, 200)
    ]
    built = build(write(tmp_path, {"forks/z.jsonl": files["forks/z.jsonl"]}))
    assert built.tuples(query) == [("a", 1, 100), ("z", 1, 100)]
    assert built.tuples("select flag, example from run_audit") == [("duplicate", "a")]
    (tmp_path / "forks/z.jsonl").unlink()
    assert build(tmp_path).tuples(query) == [("a", 2, 200)]


def test_only_a_trace_whose_spans_are_in_no_file_is_warned_of(audited):
    [warning] = _warnings(audited, "langfuse/")
    assert warning.startswith("1 trace(s) have no spans")


def test_partial_sums_are_in_no_mean(audited):
    assert _audit(audited, "gaps") == {"lost": 1, "no_usage": 1}
    query = """
        select costs.cost_usd, cost_per_success_usd, tokens_per_success, n
        from run_costs as costs join score_summaries using (run)
        where run = 'gaps' and name = 'cost_usd'
    """
    assert audited.tuples(query) == [(3, 1, 11, 2)]


@pytest.mark.parametrize(("folder", "unfair"), [("pair", 6), ("taskless", 9)])
def test_a_verdict_that_unfair_trials_decide_has_a_caveat(audited, folder, unfair):
    query = "select verdict, caveat from run_comparisons where run_a = ?"
    [(verdict, caveat)] = audited.tuples(query, f"{folder}/steady")
    assert verdict == "better"
    assert f"{unfair} of {folder}/unlucky), there is no detectable difference." in caveat


def test_the_commands_give_the_fair_rate_beside_the_benchmarks_own(audited, tmp_path):
    note = "Its 25.0% counts 6 trials whose infrastructure failed. Without those it is 100.0%"
    caveat = "Without the trials that were never fairly run"
    assert note in audited.output
    assert_exit(tracemart("why", "pair/unlucky", audited.root), 0, note, "GKEPodNotFoundError")
    assert_exit(tracemart("check", audited.root), 1, note, caveat)
    for workspace in (audited, without_comparisons(audited, tmp_path)):
        compared = tracemart("compare", "pair/steady", "pair/unlucky", workspace.root)
        assert_exit(compared, 0, note, caveat)
    assert_exit(tracemart("report", audited.root, "--out", tmp_path / "report.md"), 0)
    assert "Fair trials only" in (tmp_path / "report.md").read_text("utf-8")
    session = audited.value("select session_id from fct_sessions where task_id = 'absent'")
    assert_exit(tracemart("explain", session, audited.root), 0, "Audit: agent_never_ran")


def test_a_build_shows_each_kind_of_problem_once_and_errors_first(tmp_path):
    late = {"timestamp": "yesterday"}
    files = {f"a{n}.jsonl": [audit_cases.answer("t", "yes", **late)] for n in range(20)}
    files["z.jsonl"] = [audit_cases.answer("t", "yes"), {"model_answer": "yes"}]
    output = build(write(tmp_path, files)).output
    lines = output.partition("21 problems with the inputs:\n")[2].splitlines()
    assert lines[0].startswith("  z.jsonl:2: error")
    assert lines[1].endswith("There are 19 more like this.")
    assert lines[2].startswith("  … and 19 more")
