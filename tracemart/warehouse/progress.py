"""A build's progress bar."""

import sys
from typing import NoReturn

from tqdm import tqdm

_SHAPE = "{desc} {bar:20} {n_fmt}/{total_fmt} [{elapsed}]"


def progress_bar(title: str) -> "tqdm[NoReturn]":
    """A terminal gets it at once, and a log only when the work is long."""
    delay, interval = (0.5, 0.1) if sys.stderr.isatty() else (60, 15)
    return tqdm(
        desc=title, total=0, bar_format=_SHAPE, leave=False, delay=delay, mininterval=interval
    )
