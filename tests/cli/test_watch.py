"""`tracemart build --watch`, as a process."""

import signal
import subprocess
import sys

from tests.workspaces import Built, assert_exit, tracemart, write


def answers(*texts):
    return [{"task_id": text, "model_answer": text, "ground_truth": "a"} for text in texts]


def test_it_follows_files_and_settings_and_outlives_bad_ones(tmp_path):
    command = [sys.executable, "-m", "tracemart", "build", str(tmp_path), "--watch"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    query = "select run, correct from answer_accuracy"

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
            after({"one.jsonl": answers("a", "b")})
            assert Built(tmp_path).tuples(query) == [("one", 1)]
            assert "Error: " in after({"tracemart.yml": "runs: 3"})
            after({"tracemart.yml": "runs: [{match: one, name: first}]"})
            assert Built(tmp_path).tuples(query) == [("first", 1)]
            process.send_signal(signal.SIGINT)
            assert process.wait() == 0
        finally:
            process.kill()


def test_it_refuses_options_that_would_end_it(tmp_path):
    assert_exit(tracemart("build", tmp_path, "--watch", "--strict"), 2, "--watch")
