"""Parse Parquet into records, within a limit on the size of the decoded values."""

from collections.abc import Iterator
from typing import Any

from ..limits import MAX_FILE_BYTES, require_table_size
from ..rows import InputError
from .record import Record

_BATCH_ROWS = 65_536
_BATCH_BYTES = 2**24


def parse_parquet(data: bytes) -> list[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        _require_size(data, file.metadata)
        table = file.read()
        # Python's datetime has no nanoseconds.
        schema = pa.schema(
            field.with_type(pa.timestamp("us", field.type.tz))
            if pa.types.is_timestamp(field.type)
            else field
            for field in table.schema
        )
        rows = table.cast(schema, safe=False).to_pylist()
    except MemoryError:  # Arrow's is an ArrowException too, but says nothing of the file
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"Not a readable Parquet file ({error}). Write it again.") from error
    return [Record(number, row) for number, row in enumerate(rows, 1)]


def _require_size(data: bytes, metadata: Any) -> None:
    """Raise InputError if the decoded table would be too large."""
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    chunks = [
        (number, index, group.column(index))
        for number, group in enumerate(groups)
        for index in range(group.num_columns)
    ]
    cells = sum(chunk.num_values for _, _, chunk in chunks)
    require_table_size(sum(group.total_byte_size for group in groups), cells)
    # The stated sizes count a repeated value once, so texts are measured before they are read.
    # No value is longer than its chunk, which spares small files that work.
    at_most = sum(chunk.num_values * chunk.total_uncompressed_size for _, _, chunk in chunks)
    if at_most <= MAX_FILE_BYTES:
        return
    size = 0
    for part in _decoded_sizes(data, metadata, chunks):
        require_table_size(size := size + part, cells)


def _decoded_sizes(data: bytes, metadata: Any, chunks: list[tuple[int, int, Any]]) -> Iterator[int]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    for number, index, chunk in chunks:
        if chunk.physical_type != "BYTE_ARRAY":
            yield chunk.num_values * (metadata.schema.column(index).length or 8)
            continue
        # Read as a dictionary, repeats are not written out. Arrow can't do so for JSON or for delta
        # encodings, so those are read a few rows at a time.
        is_json = metadata.schema.column(index).logical_type.type == "JSON"
        if is_json or any(encoding.startswith("DELTA") for encoding in chunk.encodings):
            rows, dictionaries = max(_BATCH_BYTES // (chunk.total_uncompressed_size + 1), 16), []
        else:
            rows, dictionaries = _BATCH_ROWS, [index]
        file = pq.ParquetFile(
            pa.BufferReader(data), metadata=metadata, read_dictionary=dictionaries
        )
        for batch in file.reader.iter_batches(
            min(rows, _BATCH_ROWS), [number], column_indices=[index]
        ):
            yield sum(map(_text_bytes, batch.columns))


def _text_bytes(array: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if isinstance(array, pa.DictionaryArray):
        lengths = pc.binary_length(array.dictionary).take(array.indices)
        return int(pc.sum(lengths).as_py() or 0)
    if isinstance(array, pa.StructArray):
        return sum(map(_text_bytes, array.flatten()))
    if isinstance(array, pa.ExtensionArray):
        return _text_bytes(array.storage)
    return _text_bytes(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)
