"""Every count leads to exactly the rows that it counts."""

import re
from urllib.parse import urlsplit

import pytest

from tests.streamlit_app.screens import Screen, edited, words

LISTS = {
    "": "fct_trial_flags",
    "session": "fct_sessions",
    "answers": "fct_answers",
    "spans": "spans",
    "tasks": "task_outcomes",
}
TRIPS, DESK = {"group": "trip-planner"}, {"group": "tau2-help-desk"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "selection"),
    [
        ("overview", {}),
        ("overview", {"by": "level"}),
        ("overview", {"score": "total_tokens"}),
        ("answers", {"score": "total_tokens", "by": "level"}),
        ("causes", DESK),
        ("causes", {"group": "*"}),
        ("causes", {"group": "SWE-bench"}),
        ("reliability", {"group": "SWE-bench", "limit": "cost_usd"}),
        ("reliability", TRIPS),
        ("reliability", {"group": "*", "by": "type", "per": "all", "calls": "llm"}),
        ("reliability", {"by": "location", "calls": "agent", **TRIPS}),
        ("trajectories", TRIPS),
        ("trajectories", {"per": "all", **TRIPS}),
    ],
    ids=str,
)
def test_the_last_count_in_each_column_leads_to_that_many_rows(demo, page, selection):
    screen = Screen(demo.warehouse, page, **selection)
    links = {
        (table, label): link
        for table in screen.tables
        for row in screen.rows(table)
        for label, cell in row.items()
        for link in cell.iter("a")
        if re.fullmatch(r"[\d,]+(/[\d,]+)?", words(link))
    }
    assert links
    assert not [link for link in screen.root.iter("a") if re.match(r"0(/|$)", words(link))]
    for link in links.values():
        assert_leads_to_its_rows(screen, link)


def assert_leads_to_its_rows(screen, link):
    listed = LISTS[urlsplit(link.get("href")).path.removeprefix("./")]
    count = int(re.match(r"[\d,]+", words(link))[0].replace(",", ""))
    assert screen.follow(link).total(listed) == count, (words(link), link.get("href"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("workspace", "page", "selection"),
    [
        ("demo", "overview", {}),
        ("demo", "answers", {"run": "quiz/answers/heron"}),
        ("demo", "causes", {"group": "*"}),
        ("demo", "tasks", DESK),
        ("demo", "compare", {}),
        ("demo", "reliability", TRIPS),
        ("demo", "trajectories", TRIPS),
        ("causes", "causes", {"group": "*"}),
        ("findings", "causes", {"group": "*"}),
        ("audited", "overview", {}),
        ("audited", "overview", {"group": "Terminal-Bench"}),
        ("scales", "overview", {"group": "lies"}),
    ],
    ids=str,
)
def test_each_count_in_a_conclusion_leads_to_that_many_rows(request, workspace, page, selection):
    screen = Screen(request.getfixturevalue(workspace).warehouse, page, **selection)
    links = screen.root.iterfind(".//*[@class='tm-verdict']//a")
    counts = [link for link in links if re.fullmatch(r"[\d,]+( [a-z ]+)?", words(link))]
    assert counts
    for link in counts:
        assert_leads_to_its_rows(screen, link)


def test_each_count_of_the_audit_leads_to_that_many_trials(audited):
    screen = Screen(audited.warehouse, "overview", group="Terminal-Bench")
    links = list(screen.tables["run_audit"].iter("a"))
    assert len(links) > 5
    for link in links:
        assert_leads_to_its_rows(screen, link)


def test_a_trial_that_never_ran_is_no_near_miss(causes, tmp_path):
    def near_misses(warehouse):
        return Screen(warehouse, "session", show="failed", missed_by="one test")

    counted = causes.value("select sum(missed_by_one_test) from cause_rates")
    assert near_misses(causes.warehouse).total("fct_sessions") == counted > 0
    never_ran = "update fct_explanations set cause = 'agent_never_ran'"
    assert "No session fits" in near_misses(edited(causes, tmp_path, never_ran)).text


def test_a_link_from_an_agent_s_errors_opens_that_agent_s_error(demo):
    screen = Screen(demo.warehouse, "reliability", **TRIPS)
    for row in {words(row["Agent"]): row for row in screen.rows("errors_by_agent")}.values():
        listed = screen.follow(row["Sessions"])
        session = listed.follow(listed.rows("fct_sessions")[0]["Session"])
        [chosen] = session.root.iterfind(".//details[@open]")
        assert f"Agent {words(row['Agent'])}" in words(chosen)


def test_a_narrowing_is_shown_and_can_be_lifted(demo):
    screen = Screen(demo.warehouse, "session", cause="wrong_argument", **DESK)
    [chip] = screen.root.iterfind(".//*[@class='tm-chip']")
    assert words(chip) == "cause: wrong_argument ✕"
    assert screen.total("fct_sessions") < screen.follow(chip).total("fct_sessions") == 40


def test_a_cell_of_the_grid_leads_to_its_trials(demo):
    screen = Screen(demo.warehouse, "tasks", show="flaky", **DESK)
    flaky = demo.value(
        "select count(*) from task_difficulty where dataset = ? and runs_flaky > 0", DESK["group"]
    )
    assert screen.total("task_outcomes") == flaky > 0
    cell = screen.rows("task_outcomes")[0]["wren-mini"]
    outcomes = screen.follow(cell).column("fct_sessions", "Outcome")
    assert f"{sum('succeeded' in text for text in outcomes)}/{len(outcomes)}" == words(cell)


def test_a_search_leads_to_the_marked_message(demo):
    screen = Screen(demo.warehouse, "search", search="HOME branch is")
    expected = demo.value(
        "select count(*) from fct_messages where content ilike '%home branch is%'"
    )
    assert screen.total("fct_messages") == expected > 0
    session = screen.follow(screen.rows("fct_messages")[0]["Place"])
    [message] = (row for row in session.root.iter("tr") if "tm-target" in row.get("class", ""))
    assert [mark.text for mark in message.iter("mark")] == ["home branch is"]
