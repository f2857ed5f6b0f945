"""The sizes in which inputs are read and stored. They change speed and memory, never the rows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BatchSizes:
    # A worker is given small files in jobs of this many bytes, and a big file in chunks.
    job_bytes: int = 2**19
    chunk_bytes: int = 2**22
    # Below this many jobs, starting the workers costs more than they save.
    jobs_for_workers: int = 16
    insert_bytes: int = 2**26


DEFAULT_BATCH_SIZES = BatchSizes()
