"""Rules on a call's arguments, compared as JSON, and the `with {...}` clause that writes them."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from .errors import InvalidReference, Location

# Each argument's name, with its value as canonical JSON: equal values have equal text. A long
# value stands as its digest.
Arguments = Mapping[str, str]

_WORDING = {"subset": "with", "exact": "with exactly", "superset": "with at most"}
_MODE_OF_WORDING = {wording: mode for mode, wording in _WORDING.items()}
MODES = tuple(_WORDING)
# The quote or brace keeps a span name such as "Chat with {model}" a name.
_CLAUSE = re.compile(rf" ({'|'.join(_MODE_OF_WORDING)}) (?=\{{\s*[\"}}])")
_NOT_JSON = "(not JSON)"
_LONGEST_VALUE = 200
_LONGEST_SHOWN = 60
_MAX_DEPTH = 64


@dataclass(frozen=True)
class ArgumentRule:
    expected: frozenset[tuple[str, str]]
    mode: str
    keys: frozenset[str] | None

    @classmethod
    def build(
        cls,
        values: Mapping[str, object],
        mode: str,
        keys: Collection[str] | None,
        location: Location,
    ) -> Self | None:
        """Return the rule in its simplest form, or None if every call meets it."""
        expected = frozenset(
            (key, _canonical(value)) for key, value in values.items() if keys is None or key in keys
        )
        for key, text in sorted(expected):
            if text == _NOT_JSON:
                raise InvalidReference(
                    location,
                    f"The argument '{key}' must be a JSON value, with finite numbers and at most "
                    f"{_MAX_DEPTH} levels. Write anything else as text.",
                )
        if mode == "subset":
            return cls(expected, mode, None) if expected else None
        if keys is None:
            return cls(expected, mode, None)
        return cls(expected, mode, frozenset(keys)) if keys else None

    def allows(self, arguments: Arguments | None) -> bool:
        if arguments is None:
            return False
        if self.mode == "subset":
            return all(arguments.get(key) == value for key, value in self._comparable)
        passed = {item for item in arguments.items() if self.keys is None or item[0] in self.keys}
        return passed == self._comparable if self.mode == "exact" else passed <= self._comparable

    @cached_property
    def _comparable(self) -> frozenset[tuple[str, str]]:
        return frozenset((key, _short(text)) for key, text in self.expected)

    def __str__(self) -> str:
        pairs = ", ".join(f"{_dump(key)}: {value}" for key, value in sorted(self.expected))
        keys = "" if self.keys is None else f" on {_dump(sorted(self.keys))}"
        return f"{_WORDING[self.mode]} {{{pairs}}}{keys}"


class Clause(NamedTuple):
    """The arguments in a step's label, as in `with exactly {"city": "Oslo"} on ["city"]`."""

    values: dict[str, Any]
    mode: str
    keys: list[str] | None


def split_clause(label: str) -> tuple[str, Clause | None]:
    """Split a label into its step and its clause. Raise ValueError if the clause is malformed."""
    found = _CLAUSE.search(label)
    if not found:
        return label, None
    try:
        values, end = json.JSONDecoder().raw_decode(label, found.end())
        keys = _keys_clause(label[end:].strip())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"The arguments after '{found[1]}' are not valid JSON.") from error
    return label[: found.start()], Clause(values, _MODE_OF_WORDING[found[1]], keys)


def split_rule(label: str, location: Location) -> tuple[str, ArgumentRule | None]:
    """Split a label in a reference into its step and its rule."""
    try:
        step, clause = split_clause(label)
    except ValueError as error:
        raise InvalidReference(
            location,
            f'{error} Write them like \'Tool: book with {{"city": "Oslo"}}\', or use the keys '
            "'step' and 'args'.",
        ) from error
    return step, ArgumentRule.build(*clause, location) if clause else None


def has_clause(label: str) -> bool:
    """Return whether a step's label has a rule on its arguments."""
    return _CLAUSE.search(label) is not None


def elide_long_arguments(label: str) -> str:
    """Return a label for display, with `{…}` in place of long arguments."""
    found = _CLAUSE.search(label)
    if found and len(label) - found.end() > _LONGEST_SHOWN:
        return label[: found.end()] + "{…}"
    return label


def read_arguments(raw: object) -> Arguments | None:
    """Return a call's arguments in canonical form, or None if they are not a JSON object."""
    if raw is None or (isinstance(raw, str) and not raw.strip()):
        return {}
    if isinstance(raw, str):
        try:
            raw = json.loads(raw)
        except (ValueError, RecursionError):
            return None
        if raw is None:
            return {}
    if not isinstance(raw, Mapping):
        return None
    return {str(key): _short(_canonical(value)) for key, value in raw.items()}


def shorten_arguments(text: str) -> str:
    """Return short JSON that every rule judges as it does `text`."""
    if (arguments := read_arguments(text)) is None:
        return "[]"
    values = {key: "NaN" if value == _NOT_JSON else value for key, value in arguments.items()}
    pairs = (f"{json.dumps(key)}:{value}" for key, value in values.items())
    return f"{{{','.join(pairs)}}}".encode(errors="backslashreplace").decode()


def _short(canonical: str) -> str:
    if len(canonical) <= _LONGEST_VALUE:
        return canonical
    digest = hashlib.sha256(canonical.encode(errors="surrogatepass")).hexdigest()
    return f'"sha256:{digest}"'


def _keys_clause(text: str) -> list[str] | None:
    if not text:
        return None
    keys = json.loads(text[2:]) if text.startswith("on") else None
    if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
        raise ValueError(text)
    return keys


def _canonical(value: object) -> str:
    try:
        return _dump(_normalised(value, _MAX_DEPTH))
    except (TypeError, ValueError):
        return _NOT_JSON


def _normalised(value: object, levels: int) -> object:
    if levels < 0:
        raise ValueError("too deep")
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, Mapping):
        return {str(key): _normalised(item, levels - 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_normalised(item, levels - 1) for item in value]
    return value


_dump = json.JSONEncoder(ensure_ascii=False, sort_keys=True, allow_nan=False).encode
