"""Rules for comparing one answer with its truth, shared by the dbt models and the Python API."""

import re
import string
import unicodedata
from collections.abc import Iterable

from cydifflib import SequenceMatcher

from tracemart.ingest import user_pattern

_LIST_SEPARATOR = re.compile("[,;]")
_LONG_TEXT = 1000


def fold_text(text: str, replacements: Iterable[tuple[str, str]] = ()) -> str:
    """Lower-case a text, compose its accents and apply the patterns, as normalisation begins."""
    text = unicodedata.normalize("NFC", text.lower())
    for pattern, replacement in replacements:
        text = user_pattern(pattern, "answers.replacements").sub(replacement, text)
    return text


def delete_characters(text: str, characters: str) -> str:
    """Delete characters, many times quicker than `str.translate` on long text that isn't ASCII."""
    for character in characters:
        text = text.replace(character, "")
    return text


def passages_with(text: str, words: str) -> str:
    """Return the parts of a long text where these space-separated words might stand in a row."""
    wanted = words.split()
    if len(text) < _LONG_TEXT or not wanted:
        return text if wanted else ""
    following = re.compile(rf"\S*+(?:[\W_]++\S*+){{0,{len(wanted)}}}")
    passages, end = [], 0
    # A first word such as "a" stands everywhere, so start where the others follow it.
    first = re.search(r"[\W_]*".join(map(re.escape, wanted)), text)
    found = first.start() if first else -1
    while found >= 0 and (words_after := following.match(text, found)):
        start = max(text.rfind(" ", end, found), end)
        passages.append(text[start : (end := max(end, words_after.end()))])
        # A later place in the same stretch between spaces has the same words after it.
        space = text.find(" ", found)
        found = text.find(wanted[0], space) if space >= 0 else -1
    return "".join(passages)


def similarity(answer: str, truth: str) -> float:
    """Return the value of `difflib.SequenceMatcher(None, answer, truth).ratio()`."""
    # From 200 characters on, difflib ignores the truth's most common ones.
    if len(answer) >= _LONG_TEXT and len(truth) < 200:
        return 2 * _matching_characters(answer, truth) / (len(answer) + len(truth))
    return float(SequenceMatcher(None, answer, truth).ratio())


def _matching_characters(answer: str, truth: str) -> int:
    """Count matches by difflib's rule: the earliest longest match, then those on each side."""
    size = 0
    for start in range(len(truth)):
        while start + size < len(truth) and truth[start : start + size + 1] in answer:
            size += 1
    if not size:
        return 0
    places = ((answer.find(truth[j : j + size]), j) for j in range(len(truth) - size + 1))
    i, j = min(place for place in places if place[0] >= 0)
    before = _matching_characters(answer[:i], truth[:j])
    return before + size + _matching_characters(answer[i + size :], truth[j + size :])


def gaia_verdict(answer: str, truth: str) -> bool:
    """Judge by GAIA's rule (Mialon et al., 2023), where the truth's form picks the comparison."""
    if not answer.strip():
        return False
    if _number(truth) is None and _LIST_SEPARATOR.search(truth):
        given, wanted = _LIST_SEPARATOR.split(answer), _LIST_SEPARATOR.split(truth)
        return len(given) == len(wanted) and all(map(_is_same_item, given, wanted))
    if _number(truth) is not None:
        return _is_same_item(answer, truth)
    bare_truth = _bare(truth)
    # The start of a long answer nearly always shows that it holds more than the truth.
    return len(_bare(answer[:_LONG_TEXT])) <= len(bare_truth) and _bare(answer) == bare_truth


def _bare(text: str) -> str:
    """Return a text in lower case, without spaces or punctuation."""
    return delete_characters(_without_spaces(text), string.punctuation)


def _is_same_item(answer: str, truth: str) -> bool:
    wanted = _number(truth)
    if wanted is None:
        return _without_spaces(answer) == _without_spaces(truth)
    return _number(delete_characters(answer, "$%,")) == wanted


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _without_spaces(text: str) -> str:
    return "".join(text.split()).lower()
