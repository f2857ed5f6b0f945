"""What `tracemart init` adds to an existing dbt project, and the lines that it asks the user for.

No file of the user's is edited, since rewriting YAML would lose its comments and its Jinja.
"""

import os
import textwrap
from collections.abc import Iterator, Sequence
from os.path import lexists
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tracemart.errors import TracemartError, read_file
from tracemart.settings.loading import OTHER_SETTINGS_FILE, SETTINGS_FILE, load_settings
from tracemart.settings.workspace import DBT_PROJECT, WAREHOUSE_FILE

from .existing import RUNS_FOLDER, require_own_materializations, runs_among_data
from .layout import (
    OWN_PACKAGE_FIRST,
    PACKAGE_SOURCE,
    PROFILES_FILE,
    PROJECT_FILE,
    UserProject,
    read_config,
)
from .starter import PACKAGES, SETTINGS

_PLUGIN = {"module": "tracemart.warehouse.dbt_plugin"}
_POINTER = f"""\
# The folder that holds the agents' runs, with tracemart's settings and warehouse.
workspace: {RUNS_FOLDER}
"""


class Addition(NamedTuple):
    """Lines for the user to add to a file, below the last of `keys`, or else at its end."""

    file: Path
    keys: Sequence[str]
    lines: str


def is_existing_project(root: Path) -> bool:
    """Return whether the folder has a dbt project with a database of its own."""
    config = read_config(root / PROJECT_FILE)
    if "profile" not in config or config["profile"] == "tracemart":
        return False
    paths = (Path(str(target.get("path"))).name for target in _targets(root).values())
    return WAREHOUSE_FILE not in paths


def missing_files(root: Path) -> dict[str, str]:
    """Return the text of each file that an existing project lacks, by its path from the root."""
    for name, target in _targets(root).items():
        if (engine := str(target.get("type", "duckdb"))) != "duckdb" and "{" not in engine:
            raise TracemartError(
                f"The target '{name}' in {_profiles_file(root)} is for {engine}, and tracemart's "
                "models need DuckDB. Run `tracemart init` in the folder that holds your runs."
            )
    require_own_materializations(root)
    files = {}
    runs = load_settings(root).workspace
    if runs is None:
        if any(lexists(root / n) for n in (SETTINGS_FILE, OTHER_SETTINGS_FILE, WAREHOUSE_FILE)):
            raise runs_among_data(root)
        files[SETTINGS_FILE], runs = _POINTER, RUNS_FOLDER
    folder = Path(runs).expanduser()
    # A folder elsewhere may be read-only, or another's.
    if (root / folder).resolve().is_relative_to(root):
        files[f"{folder.as_posix()}/.gitignore"] = f"/{WAREHOUSE_FILE}*\n"
        if not lexists(root / folder / OTHER_SETTINGS_FILE):
            package = Path(os.path.relpath(root / PACKAGE_SOURCE, root / folder)).as_posix()
            files[f"{folder.as_posix()}/{SETTINGS_FILE}"] = SETTINGS.format(package=package)
    files[_packages_file(root).name] = PACKAGES
    return {name: text for name, text in files.items() if not lexists(root / name)}


def missing_lines(project: UserProject) -> Iterator[Addition]:
    root = project.root
    packages = _packages_file(root)
    if PACKAGE_SOURCE.encode() not in read_file(packages):
        yield _addition(packages, ["packages"], [{"local": PACKAGE_SOURCE}])
    config = read_config(root / PROJECT_FILE)
    if _shares_a_name(project) and not _at(config, "flags", OWN_PACKAGE_FIRST):
        yield _addition(root / PROJECT_FILE, ["flags"], {OWN_PACKAGE_FIRST: True})
    profiles, outputs = _profiles_file(root), [str(config["profile"]), "outputs"]
    if not (targets := _targets(root)):
        lines = textwrap.indent(yaml.safe_dump({"plugins": [_PLUGIN]}), " " * 6)
        yield Addition(Path(PROFILES_FILE), [*outputs, "each target"], lines)
    for name, target in targets.items():
        if _PLUGIN["module"] not in str(target.get("plugins")):
            yield _addition(profiles, [*outputs, name, "plugins"], [_PLUGIN])


def _addition(file: Path, keys: list[str], value: object) -> Addition:
    """Return the lines that add the value at these keys, indented as the file is there."""
    node, depth = yaml.compose(read_file(file)), 0
    while depth < len(keys) and isinstance(node, yaml.MappingNode):
        child = next((below for key, below in node.value if key.value == keys[depth]), None)
        if child is None:
            break
        node, depth = child, depth + 1
    for key in reversed(keys[depth:]):
        value = {key: value}
    indent = 2 * depth
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        first = node.value[0]
        is_mapping = isinstance(node, yaml.MappingNode)
        indent = first[0].start_mark.column if is_mapping else first.start_mark.column - 2
    return Addition(file, keys[:depth], textwrap.indent(yaml.safe_dump(value), " " * indent))


def _shares_a_name(project: UserProject) -> bool:
    """Return whether the project has a model, a seed or a source's table named like one of ours."""
    ours = {file.stem for file in (DBT_PROJECT / "models").rglob("*.sql")}
    sources = _source_tables(DBT_PROJECT / "models" / "staging" / "_sources.yml")
    files = (file for file in project.files() if not file.is_relative_to(project.packages))
    return any(
        sources & _source_tables(file) if file.suffix in (".yml", ".yaml") else file.stem in ours
        for file in files
    )


def _source_tables(file: Path) -> set[tuple[str, str]]:
    return {
        (str(_at(source, "name")), str(_at(table, "name")))
        for source in _at(read_config(file), "sources") or ()
        for table in _at(source, "tables") or ()
    }


def _packages_file(root: Path) -> Path:
    """Return the file that lists the packages. dbt refuses a list in both."""
    usual, other = root / "packages.yml", root / "dependencies.yml"
    is_in_other = "packages" in read_config(other) or (other.exists() and not usual.exists())
    return other if is_in_other else usual


def _profiles_file(root: Path) -> Path:
    """Return the file that dbt reads if it is started in the project."""
    named = os.environ.get("DBT_ENGINE_PROFILES_DIR") or os.environ.get("DBT_PROFILES_DIR")
    usual = root if (root / PROFILES_FILE).exists() else Path.home() / ".dbt"
    return root / (named or usual) / PROFILES_FILE


def _targets(root: Path) -> dict[str, dict[str, Any]]:
    profile = str(read_config(root / PROJECT_FILE).get("profile"))
    outputs = _at(read_config(_profiles_file(root)), profile, "outputs")
    named = outputs.items() if isinstance(outputs, dict) else ()
    return {str(name): target for name, target in named if isinstance(target, dict)}


def _at(data: Any, *keys: str) -> Any:
    """Return the value at these keys, or None. dbt reports a file of the wrong shape."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data
