"""The commands that query the marts directly: sql and tables."""

import io
import re
import sys
from pathlib import Path

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, printable, table
from tracemart.formatting.markup import latex_table, markdown_table

from . import notices, options

_TABLE_ROWS = 1000
_CELL_WIDTH = 200


@click.command()
@click.argument("query")
@options.directory
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "csv", "json", "markdown", "latex"]),
    default="table",
    show_default=True,
    help=f"A table shows at most {_TABLE_ROWS:,} rows, and shortens long cells.",
)
@options.warehouse_dir
def sql(query: str, directory: Path, layout: str, warehouse_dir: Path | None) -> None:
    """Run a read-only query on the warehouse. With - as QUERY, read it from standard input.

    \b
    Example:
      tracemart sql "select run, accuracy from answer_accuracy"
    """
    import duckdb

    from tracemart.formatting.csv_and_json import to_json, write_csv
    from tracemart.warehouse.reader import Warehouse, header_of, sampled_marts

    query = sys.stdin.read() if query == "-" else query
    warehouse = Warehouse.find(directory, warehouse_dir)
    with warehouse.connect(with_files=True, may_be_partial=True) as connection:
        words = set(re.findall(r"\w+", query.lower()))
        if not words.isdisjoint(sampled_marts(connection)):
            notices.note_if_sampled(connection)
        notices.note_if_missing(connection, words)
        try:
            if not connection.extract_statements(query):
                raise TracemartError("The query is empty. Try: select * from dim_runs")
            result = connection.execute(query)
            header = header_of(result)
            rows = result.fetchmany(_TABLE_ROWS + 1) if layout == "table" else result.fetchall()
        except duckdb.Error as error:
            raise TracemartError(f"{error}\n`tracemart tables` lists the marts.") from error
        if not rows:
            notices.note_if_empty(connection, words)
    if layout == "json":
        if len(set(header)) < len(header):
            raise TracemartError("Two columns have one name, which JSON can't hold. Rename one.")
        objects = [dict(zip(header, row, strict=True)) for row in rows]
        click.echo(to_json(objects, ascii_only=sys.stdout.isatty()), nl=False)
    elif layout == "csv":
        write_csv(text := io.StringIO(), header, rows)
        sys.stdout.write(printable(text.getvalue()) if sys.stdout.isatty() else text.getvalue())
    elif layout != "table":
        click.echo((markdown_table if layout == "markdown" else latex_table)(header, rows))
    else:
        click.echo(table(header, rows[:_TABLE_ROWS], _CELL_WIDTH))
        if len(rows) > _TABLE_ROWS:
            click.echo(f"Only {_TABLE_ROWS:,} rows are shown. Use --format csv for all.", err=True)


@click.command()
@options.directory
@click.option("--columns", metavar="MART", help="Describe one mart's columns instead.")
@options.warehouse_dir
def tables(directory: Path, columns: str | None, warehouse_dir: Path | None) -> None:
    """List the marts and the question that each answers."""
    from tracemart.warehouse.catalog import by_topic, declared_marts, stored_marts
    from tracemart.warehouse.reader import Warehouse

    warehouse = Warehouse.find(directory, warehouse_dir)
    if warehouse.file.exists():
        with warehouse.connect(may_be_partial=True) as connection:
            marts = stored_marts(connection)
            notices.note_if_missing(connection, marts if columns is None else [columns])
            if columns is None:
                notices.note_if_empty(connection, marts)
    else:
        marts = {mart.name: mart for mart in declared_marts()}
    if columns is None:
        rows: list[tuple[object, ...]] = []
        for title, members in by_topic(list(marts.values())).items():
            if rows:
                rows.append(("", "", ""))
            rows.append((f"{title}:", "", ""))
            rows += [(f"  {m.name}", "" if m.rows is None else m.rows, m.question) for m in members]
        click.echo(table(["Mart", "Rows", "Answers"], rows))
    elif columns in marts:
        click.echo(f"{one_line(marts[columns].description)}\n")
        click.echo(table(["Column", "Type", "Meaning"], marts[columns].columns))
    else:
        raise TracemartError(f"There is no mart '{columns}'. `tracemart tables` lists them.")
