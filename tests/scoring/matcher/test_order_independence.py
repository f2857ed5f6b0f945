"""Workers and rebuilds meet paths in any order, so no cache may change a result."""

import random

import pytest

from tests.scoring.matcher.random_cases import CALLS, random_reference, random_stages
from tracemart.scoring.matcher import Call, Matcher, MatchTooHard, SearchLimits
from tracemart.scoring.reference import Reference

MORE_NAMES_THAN_ARE_CACHED = [f"Tool: other{number}" for number in range(5000)]


def outcome(scorer, path):
    try:
        return scorer.match(path)
    except MatchTooHard:
        return None


def random_call(rng):
    name, arguments = rng.choice([rng.choice(CALLS), (rng.choice("abcxyz"), "{}")])
    return Call(f"Tool: {name}", arguments)


@pytest.mark.parametrize("tight", [False, True])
def test_a_path_scores_the_same_alone_and_after_any_others(tight):
    limits = SearchLimits(work_per_path=100) if tight else SearchLimits()
    rng = random.Random(0)
    refused = 0
    for number in range(80):
        items = random_stages(rng) if number % 2 else random_reference(rng, overlap=0.2)
        reference = Reference.from_list(items)
        paths = [[random_call(rng) for _ in range(rng.randint(0, 12))] for _ in range(4)]
        # The same calls in another order share their counts, and so their cache entries.
        paths += [rng.sample(path, len(path)) for path in paths * 2]
        alone = [outcome(Matcher(reference, limits), path) for path in paths]
        refused += alone.count(None)
        shared = Matcher(reference, limits)
        order = rng.sample(range(len(paths)), len(paths))
        for place, index in enumerate(order * 2):
            if tight and place == len(paths):
                outcome(shared, MORE_NAMES_THAN_ARE_CACHED)
            assert outcome(shared, paths[index]) == alone[index], (items, paths[index])
    assert bool(refused) == tight
