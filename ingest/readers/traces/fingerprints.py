"""Fingerprint messages, so that their copies in later calls' histories can be recognised.

A reply may come back split in several messages, or without its reasoning and its ids. So each part
of a message has its own fingerprint, which counts the equal parts before it in the conversation.
"""

import hashlib
from functools import lru_cache

from ...normalising.merging import CALL_ID, QUOTES
from ..toolkit.messages import ParsedMessage, ToolResult


class Fingerprinter:
    """A maker of fingerprints for one conversation's messages, which it must be given in order."""

    def __init__(self, trace_id: str) -> None:
        self._counts: dict[str, int] = {}
        self._last_reply = trace_id

    def copy(self) -> "Fingerprinter":
        other = Fingerprinter(self._last_reply)
        other._counts = self._counts.copy()
        return other

    def of_message(self, message: ParsedMessage, *, is_latest: bool) -> list[str]:
        """Return a message's fingerprints. It `is_latest` if no model reply follows it here."""
        if not (message.text or message.calls or message.reasoning):
            return []
        parts = [f"call {call.name}" for call in message.calls]
        if text := message.text.strip() or ("" if parts else message.reasoning.strip()):
            parts.insert(0, _digest(f"{message.role} {text}"))
        marks = list(map(self._counted, parts))
        if marks and message.role == "assistant":
            self._last_reply = marks[0]
        elif marks and is_latest and message.role == "user":
            # Where old turns drop out of the history, a second "yes" would pass for the first.
            marks.append(_digest(f"{parts[0]} after {self._last_reply}"))
        return marks

    def of_result(self, result: ToolResult, *, is_latest: bool) -> list[str]:
        """Return the fingerprints of a tool's result in a history."""
        text = _digest(result.text.strip())
        marks = [self._counted(f"result {result.call_id or result.name or text}")]
        if is_latest and not result.call_id:
            # Where old turns drop out of the history, the count alone would repeat.
            marks.append(f"{marks[0]} says {text}")
        return marks + result_keys(result, QUOTES)

    def _counted(self, part: str) -> str:
        count = self._counts[part] = self._counts.get(part, 0) + 1
        return f"{part} {count}"


def result_keys(result: ToolResult, relation: str) -> list[str]:
    """Return the keys that a tool span's result may share with a history's copy, surest first."""
    text = f"{relation}text {_digest(result.text.strip())}"
    keys = [f"{relation}{CALL_ID}{result.call_id}", text] if result.call_id else [text]
    if not result.name:
        return keys
    return [f"{key} of {result.name}" for key in keys] + [f"{relation}tool {result.name}", *keys]


@lru_cache(maxsize=32)  # Each text comes again in the next call's history.
def _digest(text: str) -> str:
    return hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).hexdigest()[:16]
