"""Imports run one way."""

import ast
import subprocess
import sys

import pytest

from tests.paths import REPOSITORY

# Each part may import only those before it.
PARTS = [
    *("errors", "ingest", "version", "formatting", "scoring", "demo", "settings", "ground_truth"),
    *("project", "warehouse", "reports", "build", "spark", "checks", "export", "phoenix"),
    *("recording", "streamlit_app", "cli"),
]
# Users' profiles.yml name this module, and only dbt imports it.
DBT_PLUGIN = REPOSITORY / "tracemart" / "warehouse" / "dbt_plugin.py"


def files_of(part):
    folders = (REPOSITORY / part, REPOSITORY / "tracemart" / part)
    files = [file for folder in folders for file in folder.rglob("*.py")]
    return files or [REPOSITORY / "tracemart" / f"{part}.py"]


def parts_imported_by(file):
    package = ["tracemart", *file.parent.relative_to(REPOSITORY).parts]
    package = package[1:] if package[1] == "tracemart" else package
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            start = package[: len(package) - level + 1] if level else []
            for alias in node.names:
                path = ".".join([*start, *filter(None, [module]), alias.name]).split(".")
                if path[0] == "tracemart":
                    yield path[1]


@pytest.mark.parametrize("part", PARTS)
def test_a_part_imports_only_earlier_ones(part):
    files = set(files_of(part)) - {DBT_PLUGIN}
    imported = {name for file in files for name in parts_imported_by(file)}
    assert imported - set(PARTS[: PARTS.index(part) + 1]) == set()


def test_every_part_has_its_place():
    found = {path.stem for path in (REPOSITORY / "tracemart").iterdir() if path.name[0] != "_"}
    assert found - set(PARTS) == {"py"}  # py.typed


def test_the_dashboard_and_the_reports_import_nothing_that_builds():
    files = [file for part in ("streamlit_app", "reports", "export") for file in files_of(part)]
    names = [".".join(file.relative_to(REPOSITORY).with_suffix("").parts) for file in files]
    modules = [f"tracemart.{name.removeprefix('tracemart.')}" for name in names]
    modules.remove("tracemart.streamlit_app.app")  # importing the script would run it
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    loaded = done.stdout.split()
    assert "tracemart.export.report.contents" in loaded
    assert [name for name in loaded if name.startswith(("tracemart.build", "dbt"))] == []
