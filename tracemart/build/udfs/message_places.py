"""Merge the messages of a session that the models have gathered from several files."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from tracemart.ingest import Message, merge_messages


class MessageCopy(NamedTuple):
    """What merging needs of a message. `copy_number` is its place when the files are joined."""

    copy_number: int
    message_index: int
    part: int
    said_at: datetime | None
    fingerprints: list[str]


@dataclass(slots=True)
class MessagePlace:
    copy_number: int
    message_index: int | None
    part: int


def place_messages(copies: Iterable[MessageCopy]) -> list[MessagePlace]:
    ordered = sorted(copies)
    # Only one of the files has messages, so they keep the places that they have in its list.
    if len({(copy.message_index, copy.part) for copy in ordered}) == len(ordered):
        return [MessagePlace(*copy[:3]) for copy in ordered]
    files: list[list[Message]] = []
    numbers: dict[int, int] = {}
    for last, copy in zip([None, *ordered], ordered, strict=False):
        if last is None or (copy.message_index, copy.part) <= (last.message_index, last.part):
            files.append([])
        files[-1].append(Message("", said_at=copy.said_at, fingerprints=copy.fingerprints))
        numbers[id(files[-1][-1])] = copy.copy_number
    return [MessagePlace(numbers[id(m)], m.message_index, m.part) for m in merge_messages(files)]
