"""Open an up-to-date warehouse for `check`, `report` and `export`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from tracemart.formatting import one_line

from . import notices

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from tracemart.settings.workspace import Workspace
    from tracemart.warehouse.reader import Warehouse


@contextmanager
def current_results(
    warehouse: "Warehouse", workspace: "Workspace | None"
) -> Iterator[tuple["DuckDBPyConnection", bool]]:
    """Build if need be, and yield a connection and whether the inputs were there to check.

    Files that are written meanwhile get no more permissions than the warehouse has.
    """
    from tracemart.build.freshness import UNKNOWN_AGE, Freshness, bring_up_to_date
    from tracemart.warehouse.permissions import bits_withheld_by, withholding

    has_inputs, rebuilt = bring_up_to_date(workspace) if workspace else Freshness(has_inputs=False)
    if not has_inputs:
        notices.warn(UNKNOWN_AGE)
    if rebuilt:
        changes = f": {rebuilt.changes}" if rebuilt.changes else ""
        click.echo(
            one_line(f"The warehouse was out of date, and was built again{changes}."), err=True
        )
        for warning in rebuilt.warnings:
            notices.warn(warning)
    with withholding(bits_withheld_by(warehouse.file)), warehouse.connect() as connection:
        yield connection, has_inputs
