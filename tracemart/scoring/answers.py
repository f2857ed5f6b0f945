"""Rules for comparing one answer with its truth, shared by the dbt models and the Python API."""

import re
import string
from collections.abc import Iterable

from cydifflib import SequenceMatcher

_LIST_SEPARATOR = re.compile("[,;]")
_NUMBER_DECORATION = str.maketrans("", "", "$%,")
_ASCII_PUNCTUATION = str.maketrans("", "", string.punctuation)


def fold_text(text: str, replacements: Iterable[tuple[str, str]] = ()) -> str:
    """The first steps of normalisation: lower-case, then apply the replacement patterns."""
    text = text.lower()
    for pattern, replacement in replacements:
        text = re.sub(pattern, replacement, text)
    return text


def similarity(answer: str, truth: str) -> float:
    """The value of `difflib.SequenceMatcher(None, answer, truth).ratio()`."""
    return float(SequenceMatcher(None, answer, truth).ratio())


def gaia_verdict(answer: str, truth: str) -> bool:
    """The GAIA leaderboard's rule (Mialon et al., 2023): the truth's form picks the comparison."""
    if not answer.strip():
        return False
    if _number(truth) is None and _LIST_SEPARATOR.search(truth):
        given, wanted = _LIST_SEPARATOR.split(answer), _LIST_SEPARATOR.split(truth)
        return len(given) == len(wanted) and all(map(_is_same_item, given, wanted))
    if _number(truth) is not None:
        return _is_same_item(answer, truth)
    return _squeeze(answer).translate(_ASCII_PUNCTUATION) == _squeeze(truth).translate(
        _ASCII_PUNCTUATION
    )


def _is_same_item(answer: str, truth: str) -> bool:
    wanted = _number(truth)
    if wanted is None:
        return _squeeze(answer) == _squeeze(truth)
    return _number(answer.translate(_NUMBER_DECORATION)) == wanted


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _squeeze(text: str) -> str:
    return "".join(text.split()).lower()
