"""Warehouses that many tests read. Each is built once a run, however many workers there are."""

import gc
import os
import secrets
import signal
from contextlib import ExitStack

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.browser import browser_page
from tests.cases import (
    agent_cases,
    audit_cases,
    cause_cases,
    counting_cases,
    finding_cases,
    record_cases,
    scale_cases,
    score_cases,
    worked_cases,
)
from tests.paths import DEMO, REPOSITORY
from tests.workspaces import Built, build, copy_tree, write
from tracemart.ingest import installed_plugins

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

# A shell starts background jobs, such as a CI run, with Ctrl+C ignored. The commands that tests
# start would inherit that, and never end when a test interrupts them.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The libraries make millions of long-lived objects, which the collector would walk again and again.
gc.set_threshold(200_000, 20)

# Builds share one plan, as on a user's machine, but it stays out of the developer's own cache.
os.environ["TRACEMART_CACHE_DIR"] = str(REPOSITORY / ".pytest_cache" / "tracemart")

# The first build has to start dbt for that plan. While one worker waits for it, the other runs
# tests that need no warehouse.
FIRST_TESTS = ("tests/models/test_dbt_project.py", "tests/scoring/", "tests/ingest/readers/")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in FIRST_TESTS])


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
        result = Built(root, log.read_text("utf-8"))
        kept_open.enter_context(result.connect())
        return result

    with ExitStack() as kept_open:
        yield built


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
    return build_once("worked", lambda root: write(root, worked_cases.files()))


@pytest.fixture(scope="session")
def record(build_once):
    """Messages, scores, attributes and endings from each kind of source."""
    return build_once("record", lambda root: write(root, record_cases.files()))


@pytest.fixture(scope="session")
def counting(build_once):
    """Crashes, calls that are traced twice, odd layouts, and files that state their totals."""
    files = counting_cases.files() | {"tracemart.yml": counting_cases.SETTINGS}
    return build_once("counting", lambda root: write(root, files))


@pytest.fixture(scope="session")
def findings(build_once):
    """Sessions that fail for each cause, with expected actions, a reference, peers or nothing."""
    files = finding_cases.files() | {"tracemart.yml": {"tools": finding_cases.TOOLS}}
    return build_once("findings", lambda root: write(root, files))


@pytest.fixture(scope="session")
def causes(build_once):
    """Coding, terminal and research sessions that fail for each of their causes."""
    return build_once("causes", lambda root: write(root, cause_cases.files()))


@pytest.fixture(scope="session")
def scores(build_once):
    """Graded scores, files of labels, slices, narrowed datasets, and runs for a gate to judge."""
    return build_once("scores", lambda root: write(root, score_cases.files()))


@pytest.fixture(scope="session")
def scales(build_once):
    """Scores that are better higher, lower or nobody knows which way, on several scales."""
    return build_once("scales", lambda root: write(root, scale_cases.files()))


@pytest.fixture(scope="session")
def agents(build_once):
    """The logs of coding agents, and the results of harnesses."""
    return build_once("agents", lambda root: write(root, agent_cases.files()))


@pytest.fixture(scope="session")
def audited(build_once):
    """Trials that were never fairly run, that were copied, or that were retried."""
    return build_once("audited", lambda root: write(root, audit_cases.files()))


@pytest.fixture
def page():
    with browser_page() as page:
        yield page


@pytest.fixture
def install_reader(tmp_path_factory, monkeypatch):
    """Install a module's FORMAT through a real entry point, for this process and this test."""

    def install(code):
        name = f"reader_{secrets.token_hex(4)}"
        files = {
            f"{name}.py": code,
            f"{name}.dist-info/METADATA": f"Name: {name}\nVersion: 1\n",
            f"{name}.dist-info/entry_points.txt": f"[tracemart.readers]\nmine = {name}:FORMAT\n",
        }
        monkeypatch.syspath_prepend(write(tmp_path_factory.mktemp("site"), files))
        installed_plugins.cache_clear()

    yield install
    installed_plugins.cache_clear()
