"""Read one input into rows. A file that fails becomes a problem, never an exception."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from . import readers
from .discovery import Input
from .options import ReadOptions, RunRule
from .readers import answers, truth
from .readers.results_tree.session import FORMAT_NAME, read_session
from .rows import InputError, Problem, Row, RunMember
from .source import RECORD_SUFFIXES, Format, Source, suffix_of
from .storage import LOCAL, Storage, cause_of

_NOT_TRUTH = (
    "No ground truth was found in this file. Each row needs a task_id and a 'Final answer', "
    "'ground_truth' or 'answer'; for other names, set 'keys' in tracemart.yml."
)


class Reading(NamedTuple):
    """`format` is None for a file that no reader recognises."""

    format: str | None
    rows: list[Row]


def read_input(
    found: Input, options: ReadOptions, reference_format: Format | None, storage: Storage = LOCAL
) -> Reading:
    try:
        reading = _read(found, options, reference_format, storage)
    except InputError as error:
        return Reading(None, [error.problem])
    except Exception as error:  # one odd file must not cost the user all the others
        message = (
            f"The file was skipped: reading it failed unexpectedly ({type(error).__name__}: "
            f"{error}). Check that it is complete, or add it to 'exclude' in tracemart.yml."
        )
        return Reading(None, [Problem(message)])
    if options.runs:
        _relabel(reading.rows, options.runs)
    return reading


def _read(
    found: Input, options: ReadOptions, reference_format: Format | None, storage: Storage
) -> Reading:
    if found.problem:
        return Reading(None, [found.problem])
    if found.session:
        trace: Source | InputError | None
        try:
            trace = _open(found, found.file, options, storage) if found.file else None
        except InputError as error:
            trace = error
        return Reading(FORMAT_NAME, list(read_session(found.session, trace)))
    is_reference = found.declared_as == "reference" or _is_named_as_reference(found.path)
    is_readable = is_reference or found.declared_as or suffix_of(found.path) in readers.SUFFIXES
    if found.file is None or not is_readable:
        return Reading(None, [])
    source = _open(found, found.file, options, storage)
    if is_reference:
        format = reference_format
    elif found.declared_as == "truth":
        format = truth.FORMAT
        if not format.recognises(source):
            return Reading(None, [*source.decoding_problems, Problem(_NOT_TRUTH)])
    else:
        format = readers.recognise(source)
    if format is None:
        return Reading(None, list(_why_unrecognised(source)))
    rows = list(format.read(source))
    return Reading(format.name, [*source.decoding_problems, *rows])


def _why_unrecognised(source: Source) -> list[Problem]:
    """A file with no records may well be a broken input. Most others are someone else's."""
    if source.suffix not in RECORD_SUFFIXES:
        return [Problem("The file is not what its extension says. Write it again, or remove it.")]
    if source.sample():
        return list(filter(None, [answers.why_not_answers(source)]))
    empty = Problem("The file holds no records. Write it again, or delete it.", severity="warning")
    return source.decoding_problems or ([] if source.records else [empty])


def _is_named_as_reference(path: str) -> bool:
    name = path.rpartition("/")[2].casefold()
    return name.startswith("reference_trajectory") and name.endswith((".yaml", ".yml"))


def _open(found: Input, file: str, options: ReadOptions, storage: Storage) -> Source:
    try:
        data = storage.read(file)
    except OSError as error:
        remedy = "Check that it exists and that you may read it."
        raise InputError(f"The file can't be read ({cause_of(error)}). {remedy}") from error
    return Source(found.path, data, options, is_declared=found.declared_as is not None)


def _relabel(rows: Iterable[Row], rules: tuple[RunRule, ...]) -> None:
    for row in rows:
        if not isinstance(row, RunMember):
            continue
        run = row.run
        for rule in (rule for rule in rules if run == rule.match or fnmatchcase(run, rule.match)):
            row.project = rule.project or row.project
            row.model = rule.model or row.model
            if rule.name:
                row.run, row.is_pooled = rule.name, True
