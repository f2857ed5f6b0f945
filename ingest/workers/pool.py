"""A pool of worker processes, for work that holds the GIL."""

import atexit
import gc
import multiprocessing
import os
import pickle
import shutil
import signal
import tempfile
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from tracemart.errors import TracemartError

from .garbage_collection import tune_garbage_collection

Job = TypeVar("Job")
Result = TypeVar("Result")

WORKERS = min(os.cpu_count() or 1, 8)

KILLED_FOR_MEMORY = (
    "most likely by the system for lack of memory. Free some memory, lower 'memory_limit' in "
    "tracemart.yml or split the largest input files, and build again."
)

_POOL_LOCK = threading.Lock()
_ENVIRONMENT = {
    # Workers must not import from the current folder, which may be a download.
    "PYTHONSAFEPATH": "1",
    # On import, NumPy would start a thread for each core, and they spin for a while.
    "OPENBLAS_NUM_THREADS": "1",
}


class WorkerKilled(TracemartError):
    exit_code = 1


class _Pool:
    """The workers and a folder for results. Half a result in a pipe would hang the executor."""

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="tracemart-", ignore_cleanup_errors=True)
        # A fork would copy DuckDB's threads in whatever state they are in.
        context = multiprocessing.get_context("spawn")
        self.executor = ProcessPoolExecutor(WORKERS, context, _start_worker, (self.folder.name,))


def map_in_workers(function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Yield the function's result for each job, in order. Only a few results wait at a time."""
    running: deque[Future[Path]] = deque()
    try:
        for job in jobs:
            with _pool_in_use() as pool:
                running.append(pool.executor.submit(_run_and_save, function, job, pool.folder.name))
            if len(running) > 2 * WORKERS:
                yield _take(running.popleft().result())
        while running:
            yield _take(running.popleft().result())
    except BrokenProcessPool:
        raise WorkerKilled(f"A worker process was killed, {KILLED_FOR_MEMORY}") from None


def start_workers(module: str) -> None:
    """Have the workers start and import a module, while this process prepares their jobs."""
    with _pool_in_use() as pool, suppress(BrokenProcessPool):  # the first real job reports it
        for _ in range(WORKERS):
            pool.executor.submit(_import, module)


def temporary_folder() -> tempfile.TemporaryDirectory[str]:
    """Return a folder for files that workers share. They remove it if this process is killed."""
    with _pool_in_use() as pool:
        return tempfile.TemporaryDirectory(dir=pool.folder.name, ignore_cleanup_errors=True)


def stop_workers() -> None:
    if _pool.cache_info().currsize:
        _pool().executor.shutdown(cancel_futures=True)
        _pool().folder.cleanup()
        _pool.cache_clear()


@contextmanager
def _pool_in_use() -> Iterator[_Pool]:
    """Yield the pool. Any worker that it starts meanwhile gets the workers' environment."""
    with _POOL_LOCK:  # DuckDB calls from several threads
        added = {name: value for name, value in _ENVIRONMENT.items() if not os.environ.get(name)}
        os.environ.update(added)
        try:
            yield _pool()
        finally:
            for name in added:
                del os.environ[name]


@cache
def _pool() -> _Pool:
    return _Pool()


def _run_and_save(function: Callable[[Job], object], job: Job, folder: str) -> Path:
    file = Path(folder, uuid.uuid4().hex)
    file.write_bytes(pickle.dumps(function(job), pickle.HIGHEST_PROTOCOL))
    # A few small cycles can hold on to much text, and the collector goes by counts of objects.
    gc.collect(1)
    return file


def _import(module: str) -> None:
    import_module(module)


def _take(file: Path) -> Any:
    saved = file.read_bytes()
    file.unlink()
    return pickle.loads(saved)


def _start_worker(folder: str) -> None:
    tune_garbage_collection()
    atexit.register(os._exit, 0)  # the parent would wait while each object is freed
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    threading.Thread(target=_exit_with_parent, args=(folder,), daemon=True).start()


def _exit_with_parent(folder: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)
