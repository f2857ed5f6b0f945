"""The inputs and builds that several benchmarks share. Each is made once, when first needed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import yaml

from . import workload
from .processes import TRACEMART, Usage, timed, watched

REPOSITORY = Path(__file__).resolve().parents[1]
DEMO = REPOSITORY / "examples" / "demo"


class Build(NamedTuple):
    warehouse: Path
    usage: Usage


@dataclass
class Scratch:
    folder: Path
    sessions: int

    @cached_property
    def workspace(self) -> Path:
        return self.new_workspace("whole", self.sessions)

    @cached_property
    def full_build(self) -> Build:
        return self.build(self.workspace, "whole")

    def new_workspace(self, name: str, sessions: int) -> Path:
        root = self.folder / "inputs" / name
        workload.write_sessions(root, range(sessions))
        (root / "reference_trajectory.yaml").write_text(yaml.safe_dump(workload.REFERENCE))
        return root

    def linked_workspace(self, name: str) -> Path:
        """The whole workload, in a folder that further files can be added to."""
        root = self.folder / "inputs" / name
        root.mkdir(parents=True)
        for entry in self.workspace.iterdir():
            (root / entry.name).symlink_to(entry)
        return root

    def output(self, name: str) -> Path:
        return self.folder / "outputs" / name

    def build(self, workspace: Path, output_name: str) -> Build:
        """From nothing the first time that an output is named, and a rebuild after that."""
        self._make_plan()
        output = self.output(output_name)
        command = [*TRACEMART, "build", str(workspace), "--warehouse-dir", str(output)]
        usage = watched(command, output / ".tracemart" / "tracemart.duckdb.tmp")
        return Build(output / "tracemart.duckdb", usage)

    def _make_plan(self) -> None:
        """Only the first build on a machine starts dbt, and that must not be one that is timed."""
        if not (output := self.output("first")).exists():
            timed([*TRACEMART, "build", DEMO, "--warehouse-dir", output])
