import re

import pytest

from tests.streamlit_app.screens import HOSTILE, HOSTILE_MODEL, PAGES, Screen, edited, words

OF_ANSWERS = {
    "overview": {"answer_accuracy"},
    "answers": {
        "answer_accuracy",
        "accuracy_by_level",
        "accuracy_by_tool",
        "miss_reasons",
        "fct_answers",
    },
    "tasks": {"task_outcomes"},
    "compare": {"run_comparisons", "flipped_tasks"},
}
OF_SESSIONS = {
    "overview": {"success_rates"},
    "compare": {"run_comparisons"},
    "reliability": {
        "success_rates",
        "errors_by_agent",
        "retry_recovery",
        "run_costs",
        "call_costs",
    },
    "trajectories": {"trajectory_metrics", "common_deviations", "path_diversity"},
    "causes": {"cause_rates", "causes_by_run", "failure_causes"},
    "session": {"fct_sessions"},
    "spans": {"spans"},
}
V1, V2 = "quiz/traces/kestrel-v1", "quiz/traces/kestrel-v2"


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize(
    ("workspace", "contents"),
    [
        ("demo", [OF_ANSWERS, OF_SESSIONS]),
        ("answers_only", [OF_ANSWERS]),
        ("sessions_only", [OF_SESSIONS]),
    ],
)
def test_a_page_shows_its_tables_or_says_what_to_do(request, workspace, contents, page):
    screen = Screen(request.getfixturevalue(workspace).warehouse, page)
    expected = set().union(*(content.get(page, ()) for content in contents))
    assert expected <= set(screen.tables)
    assert len(screen.app.get("download_button")) >= len(screen.tables)
    assert re.search(r"Built \d{4}-\d\d-\d\d [\d:]+ UTC", screen.text)
    if not expected and (page != "search" or workspace == "answers_only"):
        assert not screen.tables
        assert "then run: tracemart build" in screen.text


@pytest.mark.parametrize("page", PAGES)
def test_without_a_warehouse_a_page_says_to_build(tmp_path, page):
    text = Screen(tmp_path / "tracemart.duckdb", page).text
    assert "There is no warehouse" in text
    assert "tracemart build" in text


def test_a_damaged_warehouse_is_explained(tmp_path):
    (tmp_path / "tracemart.duckdb").write_text("not a database")
    assert "not a readable warehouse" in Screen(tmp_path / "tracemart.duckdb", "overview").text


@pytest.mark.parametrize("page", PAGES)
def test_every_metric_has_help(demo, page):
    tables = Screen(demo.warehouse, page, search="hold" if page == "search" else "").tables
    assert tables
    for name, table in tables.items():
        for header in table.find("thead").iter("th"):
            if header[0].text not in ("Run", None):
                assert header[0].get("title"), f"{name}: {header[0].text}"


def test_skipping_hard_tasks_does_not_pay_in_the_ranking(demo):
    screen = Screen(demo.warehouse, "overview")
    ranking = [name.split()[0] for name in screen.column("answer_accuracy", "Run")]
    assert ranking == ["kestrel-v2", "heron", "kestrel-v1", "wren-mini"]
    heron = {label: words(cell) for label, cell in screen.rows("answer_accuracy")[1].items()}
    assert heron["Accuracy over all tasks"] == "42.2% 29.0–56.7% 19/45"
    assert heron["Accuracy of scored answers"] == "79.2% 59.5–90.8% 19/24"
    assert heron["Coverage"] == "53.3% 24/45"


def test_an_interval_is_drawn_where_its_numbers_say(demo):
    cell = Screen(demo.warehouse, "overview").rows("answer_accuracy")[1][
        "Accuracy of scored answers"
    ]
    line, dot = ([float(n) for n in re.findall(r"[\d.]+", i.get("style"))] for i in cell.iter("i"))
    assert [line[0], *dot, sum(line)] == pytest.approx([59.5, 79.2, 90.8], abs=0.06)


def test_a_level_with_no_answers_is_not_zero(demo):
    screen = Screen(demo.warehouse, "answers", run="quiz/answers/heron")
    assert screen.column("accuracy_by_level", "Accuracy")[2] == "N/A"


def test_a_model_keeps_its_colour_on_every_page(demo):
    seen = {
        (name[1].text, name[0].get("style"))
        for page in PAGES
        for name in Screen(demo.warehouse, page).root.iterfind(".//*[@class='tm-model']")
    }
    assert len(seen) == len(dict(seen)) == len({colour for _, colour in seen}) == 4


def test_answers_are_filtered_and_the_filter_is_in_the_url(demo):
    screen = Screen(demo.warehouse, "answers", run=V2, fct_answers_page="2")
    assert "16–30 of 45" in screen.text
    screen.app.button_group(key="show").set_value("wrong")
    screen.draw()
    assert screen.selection == {"group": ["quiz/metadata"], "run": [V2], "show": ["wrong"]}
    verdicts = screen.column("fct_answers", "Verdict")
    assert len(verdicts) == 45 - 34
    assert all(verdict.startswith("✕ wrong") for verdict in verdicts)
    assert Screen(demo.warehouse, "answers", **screen.selection).text == screen.text


def test_unscored_answers_are_neither_right_nor_wrong(hostile):
    def tasks(show):
        screen = Screen(hostile.warehouse, "answers", run="right", show=show)
        return [row["Question"].find("small").text for row in screen.rows("fct_answers")]

    assert (tasks("unscored"), set(tasks("right"))) == (["unknown"], {"one", HOSTILE})
    assert "No answer fits" in Screen(hostile.warehouse, "answers", run="right", show="wrong").text


@pytest.mark.parametrize(("text", "found"), [("QUIZ-007", 1), ("%", 0), ("' or 1=1 --", 0)])
def test_search_takes_its_text_literally(demo, text, found):
    screen = Screen(demo.warehouse, "answers", run=V2, search=text)
    assert (len(screen.rows("fct_answers")) if "fct_answers" in screen.tables else 0) == found


def test_pages_hold_every_session_once(demo):
    screens = (Screen(demo.warehouse, "session", fct_sessions_page=str(n)) for n in range(1, 9))
    links = [r["Session"].find("a").get("href") for s in screens for r in s.rows("fct_sessions")]
    assert len(links) == len(set(links)) == 2 * 6 + 2 * 20 + 2 * 45 + 3 * 16


@pytest.mark.parametrize("page", ["0", "9999", "many"])
def test_a_page_number_out_of_range_still_shows_rows(demo, page):
    assert Screen(demo.warehouse, "session", fct_sessions_page=page).rows("fct_sessions")


@pytest.mark.parametrize(
    ("page", "key"),
    [("answers", "run"), ("reliability", "group"), ("compare", "b"), ("session", "id")],
)
def test_a_link_to_something_gone_says_so(demo, page, key):
    assert "“gone”" in Screen(demo.warehouse, page, **{key: "gone"}).text


def test_a_comparison_gives_its_verdict_and_each_side_of_a_flip(demo):
    screen = Screen(demo.warehouse, "compare", a=V1, b=V2, winner="a")
    assert "kestrel-v1 is worse than kestrel-v2" in screen.text
    assert "45 shared tasks: -35.6 points" in screen.text
    flips = screen.rows("flipped_tasks")
    sides = [(words(row["A: kestrel-v1"])[:7], words(row["B: kestrel-v2"])[:7]) for row in flips]
    assert sides == [("✓ right", "✕ wrong")] * 4
    session = screen.follow(flips[0]["B: kestrel-v2"]).text
    assert V2 in session
    assert flips[0]["Task"].find("small").text in session


def test_a_session_shows_errors_retries_and_its_alignment(demo):
    session = demo.row(
        "from fct_sessions join fct_trajectory_scores using (session_id) "
        "where retry_count > 0 and recall < 1 order by session_id limit 1"
    )
    screen = Screen(demo.warehouse, "session", id=session["session_id"])
    spans = screen.column("fct_spans", "Span")
    assert len(spans) == session["span_count"]
    assert sum("✕ error" in span for span in spans) == session["error_count"]
    assert sum("↻ retry" in span for span in spans) == session["retry_count"]
    missing = session["reference_length"] - session["matched_steps"]
    assert screen.column("fct_alignments", "Status").count("− missing") == missing


def test_a_session_without_a_trace_says_where_to_look(demo):
    session = demo.row("from fct_sessions where not has_trace order by session_id limit 1")
    screen = Screen(demo.warehouse, "session", id=session["session_id"])
    assert f"no trace, as happens after a crash. Look in {session['path']}" in screen.text


def test_the_order_of_a_sum_parts_no_two_runs(demo, tmp_path):
    # In floating point, 0.1 + 0.2 is a little more than 0.3.
    noisy = "if(run like '%kestrel-v2%', 0.1::double + 0.2::double, 0.3::double)"
    file = edited(
        demo,
        tmp_path,
        f"""
        update answer_accuracy set accuracy_over_all_tasks = {noisy};
        update trajectory_metrics set avg_f1 = {noisy};
        update fct_measures set value = {noisy}
        """,
    )
    assert Screen(file, "overview").column("answer_accuracy", "#") == ["1"] * 4
    assert "has a mean F1 of 0.300" in Screen(file, "trajectories", group="trip-planner").text
    compared = Screen(file, "compare", a=V1, b=V2, score="total_tokens")
    assert "the same value on every task" in compared.text


def test_a_trace_without_times_is_a_tree(demo, tmp_path):
    file = edited(demo, tmp_path, "update fct_spans set started_at = null, duration_ms = null")
    session = demo.value("select min(session_id) from fct_spans")
    assert list(Screen(file, "session", id=session).rows("fct_spans")[0]) == ["#", "Span"]


def test_a_long_trace_opens_at_its_first_failure(demo, tmp_path):
    session = demo.value("select min(session_id) from fct_spans")
    file = edited(
        demo,
        tmp_path,
        f"""
        create or replace table fct_spans as
        select spans.* replace (
            n as position, n::varchar as span_id, n = 777 as is_error, n = 777 as is_error_origin
        )
        from fct_spans as spans, range(1, 1001) as numbers(n)
        where session_id = '{session}' and spans.position = 1
        """,
    )
    screen = Screen(file, "session", id=session)
    failed = [words(r["#"]) for r in screen.rows("fct_spans") if "✕ error" in words(r["Span"])]
    assert failed == ["777"]
    assert len(screen.rows("fct_spans")) < 1000


def test_the_graph_marks_extra_and_skipped_steps(demo, tmp_path):
    run = "trips/wren-mini/trip-planner"
    file = edited(
        demo,
        tmp_path,
        f"""
        create or replace table path_moves as
        select '{run}' as run, 'calls' as detail, * from (values
            ('(start)', 'TOOL: a', false, 3, false),
            ('TOOL: a', 'TOOL: b', false, 1, false), ('TOOL: a', 'TOOL: b', true, 1, false),
            ('TOOL: a', 'TOOL: x', true, 1, true),
            ('TOOL: b', '(end)', false, 2, false), ('TOOL: x', '(end)', true, 1, false)
        ) as moves(from_step, to_step, departs, sessions, is_always_extra)
        """,
    )
    dot = (
        Screen(file, "trajectories", group="trip-planner", of=run)
        .app.get("graphviz_chart")[0]
        .proto.spec
    )
    names = dict(re.findall(r'(n\d+) \[label="TOOL\\n(\w)"', dot))
    moves = {
        (names.get(start, start), names.get(end, end), int(count), "dashed" in style)
        for start, end, count, style in re.findall(r'(\w+) -> (\w+) \[label=" (\d+) "(.*)', dot)
    }
    assert moves == {
        ("start", "a", 3, False),
        ("a", "b", 1, False),
        ("a", "b", 1, True),
        ("a", "x", 1, True),
        ("b", "end", 2, False),
        ("x", "end", 1, True),
    }
    assert re.findall(r'\\n(\w)", style="rounded,dashed"', dot) == ["x"]


@pytest.mark.parametrize("page", PAGES[:-1])
def test_hostile_text_stays_text(hostile, page):
    screen = Screen(hostile.warehouse, page, **({"show": "errors"} if page == "spans" else {}))
    assert HOSTILE_MODEL in screen.text
    if page not in ("overview", "session", "causes", "tasks", "spans"):
        assert HOSTILE in screen.text
    assert not {element.tag for element in screen.root.iter()} & {"script", "img"}
    assert not [*screen.app.markdown, *screen.app.caption]


def test_the_overview_lists_input_problems(hostile):
    screen = Screen(hostile.warehouse, "overview")
    assert f"{HOSTILE_MODEL} cut.jsonl:2" in screen.column("ingest_problems", "File")
