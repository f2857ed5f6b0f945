"""The report's figures on trials, retries, paths and limits, and what it claims of a difference."""

import re

import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.cases.score_cases import chat
from tests.cases.worked_cases import session, tools
from tests.cli.invoking import run
from tests.export.reading import Page, rendered, report
from tests.models.checking import checked
from tests.workspaces import write
from tracemart.formatting.best_for_cost import best_for_cost
from tracemart.formatting.comparisons import explain_interval


def solving(solved, tasks=40, tokens=100, **fields):
    return [chat(f"t{n}", tokens, success=n < solved, **fields) for n in range(tasks)]


def talk(task, calls, success):
    return chat(task, success=success) | {"messages": chat(task)["messages"] * calls}


# Each task has three trials, but for the last.
TRIALS = [(1, 1, 1), (1, 1, 0), (0, 0, 0), (1, 1)]
LONG_NAMES = [f"twins/{'x' * 30}-{word}-{'y' * 60}" for word in ("big", "wee")]
FILES = {
    f"{LONG_NAMES[0]}.jsonl": solving(3, 4, model="m"),
    f"{LONG_NAMES[1]}.jsonl": solving(2, 4, model="m", tokens=50),
    "flips/top.jsonl": solving(36, kind="k"),
    # Six flips one way give p = 2 / 64, which three pairs' correction takes beyond 0.05.
    "flips/six.jsonl": solving(30, kind="k"),
    # Five give p = 2 / 32, yet Bonett and Price's interval ends at -5/42 + 0.1180, below 0.
    "flips/five.jsonl": solving(31, kind="k"),
    "cost/strong.jsonl": solving(30, tokens=900),
    "cost/thrifty.jsonl": solving(20, tokens=500),
    "cost/weaker.jsonl": solving(10, tokens=500),
    "cost/hopeless.jsonl": solving(0, tokens=100),
    "cost/once.jsonl": solving(0, 1, tokens=1),
    "cost/lucky.jsonl": solving(1, 1, tokens=2),
    "cost/partial.jsonl": solving(12, 12, tokens=3),
    "cost/repeated.jsonl": [chat("t0", 4, success=True, trial=n) for n in range(40)],
    "few/a.jsonl": solving(3, 3, tokens=10),
    "few/b.jsonl": solving(0, 3, tokens=5),
    "trials/run.jsonl": [
        chat(f"t{task}", success=bool(won), trial=trial)
        for task, results in enumerate(TRIALS)
        for trial, won in enumerate(results)
    ],
    "long/run.jsonl": [talk(f"t{n}", 2, True) for n in range(9)] + [talk("t9", 30, False)],
    "trips/reference_trajectory.yaml": {
        "project_name": "P",
        "extract_types": ["TOOL"],
        "reference_trajectory": ["TOOL: a", "TOOL: b", "TOOL: c", "TOOL: d"],
    },
    **session("trips/M/P/test_results/1", tools("a", "b")),
    **session("trips/M/P/test_results/2", tools("a", "b")),
    **session("trips/M/P/test_results/3", tools("a", "x")),
    **session("trips/M/P/test_results/4", tools("a", "y")),
}


@pytest.fixture(scope="module")
def built(build_once):
    return build_once("report-figures", lambda root: write(root, FILES))


@pytest.fixture(scope="module")
def written(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    return {end: report(built, folder / f"a.{end}") for end in ("html", "md", "tex")}


@pytest.fixture(params=["html", "md"])
def shown(request, written):
    return Page(written["html"]) if request.param == "html" else rendered(written["md"])


def cells(page, title, run_name):
    """The run's row, by column, in the table that has this column and this run."""
    header = []
    for row in page.rows:
        header = row if "Run" in row[:2] else header
        if title in header and run_name in row[:2]:
            return dict(zip(header, row, strict=True))
    return None


def latex_table(written, label):
    return written["tex"].partition(f"{{tab:{label}}}")[2].partition("\\end{table}")[0]


def test_pass_hat_k_says_when_it_rests_on_fewer_tasks(shown, written):
    # pass^2 is (1 + 1/3 + 0 + 1) / 4, and pass^3 is (1 + 0 + 0) / 3.
    row = cells(shown, "pass^2", "trials/run")
    assert (row["pass^2"][:5], row["pass^3"][:5]) == ("58.3%", "33.3%")
    assert ("tasks" in row["pass^2"], row["pass^3"].endswith(", 3 of 4 tasks")) == (False, True)
    assert "58.3\\%" in latex_table(written, "pass-hat-2")
    assert cells(shown, "pass^2", "flips/top") is None


def test_paths_have_the_same_figures_in_every_format(shown, written):
    # The paths hold 2, 2, 1 and 1 of the reference's four steps, and have shares of 1/2, 1/4, 1/4.
    expected = {
        ("Precision", "avg-precision"): "0.750",
        ("Recall", "avg-recall"): "0.375",
        ("F1", "avg-f1"): "0.500",
        ("Path entropy", "path-entropy"): "1.500",
    }
    for (title, label), text in expected.items():
        assert cells(shown, title, "trips/M/P")[title] == text
        assert f" {text} " in latex_table(written, label)
    high = proportion_confint(0, 4, method="wilson")[1]
    assert cells(shown, "Recall", "trips/M/P")["Exact match"] == f"0.0% (0.0–{high:.1%})"


def test_retries_are_shown_with_their_interval(demo, tmp_path):
    name = "trips/kestrel-v1/trip-planner"
    query = """
        select count(*) filter (where retry_count > 0), count(*) from fct_sessions
        where run = ? and has_trace
    """
    [(retried, traced)] = demo.tuples(query, name)
    low, high = proportion_confint(retried, traced, method="wilson")
    row = cells(Page(report(demo, tmp_path / "a.html")), "Retry rate", name)
    assert row["Retry rate"] == f"{retried / traced:.1%} ({low * 100:.1f}–{high:.1%})"


def test_a_limit_is_shown_as_why_shows_it(built, shown):
    row = cells(shown, "Limit", "long/run")
    assert (row["Sessions stopped"], row["Successes lost"]) == ("1/10", "0/9")
    assert f"\n{row['Limit']} " in run("why", "long/run", built.root)
    assert cells(shown, "Limit", "flips/top") is None


def test_a_row_says_why_its_interval_and_verdict_disagree(shown, written):
    for name, reason in (("flips/six", "uncorrected"), ("flips/five", "approximate")):
        row, verdict = cells(shown, "Verdict", name), f"difference (the interval is {reason})"
        assert (row["95% interval"].count("-"), row["Verdict"].endswith(verdict)) == (2, True)
        [line] = [line for line in written["tex"].splitlines() if line.startswith(f"{name} &")]
        assert verdict in line
    assert cells(shown, "Verdict", "cost/lucky")["Verdict"] == "no detectable difference"


def test_a_run_of_few_tasks_is_not_the_default_baseline(shown):
    # Three runs have 100%, on 1, 1 and 12 tasks. The best of those with 20 or more has 30 of 40.
    assert "Against cost/strong" in shown.text
    row = cells(shown, "Verdict", "cost/thrifty")
    assert [row[name] for name in ("Tasks", "Baseline's", "Difference")] == ["40", "75.0%", "-25.0"]
    assert "Against few/a" in shown.text


def test_a_named_baseline_does_not_contradict_a_tie(built, tmp_path):
    page = Page(report(built, tmp_path / "a.html", "--baseline", "flips/top"))
    assert cells(page, "Lead", "flips/six")["Lead"] == "tied"
    assert cells(page, "Verdict", "flips/six")["Verdict"] == "worse, but tied after correction"


def test_compare_and_check_say_why_too(built):
    def compare(name, *options):
        return run("compare", name, "flips/top", built.root, *options)

    assert "does not survive Holm's correction" in compare("flips/six")
    assert compare("flips/five").count("The interval is approximate") == 1
    assert "The interval" not in compare("flips/six").partition("After Holm")[0]
    outcome = checked(built, run="flips/five", no_regression_against="flips/top")["flips/five"]
    assert (outcome.passed, "The interval is approximate" in outcome.detail) == (True, True)


@pytest.mark.parametrize(
    ("low", "high", "p_value", "words"),
    [(None, None, 0.01, ""), (0.1, 0.3, 0.01, ""), (-0.01, 0.3, 0.01, "is approximate")],
)
def test_other_meetings_of_interval_and_test(low, high, p_value, words):
    row = {"difference_low": low, "difference_high": high, "p_value": p_value}
    said = explain_interval(row, is_corrected=False)
    assert (words in said, bool(said)) == (True, bool(words))


def test_only_a_well_judged_run_with_a_success_is_best_for_its_cost(built):
    def best(project, **changes):
        rows = built.rows("from run_rankings where project = ? order by run", project)
        return [row["run"] for row in best_for_cost([r | changes for r in rows], "mean_tokens")]

    assert best("cost") == ["cost/strong", "cost/thrifty"]
    assert (best("few"), best("cost", better=None)) == ([], [])


def test_the_report_names_the_runs_that_it_left_out(shown):
    assert "no other run did as well for less: strong, thrifty." in shown.text
    assert "No run can be called best for its cost. Left out, as judged on fewer" in shown.text


def test_long_names_that_differ_in_the_middle_are_told_apart(written):
    text = Page(written["html"]).text
    assert re.search(r"twins: \S*big\S* leads with 75.0% success", text)
    assert re.search(r"told from \S*wee\S* \(50.0%\)", text)
    labels = re.findall(r'<text class="name"[^>]*>([^<]*y)</text>', written["html"])
    assert [re.findall("big|wee", label) for label in labels if "…" in label] == [["big"], ["wee"]]
