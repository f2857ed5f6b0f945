"""A progress bar on standard error."""

import sys
from typing import NoReturn

from tqdm import tqdm

_SHAPE = "{desc} {bar:20} {n_fmt}/{total_fmt} [{elapsed}]"
_SHAPE_WITHOUT_END = "{desc} {n_fmt} [{elapsed}]"


def progress_bar(title: str, total: int | None = 0, *, log_after: float = 60) -> "tqdm[NoReturn]":
    """A terminal gets it at once, and a log only after `log_after` seconds."""
    delay, interval = (0.5, 0.1) if sys.stderr.isatty() else (log_after, min(log_after, 15))
    shape = _SHAPE_WITHOUT_END if total is None else _SHAPE
    return tqdm(
        desc=title, total=total, bar_format=shape, leave=False, delay=delay, mininterval=interval
    )
