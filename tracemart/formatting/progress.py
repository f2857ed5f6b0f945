"""A progress bar on standard error."""

from typing import NoReturn

from tqdm import tqdm

_SHAPE = "{desc} {bar:20} {n_fmt}/{total_fmt} [{elapsed}]"
_SHAPE_WITHOUT_END = "{desc} {n_fmt} [{elapsed}]"


def progress_bar(title: str, total: int | None = 0) -> "tqdm[NoReturn]":
    """Return a bar that shows only on a terminal, which is what `disable=None` means to tqdm."""
    shape = _SHAPE_WITHOUT_END if total is None else _SHAPE
    return tqdm(desc=title, total=total, bar_format=shape, leave=False, delay=0.5, disable=None)
