"""The warehouse shortens long arguments before matching, which must change no verdict."""

import json
import random

import pytest

from tracemart import Call, match_trajectory
from tracemart.scoring.reference.arguments import elide_long_arguments, shorten_arguments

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


@pytest.mark.parametrize("wording", ["with", "with exactly", "with at most"])
def test_a_label_shows_arguments_of_up_to_60_characters(wording):
    longest = f'TOOL: t {wording} {{"a": "{"x" * 51}"}}'  # 51 and 9 of JSON
    assert elide_long_arguments(longest) == longest
    assert elide_long_arguments(longest.replace('"a"', '"ab"')) == f"TOOL: t {wording} {{…}}"


def test_a_name_with_braces_is_shown_whole():
    name = "SPAN: Chat with {model} " + "x" * 100
    assert elide_long_arguments(name) == name
