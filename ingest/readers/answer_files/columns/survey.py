"""Flatten a table's rows, and take the sample of them by which its columns are judged."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nsmallest
from operator import itemgetter
from typing import Any
from zlib import crc32

from ....decode.column_names import Rank, has_role, key_of, rank_of
from ....decode.values import as_answer, as_float, as_text, squash
from ...toolkit.fields import Object, unpacked
from ...toolkit.placeholders import is_blank

_ROWS_SAMPLED = 1000
_DEEPEST = 3
# A larger object is a map of data, such as a vocabulary, and its keys are no columns.
_MOST_MEMBERS = 100
_END_KEPT = 600
_WORDS_OF_PROSE = 10


def flatten_row(row: Object, names: dict[str, str], outer: str = "", depth: int = 0) -> Object:
    """Return the row with squashed keys and nested ones as `a.b`. `names` gains their spellings."""
    flat = {}
    for name, value in row.items():
        key = key_of(written := outer + name)
        flat[key] = value
        names.setdefault(key, written)
        if _is_packed(value):
            value = unpacked(value)
        if isinstance(value, dict) and depth < _DEEPEST and len(value) <= _MOST_MEMBERS:
            flat |= flatten_row(value, names, f"{written}.", depth + 1)
    return flat


@dataclass
class Survey:
    """A table's columns, and the rows of some of its tasks.

    The tasks are drawn by a hash, so the sample is the same in whatever order or parts the rows
    are read. `names` has each column's spelling by its key, in the file's order.
    """

    names: dict[str, str]
    sample: list[tuple[int, Object]]
    _values: dict[str, list[Any]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, rows: list[Object], names: dict[str, str]) -> "Survey":
        def rank(key: str) -> tuple[bool, int, int]:
            as_id, as_question = rank_of(names[key], "task_id"), rank_of(names[key], "question")
            return as_id > Rank.LIKELY, as_question if as_id > Rank.LIKELY else 0, as_id

        if len(rows) == 1:
            return cls(names, [(0, rows[0])])
        task = min(names, key=rank, default="")
        hashed = ((crc32(ascii(row.get(task)).encode()), row) for row in rows)
        drawn = nsmallest(_ROWS_SAMPLED, hashed, key=itemgetter(0))
        return cls(names, [(draw, _shortened(row)) for draw, row in drawn])

    def add(self, later: "Survey") -> None:
        self.names |= {key: name for key, name in later.names.items() if key not in self.names}
        self.sample = nsmallest(_ROWS_SAMPLED, self.sample + later.sample, key=itemgetter(0))
        self._values.clear()

    @property
    def rows(self) -> list[Object]:
        return [row for _, row in self.sample]

    def values(self, key: str) -> list[Any]:
        """Return a column's sampled values that aren't blank."""
        if key not in self._values:
            cells = (row.get(key) for _, row in self.sample)
            self._values[key] = [cell for cell in cells if not is_blank(cell)]
        return self._values[key]

    def pairs(self, first: str, second: str) -> Iterator[tuple[str, str]]:
        """Yield the texts of two columns, from the rows that fill both."""
        for _, row in self.sample:
            if (one := text_in(row, first)) and (other := text_in(row, second)):
                yield one, other

    def distinct(self, key: str) -> int:
        return len(set(map(as_text, self.values(key))))

    def is_numeric(self, key: str) -> bool:
        return is_mostly(as_float(value) is not None for value in self.values(key))

    def is_nested(self, key: str) -> bool:
        """Return whether a column holds objects, or lists of them."""
        firsts = (v[0] if isinstance(v, list) and v else v for v in self.values(key))
        return is_mostly(isinstance(value, dict) or _is_packed(value) for value in firsts)

    def is_prose(self, key: str) -> bool:
        texts = (as_answer(value) or "" for value in self.values(key))
        return is_mostly(len(text.split(None, _WORDS_OF_PROSE)) > _WORDS_OF_PROSE for text in texts)

    def is_spelled_as_in_gaia(self) -> bool:
        is_final = self.names.get("finalanswer", "").strip().casefold() == "final answer"
        return is_final or "annotatormetadata" in self.names

    def find(self, name: str) -> str | None:
        """Return the key of a column that the settings name, in any case and spacing."""
        if key_of(name) in self.names:
            return key_of(name)
        return next((key for key in self.names if squash(key) == squash(name)), None)

    def has(self, *roles: str, at_least: int = Rank.ANY) -> bool:
        return any(has_role(name, *roles, at_least=at_least) for name in self.names.values())


def text_in(row: Object, key: str) -> str:
    """Return a cell as text to compare: trimmed, in lower case, and empty if there is none."""
    return (as_answer(row.get(key)) or "").strip().casefold()


def share_of(facts: Iterable[bool]) -> float:
    """Return the share of true facts, or 0 if there are none."""
    listed = list(facts)
    return sum(listed) / len(listed) if listed else 0.0


def is_mostly(facts: Iterable[bool]) -> bool:
    return share_of(facts) > 0.5


def _is_packed(value: object) -> bool:
    """Return whether a cell holds an object as JSON or as a Python literal, as a CSV file does."""
    return type(value) is str and value[:2] in ('{"', "{'")


def _shortened(row: Object) -> Object:
    """Return the row with only what the choice of columns needs, since workers send it back."""
    return {key: _short(value) for key, value in row.items()}


def _short(value: Any) -> Any:
    if isinstance(value, str) and len(value) > 2 * _END_KEPT:
        digest = crc32(value.encode(errors="replace"))
        return f"{value[:_END_KEPT]} {digest} {value[-_END_KEPT:]}"
    if isinstance(value, list):
        return list(map(_short, value[:10]))
    return {} if isinstance(value, dict) else value
