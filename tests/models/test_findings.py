"""Findings, and their counts by run, against values worked out by hand."""

import pytest

from tests.cases.finding_cases import HOSTILE

COLUMNS = "cause, tool, argument, expected, actual, message_index"


def found(built, run, task, columns=COLUMNS, mart="fct_findings"):
    query = f"select {columns} from {mart} where run = ? and task_id = ? order by trial, rank"
    return built.tuples(query, run, task)


SHOP = {
    "right": [],
    "recovered": [],
    "mystery": [],
    "lucky": [("wrong_argument", "pay", "sum", "6", "5", 1)],
    "unjudged": [("wrong_argument", "send", "to", "b", HOSTILE, 1)],
    "nested": [
        ("wrong_argument", "book", "bags", "3", "0", 3),
        ("wrong_argument", "book", "guests[].age", "4", "5", 3),
    ],
    "handover": [
        ("missing_action", "cancel_order", None, '{"id": 1}', None, 3),
        ("unexpected_action", "transfer_to_human", None, None, None, 3),
    ],
    "moved-on": [("missing_action", "cancel_order", None, '{"id": 1}', None, 3)],
    "extra": [
        ("unexpected_action", "delete_user", None, None, '{"id": 7}', 1),
        ("wrong_argument", "book", "bags", "3", "2", 3),
    ],
    "stuck": [("unrecovered_error", "get_order", None, None, "Error: gone", 2)],
    "silent": [("not_communicated", None, None, "23553", None, 1)],
    "asserted": [("failed_assertion", None, "env_assertion", "is_paid({})", None, 1)],
    "looped": [("step_limit", "get_order", None, None, "4 calls", 1)],
    "crashed": [("crashed", None, None, None, "agent_error", 1)],
}


@pytest.mark.parametrize("task", SHOP)
def test_each_cause_with_its_values_and_its_message(findings, task):
    assert found(findings, "shop", task) == SHOP[task]


def test_a_finding_points_at_its_span(findings):
    query = """
        select task_id, spans.kind, spans.name, handover_tool, basis
        from fct_findings as findings join fct_spans as spans using (run, session_id, span_id)
        where run = 'shop' and rank = 1 and task_id in ('nested', 'handover', 'moved-on', 'silent')
        order by task_id
    """
    assert findings.tuples(query) == [
        ("handover", "TOOL", "transfer_to_human", "transfer_to_human", "expected"),
        ("moved-on", "TOOL", "book", None, "expected"),
        ("nested", "TOOL", "book", None, "expected"),
        ("silent", "LLM", "m", None, "log"),
    ]


def test_only_other_tasks_successes_mute_a_difference(findings):
    def tools(task, mart):
        return [tool for (tool,) in found(findings, "phone", task, "tool", mart)]

    assert tools("3", "fct_findings") == ["enable_data"]
    assert tools("3", "muted_findings") == tools("1", "muted_findings") == ["toggle_radio"]
    assert tools("4", "fct_findings") == ["reset_modem", "reset_modem"]


def test_the_nearest_success_of_another_run_is_the_peer(findings):
    assert found(findings, "hotel/bad", "1", f"{COLUMNS}, basis") == [
        ("wrong_argument", "book", "guests[].age", "4", "9", 3, "peer")
    ]
    query = """
        select own.run, own.session, own.cause, peer.session
        from fct_explanations as own
        left join fct_sessions as peer on own.peer_session_id = peer.session_id
        where own.project = 'hotel' order by all
    """
    assert findings.tuples(query) == [
        ("hotel/bad", "task-1-trial-0", "wrong_argument", "task-1-trial-0"),
        ("hotel/bad", "task-2-trial-0", "unexplained", None),
        ("hotel/good", "task-1-trial-0", "wrong_argument", "task-1-trial-1"),
        ("hotel/good", "task-1-trial-1", "wrong_argument", "task-1-trial-0"),
    ]


def test_without_a_dataset_another_projects_task_is_no_peer(findings):
    query = "select cause, peer_session_id from fct_explanations where project = 'two'"
    assert findings.tuples(query) == [("unexplained", None)]


def test_without_tasks_a_step_that_every_success_takes_is_missed(findings):
    query = """
        select cause, basis, tool, expected, actual
        from fct_findings join fct_sessions using (session_id) where session = 'lazy' order by rank
    """
    assert findings.tuples(query) == [
        ("missing_action", "peer", "search", None, None),
        ("too_few_reports", "log", None, "2", "1"),
    ]


def test_a_written_reference_asks_for_its_reads_and_only_its_own_arguments(findings):
    assert found(findings, "inn/run", "1", "cause, basis, tool, argument, expected, actual") == [
        ("wrong_argument", "expected", "book", "nights", "2", "3"),
        ("missing_action", "expected", "search", None, None, None),
    ]


def test_a_wrong_answer_has_its_miss_reason(findings):
    assert found(findings, "asked/chat", "far") == [
        ("wrong_answer", None, "units_or_format", "17", "17 km", 1)
    ]


def test_tools_are_classed_by_settings_then_hints_then_names(findings):
    query = "select tool, tool_class, class_basis, word from tool_classes where run = 'classed'"
    assert sorted(findings.tuples(query)) == [
        ("frobnicate", "write", "default", None),
        ("getUserName", "read", "name", "get"),
        ("get_lock", "write", "setting", None),
        ("list_and_delete", "write", "name", "delete"),
        ("mcp__update__search_code", "read", "name", "search"),
        ("place_pin", "read", "hint", None),
        ("sync_all", "write", "setting", None),
        ("sync_mail", "read", "setting", None),
        ("weather", "read", "name", "weather"),
    ]


def test_causes_are_counted_by_session_beside_their_rate_in_successes(findings):
    query = """
        select cause, failed_sessions, successful_sessions, unjudged_sessions, first_in_failures,
            handovers, share_of_failures, round(share_of_successes, 3)
        from cause_rates where run = 'shop' and regexp_matches(cause, '_a|unexplained')
        order by cause
    """
    assert findings.tuples(query) == [
        ("failed_assertion", 1, 0, 0, 1, 0, 0.1, 0),
        ("missing_action", 2, 0, 0, 2, 1, 0.2, 0),
        ("unexpected_action", 2, 0, 0, 1, 0, 0.2, 0),
        ("unexplained", 1, 0, 0, 1, 0, 0.1, 0),
        ("wrong_argument", 2, 1, 1, 1, 0, 0.2, 0.333),
    ]
    query = """
        select tool, argument, failed_sessions, successful_sessions from failure_causes
        where run = 'shop' and cause = 'wrong_argument' order by all
    """
    assert findings.tuples(query) == [
        ("book", "bags", 2, 0),
        ("book", "guests[].age", 1, 0),
        ("pay", "sum", 0, 1),
        ("send", "to", 0, 0),
    ]


@pytest.mark.parametrize("name", ["findings", "demo", "counting", "record"])
def test_first_findings_add_up_to_the_failures(request, name):
    query = """
        select run, sessions_counted - successes, coalesce(sum(first_in_failures), 0)
        from success_rates left join cause_rates using (run, successes) group by all
    """
    rows = request.getfixturevalue(name).tuples(query)
    assert any(failures for _, failures, _ in rows)
    assert [row for row in rows if row[1] != row[2]] == []
