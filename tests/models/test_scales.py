"""An interval ends where its scale does, and only where that is known."""

from math import inf

import pytest
from scipy import stats

from tests.cases.scale_cases import TOKENS, WIDE
from tests.cli.invoking import run
from tests.workspaces import without_comparisons, write
from tracemart import TracemartError
from tracemart.settings import load_settings
from tracemart.warehouse.on_demand import slice_means
from tracemart.warehouse.reader import Warehouse
from tracemart.warehouse.run_pair import RunPair

VALUES = WIDE | {"total_tokens": TOKENS}
SCALES = {
    "share": (0, 1),
    "stars": (1, 5),
    "percent": (0, 100),
    "total_tokens": (0, inf),
    # It stays within 0 and 1, but the settings give it another scale.
    "cosine": (-1, inf),
    "outgrown": (-inf, inf),
    # One run stays within 0 and 1, and the other shows that the scale goes on.
    "unstated": (-inf, inf),
}


def cut(test, least, most):
    low, high = test.confidence_interval()
    return pytest.approx((max(low, least), min(high, most)))


@pytest.mark.parametrize("name", SCALES)
def test_the_interval_of_a_mean(scales, name):
    query = "select mean_low, mean_high from score_summaries where run = ? and name = ?"
    for run_name, values in zip(("wide/a", "wide/b"), VALUES[name], strict=True):
        expected = cut(stats.ttest_1samp(values, 0), *SCALES[name])
        assert scales.tuples(query, run_name, name) == [expected]
        with Warehouse(scales.warehouse).connect() as connection:
            [row] = slice_means(connection, [run_name], name, "kind")
        assert (row["mean_low"], row["mean_high"]) == expected


@pytest.mark.parametrize(("project", "is_paired"), [("wide", True), ("loose", False)])
def test_the_interval_of_a_difference(scales, tmp_path, project, is_paired):
    for built in (scales, without_comparisons(scales, tmp_path)):
        with Warehouse(built.warehouse).connect() as connection:
            pair = RunPair(connection, f"{project}/a", f"{project}/b")
            rows = [(name, pair.score(name)) for name in SCALES]
            rows += [("share", *pair.slices("kind", "share")[1])] if is_paired else []
        for name, row in rows:
            (a, b), (least, most) = VALUES[name], SCALES[name]
            test = stats.ttest_rel(a, b) if is_paired else stats.ttest_ind(a, b, equal_var=False)
            ends = row["difference_low"], row["difference_high"]
            assert ends == cut(test, least - most, most - least), name
            assert row["p_value"] == pytest.approx(test.pvalue)


def test_the_ranking_and_the_terminal_have_the_same_ends(scales):
    query = """
        select count(*), bool_and(value_low = mean_low and value_high = mean_high)
        from run_rankings join score_summaries using (run) where basis = 'score' and name = score
    """
    assert scales.tuples(query) == [(12, True)]
    output = run("compare", "wide/a", "wide/b", scales.root, "--score", "share")
    assert "(95% interval -1.00 to +1.00)" in output


def test_settings_that_do_not_fit_the_scores_are_reported(scales):
    query = "select message from ingest_problems where message like '%setting scores%' order by 1"
    unknown, beyond, contrary = (message for (message,) in scales.tuples(query))
    assert unknown.startswith("No run has a number for the score 'misspelt'")
    assert beyond.startswith("The score 'outgrown' has values beyond its min or max")
    assert "a lower 'harm' is better, but a higher one counts as a success" in contrary


@pytest.mark.parametrize(
    ("scale", "words"),
    [
        ("{better: less}", "'higher' or 'lower'"),
        ("{min: 5, max: 1}", "below 'max'"),
        ("{max: 1e999}", "finite"),
    ],
)
def test_a_scale_that_makes_no_sense_is_refused(tmp_path, scale, words):
    with pytest.raises(TracemartError, match=f"tracemart.yml:2: .*{words}"):
        load_settings(write(tmp_path, {"tracemart.yml": f"scores:\n  a: {scale}"}))
