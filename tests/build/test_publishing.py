"""What the published file goes through. Builds are slow, so each test follows on from a copy."""

import os
import shutil
import signal
import subprocess
import sys

import duckdb
import pytest

from tests.workspaces import Built, assert_exit, build, dbt, published, tracemart, write
from tracemart.build.working_file import lock_workspace
from tracemart.settings.workspace import Workspace

RIGHT, WRONG = ([{"task_id": "a", "model_answer": answer}] for answer in ("1", "2"))
HISTORY = "select entry, correct, is_current from run_history where run = 'run' order by entry"

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


@pytest.fixture(scope="module")
def first(build_once):
    truth = [{"task_id": "a", "Final answer": "1"}]
    files = {"metadata.jsonl": truth, "run.jsonl": RIGHT, "other.jsonl": RIGHT}
    return build_once("publishing", lambda root: write(root, files))


@pytest.fixture
def stale(first, tmp_path):
    """A built workspace, at an awkward path, whose run has since been overwritten."""
    root = tmp_path / "it's {a} [b]"
    shutil.copytree(first.root, root)
    return Built(write(root, {"run.jsonl": WRONG}))


def test_with_nothing_changed_nothing_is_built(first):
    before = published(first)
    assert "is up to date" in build(first.root).output
    assert published(first) == before


def test_a_build_publishes_past_a_writer_and_keeps_its_tables(stale):
    with duckdb.connect(stale.warehouse) as writer:
        writer.execute("create table mine as select 42 as answer")
        assert_exit(tracemart("build", stale.root), 0, "open for writing", "mine", "Built")
    assert stale.tuples(HISTORY) == [(1, 1, False), (2, 0, True)]
    [kept] = stale.root.glob("*kept*.duckdb")
    with duckdb.connect(kept, read_only=True) as connection:
        assert connection.execute("from mine").fetchall() == [(42,)]


@pytest.mark.slow
def test_a_selection_that_would_leave_marts_behind_publishes_nothing(stale):
    before = published(stale)
    done = dbt(stale.root, "build", "--select", "+dim_runs")
    assert_exit(done, 2, "Nothing was built", "would disagree", "Run `dbt build`")
    done = dbt(stale.root, "build", "--select", "stg_raw__answers")
    assert_exit(done, 0, "3 inputs read", "Nothing was published", "would disagree")
    assert published(stale) == before
    build(stale.root)
    assert stale.tuples(HISTORY) == [(1, 1, False), (2, 0, True)]


@pytest.mark.release
def test_a_failing_model_publishes_nothing(stale):
    write(stale.root, {"run.jsonl": RIGHT})
    with duckdb.connect(stale.root / ".tracemart" / "tracemart.duckdb") as working:
        working.execute("alter table raw.spans drop column turn")
    before = published(stale)
    assert_exit(tracemart("build", stale.root), 1, "unchanged", "stg_raw__spans", "dbt.log")
    assert published(stale) == before


@pytest.mark.release
def test_plain_dbt_starts_afresh_after_an_upgrade(stale):
    private = write(stale.root / ".tracemart", {"made_by": "another version"})
    with duckdb.connect(private / "tracemart.duckdb") as working:
        working.execute("alter table raw.spans drop column turn")
    assert_exit(dbt(stale.root, "run", "-s", "dim_runs"), 2, "dbt build --select +dim_runs")
    with duckdb.connect(stale.warehouse):
        assert_exit(dbt(stale.root, "build"), 0, "open for writing", "Published")
    assert stale.tuples(HISTORY) == [(1, 1, False), (2, 0, True)]


@pytest.mark.release
def test_plain_dbt_stops_at_unusable_input(stale):
    before = published(stale)
    for name in ("run.jsonl", "other.jsonl"):
        (stale.root / name).unlink()
    assert_exit(dbt(stale.root, "build"), 2, "No answers or sessions")
    write(stale.root, {"tracemart.yml": "\ntruht: x"})
    assert_exit(dbt(stale.root, "build"), 2, "tracemart.yml:2", "'truth'")
    assert published(stale) == before


@pytest.mark.slow
def test_a_second_build_is_refused(stale):
    lock = lock_workspace(Workspace.open(stale.root))
    assert_exit(tracemart("build", stale.root), 2, "Another build is running")
    assert_exit(dbt(stale.root, "build"), 2, "Another build is running")
    lock.release()


def test_a_newer_format_is_refused_untouched(stale):
    with duckdb.connect(stale.warehouse) as connection:
        connection.execute("update build_info set format_version = 99")
    before = published(stale)
    assert_exit(tracemart("build", stale.root), 2, "format 99", "Upgrade")
    assert_exit(tracemart("sql", "select 1", stale.root), 2, "format 99")
    assert published(stale) == before


@posix_only
def test_a_full_disk_changes_nothing(stale):
    def fill_disk():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    before = published(stale)
    done = tracemart("build", stale.root, preexec_fn=fill_disk)
    assert_exit(done, 1, "unchanged", "disk has room")
    assert published(stale) == before


# A build that kills itself as it opens or replaces a file whose name starts as given.
DYING_BUILD = """
import os, signal, sys
from tracemart.cli import main

def die_at(event, arguments):
    path = arguments[event == "os.rename"] if event == sys.argv[1] else ""
    if os.path.basename(str(path)).startswith(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die_at)
main(["build", sys.argv[3]])
"""
INTERRUPTING_MODEL = """
import os, signal, threading

def model(dbt, session):
    os.kill(os.getppid(), signal.SIGINT)
    threading.Event().wait()
    return session.sql("select 1")
"""


@pytest.mark.release
@posix_only
def test_ctrl_c_stops_dbt_and_changes_nothing(stale):
    assert tracemart("init", stale.root).returncode == 0
    write(stale.root, {"models/interrupting.py": INTERRUPTING_MODEL})
    before = published(stale)
    assert_exit(tracemart("build", stale.root), 1, "Aborted")
    assert published(stale) == before


@pytest.mark.slow
@posix_only
def test_killed_builds_leave_the_last_good_one_and_the_next_works(stale):
    before = published(stale)
    for moment in [("open", "run.jsonl"), ("os.rename", "tracemart_history")]:
        done = subprocess.run([sys.executable, "-c", DYING_BUILD, *moment, stale.root])
        assert (done.returncode, published(stale)) == (-signal.SIGKILL, before)

    (stale.root / "other.jsonl").unlink()
    with duckdb.connect(stale.warehouse, read_only=True):
        assert "1 removed (other.jsonl)" in build(stale.root).output
    assert stale.tuples("select run, correct from answer_accuracy") == [("run", 0)]
    assert stale.tuples("select run, entry, is_current from run_history order by all") == [
        ("other", 1, False),
        ("run", 1, False),
        ("run", 2, True),
    ]


def test_a_damaged_working_file_is_rebuilt_and_history_survives(stale):
    working = stale.root / ".tracemart" / "tracemart.duckdb"
    content = working.read_bytes()
    working.write_bytes(content[:20_000] + b"\xff" * (len(content) - 20_000))
    write(stale.root, {"metadata.jsonl": [{"task_id": "a", "Final answer": "2"}]})
    build(stale.root)
    assert stale.tuples(HISTORY) == [(1, 1, False), (2, 1, True)]
    assert stale.value("select count(distinct truth_fingerprint) from run_history") == 2


@pytest.mark.release
def test_outputs_elsewhere_a_full_refresh_and_strict(stale, tmp_path):
    inputs = write(tmp_path / "inputs", {"run.jsonl": '{"task_id": "a", "answer": "2"}\n{oops'})
    truth = stale.root / "metadata.jsonl"
    options = ["--warehouse-dir", stale.root, "--truth", truth, "--full-refresh", "--strict"]
    assert_exit(tracemart("build", inputs, *options), 1, "run.jsonl:2: error", "--strict")
    assert [path.name for path in inputs.iterdir()] == ["run.jsonl"]
    assert stale.tuples(HISTORY) == [(1, 1, False), (2, 0, True)]
