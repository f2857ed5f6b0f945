"""Run a command in a fork of a process that has imported its libraries already.

It has its own process, folder, environment and output, as from a shell. Only the imports are
saved, which are most of a short command's time.
"""

import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from tracemart.ingest.workers.pool import stop_workers

IS_POSSIBLE = "forkserver" in multiprocessing.get_all_start_methods()
_IMPORTED = [
    *("pandas", "tracemart.cli", "tracemart.build.pipeline", "tracemart.reports.summary"),
    *("tracemart.phoenix.push", "tracemart.recording.receiver", "tracemart.export.report.html"),
]


def run_tracemart(arguments, cwd):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_IMPORTED)
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        given = (arguments, cwd or Path.cwd(), dict(os.environ), outputs)
        process = context.Process(target=_run, args=given)
        process.start()
        try:
            process.join()
        finally:
            process.kill()
        texts = (output.read_text("utf-8") for output in outputs)
        return subprocess.CompletedProcess(arguments, process.exitcode, *texts)


def _run(arguments, cwd, environment, outputs):
    gc.freeze()  # A collection would touch, and so copy, every page of the inherited memory.
    for descriptor, output in enumerate(outputs, start=1):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    try:
        runpy.run_module("tracemart", run_name="__main__", alter_sys=True)
    finally:
        # Python stops them as it exits, but multiprocessing would first wait for them to end.
        stop_workers()
