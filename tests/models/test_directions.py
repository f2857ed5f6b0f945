"""A run is called better by a score only where it is known which way that score is better."""

import pytest

from tests.cases.worked_cases import HOSTILE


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
