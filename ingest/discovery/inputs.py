"""`Input`, the unit that a build reads: a file, a session folder or a bundle."""

from typing import Literal, NamedTuple

from ..readers.results_tree.session import SessionFolder
from ..rows import Problem

Role = Literal["truth", "reference"]


class NotStreamed(NamedTuple):
    """The reason that a big file has to be read whole, and whether a later try may succeed."""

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
