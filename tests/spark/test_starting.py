"""Starting Spark: with no settings at all, and when something is missing."""

import os
import re
import shlex
import socket
import subprocess
import sys

import pytest

from tests.comparing import differences, mart_names
from tests.manual import blocks
from tests.paths import DEMO
from tests.spark.engines import NO_COMPILING, QUICK_JVM
from tests.workspaces import Built, copy_tree, tracemart, write


@pytest.mark.release
def test_the_manual_s_command_builds_the_demo(demo, tmp_path):
    [line] = blocks("spark.md", "sh")
    on_spark = Built(tmp_path / "examples" / "demo")
    copy_tree(DEMO, on_spark.root)
    environment = {k: v for k, v in os.environ.items() if "SPARK" not in k}
    environment["JAVA_TOOL_OPTIONS"] = f"{QUICK_JVM} {NO_COMPILING}"
    done = tracemart(*shlex.split(line, comments=True)[1:], cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stderr
    assert (on_spark.root / ".tracemart" / "spark.log").exists()
    assert [mart for mart in mart_names(demo) if differences(demo, on_spark, mart)] == []


@pytest.mark.release
def test_executors_with_another_version_are_refused(tmp_path):
    program = (
        "import tracemart.version; tracemart.version.__version__ = '99'\n"
        "from tracemart.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "build", tmp_path, "--engine", "spark"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert re.match(r"Error: The executors have tracemart \S+, and this is 99\.", done.stderr)


def test_missing_java_is_named(tmp_path):
    environment = os.environ | {"JAVA_HOME": str(tmp_path)}
    done = tracemart("build", tmp_path, "--engine", "spark", env=environment)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: Spark needs Java 17 or later, and there is no java in")


def test_a_server_that_is_down_is_named_without_its_token(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        write(tmp_path, {"tracemart.yml": f"spark: {{master: 'sc://{place}/;token=secret'}}"})
        environment = {k: v for k, v in os.environ.items() if not k.endswith("_proxy")}
        done = tracemart("build", tmp_path, "--engine", "spark", env=environment)
    assert done.returncode == 2
    assert done.stderr.startswith(f"Error: No Spark Connect server answers at {place} (")
    assert "secret" not in done.stderr
