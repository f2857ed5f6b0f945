"""What a release stored is read by today's commands, and rebuilds with nothing lost."""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.comparing import marts_that_differ
from tests.streamlit_app.screens import PAGES, Screen
from tests.workspaces import SCRIPTS, Built, assert_exit, build, published, tracemart

ARCHIVES = sorted(Path(__file__).parent.glob("format_*.tar.xz"))


def unpack(archive, folder):
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return Built(folder)


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda archive: archive.name)
def archive(request):
    return request.param


@pytest.fixture(scope="module")
def released(archive, tmp_path_factory):
    return unpack(archive, tmp_path_factory.mktemp("released"))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["sql", "select spans from my_counts where run = 'traces'"], "9"),
        (["tables"], "my_counts"),
        (["compare", "quiz/new", "quiz/old"], "100.0% against 50.0%"),
        # Two runs have answers, and five have only sessions with verdicts.
        (["check"], "Checks passed: 7 of 7"),
        (["explain", "bad"], "TOOL: b  (missing)"),
        (["reference", "from", "good"], "TOOL: a"),
    ],
)
def test_a_command_reads_it_and_changes_nothing(released, command, words):
    before = published(released)
    done = tracemart(*command, released.root)
    assert (done.returncode, words in done.stdout) == (0, True), done.stdout + done.stderr
    assert published(released) == before


@pytest.mark.parametrize(
    "command", [["search", "a"], ["explain", "bad", "--transcript"], ["why", "quiz/new"]]
)
def test_format_1_has_no_messages_and_the_remedy_is_given(tmp_path, command):
    unpack(Path(__file__).with_name("format_1.tar.xz"), tmp_path)
    assert_exit(tracemart(*command, tmp_path), 2, "kept no messages", "tracemart build")


def test_it_can_be_exported(released, tmp_path):
    assert tracemart("export", released.root, "--out", tmp_path).returncode == 0
    sessions = json.loads((tmp_path / "success_detailed_results.json").read_bytes())["sessions"]
    assert len(sessions) == 9


@pytest.mark.parametrize("page", PAGES)
def test_the_dashboard_shows_it(released, page):
    screen = Screen(released.warehouse, page)
    assert "kept no messages" in screen.text if page in ("causes", "search") else screen.tables


def test_the_dashboard_opens_its_sessions(released):
    listed = Screen(released.warehouse, "session", show="traced")
    assert "fct_spans" in listed.follow(listed.rows("fct_sessions")[0]["Session"]).tables


def with_plain_dbt(root):
    """The first run after an upgrade only updates the project's copy of our dbt package."""
    command = [shutil.which("dbt", path=SCRIPTS), "build"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if "Run the command again" in done.stdout:
        done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert (done.returncode, "Published" in done.stdout) == (0, True), done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("rebuild", [build, with_plain_dbt])
def test_it_rebuilds_whole(archive, released, tmp_path, rebuild):
    rebuilt = unpack(archive, tmp_path)
    rebuild(tmp_path)
    assert rebuilt.value("select built_at > ? from build_info", built_at(released))
    # This covers the user's own model, and the session ids that links and labels rely on.
    assert marts_that_differ(released, rebuilt, may_add_columns=True) == {}
    assert published(rebuilt)[1] == published(released)[1]
    history = "select run, entry, recorded_at, accuracy, success_rate from run_history order by all"
    assert rebuilt.tuples(history) == released.tuples(history)
    assert list(tmp_path.glob("*.kept-*")) == []


def built_at(built):
    return built.value("select built_at from build_info")
