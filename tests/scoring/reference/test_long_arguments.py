"""The warehouse shortens long arguments before matching, which must change no verdict."""

import json
import random

from tracemart import Call, match_trajectory
from tracemart.scoring.reference.arguments import shorten_arguments

LONG = "é" * 300
VALUES = [1, 1.0, "a", None, LONG, LONG + "!", [LONG, 1], [LONG, 1.0], {"k": LONG}, "\ud83d"]


def test_a_rule_judges_shortened_arguments_as_it_does_the_whole():
    rng = random.Random(5)
    verdicts = set()
    for _ in range(600):
        wanted = {key: rng.choice(VALUES[:-1]) for key in rng.sample("ab", rng.randint(1, 2))}
        given = {key: rng.choice([value, rng.choice(VALUES)]) for key, value in wanted.items()}
        given |= rng.choice([{}, {}, {"c": LONG}, {"c": float("nan")}])
        mode = rng.choice(["subset", "exact", "superset"])
        shared = [given[key] == wanted[key] for key in wanted]
        expected = all(shared) and (mode == "subset" or "c" not in given)
        reference = [{"step": "Tool: t", "args": wanted, "match": mode}]
        short = shorten_arguments(json.dumps(given))
        assert len(short.encode()) < 300
        for arguments in (json.dumps(given), short):
            assert match_trajectory([Call("Tool: t", arguments)], reference).exact_match == expected
        verdicts.add(expected)
    assert verdicts == {True, False}


def test_long_text_that_is_no_object_fits_no_rule():
    reference = [{"step": "Tool: t", "args": {"a": 1}, "match": "superset"}]
    assert not match_trajectory([Call("Tool: t", shorten_arguments(LONG))], reference).exact_match
