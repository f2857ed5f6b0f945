"""pyproject.toml declares what the source needs. .ci/check_install.py tries its lower bounds."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tests.paths import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]


def names(requirements):
    return {canonicalize_name(Requirement(text).name) for text in requirements}


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_package_that_the_source_imports_is_declared():
    providers = packages_distributions()
    extras = [
        text
        for extra, texts in PROJECT["optional-dependencies"].items()
        for text in texts
        if extra != "dev"
    ]
    declared = names([*PROJECT["dependencies"], *extras])
    undeclared = {
        module
        for folder in ("tracemart", "ingest", "streamlit_app")
        for file in (REPOSITORY / folder).rglob("*.py")
        for module in set(imported_by(file)) - sys.stdlib_module_names - {"tracemart"}
        if not names(providers.get(module, [module])) & declared
    }
    assert undeclared == set()


def test_the_readme_and_the_makefile_name_the_pythons_that_pip_allows():
    allowed = SpecifierSet(PROJECT["requires-python"])
    first, *_, last = (minor for minor in range(30) if f"3.{minor}" in allowed)
    for name in ("README.md", "Makefile"):
        text = (REPOSITORY / name).read_text("utf-8")
        assert re.findall(r"Python (3\.\d+ to 3\.\d+)", text) == [f"3.{first} to 3.{last}"]
    assert f"(3, {first}) <= sys.version_info < (3, {last + 1})" in text
