"""A progress bar on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

Advance = Callable[[int], object]


@contextmanager
def progress(title: str, total: int | None) -> Iterator[Advance]:
    # In a terminal the bar starts at once; a log gets it only when the wait is a long one.
    delay, interval = (0, 0.1) if sys.stderr.isatty() else (5, 5)
    with tqdm(
        desc=title, total=total, unit="", leave=False, delay=delay, mininterval=interval
    ) as bar:
        yield bar.update
