"""A pair that no mart holds is compared by the same rules as one that the build compared."""

import pytest
from scipy import stats

from tests.cases.score_cases import STEADY_GAIN
from tests.cli.invoking import run
from tests.models.checking import checked
from tests.streamlit_app.screens import Screen
from tests.workspaces import without_comparisons
from tracemart.warehouse.reader import Warehouse
from tracemart.warehouse.run_pair import RunPair

# These correct for other pairs, which a comparison on request doesn't know.
CORRECTED_FOR_ALL_PAIRS = {"dataset", "p_value_holm", "verdict_holm"}


def one_pair_of_each_kind(built, mart):
    query = f"""
        select min((run_a, run_b)) from {mart}
        group by method, regexp_replace(caveat, '[0-9]+|\\S+/\\S+', '', 'g') order by 1
    """
    return list(dict.fromkeys(pair for (pair,) in built.tuples(query)))


@pytest.mark.parametrize("workspace", ["counting", "scores", "worked"])
def test_the_figures_and_caveats_are_those_of_the_marts(request, workspace, tmp_path):
    built = request.getfixturevalue(workspace)
    with (
        Warehouse(built.warehouse).connect() as with_marts,
        Warehouse(without_comparisons(built, tmp_path).warehouse).connect() as without,
    ):
        pairs = one_pair_of_each_kind(built, "run_comparisons")
        assert pairs
        for runs in pairs:
            stored = built.row("from run_comparisons where run_a = ? and run_b = ?", *runs)
            names = stored.keys() - CORRECTED_FOR_ALL_PAIRS
            computed = RunPair(without, *runs).verdicts
            assert {n: computed[n] for n in names} == pytest.approx({n: stored[n] for n in names})
        for runs in one_pair_of_each_kind(built, "score_comparisons"):
            both = (RunPair(connection, *runs).scores for connection in (with_marts, without))
            for stored, computed in zip(*both, strict=True):
                assert {name: computed[name] for name in stored} == pytest.approx(stored)


def test_compare_the_gate_and_the_dashboard_give_the_caveat(counting, tmp_path):
    built = without_comparisons(counting, tmp_path)
    caveat = "The simulated users differ (claude and gpt-4.1)"
    assert caveat in run("compare", "users/other", "users/first", built.root)
    outcomes = checked(built, run="users/other", no_regression_against="users/first")
    assert caveat in outcomes["users/other"].detail
    assert caveat in Screen(built.warehouse, "compare", a="users/other", b="users/first").text


def test_slices_are_paired_by_task_without_a_truth_file(scores):
    with Warehouse(scores.warehouse).connect() as connection:
        _, rows = RunPair(connection, *STEADY_GAIN).slices("topic", "judge_score")
    assert [row["name"] for row in rows] == ["even", "odd"]
    for start, row in enumerate(rows):
        new, old = (values[start::2] for values in STEADY_GAIN.values())
        assert stats.ttest_ind(new, old).pvalue > 0.5
        assert (row["method"], row["tasks"], row["verdict"]) == ("paired_t", 10, "higher")
        assert row["p_value"] == pytest.approx(stats.ttest_rel(new, old).pvalue)
    lines = run("compare", *STEADY_GAIN, scores.root, "--by", "topic").splitlines()
    assert [line.split()[-1] for line in lines if line.startswith(("even", "odd"))] == [
        "higher"
    ] * 2
