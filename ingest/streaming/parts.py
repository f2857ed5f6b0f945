"""`Part`, the facts about a whole streamed file that a reader needs to read one chunk of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..readers.answer_files.columns.choice import Columns


@dataclass(frozen=True)
class Part:
    """The context of one chunk in its file. Each format sets only the fields that it uses."""

    is_whole: bool = False
    records_before: int = 0
    is_last: bool = True
    columns: "Columns | None" = None
    # For conversations: this part's session keys in order, the messages of the conversation
    # before it, and whether any session of the file gives an answer.
    session_keys: Sequence[str] = ()
    previous_messages: Sequence[object] = ()
    file_gives_answers: bool = False
    # For Langfuse: the ids that this part uses which name a trace or a tool node anywhere.
    trace_ids: Collection[str] = ()
    tool_nodes: Collection[str] = ()


WHOLE = Part(is_whole=True)
