"""Write errors, warnings and notes to standard error."""

from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, printable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def show_error(error: TracemartError) -> None:
    click.echo(f"Error: {printable(str(error))}", err=True)


def warn(message: str, *, after_gap: bool = False) -> None:
    gap = "\n" if after_gap else ""
    click.echo(f"{gap}Warning: {one_line(message)}", err=True)


def note_if_sampled(connection: "DuckDBPyConnection") -> None:
    from tracemart.warehouse.reader import sample_note

    if note := sample_note(connection):
        click.echo(f"Note: {printable(note)}", err=True)


def note_if_missing(connection: "DuckDBPyConnection", marts: Iterable[str]) -> None:
    from tracemart.warehouse.reader import missing_note

    if note := missing_note(connection, marts):
        click.echo(f"Note: {note}", err=True)


def note_if_empty(connection: "DuckDBPyConnection", marts: Container[str]) -> None:
    from tracemart.warehouse.catalog import empty_notes

    for note in empty_notes(connection, marts):
        click.echo(f"Note: {one_line(note)}", err=True)
