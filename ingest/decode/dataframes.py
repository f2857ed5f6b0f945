"""Read the rows of a pandas dataframe saved as one JSON object, in any of its orientations."""

from collections.abc import Iterable
from typing import Any

from .tables import is_content_column, is_known_column, is_task_column
from .values import as_label, squash

_SPLIT_KEYS = frozenset({"columns", "index", "data", "index_names", "column_names"})
_OWN_IDS = ("taskid", "contextspanid")


class FrameRow(dict[str, Any]):
    """A row with its label in the frame's index, which pandas writes without the index's name."""

    label: str | None = None
    # The label is a key that the file's author chose, and not perhaps a position.
    is_key: bool = False


def with_cells(row: dict[str, Any], cells: dict[str, Any]) -> dict[str, Any]:
    """Return other cells as a row with this one's label, if it has one."""
    if not isinstance(row, FrameRow):
        return cells
    return labelled_row(row.label, cells.items(), is_key=row.is_key)


def name_in_index(row: object) -> str | None:
    """Return a row's index label, unless it is a number, which may be only its position."""
    if not isinstance(row, FrameRow):
        return None
    label = row.label
    return None if label is None or (label.isdecimal() and not row.is_key) else label


def dataframe_rows(table: dict[str, Any]) -> list[Any] | None:
    """Return a dataframe's rows, or None for any other object, such as an answer or a trace."""
    schema, columns, data = table.get("schema"), table.get("columns"), table.get("data")
    if isinstance(data, list) and isinstance(schema, dict) and "fields" in schema:
        return data
    if isinstance(data, list) and isinstance(columns, list) and table.keys() <= _SPLIT_KEYS:
        return _from_split(columns, table.get("index"), data)
    if table and all(isinstance(member, list) for member in table.values()):
        return _from_lists(table)
    if not table or not all(isinstance(member, dict) and member for member in table.values()):
        return None
    inner = list(dict.fromkeys(key for member in table.values() for key in member))
    members = list(table.values())
    shared = [key for key in members[0] if all(key in member for member in members)]
    is_regular = len(shared) == len(inner)
    has_chats = "messages" in table and all(label.isdecimal() for label in inner)
    if has_chats or _are_rows(inner, list(table), is_regular):
        return [
            labelled_row(label, ((name, cells.get(label)) for name, cells in table.items()))
            for label in inner
        ]
    if _are_rows(list(table), shared, is_regular):
        return [labelled_row(label, row.items()) for label, row in table.items()]
    return None


def _are_rows(labels: list[str], columns: list[str], is_regular: bool) -> bool:
    """Return whether `labels` name rows. Only the names tell these two orientations apart."""
    if all(label.isdecimal() for label in labels):
        return any(map(is_known_column, columns))
    if not any(
        is_task_column(name) or is_content_column(name) or squash(name).endswith("id")
        for name in columns
    ):
        return False
    has_own_id = any(squash(name) in _OWN_IDS for name in columns)
    if any(is_task_column(label) or is_content_column(label) for label in labels):
        return False
    if len(labels) == 1:
        return has_own_id
    return is_regular or has_own_id or any(map(is_content_column, columns))


def _from_split(columns: list[Any], index: Any, data: list[Any]) -> list[Any]:
    names = list(map(str, columns))
    labels = index if isinstance(index, list) and len(index) == len(data) else [None] * len(data)
    return [
        labelled_row(as_label(label), zip(names, cells, strict=True))
        if isinstance(cells, list) and len(cells) == len(names)
        else cells
        for label, cells in zip(labels, data, strict=True)
    ]


def _from_lists(table: dict[str, list[Any]]) -> list[Any] | None:
    """Return the rows of a list for each column, as from `to_dict("list")` or Hugging Face."""
    tasks = [cell for name in table if is_task_column(name) for cell in table[name]]
    is_even = len({len(cells) for cells in table.values()}) == 1
    if not tasks or not is_even or any(isinstance(cell, dict | list) for cell in tasks):
        return None
    return [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]


def labelled_row(
    label: str | None, cells: Iterable[tuple[str, Any]], *, is_key: bool = False
) -> FrameRow:
    row = FrameRow(cells)
    row.label, row.is_key = label, is_key
    return row
