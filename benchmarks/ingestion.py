"""Ingest beside its floor: finding and reading the same files with one regex pass, on one core."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from tracemart.build.ingestion import find_inputs, ingest
from tracemart.build.working_file import open_working_file
from tracemart.settings.workspace import Workspace

from .figures import Figure, require_equal
from .scratch import Scratch

_NODE = re.compile(r"^[│├─ ❌]*\[(\w+)\] (.*)", re.MULTILINE)


def measure(scratch: Scratch) -> Iterator[Figure]:
    workspace = Workspace.open(scratch.workspace, warehouse_dir=scratch.output("ingest"))
    workspace.private_folder.mkdir(parents=True)
    _count_spans(workspace.root)  # so that both find the files in the system's cache

    start = perf_counter()
    spans = _count_spans(workspace.root)
    floor = perf_counter() - start

    start = perf_counter()
    inputs = find_inputs(workspace)
    with open_working_file(workspace, inputs) as connection:
        ingest(connection, workspace, inputs)
        stored = connection.execute("select count(*) from raw.spans").fetchall()
    ours = perf_counter() - start

    require_equal("The numbers of spans", stored, [(spans,)])
    work = f"Ingest of {scratch.sessions:,} sessions, {spans:,} spans"
    yield Figure(work, "reading them with one regex pass, one core", ours, floor, "s", 2)


def _count_spans(root: Path) -> int:
    return sum(
        len(_NODE.findall(Path(folder, "execution_path.md").read_text("utf-8")))
        for folder, _, files in os.walk(root)
        if "execution_path.md" in files
    )
