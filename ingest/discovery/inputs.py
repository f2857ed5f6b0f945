"""What a build reads as one unit."""

from typing import Literal, NamedTuple

from ..readers.results_tree.session import SessionFolder
from ..rows import Problem

Role = Literal["truth", "reference"]


class NotStreamed(NamedTuple):
    """Why a big file has to be read whole, and whether that may pass although it stays as it is."""

    cause: str
    is_transient: bool


class Input(NamedTuple):
    """A file, a session folder with its trace file, or a bundle of files with its lead.

    `stamp` changes with the content. `companions` are a bundle's other names and their files.
    """

    path: str
    file: str | None
    stamp: str = ""
    size: int = 0
    is_present: bool = True
    session: SessionFolder | None = None
    declared_as: Role | None = None
    problem: Problem | None = None
    not_streamed: NotStreamed | None = None
    bundle: str | None = None
    companions: tuple[tuple[str, str], ...] = ()
    hidden_members: tuple[str, ...] = ()
