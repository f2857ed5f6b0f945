"""Find a workspace's inputs, without opening them."""

import os
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from operator import attrgetter
from pathlib import Path
from typing import Literal, NamedTuple

from .options import ReadOptions, SuccessRule
from .readers import SUFFIXES
from .readers.results_tree.session import SessionFolder
from .rows import InputError, Problem
from .source import suffix_of
from .storage import LOCAL, Entry, Storage, cause_of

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
Entries = list[Entry]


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


class Folder(NamedTuple):
    """A folder still to be listed. Lower turns go first."""

    turn: int
    path: str
    real_path: str


# Links wait, so that a folder goes by its own name and not by `latest`. A test_results folder that
# may be mere data waits until all projects are known.
_ORDINARY, _LINKED, _UNCLEAR = range(3)


class Leads(NamedTuple):
    """What listing some folders tells the rest of the walk."""

    folders: list[Folder]
    projects: set[str]


def discover(workspace: Path, options: ReadOptions) -> list[Input]:
    lister = Lister(workspace.resolve(), options)
    walk(str(lister.root), lister.list_folders)
    lister.add_declared()
    return sorted(lister.inputs.values(), key=lambda found: found.path)


def walk(root: str, list_folders: Callable[[list[Folder], set[str]], Leads]) -> None:
    """A level at a time, so that each level's folders can be shared among machines."""
    waiting = [Folder(_ORDINARY, root, root)]
    seen: set[str] = set()
    projects: set[str] = set()
    while waiting:
        turn = min(folder.turn for folder in waiting)
        due = []
        for folder in sorted(folder for folder in waiting if folder.turn == turn):
            if turn == _UNCLEAR or folder.real_path not in seen:
                seen.add(folder.real_path)
                due.append(folder)
        leads = list_folders(due, projects)
        waiting = [folder for folder in waiting if folder.turn != turn] + leads.folders
        projects |= leads.projects


class Lister:
    """Gathers, in `inputs`, the inputs of the folders that it is given."""

    def __init__(self, root: Path, options: ReadOptions, storage: Storage = LOCAL) -> None:
        self.root = root
        self.options = options
        self.inputs: dict[str, Input] = {}
        self._storage = storage
        self._prefix = str(root).rstrip(os.sep) + os.sep
        self._leads = Leads([], set())

    def list_folders(self, folders: list[Folder], known_projects: set[str]) -> Leads:
        self._leads = Leads([], set())
        for folder in folders:
            if folder.turn == _UNCLEAR:
                self._settle(Path(folder.path), known_projects)
            else:
                self._visit(Path(folder.path))
        return self._leads

    def add_declared(self) -> None:
        declared: dict[Role, tuple[str, ...]] = {
            "truth": self.options.truth,
            "reference": self.options.references,
        }
        for role, names in declared.items():
            for name in names:
                file = Path(os.path.normpath(self.root / name))
                path = self._relative(file)
                stamp = self._stamp(file, role)
                self.inputs[path] = Input(path, str(file), *stamp, declared_as=role)

    def _visit(self, folder: Path) -> None:
        entries = self._list(folder)
        if folder.name.casefold() == SESSIONS_FOLDER:
            if any(self._looks_like_session(entry, folder.parent.name) for entry in entries):
                self._add_sessions(folder, entries)
            else:
                self._add_folder(folder, _UNCLEAR)
        elif _named(entries, TRACE_FILE):
            self._add_session(self._run_at(folder.parent, in_tree=False), folder, entries)
            self._add_entries([e for e in entries if e.name.startswith("reference_trajectory")])
        else:
            self._add_entries(entries)

    def _settle(self, folder: Path, known_projects: set[str]) -> None:
        """A test_results folder with no trace or report: all crashed, or just a folder of data."""
        entries = self._list(folder)
        files = (file for entry in entries if _is_folder(entry) for file in self._list(entry))
        holds_data = any(suffix_of(file.name) in SUFFIXES for file in files)
        if folder.parent.name in known_projects or not holds_data:
            self._add_sessions(folder, entries)
        else:
            self._add_entries(entries)

    def _looks_like_session(self, entry: Entry, project: str) -> bool:
        inside = self._list(entry) if _is_folder(entry) else []
        reports = self.options.success_rule(_clean(project)).folder.split("/")[0]
        return bool(_named(inside, TRACE_FILE) or _named(inside, reports))

    def _add_entries(self, entries: Entries) -> None:
        for entry in entries:
            if _is_folder(entry):
                self._add_folder(entry, _LINKED if entry.is_symlink() else _ORDINARY)
            else:
                path = self._relative(entry)
                self.inputs[path] = Input(path, entry.path, *self._stamp(entry))

    def _add_folder(self, folder: os.PathLike[str], turn: int) -> None:
        self._leads.folders.append(Folder(turn, os.fspath(folder), self._storage.real_path(folder)))

    def _add_sessions(self, folder: Path, entries: Entries) -> None:
        self._leads.projects.add(folder.parent.name)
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

    def _add_session(self, run: _Run, folder: Path | Entry, entries: Entries) -> None:
        reports = self._count_reports(entries, run.rule)
        path, name = self._relative(folder), _clean(folder.name)
        session = SessionFolder(path, name, *run[:3], reports, run.rule.min_files)
        facts = f"{reports} {run.model}/{run.project}"
        if trace := _named(entries, TRACE_FILE):
            found = Input(self._relative(trace), trace.path, *self._stamp(trace, facts), session)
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
            entries = sorted(self._storage.scan(folder), key=attrgetter("name"))
            left_out = self._names_left_out(entries)
        except OSError as error:
            path = self._relative(folder)
            message = f"The folder can't be read ({cause_of(error)}). Check its permissions."
            self.inputs[path] = Input(path, None, message, problem=Problem(message))
            return []
        return [entry for entry in entries if entry.name not in left_out and self._is_input(entry)]

    def _is_input(self, entry: Entry) -> bool:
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

    def _names_left_out(self, entries: Entries) -> set[str]:
        """A virtual environment, dbt's output and our own exports are never input."""
        by_name = {entry.name: entry for entry in entries}
        if "pyvenv.cfg" in by_name or "conda-meta" in by_name:
            return set(by_name)
        left_out = {"target"} if "dbt_project.yml" in by_name else set()
        if manifest := by_name.get(EXPORT_MANIFEST):
            with suppress(InputError):
                names = self._storage.read(manifest.path).decode(errors="replace")
                left_out.update(names.splitlines())
        return left_out

    def _stamp(self, file: os.PathLike[str], facts: str = "") -> tuple[str, int]:
        """The stamp and the size."""
        try:
            stamp, size = self._storage.stamp(file)
        except OSError as error:
            stamp, size = f"error {error.errno}", 0
        return f"{stamp} {facts}", size


def _named(entries: Entries, name: str) -> Entry | None:
    name = name.casefold()
    for entry in entries:
        if entry.name.casefold() == name:
            return entry
    return None


def _is_folder(entry: Entry) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads to itself
        return False


def _clean(name: str) -> str:
    """One spelling for names that macOS and Linux store differently."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))
