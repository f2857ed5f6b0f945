"""Batch sizes for reading and storing inputs. They change speed and memory, never the rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class BatchSizes:
    # A worker is given small files in jobs of this many bytes, and a big file in chunks.
    job_bytes: int = 2**21
    chunk_bytes: int = 2**22
    # Below this many jobs, starting the workers costs more than they save.
    jobs_for_workers: int = 5
    # This fills well over one and a half of a build's row groups with spans that have no text. With
    # emptier groups, DuckDB writes them all a second time to merge them.
    insert_bytes: int = 16 * 2**20


DEFAULT_BATCH_SIZES = BatchSizes()


def batched_by_size(
    items: Iterable[Item], size_of: Callable[[Item], int], batch_size: int
) -> Iterator[list[Item]]:
    """Yield the items in order, in lists that each end as soon as they reach `batch_size`."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= batch_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
