"""Bring Arrow tables back from worker processes. Compressing them costs less than piping them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pyarrow as pa

from .workers import Job, map_in_workers

Tables = dict[str, pa.Table]


def map_tables_in_workers(
    function: Callable[[Job], Tables], jobs: Iterable[Job]
) -> Iterator[Tables]:
    for packed in map_in_workers(partial(_run_and_pack, function), jobs):
        yield {name: _unpack(stream) for name, stream in packed.items()}


def _run_and_pack(function: Callable[[Job], Tables], job: Job) -> dict[str, pa.Buffer]:
    return {name: _pack(table) for name, table in function(job).items()}


def _pack(table: pa.Table) -> pa.Buffer:
    stream = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(stream, table.schema, options=options) as writer:
        writer.write_table(table)
    return stream.getvalue()


def _unpack(stream: pa.Buffer) -> pa.Table:
    return pa.ipc.open_stream(stream, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
