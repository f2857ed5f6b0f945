import json
import random
from collections import Counter

import pytest

from tests.scoring.matcher import brute_force
from tests.scoring.matcher.random_cases import (
    random_path,
    random_reference,
    random_stages,
    with_slips,
)
from tracemart.scoring.matcher import Call, Matcher, SearchLimits, match_trajectory
from tracemart.scoring.reference import Reference

LONGEST_PATH = 8


def scores(match):
    return (
        match.exact_match,
        match.in_order_match,
        match.any_order_match,
        match.f1,
        match.recall,
        match.precision,
    )


def as_step(label):
    name, _, clause = label.removeprefix("TOOL: ").partition(" with ")
    wording, brace, rest = clause.partition("{")
    mode = {"": "subset", "exactly ": "exact", "at most ": "superset"}[wording]
    return (name, brace + rest or "{}", mode)


def check_alignment(match, variant, path):
    rows = match.alignment
    counts = Counter(row.status for row in rows)
    assert counts["matched"] + counts["out_of_order"] == match.matched_steps
    assert match.matched_steps + counts["missing"] == len(variant)
    assert match.matched_steps + counts["extra"] == len(path)
    assert match.in_order_match == (counts["out_of_order"] + counts["missing"] == 0)
    assert [row.path_index for row in rows if row.actual_step] == list(range(len(path)))
    assert sorted(row.reference_index for row in rows if row.expected_step) == list(
        range(len(variant))
    )
    in_place = [row.reference_index for row in rows if row.status in ("matched", "missing")]
    assert in_place == sorted(in_place)
    for row in rows:
        if row.status == "extra":
            assert (row.reference_index, row.expected_step, row.called_anywhere) == (
                None,
                None,
                None,
            )
            continue
        step = variant[row.reference_index]
        assert row.expected_step == match.variant[row.reference_index]
        assert row.called_anywhere == any(brute_force.fits(step, call) for call in path)
        if row.status != "missing":
            assert brute_force.fits(step, path[row.path_index])


def check_case(matcher, limits, variants, path, *, expect_closest):
    calls = [Call(f"Tool: {name}", arguments) for name, arguments in path]
    match = matcher.match(calls)
    assert match == Matcher(matcher.reference, limits).match(calls), (
        "earlier paths changed the result"
    )
    scored = {variant: brute_force.score(variant, path) for variant in variants}
    best = max(scored.values())
    assert scores(match) == tuple(map(float, best))

    variant = tuple(map(as_step, match.variant))
    assert scored[variant] == best
    assert scores(match_trajectory(calls, list(match.variant))) == scores(match)
    check_alignment(match, variant, path)
    if expect_closest:
        tied = (each for each in variants if scored[each] == best)
        most = max(brute_force.common_subsequence(each, path) for each in tied)
        assert sum(row.status == "matched" for row in match.alignment) == most


def run_cases(limits, seed, references, overlap, *, expect_closest=False):
    rng = random.Random(seed)
    while references:
        items = random_reference(rng, overlap)
        try:
            # A round that matches no call only lowers the scores, so these rounds are enough.
            variants = sorted(brute_force.variants(items, extra_rounds=LONGEST_PATH))
        except brute_force.TooMany:
            continue
        references -= 1
        reference = Reference.from_json(json.dumps(items))
        assert Reference.from_json(reference.to_json()) == reference
        assert reference.variant_count is None or reference.variant_count >= len(variants)
        matcher = Matcher(reference, limits)
        for _ in range(3):
            path = random_path(rng, variants, LONGEST_PATH)
            try:
                check_case(matcher, limits, variants, path, expect_closest=expect_closest)
            except Exception as error:
                error.add_note(f"reference {json.dumps(items)}\npath {path}")
                raise


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.release)])
def test_plain_steps_score_as_the_best_variant_and_the_closest_tie_is_shown(limits, seed):
    run_cases(limits, seed, 500, overlap=0, expect_closest=True)


@pytest.mark.release
@pytest.mark.parametrize(("seed", "overlap"), [(10, 0.3), (11, 0.5), (12, 0.9)])
def test_overlapping_wildcards_and_arguments_score_as_the_best_variant(limits, seed, overlap):
    run_cases(limits, seed, 500, overlap)


def test_the_shortlist_alone_scores_stages_and_shows_the_closest_tie():
    # A path that fell back on the search would be refused.
    limits = SearchLimits(work_per_path=0, work_per_call=0)
    rng = random.Random(15)
    for _ in range(150):
        items = random_stages(rng)
        variants = sorted(brute_force.variants(items, extra_rounds=0, limit=10_000))
        matcher = Matcher(Reference.from_list(items), limits)
        for _ in range(4):
            check_case(matcher, limits, variants, with_slips(rng, variants), expect_closest=True)


def test_scores_stay_exact_when_the_tie_break_is_given_up():
    run_cases(SearchLimits(use_shortlist=False, work_per_tie_break=0), 20, 400, overlap=0.4)


def test_scores_stay_exact_when_only_likely_orders_are_tried():
    run_cases(SearchLimits(use_shortlist=False, items_tried_in_every_order=1), 21, 400, overlap=0.4)
