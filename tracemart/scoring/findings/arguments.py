"""Normalise a call's arguments for comparison, and find the values in which two calls differ."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

FREE_TEXT = "(free text)"

_DEEPEST = 20
_LONGEST_VALUE = 200
_LONGEST_ARGUMENT = 4000
_MOST_ITEMS_PAIRED = 30
_FEWEST_WORDS, _FEWEST_PLAIN_WORDS = 5, 3
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?[.,;:!?]?")
# Thai, Japanese and Chinese put no spaces between words.
_UNSPACED_PROSE = re.compile("[\u0e00-\u0e7f\u3001-\u30ff\u4e00-\u9fff\uff0c]{15}")
_PROSE_NAME = re.compile(
    r"(?:^|_)(?:summary|message|notes?|comment|description|explanation|thought|body|subject)$"
)

as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(", ", ": ")).encode


class WrongValue(NamedTuple):
    """A value that differs, at a path such as `guests[].name`. An absent one is None."""

    argument: str
    expected: Any
    actual: Any


@lru_cache(maxsize=1000)
def comparable_arguments(text: str) -> str:
    """Return arguments as a JSON object, with the same text for those that mean the same."""
    try:
        value = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError):
        value = text
    arguments = comparable(value if isinstance(value, dict) else {"input": value})
    return as_json(arguments).encode(errors="backslashreplace").decode()


def comparable(arguments: dict[str, Any]) -> dict[str, Any]:
    """Drop nulls, the order of lists, the `.0` of whole numbers and the words of free text."""
    plain: dict[str, Any] = _normalised(arguments, "", _DEEPEST)
    return {name: _short(value, _LONGEST_ARGUMENT) for name, value in plain.items()}


def wrong_values(expected: Any, actual: Any, path: str = "") -> Iterator[WrongValue]:
    """Yield the differences between two results of `comparable`. Free text equals any text."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in sorted(expected.keys() | actual.keys()):
            inner = f"{path}.{key}" if path else key
            yield from wrong_values(expected.get(key), actual.get(key), inner)
    elif isinstance(expected, list) and isinstance(actual, list):
        yield from _wrong_items(expected, actual, path)
    elif isinstance(expected, str) and isinstance(actual, str):
        if expected != actual and FREE_TEXT not in (expected, actual):
            yield WrongValue(path, expected, actual)
    elif as_json(expected) != as_json(actual):
        yield WrongValue(path, expected, actual)


def _wrong_items(expected: list[Any], actual: list[Any], path: str) -> Iterator[WrongValue]:
    """Yield how two lists differ. Equally many left-over objects are paired by similarity."""
    wanted, given = Counter(map(as_json, expected)), Counter(map(as_json, actual))
    missing = [json.loads(item) for item in (wanted - given).elements()]
    extra = [json.loads(item) for item in (given - wanted).elements()]
    are_objects = all(isinstance(item, dict) for item in (*missing, *extra))
    if not are_objects or not len(missing) == len(extra) <= _MOST_ITEMS_PAIRED:
        yield WrongValue(path, expected, actual)
        return
    pairs = [
        (list(wrong_values(item, other, f"{path}[]")), i, j)
        for i, item in enumerate(missing)
        for j, other in enumerate(extra)
    ]
    while pairs:
        values, i, j = min(pairs, key=lambda pair: len(pair[0]))
        yield from values
        pairs = [pair for pair in pairs if pair[1] != i and pair[2] != j]


def _normalised(value: Any, name: str, levels: int) -> Any:
    if not levels:
        return "(nested too deeply)"
    if isinstance(value, dict):
        items = ((key, item) for key, item in value.items() if item is not None)
        return {key: _normalised(item, key, levels - 1) for key, item in items}
    if isinstance(value, list):
        return sorted((_normalised(item, name, levels - 1) for item in value), key=as_json)
    if isinstance(value, str):
        return FREE_TEXT if _is_free_text(value, name) else _short(value, _LONGEST_VALUE)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _is_free_text(text: str, name: str) -> bool:
    """Return whether a value is prose. Names and addresses have too few lower-case words."""
    words = text[: 2 * _LONGEST_VALUE].split()
    if len(words) > 1 and ("\n" in text.strip() or _PROSE_NAME.search(name.lower())):
        return True
    if len(words) >= _FEWEST_WORDS:
        plain = (word for word in words if _PLAIN_WORD.fullmatch(word) and not word[0].isupper())
        if len(text) > _LONGEST_VALUE or len(list(plain)) >= _FEWEST_PLAIN_WORDS:
            return True
    return not text.isascii() and bool(_UNSPACED_PROSE.search(text))


def _short(value: Any, longest: int) -> Any:
    text = value if isinstance(value, str) else as_json(value)
    if len(text) <= longest:
        return value
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
    return f"{text[:60]}… (digest {digest[:12]})"
