"""Workers and rebuilds meet paths in any order, so no cache may change a result."""

import random

import pytest

from tests.scoring.matcher.random_cases import CALLS, random_reference, random_stages
from tracemart.scoring.matcher import Call, Matcher, MatchTooHard, matcher, memo
from tracemart.scoring.reference import Reference


def outcome(scorer, path):
    try:
        return scorer.match(path)
    except MatchTooHard:
        return None


def random_call(rng):
    name, arguments = rng.choice([rng.choice(CALLS), (rng.choice("abcxyz"), "{}")])
    return Call(f"Tool: {name}", arguments)


@pytest.mark.parametrize("tight", [False, True])
def test_a_path_scores_the_same_alone_and_after_any_others(monkeypatch, tight):
    if tight:
        monkeypatch.setattr(matcher, "WORK_PER_PATH", 100)
        monkeypatch.setattr(memo, "_MAX_ENTRIES", 2)
    rng = random.Random(0)
    refused = 0
    for number in range(80):
        items = random_stages(rng) if number % 2 else random_reference(rng, overlap=0.2)
        reference = Reference.from_list(items)
        paths = [[random_call(rng) for _ in range(rng.randint(0, 12))] for _ in range(4)]
        # The same calls in another order share their counts, and so their cache entries.
        paths += [rng.sample(path, len(path)) for path in paths * 2]
        alone = [outcome(Matcher(reference), path) for path in paths]
        refused += alone.count(None)
        shared = Matcher(reference)
        for index in rng.sample(range(len(paths)), len(paths)) * 2:
            assert outcome(shared, paths[index]) == alone[index], (items, paths[index])
    assert bool(refused) == tight


def test_a_memo_stays_within_its_bound(monkeypatch):
    monkeypatch.setattr(memo, "_MAX_ENTRIES", 3)
    lengths = memo.Memo(len)
    assert [lengths["x" * count] for count in range(10)] == list(range(10))
    assert len(lengths) <= 3
