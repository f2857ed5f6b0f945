"""Find a workspace's inputs, without opening them."""

import os
import unicodedata
from collections import deque
from fnmatch import fnmatchcase
from operator import attrgetter
from pathlib import Path
from typing import Literal, NamedTuple

from .options import ReadOptions, SuccessRule
from .readers import SUFFIXES
from .readers.results_tree.session import SessionFolder
from .rows import Problem
from .source import suffix_of

EXPORT_MANIFEST = ".tracemart-export"
TRACE_FILE = "execution_path.md"
SESSIONS_FOLDER = "test_results"

_NEVER_INPUT = frozenset({"__pycache__", "__MACOSX", "node_modules", "dbt_packages", "Thumbs.db"})
_HIDDEN_OR_OURS = (
    ".",
    "~$",
    "tracemart.yml",
    "tracemart.yaml",
    "tracemart.duckdb",
    "tracemart_history.jsonl",
)

Role = Literal["truth", "reference"]
Entries = list[os.DirEntry[str]]


class Input(NamedTuple):
    """A file, or a session folder with its trace file. `stamp` changes with the content."""

    path: str
    file: str | None
    stamp: str = ""
    size: int = 0
    session: SessionFolder | None = None
    declared_as: Role | None = None
    problem: Problem | None = None


class _Run(NamedTuple):
    name: str
    project: str
    model: str
    rule: SuccessRule


def discover(workspace: Path, options: ReadOptions) -> list[Input]:
    walk = _Walk(workspace.resolve(), options)
    walk.run()
    walk.declare("truth", options.truth)
    walk.declare("reference", options.references)
    return sorted(walk.inputs.values(), key=lambda found: found.path)


class _Walk:
    def __init__(self, root: Path, options: ReadOptions) -> None:
        self.root = root
        self._prefix = str(root).rstrip(os.sep) + os.sep
        self.options = options
        self.inputs: dict[str, Input] = {}
        self._folders = deque([root])
        self._seen: set[str] = set()
        self._projects: set[str] = set()
        self._unclear: list[tuple[Path, Entries]] = []

    def run(self) -> None:
        while self._folders or self._unclear:
            if self._folders:
                self._visit(self._folders.popleft())
            else:
                self._settle(*self._unclear.pop())

    def declare(self, role: Role, names: tuple[str, ...]) -> None:
        for name in names:
            file = Path(os.path.normpath(self.root / name))
            path = self._relative(file)
            self.inputs[path] = Input(path, str(file), *_stamp(file, role), declared_as=role)

    def _visit(self, folder: Path) -> None:
        if (real := os.path.realpath(folder)) in self._seen:
            return
        self._seen.add(real)
        entries = self._list(folder)
        if folder.name.casefold() == SESSIONS_FOLDER:
            if any(self._looks_like_session(entry, folder.parent.name) for entry in entries):
                self._add_sessions(folder, entries)
            else:
                self._unclear.append((folder, entries))
        elif _named(entries, TRACE_FILE):
            self._add_session(self._run_at(folder.parent, in_tree=False), folder, entries)
            self._add_entries([e for e in entries if e.name.startswith("reference_trajectory")])
        else:
            self._add_entries(entries)

    def _settle(self, folder: Path, entries: Entries) -> None:
        """A test_results folder with no trace or report: all crashed, or just a folder of data."""
        files = (file for entry in entries if _is_folder(entry) for file in self._list(entry))
        holds_data = any(suffix_of(file.name) in SUFFIXES for file in files)
        if folder.parent.name in self._projects or not holds_data:
            self._add_sessions(folder, entries)
        else:
            self._add_entries(entries)

    def _looks_like_session(self, entry: os.DirEntry[str], project: str) -> bool:
        inside = self._list(entry) if _is_folder(entry) else []
        reports = self.options.success_rule(_clean(project)).folder.split("/")[0]
        return bool(_named(inside, TRACE_FILE) or _named(inside, reports))

    def _add_entries(self, entries: Entries) -> None:
        for entry in reversed(entries):
            if not _is_folder(entry):
                path = self._relative(entry)
                self.inputs[path] = Input(path, entry.path, *_stamp(entry))
            elif entry.is_symlink():
                # Links wait their turn, so that a folder goes by its own name and not by `latest`.
                self._folders.append(Path(entry))
            else:
                self._folders.appendleft(Path(entry))

    def _add_sessions(self, folder: Path, entries: Entries) -> None:
        self._projects.add(folder.parent.name)
        self._add_entries([entry for entry in entries if not _is_folder(entry)])
        run = self._run_at(folder.parent, in_tree=True)
        for entry in filter(_is_folder, entries):
            if not entry.is_symlink() or Path(entry).resolve().parent != folder.resolve():
                self._add_session(run, entry, self._list(entry))

    def _run_at(self, folder: Path, *, in_tree: bool) -> _Run:
        project, model = _clean(folder.name), _clean(folder.parent.name)
        is_inside = folder != self.root and folder.is_relative_to(self.root)
        name = self._relative(folder) if is_inside else f"{model}/{project}"
        return _Run(
            name, project, model if in_tree else project, self.options.success_rule(project)
        )

    def _add_session(self, run: _Run, folder: Path | os.DirEntry[str], entries: Entries) -> None:
        reports = self._count_reports(entries, run.rule)
        path, name = self._relative(folder), _clean(folder.name)
        session = SessionFolder(path, name, *run[:3], reports, run.rule.min_files)
        facts = f"{reports} {run.model}/{run.project}"
        if trace := _named(entries, TRACE_FILE):
            found = Input(self._relative(trace), trace.path, *_stamp(trace, facts), session)
        else:
            found = Input(path, None, facts, session=session)
        self.inputs.setdefault(found.path, found)

    def _count_reports(self, entries: Entries, rule: SuccessRule) -> int:
        for name in rule.folder.split("/"):
            if name not in ("", "."):
                folder = _named(entries, name)
                entries = self._list(folder) if folder and _is_folder(folder) else []
        pattern = rule.pattern.casefold()
        names = [entry.name.casefold() for entry in entries if not _is_folder(entry)]
        return sum([fnmatchcase(name, pattern) for name in names if name != TRACE_FILE])

    def _list(self, folder: os.PathLike[str]) -> Entries:
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
            left_out = _names_left_out(entries)
        except OSError as error:
            path = self._relative(folder)
            message = f"The folder can't be read ({error.strerror}). Check its permissions."
            self.inputs[path] = Input(path, None, message, problem=Problem(message))
            return []
        return [entry for entry in entries if entry.name not in left_out and self._is_input(entry)]

    def _is_input(self, entry: os.DirEntry[str]) -> bool:
        if entry.name in _NEVER_INPUT or entry.name.startswith(_HIDDEN_OR_OURS):
            return False
        return not self.options.exclude or not any(
            fnmatchcase(name, pattern.rstrip("/"))
            for pattern in self.options.exclude
            for name in (entry.name, self._relative(entry))
        )

    def _relative(self, path: os.PathLike[str]) -> str:
        # Plain text, since pathlib would take longer than the walk itself.
        inside = os.fspath(path).removeprefix(self._prefix)
        return _clean(inside.replace(os.sep, "/"))


def _names_left_out(entries: Entries) -> set[str]:
    """A virtual environment, dbt's output and our own exports are never input."""
    by_name = {entry.name: entry for entry in entries}
    if "pyvenv.cfg" in by_name or "conda-meta" in by_name:
        return set(by_name)
    left_out = {"target"} if "dbt_project.yml" in by_name else set()
    if manifest := by_name.get(EXPORT_MANIFEST):
        left_out.update(Path(manifest).read_text("utf-8", errors="replace").splitlines())
    return left_out


def _named(entries: Entries, name: str) -> os.DirEntry[str] | None:
    name = name.casefold()
    for entry in entries:
        if entry.name.casefold() == name:
            return entry
    return None


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads to itself
        return False


def _clean(name: str) -> str:
    """One spelling for names that macOS and Linux store differently."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def _stamp(file: Path | os.DirEntry[str], facts: str = "") -> tuple[str, int]:
    """The stamp and the size."""
    try:
        status = file.stat()
    except OSError as error:
        return f"error {error.errno} {facts}", 0
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {facts}", status.st_size
