"""Find a workspace's inputs, without opening them."""

import os
import unicodedata
from collections import deque
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from .options import ReadOptions, SuccessRule
from .readers import SUFFIXES
from .readers.results_tree.session import SessionFolder
from .rows import Problem
from .source import suffix_of

EXPORT_MANIFEST = ".tracemart-export"
TRACE_FILE = "execution_path.md"
SESSIONS_FOLDER = "test_results"

_NEVER_INPUT = frozenset({"__pycache__", "__MACOSX", "node_modules", "dbt_packages", "Thumbs.db"})
_OWN_FILES = ("tracemart.yml", "tracemart.yaml", "tracemart.duckdb", "tracemart_history.jsonl")

Role = Literal["truth", "reference"]
Entries = list[os.DirEntry[str]]


@dataclass(frozen=True)
class Input:
    """A file, or a session folder with its trace file. `stamp` changes with the content."""

    path: str
    file: Path | None
    stamp: str
    session: SessionFolder | None = None
    declared_as: Role | None = None
    problem: Problem | None = None


def discover(workspace: Path, options: ReadOptions) -> list[Input]:
    walk = _Walk(workspace.resolve(), options)
    walk.run()
    walk.declare("truth", options.truth)
    walk.declare("reference", options.references)
    return sorted(walk.inputs.values(), key=lambda found: found.path)


class _Walk:
    def __init__(self, root: Path, options: ReadOptions) -> None:
        self.root = root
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
            self.inputs[path] = Input(path, file, f"{role} {_stamp(file)}", declared_as=role)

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
            self._add_session(folder, entries)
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
                file = Path(entry)
                path = self._relative(file)
                self.inputs[path] = Input(path, file, _stamp(file))
            elif entry.is_symlink():
                # Links wait their turn, so that a folder goes by its own name and not by `latest`.
                self._folders.append(Path(entry))
            else:
                self._folders.appendleft(Path(entry))

    def _add_sessions(self, folder: Path, entries: Entries) -> None:
        self._projects.add(folder.parent.name)
        self._add_entries([entry for entry in entries if not _is_folder(entry)])
        for entry in filter(_is_folder, entries):
            if not entry.is_symlink() or Path(entry).resolve().parent != folder.resolve():
                self._add_session(Path(entry), self._list(entry))

    def _add_session(self, folder: Path, entries: Entries) -> None:
        in_tree = folder.parent.name.casefold() == SESSIONS_FOLDER
        run_folder = folder.parent.parent if in_tree else folder.parent
        project, model = _clean(run_folder.name), _clean(run_folder.parent.name)
        is_inside = run_folder != self.root and run_folder.is_relative_to(self.root)
        rule = self.options.success_rule(project)
        session = SessionFolder(
            path=self._relative(folder),
            name=_clean(folder.name),
            run=self._relative(run_folder) if is_inside else f"{model}/{project}",
            project=project,
            model=model if in_tree else project,
            report_count=self._count_reports(entries, rule),
            min_reports=rule.min_files,
        )
        trace = Path(entry) if (entry := _named(entries, TRACE_FILE)) else None
        path = self._relative(trace or folder)
        stamp = f"{trace and _stamp(trace)} {session.report_count} {model}/{project}"
        self.inputs.setdefault(path, Input(path, trace, stamp, session))

    def _count_reports(self, entries: Entries, rule: SuccessRule) -> int:
        for name in Path(rule.folder).parts:
            folder = _named(entries, name)
            entries = self._list(folder) if folder and _is_folder(folder) else []
        names = (entry.name.casefold() for entry in entries if not _is_folder(entry))
        return sum(
            fnmatchcase(name, rule.pattern.casefold()) for name in names if name != TRACE_FILE
        )

    def _list(self, folder: os.PathLike[str]) -> Entries:
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            left_out = _names_left_out(entries)
        except OSError as error:
            path = self._relative(Path(folder))
            message = f"The folder can't be read ({error.strerror}). Check its permissions."
            self.inputs[path] = Input(path, None, message, problem=Problem(message))
            return []
        return [entry for entry in entries if entry.name not in left_out and self._is_input(entry)]

    def _is_input(self, entry: os.DirEntry[str]) -> bool:
        if entry.name in _NEVER_INPUT or entry.name.startswith((".", "~$", *_OWN_FILES)):
            return False
        return not any(
            fnmatchcase(name, pattern.rstrip("/"))
            for pattern in self.options.exclude
            for name in (entry.name, self._relative(Path(entry)))
        )

    def _relative(self, path: Path) -> str:
        inside = path.relative_to(self.root) if path.is_relative_to(self.root) else path
        return _clean(inside.as_posix())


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
    return next((entry for entry in entries if entry.name.casefold() == name.casefold()), None)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads to itself
        return False


def _clean(name: str) -> str:
    """One spelling for names that macOS and Linux store differently."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def _stamp(file: Path) -> str:
    try:
        status = file.stat()
    except OSError as error:
        return f"error {error.errno}"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
