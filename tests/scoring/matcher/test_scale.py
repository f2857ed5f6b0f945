"""References with too many variants to list, and very long paths. Scores are worked by hand."""

import random
from collections import Counter
from dataclasses import replace
from math import factorial

import pytest

from tracemart import TracemartError
from tracemart.scoring.matcher import Matcher, MatchTooHard
from tracemart.scoring.reference import Reference

LLM = "LLM: gpt-4o"
OPTIONAL_LLM = {"optional": "LLM: *"}


def tools(count):
    return [f"Tool: t{index}" for index in range(count)]


def statuses(match):
    return Counter(row.status for row in match.alignment)


def with_llm_between(steps):
    return [step for each in steps for step in (LLM, each)][1:]


@pytest.fixture
def twelve(limits):
    reference = Reference.from_list([{"any_order": tools(12), "between": OPTIONAL_LLM}])
    assert reference.variant_count == factorial(12) * 2**11
    return Matcher(reference, limits)


def test_twelve_tools_in_any_order(twelve):
    order = random.Random(1).sample(tools(12), 12)
    assert twelve.match(order).exact_match
    assert twelve.match(with_llm_between(order)).exact_match
    assert statuses(twelve.match([LLM, *order, order[0]])) == {"matched": 12, "extra": 2}


@pytest.mark.parametrize("dropped", [0, 10, 22])
def test_a_dropped_tool_is_missing_from_its_own_place(twelve, dropped):
    path = with_llm_between(random.Random(2).sample(tools(12), 12))
    del path[dropped]
    match = twelve.match(path)
    assert statuses(match) == {"matched": 22, "missing": 1}
    assert match.alignment[dropped].status == "missing"


def test_twelve_tools_each_called_many_times(twelve):
    assert statuses(twelve.match(with_llm_between(tools(12) * 2))) == {"matched": 23, "extra": 24}


def test_a_hundred_tools_in_any_order(score):
    match = score(tools(100)[::-1] * 2, [{"any_order": tools(100)}])
    assert (match.in_order_match, match.precision) == (True, 0.5)


def test_twenty_optional_tools_in_any_order(score):
    reference = [{"any_order": [{"optional": t} for t in tools(20)], "between": OPTIONAL_LLM}]
    assert score(with_llm_between(tools(20)[::-2]), reference).exact_match


def test_thirty_optional_steps(score):
    reference = [{"optional": tool} for tool in tools(30)]
    assert Reference.from_list(reference).variant_count == 2**30
    assert score(tools(30)[::2], reference).exact_match
    assert statuses(score(tools(30)[::-1], reference)) == {"matched": 1, "extra": 29}
    unfinished = score(tools(30)[::-2], [*reference, "Tool: end"])
    assert statuses(unfinished) == {"matched": 1, "out_of_order": 14, "missing": 1}


def test_thirty_optional_pairs_that_share_a_step_and_a_wildcard(score):
    reference = [*({"optional": ["LLM: *", t]} for t in tools(30)), "Tool: *", "Chain: end"]
    # 19 pairs and the wildcard match all 30 calls, lacking 9 LLM calls and the end. Each pair
    # fewer loses a match and saves a missing step, which lowers 2m / (n + m + d).
    match = score([LLM] * 10 + tools(20), reference)
    assert (match.matched_steps, len(match.variant)) == (30, 40)


@pytest.mark.parametrize(
    "body",
    [
        ["LLM: *", "Tool: *"],
        ["LLM: *", {"repeat": "Tool: t*"}],
        [OPTIONAL_LLM, {"one_of": tools(5)}],
        {"one_of": [["LLM: *", tool] for tool in tools(5)]},
    ],
)
def test_an_unbounded_repeat_against_two_thousand_steps(score, body):
    path = [step for tool in tools(5) * 200 for step in (LLM, tool)]
    assert score(path, [{"repeat": body}]).exact_match
    unfinished = score(path, [{"repeat": body}, "Chain: end"])
    assert statuses(unfinished) == {"matched": 2000, "missing": 1}


def test_a_hundred_thousand_steps(score):
    path = [LLM, "Tool: search"] * 50_000
    assert score(path, [{"repeat": ["LLM: *", "Tool: search"]}]).exact_match
    assert score(path, ["Tool: search", "Tool: end"]).f1 == 2 / 100_002


@pytest.mark.parametrize("calls", [249, 250, 251, 256, 257])
def test_lengths_around_the_most_that_the_shortlist_takes(score, calls):
    repeated = score(["Tool: end", *[LLM] * (calls - 1)], [{"repeat": LLM}, "Tool: end"])
    assert statuses(repeated) == {"matched": calls - 1, "out_of_order": 1}
    swapped = score([*tools(calls)[1:], "Tool: t0"], tools(calls))
    assert statuses(swapped) == {"matched": calls - 1, "out_of_order": 1}
    counted = score([LLM] * 240, [{"repeat": LLM, "min": calls}])
    assert statuses(counted) == {"matched": 240, "missing": calls - 240}


def test_a_huge_max_costs_nothing(score):
    reference = [{"repeat": ["LLM: *", "Tool: a"], "max": 10**30}, "Tool: end"]
    assert score([LLM, "Tool: a"] * 3, reference).recall == 6 / 7


@pytest.mark.parametrize(
    "wrap",
    [
        lambda inner: {"optional": ["Tool: a", inner]},
        lambda inner: {"one_of": [["Tool: a", inner], "Tool: b"]},
        lambda inner: {"any_order": [["Tool: a", inner], "Tool: b"]},
        lambda inner: {"repeat": ["Tool: a", inner]},
    ],
)
def test_the_deepest_nesting(limits, wrap):
    inner = "Tool: z"
    for _ in range(15):
        inner = wrap(inner)
    reference = Reference.from_json(Reference.from_list([inner, "Tool: end"]).to_json())
    assert Matcher(reference, limits).match(["Tool: a"] * 15 + ["Tool: z"]).matched_steps == 16


def test_a_hard_case_is_refused_and_the_matcher_stays_usable(limits):
    reference = Reference.from_list([{"any_order": tools(20), "between": OPTIONAL_LLM}])
    twenty = Matcher(reference, replace(limits, work_per_path=50_000))
    for _ in range(2):
        with pytest.raises(MatchTooHard, match="Split a large 'any_order'"):
            twenty.match(tools(20) * 2)
    assert twenty.match(tools(20)).exact_match


def test_an_overlong_path_is_refused():
    with pytest.raises(TracemartError, match="200,001 steps"):
        Matcher(Reference.from_list([])).match([LLM] * 200_001)
