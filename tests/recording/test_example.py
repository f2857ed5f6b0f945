"""The guide's commands, and the workflow's, on the example agent."""

import os
import shutil
import subprocess

import pytest
import yaml

from tests.manual import follow
from tests.paths import REPOSITORY
from tests.phoenix.phoenix_server import clean_environment
from tests.tools import require
from tests.workspaces import SCRIPTS, Built

pytestmark = pytest.mark.slow

EXAMPLE = REPOSITORY / "examples/ci_gate"
WORKFLOW = EXAMPLE / "github-workflow.yml"


@pytest.fixture
def folder(tmp_path):
    left_out = shutil.ignore_patterns("baseline", "candidate", ".tracemart", "tracemart[._][dh]*")
    return shutil.copytree(EXAMPLE, tmp_path / "example", ignore=left_out)


def run(script, folder, **variables):
    environment = clean_environment(PATH=f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}", **variables)
    options = {"cwd": folder, "env": environment, "capture_output": True, "encoding": "utf-8"}
    return subprocess.run(["bash", "-e", "-c", script], **options)


def test_the_guide_s_gate_stops_the_worse_version(folder):
    rules = (folder / "evals/tracemart.yml").read_text("utf-8")
    follow("gate.md", folder, lambda folder, line: run(line, folder))
    assert (folder / "evals/tracemart.yml").read_text("utf-8") == rules
    # The south depot has none of two of the eight items, and the second version skips it.
    query = "select run, correct, scored from answer_accuracy order by run"
    assert Built(folder / "evals").tuples(query) == [("baseline", 8, 8), ("candidate", 2, 8)]
    assert "candidate" in (folder / "report.md").read_text("utf-8")


def test_the_workflow_passes_actionlint():
    done = subprocess.run([require("actionlint"), WORKFLOW], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.fixture
def repository(folder):
    """Main has the good agent. The pull request `worse` changes the version that it runs as."""
    git = "git -c user.name=test -c user.email=test@example.com"
    script = f"""
        git init -qb main; git add .; {git} commit -qm good; git checkout -qb worse
        sed -i.old 's/else "1"/else "2"/' agent.py; {git} commit -qam worse
        git checkout -q --detach main; {git} merge -q --no-ff -m merge worse
    """
    assert run(script, folder).returncode == 0
    return folder


def run_workflow(repository, runner, event, before, last_step="Check"):
    """Does the checkouts and the install as a runner would. Returns the step that failed."""
    variables = {"RUNNER_TEMP": runner, "GITHUB_EVENT_NAME": event, "BEFORE_PUSH": before}
    variables |= {name: runner / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    (work := runner / "work").mkdir(parents=True)
    for step in yaml.safe_load(WORKFLOW.read_text())["jobs"]["gate"]["steps"]:
        if path := step.get("with", {}).get("path"):
            script = f"git clone -q {repository} {path}; ln -s {SCRIPTS.parent} ../{path}"
            if "ref" in step["with"]:
                script += f'; . "$GITHUB_OUTPUT"; git -C {path} checkout -q "$commit"'
            assert run(script, work, **variables).returncode == 0
        elif "run" in step and "if" not in step and step["name"] != "Install":
            if run(step["run"], work / step["working-directory"], **variables).returncode:
                return step["name"]
            if step["name"] == last_step:
                break
    return None


def test_the_workflow_stops_a_pull_request_that_is_worse_than_its_base(repository, tmp_path):
    assert run_workflow(repository, tmp_path / "runner", "pull_request", "") == "Check"
    assert "from 100.0% to 25.0%" in (tmp_path / "runner/GITHUB_STEP_SUMMARY").read_text("utf-8")


def test_a_push_is_never_its_own_baseline(repository, tmp_path):
    main, pushed = run("git rev-parse main HEAD", repository).stdout.split()
    step = "Find the baseline"
    for before, failed in [(main, None), (pushed, step), ("0" * 40, step)]:
        assert run_workflow(repository, tmp_path / before, "push", before, step) == failed
    assert (tmp_path / main / "GITHUB_OUTPUT").read_text() == f"commit={main}\n"
