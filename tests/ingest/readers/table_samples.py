"""Small synthetic tables, and the line that says how one was read."""

import pandas as pd

from tests.ingest.helpers import read_folder
from tracemart.ingest.rows import TableReading

ASKED = "Iron glaze?|Cobalt glaze?|Tin glaze?|Copper glaze?"


def table(**columns):
    """Rows from a text for each column, whose cells stand between bars."""
    cells = {name: text.split("|") for name, text in columns.items()}
    return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def as_csv(rows):
    return pd.DataFrame(rows).to_csv(index=False)


def roles_of(tmp_path, content, name="otter.csv", **options):
    content = as_csv(content) if name.endswith("csv") else content
    rows = read_folder(tmp_path, {name: content}, **options)[name].rows
    return next((row.columns for row in rows if isinstance(row, TableReading)), None)


TRUTHS, GIVEN, MARKS = "red|blue|white|green", "red|pink|white|grey", "True|False|True|False"


LONG = "|".join(
    f"Having thought about the kiln for a while I would say that it is {c}"
    for c in GIVEN.split("|")
)
