"""Mask the secrets in every text column of the raw tables, whichever reader filled it."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ..loading.batch_sizes import batched_by_size
from ..workers.table_transfer import Tables
from .masks import Masked, find_secrets

# These are paths or our own digests. Rows are found, and runs are named, by them as they are.
_NEVER_MASKED = frozenset(
    {
        *("path", "folders", "stamp", "run", "run_source", "wider_run", "wider_source"),
        *("session_id", "conversation_id", "reply_digest", "content_digest", "plain_path"),
    }
)
# Texts are searched this many bytes at a time. Copies of all at once cost more than the search.
_BYTES = 2**22


def mask_tables(tables: Tables, key: bytes) -> Tables:
    """Return the tables with masks for secrets. The table `masks` says which file had which."""
    masked: dict[str, Masked] = {}
    affected: set[tuple[str, str]] = set()
    for batch in batched_by_size(_distinct_texts(tables), lambda piece: piece[1].nbytes, _BYTES):
        if secrets := find_secrets(pa.concat_arrays([texts for _, texts in batch]), key):
            masked |= secrets
            hits = pa.array(list(secrets), pa.large_binary())
            affected.update(at for at, texts in batch if pc.any(pc.is_in(texts, hits)).as_py())
    if not masked:
        return tables
    originals = pa.array(list(masked), pa.string())
    tables = dict(tables)
    found: set[tuple[str, str]] = set()
    for name, column in affected:
        table = tables[name]
        values = _replaced(table[column], table["path"], masked, originals, found)
        tables[name] = table.set_column(table.column_names.index(column), column, values)
    rows = [{"path": path, "mask": mask} for path, mask in sorted(found)]
    return tables | {"masks": pa.Table.from_pylist(rows, tables["masks"].schema)}


def _distinct_texts(tables: Tables) -> Iterator[tuple[tuple[str, str], pa.Array]]:
    """Yield each table's and column's name with some of its texts, until all have come."""
    for name, table in tables.items():
        for column in _text_columns(table):
            chunks = _texts_in(table[column]).chunks
            for some in batched_by_size(chunks, pa.Array.get_total_buffer_size, _BYTES):
                texts = pc.unique(pa.chunked_array(some)).drop_null()
                yield (name, column), texts.cast(pa.large_binary())


def _text_columns(table: pa.Table) -> Iterator[str]:
    for field in table.schema if len(table) else ():
        if field.type in (pa.string(), pa.list_(pa.string())) and field.name not in _NEVER_MASKED:
            yield field.name


def _texts_in(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column if column.type == pa.string() else pc.list_flatten(column)


def _replaced(
    column: pa.ChunkedArray,
    paths: pa.ChunkedArray,
    masked: dict[str, Masked],
    originals: pa.Array,
    found: set[tuple[str, str]],
) -> pa.Array:
    """Return the column with its secrets masked, and add each path and mask to `found`."""
    values = column.combine_chunks()
    if values.type != pa.string():
        owners = paths.take(pc.list_parent_indices(values))
        items = _replaced(pa.chunked_array([values.flatten()]), owners, masked, originals, found)
        return pa.ListArray.from_arrays(values.offsets, items, mask=values.is_null())
    results = list(masked.values())
    places = pc.index_in(values, originals)
    hits = pa.table({"path": paths, "place": places}).drop_null().to_pydict()
    for path, place in zip(hits["path"], hits["place"], strict=True):
        found.update((path, mask) for mask in results[place].masks)
    return pc.coalesce(pa.array([text for text, _ in results], pa.string()).take(places), values)
