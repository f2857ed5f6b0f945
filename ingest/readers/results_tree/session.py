"""Read a session folder of the results tree as a `Session`."""

from collections.abc import Iterator
from typing import NamedTuple

from ...rows import InputError, Row
from ...source import Source
from .columnar_tree import ColumnarSession
from .execution_path import parse_execution_path

FORMAT_NAME = "session folder"


class SessionFolder(NamedTuple):
    """A session folder: its labels, from its place in the tree, and its count of reports."""

    path: str
    name: str
    run: str
    project: str
    model: str
    report_count: int
    min_reports: int


def read_session(folder: SessionFolder, trace: Source | InputError | None) -> Iterator[Row]:
    """Yield the session, which counts whether its trace is there, missing or unreadable."""
    session = ColumnarSession(
        key=f"folder:{folder.path}",
        session=folder.name,
        run=folder.run,
        run_source=folder.run,
        project=folder.project,
        model=folder.model,
        report_count=folder.report_count,
        min_reports=folder.min_reports,
        has_retry_marks=True,
    )
    if trace is None and folder.report_count < folder.min_reports:
        session.end_reason = "crashed"
    if isinstance(trace, InputError):
        yield trace.problem
    elif trace is not None:
        try:
            tree, problems = parse_execution_path(trace.text, trace.options.markers)
            session.tree = tree if tree.nodes else None
            yield from trace.decoding_problems + problems
        except InputError as error:
            yield error.problem
    yield session
