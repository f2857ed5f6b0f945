"""Send Arrow tables back from workers, compressed, which costs less than copying them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pyarrow as pa

from .pool import Job, map_in_workers

Tables = dict[str, pa.Table]
PackedTables = dict[str, pa.Buffer]


def map_tables_in_workers(
    function: Callable[[Job], Tables], jobs: Iterable[Job]
) -> Iterator[Tables]:
    return map(unpack_tables, map_in_workers(partial(_run_and_pack, function), jobs))


def pack_tables(tables: Tables) -> PackedTables:
    return {name: _pack(table) for name, table in tables.items()}


def unpack_tables(packed: PackedTables) -> Tables:
    return {name: _unpack(stream) for name, stream in packed.items()}


def _run_and_pack(function: Callable[[Job], Tables], job: Job) -> PackedTables:
    return pack_tables(function(job))


def _pack(table: pa.Table) -> pa.Buffer:
    stream = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(stream, table.schema, options=options) as writer:
        writer.write_table(table)
    return stream.getvalue()


def _unpack(stream: pa.Buffer) -> pa.Table:
    return pa.ipc.open_stream(stream, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
