"""A bounded cache for functions that are called for every step of every path."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

_MAX_ENTRIES = 4096


class Memo(dict[str, Value]):
    """`memo[text]` is `compute(text)`, in half the time that `lru_cache` takes."""

    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute

    def __missing__(self, text: str) -> Value:
        if len(self) >= _MAX_ENTRIES:
            self.clear()
        value = self[text] = self._compute(text)
        return value
