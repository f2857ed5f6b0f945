from difflib import SequenceMatcher

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracemart.scoring.answers import gaia_verdict, similarity


@pytest.mark.parametrize(
    ("answer", "truth", "verdict"),
    [
        ("3.0", "3", True),
        ("$1,000", "1000", True),
        ("50%", "50", True),
        ("3.14", "314", False),
        ("17 km", "17", False),
        ("banana", "inf", False),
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
