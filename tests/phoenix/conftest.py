import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from tests.phoenix.phoenix_checks import succeeded
from tests.phoenix.phoenix_samples import IN_PHOENIX, app_trace, first_version, settings
from tests.phoenix.phoenix_server import PYTHON, dead_endpoint, running_server
from tests.workspaces import tracemart, write


def pytest_itemcollected(item):
    if "shared_server" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module", autouse=True)
def no_phoenix_variables():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("PHOENIX_", "OTEL_"))]:
            patch.delenv(name)
        patch.setenv("PHOENIX_DISCOVER_CONFIG", "false")
        patch.setenv("NO_PROXY", "127.0.0.1")
        yield


@pytest.fixture(scope="module")
def quiz(build_once, no_phoenix_variables):
    """Built while the Phoenix of its settings was down."""

    address = dead_endpoint()
    files = first_version() | settings(endpoint=address)
    with mock.patch.dict(os.environ, PHOENIX_ENDPOINT=address):
        return build_once("phoenix-quiz", lambda root: write(root, files))


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """It is slow to start, so tests share it, each writing to projects of its own."""
    if not PYTHON.exists():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("There is no Phoenix server in .venv-phoenix. Run: make phoenix-server")
    with running_server(tmp_path_factory.mktemp("phoenix")) as server:
        server.store("my-app", app_trace(IN_PHOENIX))
        yield server


@pytest.fixture(scope="module")
def server(shared_server, no_phoenix_variables):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHOENIX_API_KEY", shared_server.key)
        yield shared_server


@pytest.fixture(scope="module")
def push(server, tmp_path_factory):
    """A prefix gives a test projects and datasets of its own."""

    def push(built, *options, prefix="", dies_after=None):
        folder = write(tmp_path_factory.mktemp("settings"), settings(prefix=prefix))
        arguments = ["phoenix", "push", folder, "--warehouse-dir", built.root, *options]
        arguments += ["--endpoint", server.endpoint]
        if dies_after:
            script = Path(__file__).with_name("dying_command.py")
            command = [sys.executable, script, *dies_after, *arguments]
            assert subprocess.run(list(map(str, command))).returncode == 137
            return None
        return succeeded(tracemart(*arguments))

    return push
