"""The workspace: a folder of inputs, its settings, and the paths of its outputs."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tracemart.errors import TracemartError
from tracemart.ingest import why_off_limits

from .loading import SETTINGS_FILE, load_settings
from .schema import Settings
from .user_state import cache_folder

WAREHOUSE_FILE = "tracemart.duckdb"
PACKAGE_FOLDER = Path(__file__).resolve().parents[1]
# Installed, the package's folder is the dbt project; in a checkout, the root is.
DBT_PROJECT = next(
    folder
    for folder in (PACKAGE_FOLDER, PACKAGE_FOLDER.parent)
    if (folder / "dbt_project.yml").exists()
)

# Which runs a build may add to the history. Only one that the user asked for can assume that all
# runs are over.
HistoryTakes = Literal["all runs", "complete runs", "no runs"]


@dataclass(frozen=True)
class Workspace:
    """A folder of inputs. `flags` are the options of `build` that change its result."""

    root: Path
    warehouse_dir: Path
    settings: Settings
    flags: tuple[str, ...] = ()  # each as `--name=value`
    history_takes: HistoryTakes = "all runs"
    named_in: Path | None = None  # the folder whose `workspace` setting led here

    @classmethod
    def open(
        cls,
        folder: Path,
        *,
        warehouse_dir: Path | None = None,
        truth: Sequence[Path] = (),
        references: Sequence[Path] = (),
    ) -> "Workspace":
        """Open a folder as a workspace. The arguments override the settings of the same names."""
        if not folder.is_dir():
            cause = "is a file, not a folder" if folder.exists() else "does not exist"
            raise TracemartError(f"{folder} {cause}. Give the folder that holds your runs.")
        root = folder.resolve()
        settings = load_settings(folder)
        named_in = None
        if settings.workspace is not None:
            named_in, root = root, _named_workspace(root, settings.workspace)
            settings = load_settings(root)
            if settings.workspace is not None:
                raise TracemartError(
                    f"{named_in / SETTINGS_FILE}: 'workspace' leads to {root}, which sets "
                    "'workspace' too. Name the folder that holds your runs."
                )
        if warehouse_dir is None:
            warehouse_dir = root / Path(settings.warehouse_dir or ".").expanduser()
            _require_allowed_path("warehouse_dir", warehouse_dir, root, is_read=False)
        flags = [f"--truth={file.resolve()}" for file in truth]
        flags += [f"--reference={file.resolve()}" for file in references]
        return cls(root, warehouse_dir.resolve(), settings, named_in=named_in).with_flags(flags)

    def with_flags(self, flags: Sequence[str]) -> "Workspace":
        def given(name: str) -> tuple[str, ...]:
            return tuple(flag.partition("=")[2] for flag in flags if flag.startswith(f"--{name}="))

        settings = replace(
            self.settings,
            truth=given("truth") or self.settings.truth,
            references=given("reference") or self.settings.references,
        )
        return replace(self, settings=settings, flags=(*self.flags, *flags))

    def require_allowed_inputs(self) -> None:
        """Refuse truth and references that settings name off limits. Flags are the user's own."""
        declared = {"truth": self.settings.truth, "reference": self.settings.references}
        for role, names in declared.items():
            for name in (name for name in names if f"--{role}={name}" not in self.flags):
                _require_allowed_path(name, Path(os.path.normpath(self.root / name)), self.root)

    @classmethod
    def from_environment(cls, default: Path | None = None) -> "Workspace":
        """Open the workspace of plain dbt commands: TRACEMART_WORKSPACE, `default` or the demo."""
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
        """Return the folder of files that can be rebuilt from the inputs and the warehouse."""
        return self.warehouse_dir / ".tracemart"

    @property
    def database_folder(self) -> Path:
        """Return the private folder, or one in the cache if its path has a `?`."""
        # DuckDB takes a `?` for the start of a query, and can read but not write below one.
        if os.name == "nt" or "?" not in str(self.warehouse_dir):
            return self.private_folder
        name = hashlib.sha256(os.fsencode(self.warehouse_dir)).hexdigest()[:16]
        return cache_folder() / f"workspace-{name}"

    @property
    def working_file(self) -> Path:
        return self.database_folder / WAREHOUSE_FILE

    @property
    def draft_file(self) -> Path:
        """Return the path where a database is written before it replaces another."""
        return self.database_folder / "draft.duckdb"


def _named_workspace(root: Path, name: str) -> Path:
    folder = (root / Path(name).expanduser()).resolve()
    _require_allowed_path("workspace", folder, root)
    if not folder.is_dir():
        raise TracemartError(
            f"{root / SETTINGS_FILE}: 'workspace' leads to {folder}, which is not a folder. Create "
            "it, or name the folder that holds your runs."
        )
    return folder


def _require_allowed_path(setting: str, place: Path, root: Path, *, is_read: bool = True) -> None:
    if reason := why_off_limits(place, root, is_read=is_read):
        raise TracemartError(f"{root / SETTINGS_FILE}: '{setting}' {reason}")
