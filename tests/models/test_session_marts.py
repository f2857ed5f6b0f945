import pytest

TIMED = "1".zfill(32)


def session(worked, name, columns):
    [row] = worked.tuples(f"select {columns} from fct_sessions where session = ?", name)
    return row


def of_run(worked, run, columns, mart):
    return worked.tuples(f"select {columns} from {mart} where run = ? order by all", run)


def test_crashed_sessions_count_for_success_but_not_for_retries(worked):
    assert of_run(worked, "tree/M/P", "sessions, successes", "success_rates") == [(4, 2)]
    columns = "sessions_with_trace, retry_rate, retries, max_retry_attempt, errors, error_origins"
    assert of_run(worked, "tree/M/P", columns, "retry_stats") == [(2, 0.5, 2, 2, 5, 3)]
    assert session(worked, "blank", "is_success, span_count, retry_count") == (True, None, None)


def test_errors_by_agent_kind_type_and_location(worked):
    def errors(mart, by):
        return of_run(worked, "tree/M/P", f"{by}, errors, error_origins", f"errors_by_{mart}")

    assert errors("agent", "agent, kind") == [
        ("(no agent)", "SPAN", 1, 0),
        ("(no agent)", "TOOL", 1, 1),
        ("writer", "AGENT", 1, 0),
        ("writer", "TOOL", 2, 2),
    ]
    assert errors("kind", "kind") == [("AGENT", 1, 0), ("SPAN", 1, 0), ("TOOL", 3, 3)]
    assert errors("type", "error_type") == [("(unknown)", 2, 1), ("OSError", 3, 2)]
    assert ("root > writer", "save", 2, 2) in errors("location", "error_location, name")


def test_recovery_by_attempt(worked):
    columns = "name, retry_attempt, retries, recovery_rate"
    assert of_run(worked, "tree/M/P", columns, "retry_recovery") == [
        ("save", 1, 1, 0),
        ("save", 2, 1, 1),
    ]


def test_a_trace_split_over_files_and_repeated_counts_each_span_once(worked):
    query = """
        select name, depth, is_error, retry_basis, spans.total_tokens
        from fct_spans as spans join fct_sessions using (session_id)
        where session = ? order by position
    """
    assert worked.tuples(query, TIMED) == [
        ("boss", 0, False, None, None),
        ("chat", 1, False, None, None),
        ("chat", 2, False, None, 110),
        ("fetch", 1, True, None, None),
        ("fetch", 1, False, None, None),
        ("fetch", 1, False, "inferred", None),
        ("chat", 2, False, None, 55),
        ("handoff", 1, False, None, None),
        ("Tool Usage Error", 1, True, None, None),
    ]


def test_parallel_and_nested_time_counts_once(worked):
    columns = "time_basis, duration_ms, llm_ms, tool_ms, other_ms, retry_ms"
    assert session(worked, TIMED, columns) == ("clock", 20_000, 6000, 9000, 5000, 6000)
    assert session(worked, "erring", columns) == ("durations", 10_000, 2000, 3000, 5000, 2000)


def test_costs_come_from_the_most_specific_price(worked):
    [costs] = of_run(
        worked, "timed", "cost_usd, retry_token_share, failed_token_share", "run_costs"
    )
    assert costs == pytest.approx((0.15 + 0.03, 55 / 165, 1))
    assert of_run(worked, "mixed (big-cheap)", "cost_usd", "run_costs") == [
        (pytest.approx(110e-6),)
    ]
    assert of_run(worked, "mixed (free)", "cost_usd, unpriced_calls", "run_costs") == [(None, 1)]


def test_latency_and_tokens_by_model_agent_and_tool(worked):
    columns = "dimension, name, calls, duration_p50_ms, total_tokens"
    assert of_run(worked, "timed", columns, "call_costs") == [
        ("agent", "boss", 2, 10_500, 165),
        ("llm", "big", 2, 2500, 165),
        ("tool", "fetch", 3, 4000, 55),
    ]


def test_a_trace_that_crashed_before_any_llm_call_stays_in_its_run(worked):
    assert of_run(worked, "timed", "model, sessions", "dim_runs") == [("big", 2)]


def test_an_answer_gives_its_trace_a_task_and_a_verdict(worked):
    assert session(worked, TIMED, "task_id, is_success, success_basis") == ("t1", False, "answer")
    query = (
        "select retry_count from fct_answers a join fct_sessions using (session_id) where a.run = ?"
    )
    assert worked.value(query, "quiz/linked") == 1


def test_loops_are_told_from_retries(worked):
    query = (
        "select run, name, loop_basis, calls from fct_loops where run not like 'wide%' order by all"
    )
    assert worked.tuples(query) == [
        ("loops", "b", "same_arguments", 3),
        ("tree/M/P", "a", "streak", 5),
    ]


def test_very_deep_and_very_wide_sessions(worked):
    assert of_run(worked, "deep", "errors, error_origins", "retry_stats") == [(5000, 1)]
    assert of_run(worked, "deep", "max(depth)", "fct_spans") == [(4999,)]
    assert of_run(worked, "wide/M/wide", "retries, max_retry_attempt", "retry_stats") == [
        (50_000, 1)
    ]


def test_a_workspace_may_have_only_answers_or_only_sessions(answers_only, sessions_only):
    query = "select (select count(*) from answer_accuracy), (select count(*) from success_rates)"
    assert (answers_only.tuples(query), sessions_only.tuples(query)) == ([(2, 0)], [(0, 3)])
    assert "Sessions" not in answers_only.output
    assert "Ground Truth" not in sessions_only.output
