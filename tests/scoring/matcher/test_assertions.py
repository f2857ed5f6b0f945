import pytest

from tracemart import TracemartError
from tracemart.scoring.matcher import Call, assert_trajectory, match_trajectory

REFERENCE = ["Tool: search", "Tool: book"]


def test_each_mode_asks_for_its_own_match():
    assert_trajectory(REFERENCE, REFERENCE)
    assert_trajectory(["LLM: x", *REFERENCE], REFERENCE, mode="in_order")
    assert_trajectory(REFERENCE[::-1], REFERENCE, mode="any_order")


@pytest.mark.parametrize(
    ("path", "mode", "shown"),
    [
        (["LLM: x", *REFERENCE], "exact", r"\+ 1  LLM: x  \(extra\)"),
        (REFERENCE[::-1], "in_order", "out of order"),
        (REFERENCE[:1], "any_order", r"TOOL: book  \(missing\)"),
    ],
)
def test_a_failure_shows_the_diff(path, mode, shown):
    with pytest.raises(AssertionError, match=shown):
        assert_trajectory(path, REFERENCE, mode)


def test_a_document_filters_the_path_too():
    document = {"extract_types": ["Tool"], "reference_trajectory": ["LLM: *", *REFERENCE]}
    assert_trajectory(["tool: search", Call("LLM: x"), "Tool: book"], document)


def test_mistakes_in_the_call_are_explained():
    with pytest.raises(ValueError, match="Did you mean 'in_order'"):
        assert_trajectory(REFERENCE, REFERENCE, mode="inorder")
    with pytest.raises(ValueError, match="'search', which is not a step"):
        match_trajectory(["search"], REFERENCE)
    with pytest.raises(TypeError, match="list of steps"):
        match_trajectory("Tool: search", REFERENCE)
    with pytest.raises(TracemartError, match="one task's list"):
        match_trajectory(REFERENCE, {"tasks": {"1": REFERENCE}})
