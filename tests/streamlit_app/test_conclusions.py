"""What the pages and the report open with. The figures follow from the cases by hand."""

import pytest

from tests.streamlit_app.screens import PAGES, Screen, words
from tests.workspaces import assert_exit, tracemart

V1, V2 = "quiz/traces/kestrel-v1", "quiz/traces/kestrel-v2"


def conclusion(built, page="overview", **selection):
    screen = Screen(built.warehouse, page, **selection)
    [box] = screen.root.iterfind(".//*[@class='tm-verdict']")
    return ["".join(part.itertext()) for part in box]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_has_its_conclusion_before_its_first_table(demo, page):
    screen = Screen(demo.warehouse, page, search="hold" if page == "search" else "")
    kinds = [element.get("class", "").split(" ")[0] for element in screen.root.iter("div")]
    assert kinds.index("tm-verdict") < kinds.index("tm-table")


@pytest.mark.parametrize(
    ("workspace", "group", "headline"),
    [
        ("demo", "trip-planner", "kestrel-v2 is best, with 100.0% success"),
        ("demo", "tau2-help-desk", "kestrel-v2 leads with 85.0% success, but that is not certain"),
        # It is clearly ahead of two runs, and the third has answered only 24 of the 45 tasks.
        ("demo", "quiz/metadata", "kestrel-v2 leads with 75.6% accuracy, but that is not certain"),
        # Its rival failed only where the infrastructure did.
        ("audited", "pair", "steady leads with 100.0% success, but that is not certain"),
        ("audited", "Terminal-Bench", "tuesday leads with 100.0% success, but that is not certain"),
        ("audited", "kilns", "mixed has 9.1% success"),
        ("audited", "alike", "and 6 more are level, with 0.0% success"),
        ("scales", "lies", "low is best, with a mean made_up of 0.150"),
        ("scales", "paid", "high is best, with a mean reward of 3.75"),
        ("scales", "vague", "high came highest, with a mean hallucination of 0.750"),
    ],
)
def test_a_run_is_called_best_only_if_that_is_certain(request, workspace, group, headline):
    assert conclusion(request.getfixturevalue(workspace), group=group)[0].endswith(headline)


def test_the_conclusion_says_what_could_change_it(demo, audited):
    *_, doubts, _ = conclusion(demo, group="quiz/metadata")
    assert doubts == "The results that are missing from heron (53.3% judged) could change this."
    *_, doubts, _ = conclusion(audited, group="pair")
    assert doubts.startswith("The rates count 6 trials whose infrastructure failed. Without those")
    assert doubts.endswith("6 of pair/unlucky), there is no detectable difference.")
    *_, doubts, _ = conclusion(demo, group="trip-planner")
    assert doubts == "The audit found nothing that could change this."


def test_the_conclusion_explains_the_best_chosen_run_that_has_failures(demo):
    assert conclusion(demo, group="tau2-help-desk")[-1] == (
        "kestrel-v2 failed in 3 of its sessions. Above all, 3 passed a wrong argument."
    )
    assert conclusion(demo, group="trip-planner")[-1].startswith("kestrel-v1 failed in 5 of")
    why = conclusion(demo, "answers", run="quiz/answers/heron")[-1]
    assert why.startswith("heron got 5 of its answers wrong.")


def test_a_count_of_the_audit_leads_to_each_trial_s_evidence(audited):
    screen = Screen(audited.warehouse, "overview", run="tb/monday")
    [row] = (row for row in screen.rows("run_audit") if words(row["Flag"]) == "grader never ran")
    listed = screen.follow(row["Trials"])
    [trial] = listed.rows("fct_trial_flags")
    assert "uv: command not found" in words(trial["Evidence"])
    assert "unchecked" in listed.follow(trial["Trial"]).text


def test_the_limit_curve_keeps_the_successes_that_needed_no_more_calls(demo):
    run = "coding/kestrel-v2"
    screen = Screen(demo.warehouse, "reliability", run=run)
    calls = demo.tuples("select llm_calls from fct_sessions where run = ? and is_success", run)
    caps = [int(text.split()[0]) for text in screen.column("limit_effects", "Limit")]
    lost = [int(text) for text in screen.column("limit_effects", "Successes lost")]
    assert lost == [sum(used > cap for (used,) in calls) for cap in caps] != []
    assert screen.app.get("vega_lite_chart")


def test_the_task_record_leads_to_the_runs_that_solved_a_failure(demo):
    screen = Screen(demo.warehouse, "causes", run="coding/wren-mini")
    row, *_ = screen.rows("fct_explanations")
    assert words(row["Solved by"]) == "1 of 1 other run"
    [solved] = screen.follow(row["Solved by"]).rows("fct_sessions")
    assert ("kestrel-v2" in words(solved["Run"]), words(solved["Outcome"])) == (True, "✓ succeeded")


def test_a_comparison_on_a_score_shows_no_figure_of_the_verdicts(demo):
    screen = Screen(demo.warehouse, "compare", a=V1, b=V2, score="total_tokens")
    assert not {"flipped_tasks", "cause_rates"} & set(screen.tables)
    assert ("percentage points" in screen.text, "ccuracy" in screen.text) == (False, False)
    means = dict(demo.tuples("select run, avg(total_tokens) from fct_sessions group by run"))
    [rival] = screen.rows("run_comparisons")
    assert [words(rival[side]) for side in "AB"] == [f"{means[run]:,.0f}" for run in (V1, V2)]


@pytest.mark.parametrize("suffix", ["html", "md", "tex"])
def test_each_report_opens_with_the_conclusion(sessions_only, tmp_path, suffix):
    file = tmp_path / f"report.{suffix}"
    assert_exit(tracemart("report", sessions_only.root, "--out", file), 0)
    text = file.read_text("utf-8").replace("\\", "")
    first_table = text.index({"html": "<table", "md": "\n| ", "tex": "begin{table}"}[suffix])
    for said in ("is best, with 100.0% success", "The audit found nothing", "failed in 5 of its"):
        assert said in text[:first_table]
