"""`tracemart build --watch`, as a process."""

import signal
import subprocess
import sys

import pytest

from tests.cases.worked_cases import answers, truth
from tests.workspaces import Built, assert_exit, build, tracemart, write
from tracemart.build.watching import Watcher
from tracemart.settings.workspace import Workspace


@pytest.mark.slow
def test_it_follows_changes_outlives_bad_ones_and_enters_only_complete_runs(tmp_path):
    command = [sys.executable, "-m", "tracemart", "build", str(tmp_path), "--watch"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    query = "select run, correct from answer_accuracy order by run"

    def after(files):
        """What it prints until it waits again."""
        write(tmp_path, files)
        lines = []
        while "Watching" not in (line := process.stdout.readline()):
            assert line, lines
            lines.append(line)
        return "".join(lines)

    with subprocess.Popen(command, encoding="utf-8", **pipes) as process:
        try:
            assert "No answers or sessions" in after({})
            runs = {"one.jsonl": answers(a="a", b="b"), "half.jsonl": answers(a="b")}
            after(runs | {"metadata.jsonl": truth(a="a", b="a")})
            assert Built(tmp_path).tuples(query) == [("half", 0), ("one", 1)]
            assert "Error: " in after({"tracemart.yml": "runs: 3"})
            after({"tracemart.yml": "runs: [{match: one, name: first}]"})
            assert Built(tmp_path).tuples(query) == [("first", 1), ("half", 0)]
            assert not (tmp_path / "tracemart_history.jsonl").exists()
            process.send_signal(signal.SIGINT)
            assert process.wait() == 0
        finally:
            process.kill()
    assert Built(tmp_path).tuples("select run from run_history") == [("first",)]
    assert build(tmp_path).tuples("select run from run_history order by 1") == [
        ("first",),
        ("half",),
    ]


def test_it_refuses_options_that_would_end_it(tmp_path):
    assert_exit(tracemart("build", tmp_path, "--watch", "--strict"), 2, "--watch")


def test_inputs_that_rest_for_the_whole_wait_have_settled(tmp_path):
    watcher = Watcher(lambda: Workspace.open(tmp_path))
    assert (watcher.wait_for_change(0.1), watcher.has_changed()) == (False, False)
    write(tmp_path, {"a.jsonl": answers(a="a")})
    assert (watcher.has_changed(), watcher.wait_for_change(60)) == (True, True)
