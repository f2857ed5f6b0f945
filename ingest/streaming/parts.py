"""`Part`, the facts about a whole streamed file that a reader needs to read one chunk of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class KeySurvey(NamedTuple):
    """The keys that the rows of an answers file have. `present` is in the file's order."""

    present: dict[str, None]
    # For each key that may hold either an answer or a truth, the keys in the rows that have it.
    beside_unclear: dict[str, set[str]]
    # For each key that may hold verdicts and has values, whether all of them are verdicts.
    holds_verdicts: dict[str, bool]
    is_spelled_as_in_gaia: bool

    def add(self, later: "KeySurvey") -> None:
        self.present.update(later.present)
        for key, others in later.beside_unclear.items():
            self.beside_unclear.setdefault(key, set()).update(others)
        for key, holds in later.holds_verdicts.items():
            self.holds_verdicts[key] = holds and self.holds_verdicts.get(key, True)


@dataclass(frozen=True)
class Part:
    """The context of one chunk in its file. Each format sets only the fields that it uses."""

    is_whole: bool = False
    records_before: int = 0
    is_last: bool = True
    keys: KeySurvey | None = None
    # For conversations: this part's session keys in order, the messages of the conversation
    # before it, and whether any session of the file gives an answer.
    session_keys: Sequence[str] = ()
    previous_messages: Sequence[object] = ()
    file_gives_answers: bool = False
    # For Langfuse: the ids that this part uses which name a trace or a tool node anywhere.
    trace_ids: Collection[str] = ()
    tool_nodes: Collection[str] = ()


WHOLE = Part(is_whole=True)
