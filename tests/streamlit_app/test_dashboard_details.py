"""A session's page, comparisons, filters, and what empty pages say."""

import math

import pytest

from tests.cases.counting_cases import span, trace
from tests.paths import DEMO
from tests.streamlit_app.screens import PAGES, Screen, words
from tests.workspaces import write

V1, V2 = "quiz/traces/kestrel-v1", "quiz/traces/kestrel-v2"
TRIP = "trips/kestrel-v1/trip-planner"


@pytest.fixture(scope="module")
def wrong_argument(demo):
    return demo.row("from fct_findings where cause = 'wrong_argument' order by session_id limit 1")


@pytest.fixture(scope="module")
def troubled(build_once):
    """One run whose sessions all crashed, though it has a reference, and one unreadable trace."""

    def fill(root):
        reference = (DEMO / "trips/reference_trajectory.yaml").read_text("utf-8")
        files = {
            "reference_trajectory.yaml": reference,
            "crashing/trip-planner/test_results/session_1/log.txt": "Killed",
            "garbled/trip-planner/test_results/session_2/execution_path.md": b"\x00\x01\x02" * 9,
            "garbled/trip-planner/test_results/session_2/reports/one.md": "A report",
        }
        write(root, files)

    return build_once("troubled-dashboard", fill)


def test_a_wrong_argument_is_a_diff_that_leads_to_its_message_and_span(demo, wrong_argument):
    screen = Screen(demo.warehouse, "session", id=wrong_argument["session_id"])
    assert list(screen.tables)[:2] == ["fct_findings", "fct_scores"]
    [finding] = screen.rows("fct_findings")
    expected, actual = ("".join(side.itertext()) for side in finding["What differed"].iter("dd"))
    assert (expected, actual) == (wrong_argument["expected"], wrong_argument["actual"])
    assert finding["What differed"].find(".//ins").text in actual
    opened = screen.follow(finding["Where"])
    message, span = (row for row in opened.root.iter("tr") if "tm-chosen" in row.get("class", ""))
    assert message.get("id") == f"message-{wrong_argument['message_index']}"
    assert wrong_argument["tool"] in words(message)
    assert words(span.find(".//a")) == f"message {wrong_argument['message_index']}"


def test_two_sessions_stand_side_by_side_with_their_differences_tinted(demo, wrong_argument):
    other = demo.value(
        "select min(session_id) from fct_sessions where is_success and project = ? and task_id = ?",
        *map(wrong_argument.get, ("project", "task_id")),
    )
    screen = Screen(demo.warehouse, "session", id=wrong_argument["session_id"], against=other)
    [differing] = (
        r for r in screen.tables["pair-steps"].iter("tr") if "tm-differs" in r.get("class", "")
    )
    left, right = ("".join(cell.itertext()) for cell in differing)
    assert (wrong_argument["actual"] in left, wrong_argument["expected"] in right) == (True, True)
    assert "pair-messages" in screen.tables


def test_a_session_opens_by_the_name_in_its_title(demo):
    session = demo.row("from fct_sessions where run = ? order by session limit 1", V1)
    assert (
        f"id {session['session_id']}"
        in Screen(demo.warehouse, "session", id=session["session"]).text
    )
    assert "fits several sessions" in Screen(demo.warehouse, "session", id="session_01").text


def test_sessions_are_found_by_file_and_sorted_by_cost(demo):
    screen = Screen(demo.warehouse, "session", search=f"{TRIP}/test_results", sort="cost")
    costs = [float(cost[1:]) for cost in screen.column("fct_sessions", "Cost")]
    assert (len(costs), costs) == (16, sorted(costs, reverse=True))


def test_answers_are_filtered_by_level_and_tool(demo):
    screen = Screen(demo.warehouse, "answers", run=V1, show="wrong", level="2", tool="pdf reader")
    query = """
        select count(*) from fct_answers join dim_tasks using (dataset, task_id, level)
        where run = ? and not is_correct and level = '2' and 'pdf reader' in tools
    """
    assert screen.total("fct_answers") == demo.value(query, V1) > 0


def test_a_score_by_slice_is_the_mean_of_its_members(demo):
    screen = Screen(demo.warehouse, "answers", run=V1, score="tool_calls", by="level")
    query = """
        select avg(tool_calls) from fct_answers join fct_sessions using (run, session_id)
        where run = ? group by level order by level
    """
    shown = [float(cell.split()[0]) for cell in screen.column("score_summaries", "Mean")]
    assert shown == pytest.approx([mean for (mean,) in demo.tuples(query, V1)], abs=0.005)


def test_a_comparison_goes_by_any_score_and_slice(demo):
    screen = Screen(demo.warehouse, "compare", a=V1, b=V2, score="total_tokens", by="level")
    assert "on total_tokens" in screen.text
    assert screen.column("slices", "level") == ["1", "2", "3"]


def test_choosing_run_a_keeps_run_b(demo):
    screen = Screen(demo.warehouse, "compare", a=V1, b=V2)
    screen.app.selectbox(key="a").set_value("quiz/answers/heron")
    assert screen.draw().selection == {"a": ["quiz/answers/heron"], "b": [V2]}


def test_runs_that_can_t_be_compared_are_offered_and_the_reason_given(demo):
    text = Screen(demo.warehouse, "compare", a=V1, b=TRIP).text
    assert "were not compared: their datasets differ" in text
    assert "The build did not compare A with 7 other runs" in text
    assert "isn't here" not in text


def test_a_comparison_shows_the_build_s_notes_on_its_runs(hostile):
    cut = hostile.value("select run from dim_runs where run like '% cut'")
    assert "ingest_problems" in Screen(hostile.warehouse, "compare", a="right", b=cut).tables


def test_a_project_that_a_page_has_nothing_of_is_named(demo):
    assert (
        "“trip-planner” has no answers"
        in Screen(demo.warehouse, "answers", group="trip-planner").text
    )


def test_empty_states_give_the_true_reason(troubled):
    text = Screen(troubled.warehouse, "trajectories", run="crashing/trip-planner").text
    assert ("There is no trace" in text, "Draft one" in text) == (True, False)
    text = Screen(troubled.warehouse, "session", id="session_2").text
    assert ("No trace could be read" in text, "after a crash" in text) == (True, False)
    assert "judged by reports: 1 report found" in text


@pytest.mark.parametrize("page", PAGES)
def test_every_page_is_drawn_for_sessions_without_traces(troubled, page):
    assert "Built " in Screen(troubled.warehouse, page).text


def test_a_search_is_filtered_by_speaker_and_outcome(demo):
    screen = Screen(demo.warehouse, "search", search="please hold", role="user", show="failed")
    # Each help desk session opens with that request, and 3 + 10 of them fail.
    assert screen.total("fct_messages") == 13
    screen = Screen(demo.warehouse, "search", search="please hold", role="tool")
    assert "No message of those chosen" in screen.text


@pytest.mark.parametrize(
    ("word", "show"), [("please", "all"), ("hold", "all"), ("hold", "failed"), ("e", "failed")]
)
def test_the_pages_of_a_search_hold_every_match_once_and_in_order(demo, word, show):
    messages = demo.rows("""
        select fct_messages.*, counted_success
        from fct_messages join fct_sessions using (run, session_id)
        where run like 'help-desk/%'
        order by run, session, session_id, message_index
    """)
    expected = [
        (row["session_id"], str(row["message_index"]))
        for row in messages
        if word in f"{row['content'] or ''} {row['tool_calls'] or ''}".lower()
        and (show == "all" or row["counted_success"] is False)
    ]
    choices = {"search": word, "show": show, "run": sorted({row["run"] for row in messages})}
    found = []
    for page in range(1, math.ceil(len(expected) / 25) + 1):
        screen = Screen(demo.warehouse, "search", fct_messages_page=str(page), **choices)
        links = (screen.choices_in(row["Place"]) for row in screen.rows("fct_messages"))
        found += [(*link["id"], *link["message"]) for link in links]
        assert screen.total("fct_messages") == len(expected)
    assert found == expected != []


@pytest.fixture(scope="module")
def like_spans(build_once):
    """100 sessions of 20 spans of one name. All say "bees", and from session 40 on "wasps" too."""

    def session(number):
        text = {"input.value": "bees" if number < 40 else "bees and wasps"}
        shuffled = (2 + n * 7 % 20 for n in range(20))
        spans = (span(n, 1, "RETRIEVER", n, **text) for n in shuffled)
        return trace(f"s{number:02}", span(1, None, "AGENT"), *spans)

    files = {"run/spans.jsonl": [row for number in range(100) for row in session(number)]}
    return build_once("like-spans", lambda root: write(root, files))


@pytest.mark.parametrize(("word", "first_session"), [("bees", 0), ("wasps", 40)])
def test_a_common_word_is_found_once_in_each_span_wherever_it_starts(
    like_spans, word, first_session
):
    spans = like_spans.tuples(f"""
        select session_id, span_id
        from fct_spans join fct_sessions using (session_id)
        where kind = 'RETRIEVER' and session >= 's{first_session:02}'
        order by session, span_id
    """)
    assert len(spans) == 20 * (100 - first_session)
    for page in (1, 2, 3, len(spans) // 25):
        screen = Screen(like_spans.warehouse, "search", search=word, fct_messages_page=str(page))
        links = (screen.choices_in(row["Place"]) for row in screen.rows("fct_messages"))
        assert [(*link["id"], *link["span"]) for link in links] == spans[25 * page - 25 : 25 * page]


@pytest.fixture(scope="module")
def crowded(build_once):
    """35 runs of one project, the smallest of them the best, and a lone run of another.

    Their sessions are timed, and their calls are not.
    """

    def run(domain, rewards, cost=0.5):
        said = [
            {"role": "user", "content": "Hi"},
            {"role": "assistant", "content": "Hello", "cost": cost},
        ]
        simulations = [
            {"id": str(task), "task_id": str(task), "trial": 0, "messages": said}
            | {"reward_info": {"reward": reward}, "termination_reason": "user_stop"}
            | {"start_time": "2026-01-01T10:00:00", "end_time": "2026-01-01T10:00:09"}
            for task, reward in enumerate(rewards)
        ]
        info = {"agent_info": {"llm": "m"}, "environment_info": {"domain_name": domain}}
        return {"info": info, "tasks": [], "simulations": simulations}

    files = {f"air/usual-{number}.json": run("air", [1, 0, 0]) for number in range(34)}
    files |= {
        "air/best.json": run("air", [1], cost=None),
        "shop/lone.json": run("shop", [1, 0] * 3),
    }
    return build_once("crowded", lambda root: write(root, files))


def test_a_short_summary_keeps_the_best_run_of_each_project(crowded):
    assert ("air/best " in crowded.output, "shop/lone " in crowded.output) == (True, True)
    assert "and 6 more runs" in crowded.output


def test_the_cost_chart_counts_the_runs_that_it_leaves_out(crowded):
    assert "of its cost: 1 run." in Screen(crowded.warehouse, "overview").text


def test_untimed_calls_are_not_said_to_take_no_time(crowded):
    times = "select distinct duration_ms, llm_ms, other_ms, retry_ms from fct_sessions"
    assert crowded.tuples(f"{times} where run = 'shop/lone'") == [(9000, None, None, None)]
    screen = Screen(crowded.warehouse, "reliability", run="shop/lone")
    assert screen.column("run_costs", "Median time") == ["9.0 s"]
    assert screen.column("run_costs", "Time in retries") == ["N/A"]
    assert screen.column("run_costs", "Where the time goes") == ["The calls are not timed."]
