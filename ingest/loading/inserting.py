"""Insert rows into the raw tables from a thread, so that the workers never wait for it."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

import pyarrow as pa

from ..masking.tables import mask_tables
from ..workers.table_transfer import Tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Inserter(ThreadPoolExecutor):
    """Collects tables, and inserts them once they hold `batch_bytes`, one batch at a time.

    With a `mask_key`, secrets are masked. Call `flush` before any other use of the connection.
    """

    def __init__(
        self, connection: "DuckDBPyConnection", mask_key: bytes | None, batch_bytes: int
    ) -> None:
        super().__init__(max_workers=1)
        self._connection, self._mask_key, self._batch_bytes = connection, mask_key, batch_bytes
        self._waiting: list[Tables] = []
        self._waiting_bytes = 0
        self._inserting: Future[None] | None = None

    def add(self, tables: Tables) -> None:
        self._waiting.append(tables)
        self._waiting_bytes += sum(table.get_total_buffer_size() for table in tables.values())
        if self._waiting_bytes > self._batch_bytes:
            self._start_batch()

    def flush(self) -> None:
        self._start_batch()
        self._wait()

    def _start_batch(self) -> None:
        self._wait()
        if self._waiting:
            self._inserting = self.submit(self._insert, self._waiting)
            self._waiting, self._waiting_bytes = [], 0

    def _wait(self) -> None:
        if self._inserting:
            self._inserting.result()

    def _insert(self, batch: list[Tables]) -> None:
        tables = {name: pa.concat_tables(each[name] for each in batch) for name in batch[0]}
        if self._mask_key:
            tables = mask_tables(tables, self._mask_key)
        for name, rows in tables.items():
            if len(rows):
                # A registered table would stay in memory until the transaction ends.
                self._connection.from_arrow(rows).insert_into(f"raw.{name}")
