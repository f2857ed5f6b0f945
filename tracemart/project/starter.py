"""The starter files that `tracemart init` writes. No text of the user's goes into them."""

from os.path import lexists
from pathlib import Path
from typing import Any

import yaml

from tracemart.errors import TracemartError, read_file
from tracemart.settings.loading import OTHER_SETTINGS_FILE, SETTINGS_FILE
from tracemart.settings.workspace import DBT_PROJECT

from .layout import (
    CODE_SUFFIXES,
    PACKAGE_SOURCE,
    PROFILES_FILE,
    PROJECT_FILE,
    SOURCE_FOLDERS,
    UserProject,
)

SETTINGS = """\
# yaml-language-server: $schema={package}/schemas/settings.json
#
# tracemart needs no settings. These are the usual ones: take the # off those you want.

# truth: [metadata.jsonl] # preferred to the truth files that are found
# exclude: [drafts] # files and folders to leave out
# keys: {{task_id: uid, answer: result.text}} # if your answers use other key names
# answers: {{correct_by: exact_match}} # or gaia_correct (the default), or contains_answer
# prices: {{my-model: {{input: 2.0, output: 8.0}}}} # dollars per million tokens
# checks: [{{min_coverage: 0.95}}] # rules for `tracemart check`
"""
_PROJECT = """\
# Your dbt project. Its models can ref() any mart, and are built and published with tracemart's
# by `dbt build` or `tracemart build`.
name: my_metrics
profile: tracemart

{folders}

flags:
  send_anonymous_usage_stats: false
  # Without this, a failed ingest would let the models run on stale data.
  skip_nodes_if_on_run_start_fails: true
"""
PACKAGES = f"""\
packages:
  # A copy that tracemart keeps current. If it is missing, as in a fresh clone, run: tracemart init
  - local: {PACKAGE_SOURCE}
"""
_IGNORED = """\
/.tracemart/
/dbt_packages/
/logs/dbt.log*
/target/
/tracemart.duckdb*
"""


def missing_files(root: Path) -> dict[str, str]:
    """Return the text of each starter file that the folder lacks, by name."""
    files = {
        SETTINGS_FILE: SETTINGS.format(package=PACKAGE_SOURCE),
        PROFILES_FILE: _profiles(),
        "packages.yml": PACKAGES,
        ".gitignore": _IGNORED,
    }
    if (root / OTHER_SETTINGS_FILE).exists():
        del files[SETTINGS_FILE]
    if (root / "dependencies.yml").exists():  # dbt refuses packages in both
        del files["packages.yml"]
    if UserProject.find(root) is None:
        _require_no_conflicts(root)
        folders = (f"{key}: [{_folder_for(root, name)}]" for key, name in SOURCE_FOLDERS.items())
        files[PROJECT_FILE] = _PROJECT.format(folders="\n".join(folders))
    return {name: files[name] for name in sorted(files) if not lexists(root / name)}


def write_files(root: Path, files: dict[str, str]) -> UserProject:
    try:
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with (root / name).open("x", encoding="utf-8", newline="\n") as stream:
                stream.write(text)
        project = UserProject.read(root)
        if PROJECT_FILE in files and project.models:
            (root / project.models).mkdir(exist_ok=True)
    except OSError as error:
        message = f"Can't write to {root} ({error.strerror}). Check its permissions."
        raise TracemartError(message) from error
    return project


def starter_profiles() -> dict[str, Any]:
    """Return our dbt profiles, without the targets that only `tracemart build` can set up."""
    profiles: dict[str, Any] = yaml.safe_load((DBT_PROJECT / PROFILES_FILE).read_bytes())
    profiles["tracemart"]["outputs"] = {"duckdb": profiles["tracemart"]["outputs"]["duckdb"]}
    return profiles


def _profiles() -> str:
    note = "# The plugin builds in .tracemart/, and publishes only a finished build."
    return f"{note}\n{yaml.safe_dump(starter_profiles(), sort_keys=False)}"


def _require_no_conflicts(root: Path) -> None:
    remedy = "Move it, or keep your runs in a folder of their own."
    if lexists(root / PROJECT_FILE):
        raise TracemartError(f"{root / PROJECT_FILE} is no dbt project that can use ours. {remedy}")
    for file in (root / name for name in (PROFILES_FILE, "packages.yml", "dependencies.yml")):
        if lexists(file) and not (file.is_file() and b"tracemart" in read_file(file)):
            raise TracemartError(f"dbt would read {file}, which doesn't name tracemart. {remedy}")
    target = root / "target"
    if _files_in(target) and not (target / "partial_parse.msgpack").exists():
        raise TracemartError(
            f"dbt would write to {target}, and what you keep there would no longer be read. "
            "Rename it."
        )


def _folder_for(root: Path, name: str) -> str:
    """Return `name`, with `dbt_` before it if a folder such as `models/` holds other files."""
    suffixes = {file.suffix for file in _files_in(root / name)}
    is_dbt_code = ".sql" in suffixes and suffixes <= set(CODE_SUFFIXES)
    return name if not suffixes or is_dbt_code else _folder_for(root, f"dbt_{name}")


def _files_in(place: Path) -> list[Path]:
    return [file for file in (place, *place.rglob("[!.]*")) if file.is_file()]
