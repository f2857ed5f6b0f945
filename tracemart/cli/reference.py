"""tracemart reference check, and tracemart reference from"""

from pathlib import Path

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, printable

from . import options


@click.group()
def reference() -> None:
    """Check a reference trajectory, or start one from a session."""


@reference.command()
@click.argument("file", type=options.EXISTING_FILE)
@click.argument("directory", metavar="[DIR]", type=options.PATH, required=False)
@options.warehouse_dir
def check(file: Path, directory: Path | None, warehouse_dir: Path | None) -> None:
    """Validate FILE, show how the layers widened it, and count its variants.

    It also warns of steps that no session in DIR's warehouse ever took, which are usually typos.
    DIR defaults to the nearest built folder above FILE, or else the current one.
    """
    from tracemart.reports.reference import describe_reference
    from tracemart.settings.workspace import WAREHOUSE_FILE, Workspace

    built = (folder for folder in file.resolve().parents if (folder / WAREHOUSE_FILE).exists())
    workspace = Workspace.open(directory or next(built, Path()), warehouse_dir=warehouse_dir)
    click.echo(describe_reference(file, workspace))


@reference.command("from")
@click.argument("session")
@options.directory
@click.option("--out", type=options.PATH, metavar="FILE", help="Write to a new file, not stdout.")
@click.option("--arguments", is_flag=True, help="Require the tools' arguments too.")
@options.warehouse_dir
def from_session(
    session: str, directory: Path, out: Path | None, arguments: bool, warehouse_dir: Path | None
) -> None:
    """Write a starting reference from a good SESSION, named as for `tracemart explain`."""
    from tracemart.export.reference_draft import draft_reference
    from tracemart.warehouse.lookup import find_session
    from tracemart.warehouse.reader import Warehouse

    if out and out.exists():
        raise TracemartError(f"{out} exists. Give another --out, or delete it first.")
    with Warehouse.find(directory, warehouse_dir).connect() as connection:
        text = draft_reference(connection, find_session(connection, session), arguments)
    if out:
        options.write_file(out, text)
        click.echo(f"Wrote {one_line(str(out))}. Loosen it where other paths are fine too.")
    else:
        click.echo(printable(text), nl=False)
