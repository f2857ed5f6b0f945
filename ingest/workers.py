"""Share work that holds the GIL among processes."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

WORKERS = min(os.cpu_count() or 1, 8)


def map_in_workers(function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Results come in order, and only a few wait in memory at a time."""
    running: deque[Future[Result]] = deque()
    for job in jobs:
        running.append(_pool().submit(function, job))
        if len(running) > 2 * WORKERS:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def stop_workers() -> None:
    if _pool.cache_info().currsize:
        _pool().shutdown(cancel_futures=True)
        _pool.cache_clear()


@cache
def _pool() -> ProcessPoolExecutor:
    # A fork would copy DuckDB's threads in whatever state they are in.
    return ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn"), _start_worker)


def _start_worker() -> None:
    gc.set_threshold(200_000, 20)  # the work makes many objects and next to no cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
