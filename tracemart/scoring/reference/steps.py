"""A step of a reference, and the calls it matches."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from .arguments import ArgumentRule, read_arguments


@dataclass(frozen=True)
class Call:
    """One step of a path: `KIND: name`, with its arguments as a mapping or as JSON text."""

    step: str
    arguments: str | Mapping[str, object] | None = None


@dataclass(frozen=True)
class Step:
    kind: str
    name: str
    rule: ArgumentRule | None = None

    @cached_property
    def label(self) -> str:
        """Return the step as text, which reads back as the same step."""
        text = f"{self.kind}: {self.name}"
        return f"{text} {self.rule}" if self.rule else text

    @property
    def has_wildcard(self) -> bool:
        return "*" in self.kind or "*" in self.name

    def matches(self, call: str | Call) -> bool:
        if isinstance(call, str):
            call = Call(call)
        if not self.matches_name(*split_label(call.step)):
            return False
        return self.rule is None or self.rule.allows(read_arguments(call.arguments))

    def matches_name(self, kind: str, name: str) -> bool:
        return fits(self.kind, kind) and fits(self.name, name)


def split_label(text: str) -> tuple[str, str]:
    """Return the upper-cased kind and the name of `Kind: name`."""
    kind, _, name = text.partition(":")
    return kind.strip().upper(), name.strip()


def fits(pattern: str, text: str) -> bool:
    """Return whether `text` fits a pattern in which `*` is any text.

    Taking each piece at its first occurrence is always right, so nothing backtracks.
    """
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    start, end = len(first), len(text) - len(last)
    if start > end or not text.startswith(first) or not text.endswith(last):
        return False
    for piece in middle:
        found = text.find(piece, start, end)
        if found < 0:
            return False
        start = found + len(piece)
    return True
