"""Keep a copy of our dbt package in a user's project.

A path to site-packages in packages.yml would break in any other environment.
"""

import shutil
from pathlib import Path

from tracemart.errors import TracemartError
from tracemart.ingest import how_to_trust
from tracemart.settings.workspace import DBT_PROJECT

from .layout import PACKAGE_DRAFT, PACKAGE_SOURCE, PROJECT_FILE, UserProject
from .vetting import may_run_code


def install_package(project: UserProject) -> bool:
    """Install our package as `dbt deps` would, and return whether dbt's copy changed."""
    installed = project.packages / "tracemart"
    draft = project.packages / PACKAGE_DRAFT
    if not project.packages.resolve().is_relative_to(project.root) and not may_run_code(project):
        raise TracemartError(
            f"This dbt project keeps its packages outside its folder, in {project.packages}. "
            f"{how_to_trust(project.root)}"
        )
    try:
        wanted = _our_files()
        is_stale = _files_in(installed) != wanted
        for copy in (project.root / PACKAGE_SOURCE, installed):
            if _files_in(copy) != wanted:
                _replace(copy, draft, wanted)
    except OSError as error:
        raise TracemartError(
            f"Can't write tracemart's dbt package to {project.root} ({error.strerror}). "
            "Check the folder's permissions."
        ) from error
    return is_stale


def _files_in(copy: Path) -> dict[Path, bytes]:
    """Read every file of a copy, since dbt would run an added one as part of our package."""
    return {file.relative_to(copy): file.read_bytes() for file in copy.rglob("*") if file.is_file()}


def _our_files() -> dict[Path, bytes]:
    project, package = DBT_PROJECT, Path(__file__).parent
    patterns = [
        (project, PROJECT_FILE),
        (project, "models/**/*"),
        (project, "dbt_project/**/*"),
        (package, "schemas/*.json"),
    ]
    return {Path(".gitignore"): b"*\n"} | {
        file.relative_to(folder): file.read_bytes()
        for folder, pattern in patterns
        for file in folder.glob(pattern)
        if file.suffix in (".sql", ".yml", ".md", ".csv", ".json")
    }


def _replace(copy: Path, draft: Path, files: dict[Path, bytes]) -> None:
    _remove(draft)
    for name, content in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(content)
    _remove(copy)
    draft.rename(copy)


def _remove(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)
