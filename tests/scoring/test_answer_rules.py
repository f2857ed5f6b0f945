import difflib
import random
import re
import sys
import unicodedata
from difflib import SequenceMatcher

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracemart.scoring.answers import gaia_verdict, normalize_text, passages_with, similarity


@pytest.mark.parametrize(
    ("answer", "truth", "verdict"),
    [
        ("3.0", "3", True),
        ("$1,000", "1000", True),
        ("50%", "50", True),
        ("3.14", "314", False),
        ("17 km", "17", False),
        ("banana", "inf", False),
        ("Infinity", "inf", True),
        ("1e3", "1000", True),
        ("a, b, c, d", "a, b", False),
        ("A;b , 2.0", "a, B, 2", True),
        ("b, a", "a, b", False),
        ("a, b, c", "a, b", False),
        ("a., b", "a, b", False),
        ("1000", "1,000", False),
        ("Sea-Gull!", "sea gull", True),
        ("34", "3/4", True),
        (" ", "!", False),
    ],
)
def test_gaias_rule(answer, truth, verdict):
    assert gaia_verdict(answer, truth) is verdict


# From 200 characters on, difflib starts to ignore popular ones.
TEXTS = st.text(max_size=20) | st.text("ab cé😀", min_size=190, max_size=260)


@given(TEXTS, TEXTS)
def test_similarity_is_difflibs_to_the_last_digit(answer, truth):
    assert similarity(answer, truth) == SequenceMatcher(None, answer, truth).ratio()


def test_similarity_of_a_long_answer_is_difflibs():
    rng = random.Random(3)
    for _ in range(150):
        letters = rng.choice(["ab", "abcdé ", "abcdefghijklmnop "])
        answer = "".join(rng.choices(letters, k=rng.randint(1000, 1200)))
        truth = "".join(rng.choices(letters + "z", k=rng.choice([0, 1, 5, 30, 199, 200])))
        assert similarity(answer, truth) == difflib.SequenceMatcher(None, answer, truth).ratio()


def test_passages_hold_the_words_in_a_row_exactly_when_the_whole_text_does():
    def words(text):
        return " " + " ".join(re.findall(r"-?\d+(?:[.,/:]\d+)*|[^\W\d_]+", text)) + " "

    rng = random.Random(4)
    pieces = ["a", "ab", "b", "3", "13", "3.5", "-", ", ", " ", " ", " - ", "_", "x"]
    outcomes = set()
    for _ in range(400):
        text = (
            "".join(rng.choices(pieces, k=60))
            + " y" * 500
            + " "
            + "".join(rng.choices(pieces, k=9))
        )
        wanted = " " + " ".join(rng.choices(["a", "b", "3", "ab"], k=rng.randint(1, 3))) + " "
        outcomes.add(is_there := wanted in words(text))
        assert (wanted in words(passages_with(text, wanted))) == is_there
    assert outcomes == {True, False}


@pytest.mark.parametrize("deleted", ["", ".,'", " é\N{NO-BREAK SPACE}\n"])
def test_a_long_text_is_normalised_as_by_hand(deleted):
    draw = random.Random(1)
    spaces = "".join(filter(str.isspace, map(chr, range(sys.maxunicode))))
    for _ in range(50):
        letters = draw.choices(
            "aB.,'éÉe\u0301Σİ語😀\ud800" + " " * 9 + spaces, k=draw.randint(9, 40)
        )
        text = "".join(draw.choices(letters, k=1500))
        kept = (c for c in unicodedata.normalize("NFC", text.lower()) if c not in deleted)
        assert normalize_text(text, [], deleted) == " ".join("".join(kept).split())
