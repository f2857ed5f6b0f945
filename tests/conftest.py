"""Warehouses that many tests read. Each is built once a run, however many workers there are."""

import os

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.models import cases
from tests.outside_data import REPOSITORY
from tests.workspaces import Built, build, copy_tree, write

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

DEMO = REPOSITORY / "examples" / "demo"


@pytest.fixture(scope="session")
def build_once(tmp_path_factory):
    """`fill` writes the inputs into a folder. Tests must leave the result as it is."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def built(name, fill, builder=build):
        root, log = base / name, base / f"{name}.log"
        with FileLock(base / f"{name}.lock"):
            if not log.exists():
                root.mkdir(exist_ok=True)
                fill(root)
                log.write_text(builder(root).output, "utf-8")
        return Built(root, log.read_text("utf-8"))

    return built


@pytest.fixture(scope="session")
def demo(build_once):
    return build_once("demo", lambda root: copy_tree(DEMO, root))


@pytest.fixture(scope="session")
def answers_only(build_once):
    def fill(root):
        copy_tree(DEMO / "quiz" / "answers", root)
        (root / "metadata.jsonl").write_bytes((DEMO / "quiz" / "metadata.jsonl").read_bytes())

    return build_once("answers-only", fill)


@pytest.fixture(scope="session")
def sessions_only(build_once):
    return build_once("sessions-only", lambda root: copy_tree(DEMO / "trips", root))


@pytest.fixture(scope="session")
def worked(build_once):
    """Small inputs whose results can be worked out by hand."""
    return build_once("worked", lambda root: write(root, cases.files()))
