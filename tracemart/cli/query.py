"""Commands that read the warehouse: sql, tables, export and explain."""

import io
import sys
from pathlib import Path

import click

from tracemart.errors import TracemartError
from tracemart.terminal import one_line, plural, printable, table

from . import options

_TABLE_ROWS = 1000
_CELL_WIDTH = 200


@click.command()
@click.argument("query")
@options.directory
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
    help=f"A table shows at most {_TABLE_ROWS:,} rows, and shortens long cells.",
)
@options.output
def sql(query: str, directory: Path, layout: str, output: Path | None) -> None:
    """Run a read-only query on the warehouse. With - as QUERY, read it from standard input.

    \b
    Example:
      tracemart sql "select run, accuracy from answer_accuracy"
    """
    import duckdb

    from tracemart.export.formats import to_json, write_csv
    from tracemart.warehouse.reader import Warehouse, sample_note, sampled_marts

    query = sys.stdin.read() if query == "-" else query
    with Warehouse.find(directory, output).connect() as connection:
        if any(mart in query.lower() for mart in sampled_marts(connection)):
            click.echo(f"Note: {sample_note(connection)}", err=True)
        try:
            if not connection.extract_statements(query):
                raise TracemartError("The query is empty. Try: select * from dim_runs")
            result = connection.execute(query)
            header = [column[0] for column in result.description]
            rows = result.fetchmany(_TABLE_ROWS + 1) if layout == "table" else result.fetchall()
        except duckdb.Error as error:
            raise TracemartError(f"{error}\n`tracemart tables` lists the marts.") from error
    if layout == "json":
        if len(set(header)) < len(header):
            raise TracemartError("Two columns have one name, which JSON can't hold. Rename one.")
        objects = [dict(zip(header, row, strict=True)) for row in rows]
        click.echo(to_json(objects, ascii_only=sys.stdout.isatty()), nl=False)
    elif layout == "csv":
        write_csv(text := io.StringIO(), header, rows)
        sys.stdout.write(printable(text.getvalue()) if sys.stdout.isatty() else text.getvalue())
    else:
        click.echo(table(header, rows[:_TABLE_ROWS], _CELL_WIDTH))
        if len(rows) > _TABLE_ROWS:
            click.echo(f"Only {_TABLE_ROWS:,} rows are shown. Use --format csv for all.", err=True)


@click.command()
@options.directory
@click.option("--columns", metavar="MART", help="Describe one mart's columns instead.")
@options.output
def tables(directory: Path, columns: str | None, output: Path | None) -> None:
    """List the marts and the question that each answers."""
    from tracemart.warehouse.catalog import list_marts
    from tracemart.warehouse.reader import Warehouse

    marts = {mart.name: mart for mart in list_marts(Warehouse.find(directory, output))}
    if columns is None:
        rows = ((m.name, "" if m.rows is None else m.rows, m.question) for m in marts.values())
        click.echo(table(["Mart", "Rows", "Answers"], rows))
    elif columns in marts:
        click.echo(f"{one_line(marts[columns].description)}\n")
        click.echo(table(["Column", "Type", "Meaning"], marts[columns].columns))
    else:
        raise TracemartError(f"There is no mart '{columns}'. `tracemart tables` lists them.")


@click.command()
@options.directory
@click.option("--out", required=True, type=options.PATH, metavar="FOLDER", help="Where to write.")
@options.output
def export(directory: Path, out: Path, output: Path | None) -> None:
    """Write the results as CSV and JSON report files.

    They cover each answer, accuracy, success, retries, errors, trajectories and path diversity,
    under the marts' column names.
    """
    from tracemart.export.report_files import export_reports
    from tracemart.warehouse.reader import Warehouse, sample_note

    with Warehouse.find(directory, output).connect() as connection:
        files = export_reports(connection, out)
        if note := sample_note(connection):
            click.echo(f"Note: {note}", err=True)
    click.echo(f"Wrote {plural(len(files), 'file')} to {one_line(str(out))}:")
    click.echo("\n".join(f"  {file.name}" for file in files))


@click.command()
@click.argument("session")
@options.directory
@options.output
def explain(session: str, directory: Path, output: Path | None) -> None:
    """Show a session's span tree, and its path as a diff against the reference.

    SESSION is its id, folder, trace id or task, or RUN/SESSION with any part of the run's name.
    """
    from tracemart.reports.session import explain_session
    from tracemart.warehouse.lookup import find_session
    from tracemart.warehouse.reader import Warehouse

    with Warehouse.find(directory, output).connect() as connection:
        click.echo(explain_session(connection, find_session(connection, session)))
