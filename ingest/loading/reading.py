"""Read one input into rows. A file that fails becomes a problem, never an exception."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from .. import readers
from ..decode.archives import ZIP, unread_archive
from ..discovery.inputs import Input
from ..discovery.recordings import MARK_FORMAT, is_mark, problem_of_mark
from ..limits import TooLargeError
from ..normalising.calls import describe_calls
from ..normalising.copies import set_digests
from ..normalising.grouping import assign_runs
from ..normalising.names import name_cleaner
from ..normalising.patterns import PatternTooSlow
from ..normalising.plausibility import drop_implausible
from ..normalising.texts import prepare_texts
from ..options import ReadOptions
from ..readers.answer_files import answers, side_files, truth
from ..readers.results_tree.columnar_tree import ColumnarSession
from ..readers.results_tree.session import FORMAT_NAME, read_session
from ..readers.toolkit.endings import note_if_ended_by_outage
from ..readers.toolkit.placeholders import drop_hidden_arguments
from ..rows import InputError, Problem, Row, Session
from ..source import RECORD_SUFFIXES, Format, Source, suffix_of
from ..storage.local import LOCAL, Storage, cause_of
from .zipped_source import unzipped

_NOT_TRUTH = (
    "No ground truth was found in this file. Each row needs a task_id and a 'Final answer', "
    "'ground_truth' or 'answer'; for other names, set 'keys' in tracemart.yml."
)
_OUT_OF_MEMORY = (
    "The file was skipped: there was not enough memory to read it. Free some memory and build "
    "again, or split the file."
)


class ReadResult(NamedTuple):
    """An input's rows and its format, which is None if no reader recognises the file."""

    format: str | None
    rows: list[Row]
    # The failure may be transient, so the file is read again even if it doesn't change.
    should_retry: bool = False


def read_input(
    found: Input,
    options: ReadOptions,
    reference_format: Format | None,
    storage: Storage = LOCAL,
    on_tree: Callable[[ColumnarSession], None] = ColumnarSession.expand,
) -> ReadResult:
    try:
        reading = _read(found, options, reference_format, storage)
    except InputError as error:
        if found.not_streamed and isinstance(error, TooLargeError):
            cause, is_transient = found.not_streamed
            message = f"{error} It can't be read line by line instead ({cause})."
            return ReadResult(None, [Problem(message)], is_transient)
        return ReadResult(None, [error.problem], _is_transient(error))
    except MemoryError:
        return ReadResult(None, [Problem(_OUT_OF_MEMORY)], should_retry=True)
    except PatternTooSlow:
        raise
    except Exception as error:  # one odd file must not cost the user all the others
        return unexpected_failure(error)
    if not found.session or options.runs:
        assign_runs(found.path, reading.rows, options.runs)
    if reading.rows and isinstance(last := reading.rows[-1], ColumnarSession):
        on_tree(last)
    finish_rows(found.path, reading.rows, options)
    return reading


def may_be_read(found: Input) -> bool:
    """Return whether the input will be opened. Of any other, only the name is stored."""
    if found.file is None:
        return False
    is_known = found.session or found.declared_as or found.bundle or _is_reference(found)
    return bool(is_known) or suffix_of(found.path) in (*readers.suffixes(), ZIP)


def finish_rows(path: str | None, rows: list[Row], options: ReadOptions) -> None:
    """Do what every reader's rows need. The texts come last, since the rest reads them."""
    rows.extend(drop_implausible(rows))
    clean_name = name_cleaner(options.name_rules)
    for row in rows:
        if isinstance(row, Session):
            note_if_ended_by_outage(row)
            drop_hidden_arguments(row.spans)
            describe_calls(row, clean_name)
    if path is not None:  # Rows of no file have no copies.
        set_digests(path, rows)
    prepare_texts(rows, keep_content=options.content)


def unexpected_failure(error: Exception) -> ReadResult:
    message = (
        f"The file was skipped: reading it failed unexpectedly ({type(error).__name__}: "
        f"{error}). Check that it is complete, or add it to 'exclude' in tracemart.yml."
    )
    return ReadResult(None, [Problem(message)])


def _read(
    found: Input, options: ReadOptions, reference_format: Format | None, storage: Storage
) -> ReadResult:
    if found.problem:
        return ReadResult(None, [found.problem])
    if found.session:
        trace: Source | InputError | None
        try:
            trace = _open(found, found.file, options, storage) if found.file else None
        except InputError as error:
            trace = error
        return ReadResult(
            FORMAT_NAME, list(read_session(found.session, trace)), _is_transient(trace)
        )
    if archive := unread_archive(found.path):
        return ReadResult(None, [archive])
    if found.file and is_mark(found.path):
        mark = _open(found, found.file, options, storage)
        return ReadResult(MARK_FORMAT, [problem_of_mark(found.path, mark.text)])
    if found.file is None or not may_be_read(found):
        return ReadResult(None, [])
    source = unzipped(_open(found, found.file, options, storage))
    if isinstance(source, Problem):
        return ReadResult(
            None, [replace(source, severity="error") if found.declared_as else source]
        )
    failures: list[Problem] = []
    companions = _Companions(
        found, lambda path, file: _open(Input(path, file), file, options, storage)
    )
    source.companions = companions.below()
    if _is_reference(found):
        format = reference_format
    elif found.declared_as == "truth":
        format = truth.FORMAT
        if not format.recognises(source):
            return ReadResult(None, [*source.decoding_problems, Problem(_NOT_TRUTH)])
    else:
        format = readers.recognise(source, failures, found.bundle)
    if found.hidden_members and (format is None or format.name != found.bundle):
        failures.append(_not_a_bundle(found))
    if format is None:
        return ReadResult(None, [*failures, *_why_unrecognised(source)])
    rows = list(format.read(source))
    problems = [*failures, *source.decoding_problems, *companions.problems()]
    return ReadResult(format.name, [*problems, *rows])


def _not_a_bundle(found: Input) -> Problem:
    message = (
        f"The names here are those that {found.bundle} writes, but this file is not of its form, "
        f"so these were not read: {', '.join(found.hidden_members[:5])}. Mend or rename this file."
    )
    return Problem(message, severity="warning")


def _is_transient(error: object) -> bool:
    return isinstance(error, InputError) and isinstance(error.__cause__, OSError | MemoryError)


def _why_unrecognised(source: Source) -> list[Problem]:
    """Return the problems of a file that no reader took, if it seems a broken input of ours."""
    if not any(source.suffix in format.suffixes for format in readers.FORMATS):
        return []  # only another package's reader had a look at it
    if source.suffix not in RECORD_SUFFIXES:
        return [Problem("The file is not what its extension says. Write it again, or remove it.")]
    if source.sample():
        is_quiet = side_files.needs_no_results(source)
        return [] if is_quiet else list(filter(None, [answers.why_not_answers(source)]))
    if source.decoding_problems:
        return [] if side_files.is_named_as_side_file(source) else source.decoding_problems
    empty = Problem("The file holds no records. Write it again, or delete it.", severity="warning")
    return [] if source.records or side_files.needs_no_results(source) else [empty]


def _is_reference(found: Input) -> bool:
    name = found.path.rpartition("/")[2].casefold()
    is_so_named = name.startswith("reference_trajectory") and name.endswith((".yaml", ".yml"))
    return is_so_named or found.declared_as == "reference"


def _open(found: Input, file: str, options: ReadOptions, storage: Storage) -> Source:
    try:
        data = storage.read(file)
    except OSError as error:
        remedy = "Check that it exists and that you may read it."
        raise InputError(f"The file can't be read ({cause_of(error)}). {remedy}") from error
    return Source(found.path, data, options, is_declared=found.declared_as is not None)


class _Companions:
    """A bundle's other files, opened on demand. `open_file` takes a workspace path and a file."""

    def __init__(self, lead: Input, open_file: Callable[[str, str], Source]) -> None:
        self._folder = posixpath.dirname(lead.path)
        self._files = dict(lead.companions)
        self._open_file = open_file
        self._opened: dict[str, Source] = {}

    def below(self, prefix: str = "") -> Mapping[str, Callable[[], Source]]:
        names = (name for name in self._files if name.startswith(prefix))
        return {name.removeprefix(prefix): partial(self._open, name) for name in names}

    def problems(self) -> Iterator[Problem]:
        for name, source in self._opened.items():
            yield from (problem.within(name) for problem in source.decoding_problems)

    def _open(self, name: str) -> Source:
        if name not in self._opened:
            path = posixpath.normpath(posixpath.join(self._folder, name))
            try:
                source = self._opened[name] = self._open_file(path, self._files[name])
                source.data  # noqa: B018  # unpack it here, so that a fault names this file
            except InputError as error:
                raise InputError(error.problem.within(name).message) from error.__cause__
            if name.endswith(".jsonl"):  # a session's log may have logs of its subagents
                folder = name.rpartition("/")[0]
                source.companions = self.below(folder and f"{folder}/")
        return self._opened[name]
