"""Whole builds: beside a plain script, at ten times the size, and after a small change."""

import shutil
import sys
from collections.abc import Iterator
from math import inf

import pandas as pd

from . import workload
from .figures import Figure
from .marts import require_same_marts, require_tables_in_marts
from .processes import watched
from .scratch import Scratch

MEMORY_TARGET_MB = 2000
LOW_MEMORY_LIMIT = "500MB"


def beside_plain_script(scratch: Scratch) -> Iterator[Figure]:
    warehouse, ours = scratch.full_build
    results = scratch.folder / "plain.pickle"
    plain = watched([sys.executable, "-m", "benchmarks.plain_pipeline", scratch.workspace, results])
    require_tables_in_marts(warehouse, pd.read_pickle(results))

    scored, distinct, seconds_saved = map(float, plain.output.splitlines()[-1].split())
    script = beside = "a plain Python and pandas script"
    if scored < distinct:
        beside += f", its matching scaled from {scored:,.0f} of {distinct:,.0f} distinct paths"
    work = f"Full build of {scratch.sessions:,} sessions"
    yield Figure(work, beside, ours.seconds, plain.seconds + seconds_saved, "s", 1 / 6)
    work = "Its peak memory, all processes"
    yield Figure(work, "2 GB", ours.peak_mb, MEMORY_TARGET_MB, "MB", 1)
    yield Figure(work, script, ours.peak_mb, plain.peak_mb, "MB", None)


def at_scale(scratch: Scratch) -> Iterator[Figure]:
    warehouse, whole = scratch.full_build
    tenth = scratch.build(scratch.new_workspace("tenth", scratch.sessions // 10), "tenth").usage
    work, beside = "10× the sessions", f"our build of {scratch.sessions // 10:,}"
    yield Figure(f"{work}, time", beside, whole.seconds, tenth.seconds, "s", 11)
    yield Figure(f"{work}, peak memory", beside, whole.peak_mb, tenth.peak_mb, "MB", None)

    workspace = scratch.linked_workspace("limited")
    (workspace / "tracemart.yml").write_text(f"memory_limit: {LOW_MEMORY_LIMIT}\n")
    work = f"Peak memory at `memory_limit: {LOW_MEMORY_LIMIT}`"
    try:
        limited_warehouse, limited = scratch.build(workspace, "limited")
    except RuntimeError as error:
        if "Out of Memory" not in str(error):
            raise
        print(error, file=sys.stderr)
        yield Figure(f"{work}: out of memory", "the default limit", inf, whole.peak_mb, "MB", 1)
        return
    require_same_marts(limited_warehouse, warehouse)
    work += f", {limited.spilled_mb:,.0f} MB spilled"
    beside = f"the default limit, {whole.spilled_mb:,.0f} MB spilled"
    # A build that never reaches the limit says nothing about it.
    at_most = 1 if limited.spilled_mb else None
    yield Figure(work, beside, limited.peak_mb, whole.peak_mb, "MB", at_most)
    yield Figure("Its time", "the default limit", limited.seconds, whole.seconds, "s", None)


def after_new_sessions(scratch: Scratch) -> Iterator[Figure]:
    warehouse, full = scratch.full_build
    newest = range(scratch.sessions - scratch.sessions // 100, scratch.sessions)
    for number in newest:
        shutil.rmtree(workload.session_folder(scratch.workspace, number))
    scratch.build(scratch.workspace, "grown")
    workload.write_sessions(scratch.workspace, newest)
    rebuilt_warehouse, rebuild = scratch.build(scratch.workspace, "grown")
    require_same_marts(rebuilt_warehouse, warehouse)

    work = "Rebuild after 1% new sessions"
    yield Figure(work, "the full build", rebuild.seconds, full.seconds, "s", 0.15)
