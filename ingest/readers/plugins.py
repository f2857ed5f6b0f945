"""Reader plugins, which other packages add through the entry point group `tracemart.readers`."""

import hashlib
import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from ..rows import Answer, InputError, Problem, Row, Task
from ..source import Format, Source

ENTRY_POINT_GROUP = "tracemart.readers"


class Plugins(NamedTuple):
    """The installed readers. `version` changes with any, and `problems` has those not loaded."""

    formats: tuple[Format, ...]
    version: str
    problems: dict[str, Problem]


@cache
def installed_plugins() -> Plugins:
    formats, versions, problems = [], [], {}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            format = entry.load()
            _check_format(format, entry)
            formats.append(replace(format, read=partial(_read, format)))
        except (Exception, SystemExit) as error:
            problems[f"(reader {entry.name})"] = Problem(
                f"The reader can't be loaded ({type(error).__name__}: {error}), so its files were "
                "not read. Mend or uninstall its package."
            )
        versions.append(_version_of(entry))
    return Plugins(tuple(formats), repr(versions), problems)


def _check_format(format: object, entry: EntryPoint) -> None:
    if not isinstance(format, Format):
        raise TypeError(f"{entry.value} is not a Format")
    # Every file is checked against the suffixes, so wrong ones would cost the user all files.
    suffixes: Any = format.suffixes
    if not isinstance(suffixes, set | frozenset | list | tuple) or not all(
        isinstance(suffix, str) and suffix.startswith(".") for suffix in suffixes
    ):
        raise TypeError("its suffixes must be a set such as {'.log'}")


def _version_of(entry: EntryPoint) -> tuple[str, str | None, str | None]:
    # Someone who is writing a reader edits its module without raising the version.
    file = getattr(sys.modules.get(entry.module), "__file__", None)
    is_file = file is not None and Path(file).is_file()
    digest = hashlib.sha256(Path(str(file)).read_bytes()).hexdigest() if is_file else None
    return entry.value, entry.dist.version if entry.dist else None, digest


def claims(format: Format, source: Source, failures: list[Problem]) -> bool:
    """Return whether a plugin recognises the file. If it raises, warn and let others try."""
    try:
        return source.suffix in format.suffixes and bool(format.recognises(source))
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        message = (
            f"The reader '{format.name}' failed while checking whether the file is its own "
            f"({type(error).__name__}: {error}). Report that to its authors."
        )
        failures.append(Problem(message, severity="warning"))
        return False


def _read(format: Format, source: Source) -> list[Row]:
    try:
        rows = list(format.read(source))
        cause = next(mistakes_in(rows), None)
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
    if cause:
        raise InputError(
            f"The file was skipped: the reader '{format.name}' failed on it ({cause}). Report "
            "that to its authors, or add the file to 'exclude' in tracemart.yml."
        )
    return rows


def mistakes_in(rows: list[Row]) -> Iterator[str]:
    for row in rows:
        yield from _wrong_types(row, Row, "a row")
    answers = [row.row_index for row in rows if isinstance(row, Answer)]
    tasks = [(row.dataset, row.task_id) for row in rows if isinstance(row, Task)]
    for keys, what in ((answers, "answers have one row_index"), (tasks, "tasks have one id")):
        if len(set(keys)) < len(keys):
            yield f"two {what}"


def _wrong_types(value: Any, hint: Any, place: str) -> Iterator[str]:
    origin, arguments = get_origin(hint), get_args(hint)
    options = arguments if origin in (Union, UnionType) else (hint,)
    fitting = next((option for option in options if _is_of(value, option)), None)
    parts: Iterable[tuple[Any, Any, str]] = ()
    if fitting is None:
        yield f"{place} can't be {value!r:.40}"
    elif is_dataclass(value):
        hints, owner = _hints_of(type(value)), type(value).__name__
        parts = (
            (getattr(value, f.name), hints[f.name], f"{owner}.{f.name}") for f in fields(value)
        )
    elif isinstance(value, list | dict):
        groups = zip(
            (value, value.values()) if isinstance(value, dict) else [value],
            get_args(fitting),
            strict=True,
        )
        parts = ((item, kind, f"an item of {place}") for items, kind in groups for item in items)
    for part in parts:
        yield from _wrong_types(*part)


def _is_of(value: Any, hint: Any) -> bool:
    if get_origin(hint) is Literal:
        return value in get_args(hint)
    if hint in (int, float):
        is_number = isinstance(value, int | hint) and not isinstance(value, bool)
        return is_number and (isinstance(value, int) or math.isfinite(value))
    return (
        type(value) is hint if is_dataclass(hint) else isinstance(value, get_origin(hint) or hint)
    )


_hints_of: Any = cache(get_type_hints)
