"""Turn the entries of each folder into inputs: files, bundles and session folders."""

import hashlib
import os
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..loading.batch_sizes import batched_by_size
from ..options import ReadOptions, SuccessRule
from ..readers import suffixes
from ..readers.plugins import installed_plugins
from ..readers.results_tree.session import SessionFolder
from ..rows import Problem
from ..source import suffix_of
from ..storage.local import LOCAL, Entry, Storage
from ..workers.garbage_collection import without_garbage_collection
from ..workers.pool import map_in_workers
from .bundles import bundles_in
from .inputs import Input, Role
from .listing import Entries, Listing, clean_name, is_folder
from .walking import LINKED, ORDINARY, UNCLEAR, Folder, WalkUpdate, walk

TRACE_FILE = "execution_path.md"
SESSIONS_FOLDER = "test_results"
_FOLDERS_OF_A_JOB, _JOBS_FOR_WORKERS = 1000, 10


class _Run(NamedTuple):
    name: str
    project: str
    model: str
    rule: SuccessRule


@without_garbage_collection()
def discover(workspace: Path, options: ReadOptions, *, in_workers: bool = False) -> list[Input]:
    """Return the inputs by path. With `in_workers`, they list any great number of sessions."""
    lister = (_ParallelLister if in_workers else Lister)(workspace.resolve(), options)
    walk(str(lister.root), lister.list_folders)
    lister.add_declared()
    return sorted(lister.inputs.values(), key=lambda found: found.path)


class Lister:
    """A collector of the inputs in the folders that it is given. They gather in `inputs`."""

    def __init__(self, root: Path, options: ReadOptions, storage: Storage = LOCAL) -> None:
        self.root = root
        self.options = options
        self.inputs: dict[str, Input] = {}
        self._storage = storage
        listing = Listing(root, options.exclude, storage, self._note)
        self._list, self._relative = listing.entries, listing.relative
        self._may_follow = listing.may_follow
        self._shared_files: dict[str, Path | None] = {}
        self._update = WalkUpdate([], set())

    def list_folders(self, folders: list[Folder], known_projects: set[str]) -> WalkUpdate:
        self._update = WalkUpdate([], set())
        for folder in folders:
            if folder.priority == UNCLEAR:
                self._visit_unclear(Path(folder.path), known_projects)
            else:
                self._visit(Path(folder.path))
        return self._update

    def add_declared(self) -> None:
        """Add the files that the settings name, and the readers that can't be loaded."""
        for name, problem in installed_plugins().problems.items():
            self._note(name, problem)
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
                self._add_folder(folder, UNCLEAR)
        elif _named(entries, TRACE_FILE):
            self._add_session(self._run_at(folder.parent, in_tree=False), folder, entries)
            self._add_entries([e for e in entries if e.name.startswith("reference_trajectory")])
        else:
            self._add_entries(self._add_bundles(folder, entries))

    def _add_bundles(self, folder: Path, entries: Entries) -> Entries:
        """Add the folder's bundles, and return the entries that are in none."""
        by_name = {entry.name: entry for entry in entries}

        def names_inside(name: str) -> list[str]:
            return [e.name for e in self._list(by_name[name])] if is_folder(by_name[name]) else []

        taken: set[str] = set()
        for bundle in bundles_in(folder.name, by_name.keys(), names_inside):
            lead = by_name[bundle.lead]
            members = sorted((by_name.keys() & bundle.members) - {lead.name})
            tops = sorted(by_name.keys() & {name.partition("/")[0] for name in bundle.readable})
            files: list[tuple[str, os.PathLike[str]]] = [
                *self._files_among([by_name[name] for name in tops], bundle.readable),
                *self._files_above(folder, bundle.readable),
            ]
            stamps = [self._stamp(lead), *(self._stamp(file, name) for name, file in files)]
            stamp = hashlib.sha256(ascii([stamps, members]).encode()).hexdigest()
            # Sizes decide how the work is shared. A terminal's output is large and makes little.
            sizes = zip(stamps, ["", *(name for name, _ in files)], strict=True)
            size = sum(size for (_, size, _), name in sizes if not name.endswith(".txt"))
            path = self._relative(lead)
            companions = tuple((name, os.fspath(file)) for name, file in files)
            self.inputs[path] = Input(
                path,
                lead.path,
                stamp,
                size,
                bundle=bundle.format,
                companions=companions,
                hidden_members=tuple(members),
            )
            taken |= {lead.name, *members}
        return [entry for entry in entries if entry.name not in taken]

    def _files_among(
        self, entries: Entries, names: Collection[str], prefix: str = ""
    ) -> Iterator[tuple[str, Entry]]:
        """Yield the files of these names, and all those below a name that ends in a slash."""
        folders = tuple(name for name in names if name.endswith("/"))
        for entry in entries:
            name = prefix + entry.name
            is_below = name.startswith(folders)
            if not is_folder(entry):
                if is_below or name in names:
                    yield name, entry
            elif (is_below and not entry.is_symlink()) or any(
                wanted.startswith(f"{name}/") for wanted in names
            ):
                yield from self._files_among(self._list(entry), names, f"{name}/")

    def _files_above(self, folder: Path, names: Collection[str]) -> Iterator[tuple[str, Path]]:
        """Yield the files whose names lead out of the folder. Many bundles share each of them."""
        for name in names:
            if name.startswith("../"):
                path = os.path.normpath(f"{folder}/{name}")
                if path not in self._shared_files:
                    file = Path(path)
                    is_readable = self._stamp(file)[2] and self._may_follow(file)
                    self._shared_files[path] = file if is_readable else None
                if found := self._shared_files[path]:
                    yield name, found

    def _visit_unclear(self, folder: Path, known_projects: set[str]) -> None:
        """Add a test_results folder with no trace or report, as crashed sessions or as data."""
        entries = self._list(folder)
        files = (file for entry in entries if is_folder(entry) for file in self._list(entry))
        holds_data = any(suffix_of(file.name) in suffixes() for file in files)
        if folder.parent.name in known_projects or not holds_data:
            self._add_sessions(folder, entries)
        else:
            self._add_entries(entries)

    def _looks_like_session(self, entry: Entry, project: str) -> bool:
        inside = self._list(entry) if is_folder(entry) else []
        reports = self.options.success_rule(clean_name(project)).folder.split("/")[0]
        return bool(_named(inside, TRACE_FILE) or _named(inside, reports))

    def _add_entries(self, entries: Entries) -> None:
        for entry in entries:
            if is_folder(entry):
                self._add_folder(entry, LINKED if entry.is_symlink() else ORDINARY)
            else:
                path = self._relative(entry)
                self.inputs[path] = Input(path, entry.path, *self._stamp(entry))

    def _add_folder(self, folder: os.PathLike[str], priority: int) -> None:
        self._update.folders.append(
            Folder(priority, os.fspath(folder), self._storage.real_path(folder))
        )

    def _add_sessions(self, folder: Path, entries: Entries) -> None:
        self._update.projects.add(folder.parent.name)
        self._add_entries([entry for entry in entries if not is_folder(entry)])
        run = self._run_at(folder.parent, in_tree=True)
        sessions = [
            entry
            for entry in filter(is_folder, entries)
            if not entry.is_symlink() or Path(entry).resolve().parent != folder.resolve()
        ]
        self.add_session_folders(run, sessions)

    def add_session_folders(self, run: _Run, folders: Sequence[Path | Entry]) -> None:
        for folder in folders:
            self._add_session(run, folder, self._list(folder))

    def _run_at(self, folder: Path, *, in_tree: bool) -> _Run:
        project, model = clean_name(folder.name), clean_name(folder.parent.name)
        is_inside = folder != self.root and folder.is_relative_to(self.root)
        name = self._relative(folder) if is_inside else f"{model}/{project}"
        return _Run(
            name, project, model if in_tree else project, self.options.success_rule(project)
        )

    def _add_session(self, run: _Run, folder: Path | Entry, entries: Entries) -> None:
        reports = self._count_reports(entries, run.rule)
        path, name = self._relative(folder), clean_name(folder.name)
        session = SessionFolder(path, name, *run[:3], reports, run.rule.min_files)
        facts = f"{reports} {run.model}/{run.project}"
        if trace := _named(entries, TRACE_FILE):
            found = Input(
                self._relative(trace), trace.path, *self._stamp(trace, facts), session=session
            )
        else:
            found = Input(path, None, facts, session=session)
        self.inputs.setdefault(found.path, found)

    def _count_reports(self, entries: Entries, rule: SuccessRule) -> int:
        for name in rule.folder.split("/"):
            if name not in ("", "."):
                folder = _named(entries, name)
                entries = self._list(folder) if folder and is_folder(folder) else []
        pattern = rule.pattern.casefold()
        names = [entry.name.casefold() for entry in entries if not is_folder(entry)]
        return sum([fnmatchcase(name, pattern) for name in names if name != TRACE_FILE])

    def _note(self, path: str, problem: Problem) -> None:
        self.inputs[path] = Input(path, None, problem.message, problem=problem)

    def _stamp(self, file: os.PathLike[str], facts: str = "") -> tuple[str, int, bool]:
        """Return the file's stamp, its size and whether it is present."""
        try:
            stamp, size = self._storage.stamp(file)
        except OSError as error:
            return f"error {error.errno} {facts}", 0, False
        return f"{stamp} {facts}", size, True


class _ParallelLister(Lister):
    """Folders that the system hasn't cached take a wait each, and workers wait side by side."""

    def add_session_folders(self, run: _Run, folders: Sequence[Path | Entry]) -> None:
        jobs = list(batched_by_size(map(os.fspath, folders), lambda _: 1, _FOLDERS_OF_A_JOB))
        if len(jobs) < _JOBS_FOR_WORKERS:
            super().add_session_folders(run, folders)
            return
        for inputs in map_in_workers(partial(_list_sessions, self.root, self.options, run), jobs):
            self.inputs |= inputs


def _list_sessions(
    root: Path, options: ReadOptions, run: _Run, folders: list[str]
) -> dict[str, Input]:
    lister = Lister(root, options)
    lister.add_session_folders(run, list(map(Path, folders)))
    return lister.inputs


def _named(entries: Entries, name: str) -> Entry | None:
    name = name.casefold()
    for entry in entries:
        if entry.name.casefold() == name:
            return entry
    return None
