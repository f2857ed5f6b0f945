"""The guide's commands, and the workflow's, on the example agent."""

import os
import shutil
import subprocess

import pytest
import yaml

from tests.manual import blocks
from tests.paths import REPOSITORY
from tests.phoenix.phoenix_server import clean_environment
from tests.workspaces import SCRIPTS, Built

pytestmark = pytest.mark.slow

EXAMPLE = REPOSITORY / "examples/ci_gate"


@pytest.fixture
def folder(tmp_path):
    left_out = shutil.ignore_patterns("baseline", "candidate", ".tracemart", "tracemart[._][dh]*")
    return shutil.copytree(EXAMPLE, tmp_path / "example", ignore=left_out)


def run(script, folder, **variables):
    environment = clean_environment(PATH=f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}", **variables)
    options = {"cwd": folder, "env": environment, "capture_output": True, "encoding": "utf-8"}
    return subprocess.run(["bash", "-e", "-c", script], **options)


def test_the_guide_s_gate_stops_the_worse_version(folder):
    lines = [line[2:] for block in blocks("gate.md", "console") for line in block.splitlines()]
    done = {line: run(line, folder) for line in lines}
    failed = [line for line, result in done.items() if result.returncode]
    assert failed == ["tracemart check evals"]
    assert done[failed[0]].stdout == blocks("gate.md", "text")[0]
    # The south depot has none of two of the eight items, and the second version skips it.
    query = "select run, correct, scored from answer_accuracy order by run"
    assert Built(folder / "evals").tuples(query) == [("baseline", 8, 8), ("candidate", 2, 8)]
    assert "candidate" in (folder / "report.md").read_text("utf-8")


def test_the_workflow_s_first_run_passes_and_leaves_a_baseline_and_a_summary(folder, tmp_path):
    commit = "git -c user.name=test -c user.email=test@example.com commit -qm example"
    assert not run(
        f"git init -qb main; git add .; {commit}; git remote add origin .", folder
    ).stderr
    steps = yaml.safe_load((folder / "github-workflow.yml").read_text())["jobs"]["gate"]["steps"]
    summary = tmp_path / "summary.md"
    for step in (step for step in steps if "run" in step and step["name"] != "Install"):
        done = run(step["run"], folder, RUNNER_TEMP=tmp_path, GITHUB_STEP_SUMMARY=summary)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "8/8" in summary.read_text("utf-8")
    assert [path.parent.name for path in folder.glob("evals/*/spans-*")] == ["baseline"]
