"""Recognise a user's dbt project, and tell its files from the workspace's inputs."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tracemart.errors import TracemartError, read_file
from tracemart.ingest import Input

PROJECT_FILE = "dbt_project.yml"
PROFILES_FILE = "profiles.yml"
# `dbt deps` empties dbt_packages/, and fills it again from here.
PACKAGE_SOURCE = ".tracemart-package"
# In dbt_packages/, where a copy is written before it is put in place. dbt skips `__*`.
PACKAGE_DRAFT = "__draft"
# Each key of dbt_project.yml that names source folders, with dbt's default.
SOURCE_FOLDERS = {
    "model-paths": "models",
    "seed-paths": "seeds",
    "macro-paths": "macros",
    "test-paths": "tests",
    "snapshot-paths": "snapshots",
    "analysis-paths": "analyses",
    "function-paths": "functions",
}
# With this flag of dbt's, our models read each other even if the user has some of the same names.
OWN_PACKAGE_FIRST = "require_ref_searches_node_package_before_root"
CODE_SUFFIXES = (".sql", ".py", ".yml", ".yaml", ".md", ".jinja")

_ROOT_FILES = (
    PROJECT_FILE,
    PROFILES_FILE,
    "packages.yml",
    "package-lock.yml",
    "dependencies.yml",
    "selectors.yml",
    "catalogs.yml",
    ".dbtignore",
)
_LOGS = ("logs/dbt.log", "logs/query_log.sql")
_ENV_VAR = re.compile(rb"""env_var\(\s*['"](\w+)""")


@dataclass(frozen=True)
class UserProject:
    """A user's dbt project. `sources` pairs each folder, from the root, with its suffixes."""

    root: Path
    packages: Path
    sources: tuple[tuple[str, tuple[str, ...]], ...]
    has_scorers: bool
    feeds_marts: bool

    @classmethod
    def find(cls, folder: Path) -> "UserProject | None":
        """Return the folder's dbt project, or None unless it is a user's that uses tracemart."""
        config = read_config(folder / PROJECT_FILE)
        project = cls.read(folder)
        copies = (project.packages / "tracemart", folder / PACKAGE_SOURCE)
        uses_ours = config.get("profile") == "tracemart" or any(map(Path.exists, copies))
        if not config or not uses_ours or config.get("name") == "tracemart":
            return None
        return project

    @classmethod
    def read(cls, folder: Path) -> "UserProject":
        """Return the folder's dbt project, whether or not it has our package yet."""
        config = read_config(folder / PROJECT_FILE)
        packages = folder / str(config.get("packages-install-path") or "dbt_packages")
        sources = []
        for key, default in SOURCE_FOLDERS.items():
            names = config.get(key, [default])
            # Tests keep their fixtures as CSV.
            holds_csv = key in ("seed-paths", "test-paths")
            suffixes = (*CODE_SUFFIXES, ".csv") if holds_csv else CODE_SUFFIXES
            if isinstance(names, list):  # dbt reports anything else
                sources += [(Path(str(name)).as_posix(), suffixes) for name in names]
        has_scorers = _sets_any(config.get("vars"), "verdict_models", "score_models")
        feeds_marts = has_scorers or _sets_any(config.get("vars"), "question_type_seeds")
        return cls(folder, packages, tuple(sources), has_scorers, feeds_marts)

    @property
    def models(self) -> str | None:
        """Return the first source folder, which is that of the models."""
        return self.sources[0][0] if self.sources else None

    def owns(self, found: Input) -> bool:
        """Return whether a file is the project's. `models/` and `logs/` often hold runs too."""
        path = found.path
        if found.session or found.declared_as or "/reference_trajectory" in path:
            return False
        return (
            path in _ROOT_FILES
            or path.startswith((*_LOGS, f"{self.packages.name}/"))
            or any(
                path.startswith(f"{name}/") and path.endswith(ends) for name, ends in self.sources
            )
        )

    def fingerprint(self) -> str:
        digest = hashlib.sha256(ascii(sorted(self.variables().items())).encode())
        for file, content in self._contents():
            digest.update(ascii((os.path.relpath(file, self.root), len(content))).encode())
            digest.update(content)
        return digest.hexdigest()

    def variables(self) -> dict[str, str]:
        """Return the environment variables that the project reads, and that are set."""
        names = {name.decode() for _, text in self._contents() for name in _ENV_VAR.findall(text)}
        return {name: os.environ[name] for name in names if name in os.environ}

    @property
    def other_packages(self) -> list[Path]:
        folders = filter(Path.is_dir, self.packages.glob("*"))
        return sorted(each for each in folders if each.name not in ("tracemart", PACKAGE_DRAFT))

    def files(self) -> list[Path]:
        """Return the files that dbt reads, with suffixes in any case, except our package's."""
        folders = [(self.root / name, suffixes) for name, suffixes in self.sources]
        folders += [(package, (*CODE_SUFFIXES, ".csv")) for package in self.other_packages]
        files = {self.root / name for name in _ROOT_FILES}
        for folder, suffixes in folders:
            files.update(file for file in folder.rglob("*") if file.name.lower().endswith(suffixes))
        return sorted(filter(Path.is_file, files))

    def _contents(self) -> Iterator[tuple[Path, bytes]]:
        return ((file, read_file(file)) for file in self.files())


def _sets_any(variables: object, *names: str) -> bool:
    """Return whether dbt's `vars` set one of these, at the top or under a package's name."""
    return isinstance(variables, dict) and any(
        value if name in names else _sets_any(value, *names) for name, value in variables.items()
    )


def read_config(file: Path) -> dict[str, Any]:
    content = read_file(file) if file.is_file() else b""
    try:
        config = yaml.safe_load(content)
    except yaml.YAMLError as error:
        if b"tracemart" not in content:
            return {}
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else 1
        raise TracemartError(
            f"{file}:{line}: Not valid YAML. Check the indentation and the quotes."
        ) from error
    return config if isinstance(config, dict) else {}
