"""Run statements side by side. DuckDB plans each on one thread, and runs a small one on it too."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter

import duckdb

from tracemart.ingest import WORKERS
from tracemart.warehouse.reader import Connection

# All statements share one memory limit, so more at once would mostly make them spill.
_AT_ONCE = min(max(WORKERS, 2), 4)


def run_side_by_side(
    connection: Connection,
    run: Callable[[Connection, str], None],
    parents: Mapping[str, Iterable[str]],
) -> None:
    """Call `run` with a cursor and each name, once it has returned for that name's parents.

    A call that runs out of memory beside others is made again, and the rest then run one at a time.
    """
    order = TopologicalSorter({name: parents.keys() & own for name, own in parents.items()})
    order.prepare()
    [(database,)] = connection.execute("select current_database()").fetchall()
    idle = [connection.cursor().execute(f"use {database}") for _ in range(_AT_ONCE)]
    ready: list[str] = []
    running: dict[Future[None], tuple[Connection, str, int]] = {}
    at_once = _AT_ONCE
    with ThreadPoolExecutor(at_once) as threads:
        try:
            while order.is_active():
                ready += order.get_ready()
                while ready and len(running) < at_once:
                    cursor, name = idle.pop(), ready.pop(0)
                    running[threads.submit(run, cursor, name)] = cursor, name, at_once
                for finished in wait(running, return_when=FIRST_COMPLETED).done:
                    cursor, name, started_among = running.pop(finished)
                    idle.append(cursor)
                    if started_among > 1 and _is_for_memory(finished.exception()):
                        ready, at_once = [name, *ready], 1
                    else:
                        finished.result()
                        order.done(name)
        finally:
            for cursor, _, _ in running.values():
                cursor.interrupt()
            for cursor in idle:
                cursor.close()


def _is_for_memory(error: BaseException | None) -> bool:
    return error is not None and isinstance(error.__cause__ or error, duckdb.OutOfMemoryException)
