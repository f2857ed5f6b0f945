"""Keep a copy of our dbt package in a user's project.

A path to site-packages in packages.yml would break in any other environment.
"""

import shutil
from pathlib import Path

from tracemart.errors import TracemartError
from tracemart.settings.workspace import DBT_PROJECT

from .layout import PROJECT_FILE, UserProject

# `dbt deps` empties dbt_packages/, and fills it again from here.
PACKAGE_SOURCE = ".tracemart-package"


def install_package(project: UserProject) -> bool:
    """Do what `dbt deps` would, with this tracemart's files. Returns whether dbt's copy changed."""
    installed = project.packages / "tracemart"
    draft = project.packages / "__draft"  # dbt passes over names that start so
    try:
        wanted = _files(DBT_PROJECT, Path(__file__).parent)
        is_stale = _files(installed, installed) != wanted
        for copy in (project.root / PACKAGE_SOURCE, installed):
            if _files(copy, copy) != wanted:
                _replace(copy, draft, wanted)
    except OSError as error:
        raise TracemartError(
            f"Can't write tracemart's dbt package to {project.root} ({error.strerror}). "
            "Check the folder's permissions."
        ) from error
    return is_stale


def _files(project: Path, package: Path) -> dict[Path, bytes]:
    patterns = [
        (project, PROJECT_FILE),
        (project, "models/**/*"),
        (project, "dbt_project/**/*"),
        (package, "schemas/*.json"),
    ]
    return {
        file.relative_to(folder): file.read_bytes()
        for folder, pattern in patterns
        for file in folder.glob(pattern)
        if file.suffix in (".sql", ".yml", ".md", ".csv", ".json")
    }


def _replace(copy: Path, draft: Path, files: dict[Path, bytes]) -> None:
    _remove(draft)
    for name, content in (files | {Path(".gitignore"): b"*\n"}).items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(content)
    _remove(copy)
    draft.rename(copy)


def _remove(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)
