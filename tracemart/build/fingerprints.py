"""Compute the fingerprints that say whether earlier work can be reused."""

import hashlib
import os
from dataclasses import fields, replace
from functools import cache
from pathlib import Path

from tracemart.ingest import Input, installed_plugins
from tracemart.project.layout import UserProject
from tracemart.scoring.list_prices import list_prices_version
from tracemart.settings import Settings
from tracemart.settings.workspace import DBT_PROJECT, PACKAGE_FOLDER, Workspace
from tracemart.warehouse.reader import stamp_of

# No per-session model goes by these. Any other setting, a new one too, has all sessions redone.
_ACROSS_SESSIONS = (
    *("warehouse_dir", "memory_limit", "answers", "datasets", "comparisons", "checks", "phoenix"),
    *("engine", "spark", "truth", "references", "verdict", "scores"),
)
_CODE_SUFFIXES = (".py", ".sql", ".yml", ".md", ".csv")


@cache
def code_fingerprint() -> str:
    """Return a hash of all of tracemart's code, so that nothing made by other code is reused."""
    folders = {
        PACKAGE_FOLDER,
        *(DBT_PROJECT / name for name in ("ingest", "models", "dbt_project")),
    }
    files = {
        Path(parent, name)
        for folder in folders
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith(_CODE_SUFFIXES)
    }
    files |= {DBT_PROJECT / "dbt_project.yml", DBT_PROJECT / "profiles.yml"}
    digest = hashlib.sha256()
    for file in sorted(files, key=str):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def session_fingerprint(settings: Settings) -> str:
    """Return a hash of the code and settings that the per-session models depend on."""
    names = (field.name for field in fields(settings) if field.name not in _ACROSS_SESSIONS)
    values = [getattr(settings, name) for name in names]
    prices = settings.list_prices and list_prices_version()
    made_with = (code_fingerprint(), installed_plugins().version, prices, values)
    return hashlib.sha256(ascii(made_with).encode()).hexdigest()


def build_fingerprint(workspace: Workspace, inputs: list[Input]) -> str:
    """Return a hash of the code, settings, user's project and input stamps of a build."""
    made_with = (session_fingerprint(workspace.settings), workspace.settings)
    digest = hashlib.sha256(ascii(made_with).encode())
    digest.update(ascii([(found.path, found.stamp) for found in inputs]).encode())
    project = UserProject.find(workspace.root)
    return f"{digest.hexdigest()}+{project.fingerprint()}" if project else digest.hexdigest()


def inputs_part(fingerprint: str) -> str:
    """Return the part of a build's fingerprint that the raw tables depend on."""
    return fingerprint.partition("+")[0]


def mark_up_to_date(workspace: Workspace, fingerprint: str) -> None:
    _mark(workspace).write_text(_state(workspace, fingerprint))


def is_up_to_date(workspace: Workspace, fingerprint: str) -> bool:
    """Return whether the last build had this fingerprint, and its outputs are as it left them.

    A build that may have kept a run out of the history doesn't count for one that would enter it.
    """
    mark = _mark(workspace)
    as_good = (workspace, replace(workspace, history_takes="all runs"))
    return mark.exists() and mark.read_bytes() in {_state(w, fingerprint).encode() for w in as_good}


def _mark(workspace: Workspace) -> Path:
    return workspace.private_folder / "up_to_date"


def _state(workspace: Workspace, fingerprint: str) -> str:
    stamps = map(stamp_of, (workspace.warehouse, workspace.history_file))
    return " ".join([fingerprint, workspace.history_takes, *stamps])
