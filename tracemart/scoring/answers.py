"""Rules for comparing one answer with its truth, shared by the dbt models and the Python API."""

import re
import string
import unicodedata
from collections.abc import Iterable
from itertools import filterfalse

from cydifflib import SequenceMatcher

from tracemart.ingest import user_pattern

_LIST_SEPARATOR = re.compile("[,;]")
_LONG_TEXT = 1000
# What `str.split` takes for white space. The last is U+3000.
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
_ASCII_SPACES = _SPACES.encode("ascii", errors="ignore")
_OTHER_SPACES = _SPACES[len(_ASCII_SPACES) :]
_PLAIN_SPACES = bytes.maketrans(_ASCII_SPACES, b" " * len(_ASCII_SPACES))
# `float` reads no letters but those of an exponent, "infinity" and "nan".
_NOT_IN_A_NUMBER = re.compile("[b-dghj-mo-su-xz]")


def normalize_text(
    text: str, replacements: Iterable[tuple[str, str]] = (), deleted: str = ""
) -> str:
    """Lower-case, compose accents, apply the patterns, delete characters and collapse spaces."""
    text = unicodedata.normalize("NFC", text.lower())
    for pattern, replacement in replacements:
        text = user_pattern(pattern, "answers.replacements").sub(replacement, text)
    if len(text) < _LONG_TEXT:
        return " ".join(_without(text, deleted).split())
    # As bytes, a long text is not cut into thousands of words, and all of ASCII takes one pass.
    text = _without(text, "".join(filterfalse(str.isascii, deleted)))
    data = text.encode(errors="surrogatepass")
    data = data.translate(_PLAIN_SPACES, deleted.encode("ascii", errors="ignore"))
    for space in filter(text.__contains__, _OTHER_SPACES):
        data = data.replace(space.encode(), b" ")
    return _without_repeated_spaces(data).strip().decode(errors="surrogatepass")


def _without_repeated_spaces(data: bytes) -> bytes:
    import numpy as np  # Scoring short answers should not wait for it.

    codes = np.frombuffer(data, np.uint8)
    is_repeat = codes == ord(" ")
    is_repeat[1:] &= is_repeat[:-1].copy()
    return bytes(codes[~is_repeat].data)


def _without(text: str, characters: str) -> str:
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
    if truth in answer:
        return len(truth)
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
        wanted = _LIST_SEPARATOR.split(truth)
        given = _LIST_SEPARATOR.split(answer, maxsplit=len(wanted))
        return len(given) == len(wanted) and all(map(_is_same_item, given, wanted))
    if _number(truth) is not None:
        return _is_same_item(answer, truth)
    bare_truth = _bare(truth)
    # The start of a long answer nearly always shows that it holds more than the truth.
    return len(_bare(answer[:_LONG_TEXT])) <= len(bare_truth) and _bare(answer) == bare_truth


def _bare(text: str) -> str:
    """Return a text in lower case, without spaces or punctuation."""
    return _without(_without_spaces(text), string.punctuation)


def _is_same_item(answer: str, truth: str) -> bool:
    wanted = _number(truth)
    if wanted is None:
        return _without_spaces(answer) == _without_spaces(truth)
    return not _NOT_IN_A_NUMBER.search(answer) and _number(_without(answer, "$%,")) == wanted


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _without_spaces(text: str) -> str:
    return "".join(text.split()).lower()
