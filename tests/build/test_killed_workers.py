"""The system kills a worker when memory runs out. These tests do so, and only to their own."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.workspaces import Built, assert_exit, published, tracemart, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")

REFERENCE = "m/p/reference_trajectory.yaml"
# The worker is killed once it has begun to hand back a large result, which its parent isn't
# reading: that was stopped. The outcome must be the same whenever the kill lands, so a slow
# machine can't fail this test.
KILLED_WHILE_ANSWERING = """
import os, signal, threading, time
from tracemart.ingest.workers.pool import WorkerKilled, map_in_workers

def kill():
    time.sleep(1)
    os.kill(os.getppid(), signal.SIGCONT)
    os.kill(os.getpid(), signal.SIGKILL)

def job(is_first):
    if not is_first:
        time.sleep(600)
    os.kill(os.getppid(), signal.SIGSTOP)
    threading.Thread(target=kill).start()
    return bytes(2**24)

if __name__ == "__main__":
    try:
        list(map_in_workers(job, [True, False]))
    except WorkerKilled as error:
        print(error)
"""


def sessions(numbers, padding=""):
    return {f"m/p/test_results/{n}/execution_path.md": f"[Tool] t{n}{padding}" for n in numbers}


# Enough for matching to start workers, and too few for reading to.
MANY_PATHS = sessions(range(7000))


@pytest.fixture
def built(build_once, tmp_path):
    files = sessions([0]) | {REFERENCE: "project_name: p\nreference_trajectory: ['Tool: a']"}
    first = build_once("killed-workers", lambda root: write(root, files))
    return Built(shutil.copytree(first.root, tmp_path / "runs"))


def build_and_kill(root, word, options):
    """Every Python process runs sitecustomize as it starts, and those with `word` die of it."""
    dying = f"import os, sys\nif {word!r} in str(sys.orig_argv): os.kill(os.getpid(), 9)"
    site = write(root.parent / "site", {"sitecustomize.py": dying})
    return tracemart("build", root, *options, env=os.environ | {"PYTHONPATH": str(site)})


@pytest.mark.release
@pytest.mark.parametrize(
    ("files", "options", "victim", "words"),
    [
        (
            sessions(range(17), " \n" * 2**18),
            [],
            "spawn_main",
            ["Error: A worker process was killed"],
        ),
        (MANY_PATHS, [], "spawn_main", ["A worker process was killed", "is unchanged"]),
        (MANY_PATHS, ["--full-refresh"], "spawn_main", ["A worker process was killed"]),
        (sessions([1]), ["--full-refresh"], "dbt_child", ["dbt was killed"]),
    ],
    ids=["reading", "matching", "matching in dbt", "dbt itself"],
)
def test_a_killed_process_gets_a_message(built, files, options, victim, words):
    before = published(built)
    done = build_and_kill(write(built.root, files), victim, options)
    assert_exit(done, 1, *words, "lack of memory", "memory_limit")
    assert "Python exception" not in done.stderr
    assert published(built) == before


def test_a_worker_killed_while_it_answers_hangs_nothing_and_leaves_nothing(tmp_path):
    script = write(tmp_path, {"script.py": KILLED_WHILE_ANSWERING}) / "script.py"
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, env=environment)
    assert_exit(done, 0, "A worker process was killed")
    assert list(tmp_path.iterdir()) == [script]
