"""Packaging that pyproject.toml can't express: root folders and files installed under one name."""

from pathlib import Path

from setuptools import find_namespace_packages, setup
from setuptools.command.build_py import build_py

ROOT_FOLDERS = ["ingest", "models", "dbt_project", "streamlit_app"]
ROOT_DBT_FILES = ["dbt_project.yml", "profiles.yml"]


class BuildWithDbtFiles(build_py):
    """Copy the root's dbt files into the package, so that the installed folder is a dbt project."""

    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            for name in ROOT_DBT_FILES:
                self.copy_file(name, str(Path(self.build_lib, "tracemart", name)))


def packages_in(folder: str, package: str) -> list[str]:
    below = find_namespace_packages(folder, exclude=["*__pycache__"])
    return [package, *(f"{package}.{name}" for name in below)]


setup(
    packages=packages_in("tracemart", "tracemart")
    + [name for folder in ROOT_FOLDERS for name in packages_in(folder, f"tracemart.{folder}")],
    package_dir={"tracemart": "tracemart"}
    | {f"tracemart.{folder}": folder for folder in ROOT_FOLDERS},
    package_data={"": ["*.sql", "*.yml", "*.md", "*.css", "*.js", "*.json", "*.csv", "py.typed"]},
    exclude_package_data={"tracemart": ["ingest.pyi"]},
    cmdclass={"build_py": BuildWithDbtFiles},
)
