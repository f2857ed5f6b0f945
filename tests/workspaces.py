"""Run the real commands on real folders, and read what they publish."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb

from tests import forking
from tests.paths import REPOSITORY

SCRIPTS = Path(sys.executable).parent
# One folder for all of a worker's runs of dbt lets each reuse the last one's parse.
DBT_TARGET = REPOSITORY / ".pytest_cache" / f"dbt-{os.environ.get('PYTEST_XDIST_WORKER', 'alone')}"
# The smallest workspace that builds.
ONE_ANSWER = {"run.jsonl": [{"task_id": "a", "model_answer": "1", "ground_truth": "1"}]}


def tracemart(*arguments, cwd=None, **options):
    """The command in a process of its own. `options` go to subprocess, and start a new Python."""
    arguments = list(map(str, arguments))
    if forking.IS_POSSIBLE and not options:
        return forking.run_tracemart(arguments, cwd)
    command = [sys.executable, "-m", "tracemart", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, **options)


def dbt_command(workspace, *arguments):
    """Plain dbt at the root of the checkout, as keyword arguments for subprocess."""
    environment = {
        "TRACEMART_WORKSPACE": str(workspace),
        "DBT_TARGET_PATH": str(DBT_TARGET),
        "DBT_LOG_PATH": str(Path(workspace, ".dbt")),
        "DBT_USE_COLORS": "false",
    }
    command = [shutil.which("dbt", path=SCRIPTS), *arguments]
    return {"args": command, "cwd": REPOSITORY, "env": os.environ | environment, "text": True}


def dbt(workspace, *arguments):
    return subprocess.run(**dbt_command(workspace, *arguments), capture_output=True)


def shell(root, line):
    """A command as a user types it in a project of their own."""
    name, *arguments = shlex.split(line)
    command = [shutil.which(name, path=SCRIPTS), *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8")


def write(folder, files):
    """Each value is text, bytes, a list (written as JSON lines) or a dict (written as JSON)."""
    for name, content in files.items():
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        elif isinstance(content, dict):
            content = json.dumps(content)
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def copy_tree(source, target):
    """A writable copy, without any outputs."""
    outputs = shutil.ignore_patterns(".tracemart", "*.duckdb", "tracemart_history.jsonl")
    shutil.copytree(source, target, ignore=outputs, dirs_exist_ok=True)
    for path in (Path(target), *Path(target).rglob("*")):
        path.chmod(path.stat().st_mode | 0o200)


@dataclass(frozen=True)
class Built:
    """A built workspace, and what its build printed."""

    root: Path
    output: str = ""

    @property
    def warehouse(self):
        return self.root / "tracemart.duckdb"

    @property
    def working(self):
        """The private file that dbt builds in, which holds the raw tables too."""
        return Built(self.root / ".tracemart")

    def connect(self):
        """Opening the file takes longer than most queries, but not while a connection is open."""
        return duckdb.connect(self.warehouse, read_only=True)

    def tuples(self, query, *parameters):
        with self.connect() as connection:
            return connection.execute(query, parameters).fetchall()

    def rows(self, query, *parameters):
        with self.connect() as connection:
            return connection.sql(query, params=parameters).to_arrow_table().to_pylist()

    def row(self, query, *parameters):
        [row] = self.rows(query, *parameters)
        return row

    def value(self, query, *parameters):
        [(value,)] = self.tuples(query, *parameters)
        return value


def build(root, *arguments):
    done = tracemart("build", root, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return Built(Path(root), done.stdout + done.stderr)


def without_comparisons(built, folder):
    """The warehouse as if every pair lay beyond comparisons.all_pairs_up_to."""
    shutil.copy(built.warehouse, folder)
    with duckdb.connect(Built(folder).warehouse) as connection:
        tables = {name for (name,) in connection.execute("show tables").fetchall()}
        for mart in tables & {"run_comparisons", "score_comparisons", "flipped_tasks"}:
            connection.execute(f"delete from {mart}")
    return Built(folder)


def published(built):
    return built.warehouse.read_bytes(), (built.root / "tracemart_history.jsonl").read_bytes()


def assert_exit(done, code, *words):
    """The command ended with this code, printed these words, and showed no traceback."""
    output = done.stdout + done.stderr
    assert (done.returncode, "Traceback" in output) == (code, False), output
    assert [word for word in words if word not in output] == [], output
