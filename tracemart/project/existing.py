"""Rules for a team's existing dbt project, which has its own database and keeps its runs apart."""

import os
from contextlib import suppress
from pathlib import Path

from tracemart.errors import TracemartError
from tracemart.settings.loading import SETTINGS_FILE
from tracemart.settings.workspace import Workspace

from .layout import PROJECT_FILE, UserProject, read_config

RUNS_FOLDER = "agent_runs"


def require_fit(project: UserProject, workspace: Workspace) -> None:
    """Raise if the project would have its own data read as runs, or would break our models."""
    if project.root.is_relative_to(workspace.root):
        raise runs_among_data(project.root)
    require_own_materializations(project.root)


def runs_among_data(root: Path) -> TracemartError:
    return TracemartError(
        f"{root} holds a dbt project whose data must not be read as runs. Move any runs, "
        f"tracemart.duckdb, its history and your settings to a folder such as {RUNS_FOLDER}/, and "
        f"put only this line in {root / SETTINGS_FILE}: workspace: {RUNS_FOLDER}"
    )


def require_own_materializations(root: Path) -> None:
    config = read_config(root / PROJECT_FILE)
    models = config.get("models")
    for key in ("+materialized", "materialized"):
        if isinstance(models, dict) and models.get(key, "table") != "table":
            raise TracemartError(
                f"{root / PROJECT_FILE} has '{key}' directly under 'models', so it would apply to "
                f"tracemart's models too. Move it under 'models: {config.get('name')}:'."
            )


def remember_project(workspace: Workspace, project: UserProject) -> None:
    """Note which project builds the workspace, since its folder doesn't show that."""
    _mark(workspace).write_bytes(os.fsencode(os.path.relpath(project.root, workspace.root)))


def project_of(workspace: Workspace) -> UserProject | None:
    """Return the dbt project in the workspace, or else the one that builds it from outside."""
    folders = [workspace.root, workspace.named_in]
    with suppress(OSError, ValueError):
        folders.append((workspace.root / os.fsdecode(_mark(workspace).read_bytes())).resolve())
    return next(filter(None, map(UserProject.find, filter(None, folders))), None)


def require_no_outside_models(workspace: Workspace) -> None:
    """Raise if the warehouse needs models of a project that `tracemart build` doesn't run."""
    project = project_of(workspace)
    if project and project.root != workspace.root:
        has_our_profile = read_config(project.root / PROJECT_FILE).get("profile") == "tracemart"
        if project.feeds_marts or has_our_profile:
            raise TracemartError(
                f"This warehouse needs models of the dbt project in {project.root}, which only dbt "
                "builds. Run `dbt build` there."
            )


def _mark(workspace: Workspace) -> Path:
    return workspace.private_folder / "built_from"
