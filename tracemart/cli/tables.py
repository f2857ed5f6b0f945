"""tracemart tables"""

from pathlib import Path

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, table

from . import notices, options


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
        with warehouse.connect() as connection:
            marts = stored_marts(connection)
            notices.note_if_missing(connection, marts if columns is None else [columns])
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
