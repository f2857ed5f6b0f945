"""A run is called better by a score only where it is known which way that score is better."""

import re

import pytest

from tests.cases.worked_cases import HOSTILE
from tests.cli.invoking import run
from tests.export.reading import Page, rendered, report
from tests.models.checking import checked


@pytest.mark.parametrize(
    ("project", "name", "better"),
    [
        ("lies", "made_up", "lower"),
        ("odd", HOSTILE, "lower"),
        ("vague", "hallucination", None),
        ("paid", "reward", "higher"),
        ("capped", "toxicity", "lower"),
        ("floored", "toxicity", "higher"),
        ("banded", "toxicity", None),
        ("vague", "total_tokens", "lower"),
    ],
)
def test_where_a_direction_comes_from(scales, project, name, better):
    query = "select better from score_summaries where project = ? and name = ?"
    assert scales.tuples(query, project, name) == [(better,)] * 2


@pytest.mark.parametrize(
    ("project", "first", "better", "mark"),
    [
        ("lies", "low", "lower", "leads"),
        ("paid", "high", "higher", "leads"),
        ("vague", "high", None, "highest"),
        ("capped", "low", "higher", "leads"),  # It is ranked by its rate of success.
    ],
)
def test_the_first_place(scales, project, first, better, mark):
    query = """
        select run, place, is_tied_with_leader, tasks_judged, better from run_rankings
        where project = ? order by place
    """
    top, other = scales.tuples(query, project)
    assert (top, other[1:]) == ((f"{project}/{first}", 1, True, 12, better), (2, False, 12, better))
    lines = [line for line in scales.output.splitlines() if line.startswith(f"{project}/")]
    assert [line.split()[0] for line in lines if line.endswith(mark)] == [f"{project}/{first}"]


@pytest.mark.parametrize(
    ("run_name", "rule", "passed", "words"),
    [
        ("lies/high", {}, False, "Lower is better"),
        ("lies/low", {}, True, "The interval rules out a rise"),
        ("lies/high", {"score": "made_up"}, False, "is higher than"),
        ("lies/high", {"max_drop": 0.5}, False, "It rose from 0.150 to 0.750, by more than 0.500"),
        ("lies/high", {"max_drop": 0.7}, True, "could have missed a rise"),
        ("lies/low", {"max_drop": 0.1}, True, "rules out a rise"),
        ("lies/high", {"score": "made_up", "max_increase": 1}, False, "by more than 100%"),
        ("capped/high", {"score": "toxicity"}, False, "Lower is better"),
        ("paid/low", {}, False, "is lower than"),
        ("vague/low", {}, False, "takes higher for better"),
        ("vague/high", {}, True, "takes higher for better"),
    ],
)
def test_a_regression_is_a_change_for_the_worse(scales, run_name, rule, passed, words):
    project, name = run_name.split("/")
    baseline = f"{project}/{'low' if name == 'high' else 'high'}"
    [outcome] = checked(scales, run=run_name, no_regression_against=baseline, **rule).values()
    assert (outcome.passed, words in outcome.detail) == (passed, True), outcome.detail


def test_compare_judges_only_by_a_known_direction(scales):
    def compare(project, *options):
        return run("compare", f"{project}/high", f"{project}/low", scales.root, *options)

    assert "lower is better, so the first run is worse" in compare("lies")
    assert "higher is better, so the first run is better" in compare("paid")
    assert compare("lies", "--by", "half").count("higher (worse)") == 2
    assert re.findall("better|worse", compare("vague") + compare("vague", "--by", "half")) == []


def test_the_report_judges_only_by_a_known_direction(scales, tmp_path):
    markdown, html, latex = (report(scales, tmp_path / f"a.{end}") for end in ("md", "html", "tex"))
    for page in (rendered(markdown), Page(html)):
        lies = page.text.partition("Against lies/low")[2].partition("Scores")[0]
        vague = page.text.partition("Against vague/high")[2].partition("Scores")[0]
        assert ("higher (worse)" in lies, re.findall("better|worse", vague)) == (True, [])
        assert [row[-1] for row in page.rows if row[:2] == ["1", "vague/high"]] == ["highest"]
        assert "unknown whether higher or lower is better for hallucination." in page.text
    assert "lies: each run against lies/low" in latex
    # On both of these benchmarks, the runs low and high have means of 0.15 and 0.75.
    pivot = markdown.partition("## Models by project")[2].split("\n\n")[1]
    header, *rows = (line.split(" | ") for line in pivot.splitlines())
    bold = {
        (name, row[0]) for row in rows for name, c in zip(header, row, strict=True) if "**" in c
    }
    assert {cell for cell in bold if cell[0] in ("lies", "vague")} == {("lies", "| low")}
    assert ("\\textbf{0.150 (" in latex, "\\textbf{0.750 (" in latex) == (True, False)
