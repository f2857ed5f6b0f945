"""Hold back Python's garbage collector. A build makes many objects, and next to no cycles."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def tune_garbage_collection() -> None:
    """Keep the collector from walking the same objects again and again, and at the exit."""
    gc.set_threshold(200_000, 20)
    atexit.register(gc.freeze)


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
