"""A folder of inputs with its settings, and where its outputs go."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs

from tracemart.errors import TracemartError

from .loading import load_settings
from .schema import Settings

WAREHOUSE_FILE = "tracemart.duckdb"
PACKAGE_FOLDER = Path(__file__).resolve().parents[1]
# Installed, the package's folder is the dbt project; in a checkout, the root is.
DBT_PROJECT = next(
    folder
    for folder in (PACKAGE_FOLDER, PACKAGE_FOLDER.parent)
    if (folder / "dbt_project.yml").exists()
)


def cache_folder() -> Path:
    folder = os.environ.get("TRACEMART_CACHE_DIR") or platformdirs.user_cache_dir("tracemart")
    return Path(folder).absolute()


@dataclass(frozen=True)
class Workspace:
    root: Path
    warehouse_dir: Path
    settings: Settings

    @classmethod
    def open(
        cls,
        folder: Path,
        *,
        warehouse_dir: Path | None = None,
        truth: Sequence[Path] = (),
        references: Sequence[Path] = (),
    ) -> "Workspace":
        """The arguments override the settings of the same names."""
        if not folder.is_dir():
            cause = "is a file, not a folder" if folder.exists() else "does not exist"
            raise TracemartError(f"{folder} {cause}. Give the folder that holds your runs.")
        root = folder.resolve()
        settings = load_settings(folder)
        settings = replace(
            settings,
            truth=tuple(str(file.resolve()) for file in truth) or settings.truth,
            references=tuple(str(file.resolve()) for file in references) or settings.references,
        )
        warehouse_dir = warehouse_dir or root / Path(settings.warehouse_dir or ".").expanduser()
        return cls(root, warehouse_dir.resolve(), settings)

    @classmethod
    def from_environment(cls, default: Path | None = None) -> "Workspace":
        """The workspace that plain dbt commands work on. Without a `default`, that is the demo."""
        folder = os.environ.get("TRACEMART_WORKSPACE") or default
        demo = DBT_PROJECT / "examples" / "demo"
        if not folder and not demo.is_dir():
            raise TracemartError("Set TRACEMART_WORKSPACE to the folder that holds your runs.")
        kept_in = os.environ.get("TRACEMART_WAREHOUSE_DIR")
        return cls.open(Path(folder or demo), warehouse_dir=Path(kept_in) if kept_in else None)

    @property
    def warehouse(self) -> Path:
        return self.warehouse_dir / WAREHOUSE_FILE

    @property
    def history_file(self) -> Path:
        return self.warehouse_dir / "tracemart_history.jsonl"

    @property
    def private_folder(self) -> Path:
        """Everything here can be deleted and rebuilt."""
        return self.warehouse_dir / ".tracemart"

    @property
    def database_folder(self) -> Path:
        """DuckDB takes a `?` for the start of a query, and can read but not write below one."""
        if os.name == "nt" or "?" not in str(self.warehouse_dir):
            return self.private_folder
        name = hashlib.sha256(os.fsencode(self.warehouse_dir)).hexdigest()[:16]
        return cache_folder() / f"workspace-{name}"

    @property
    def working_file(self) -> Path:
        return self.database_folder / WAREHOUSE_FILE
