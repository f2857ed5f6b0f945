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
from tracemart.build.working_file import renew_if_outdated
from tracemart.settings.workspace import Workspace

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


def test_without_its_inputs_it_can_be_checked_and_exported(released, tmp_path):
    for name in ("tracemart.duckdb", "tracemart.yml"):
        shutil.copy(released.root / name, tmp_path)
    # Two runs have answers, and five have only sessions with verdicts.
    assert_exit(tracemart("check", tmp_path), 0, "Checks passed: 7 of 7", "couldn't tell")
    assert tracemart("export", tmp_path, "--out", tmp_path).returncode == 0
    sessions = json.loads((tmp_path / "success_detailed_results.json").read_bytes())["sessions"]
    assert len(sessions) == 9


@pytest.mark.parametrize("page", PAGES)
def test_the_dashboard_shows_it(archive, released, page):
    screen = Screen(released.warehouse, page, **({"search": "gone"} if page == "search" else {}))
    is_refused = archive == ARCHIVES[0] and page in ("causes", "search")
    assert (
        "kept no messages" in screen.text if is_refused else screen.tables or "gone" in screen.text
    )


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


def with_a_new_working_file(root):
    """As after a clone, or a later upgrade."""
    shutil.rmtree(root / ".tracemart")
    build(root)


@pytest.mark.parametrize(
    ("packed", "rebuild"),
    [
        pytest.param(ARCHIVES[0], build, marks=pytest.mark.slow),
        pytest.param(ARCHIVES[1], with_plain_dbt, marks=pytest.mark.release),
        pytest.param(ARCHIVES[0], with_plain_dbt, marks=pytest.mark.release),
        pytest.param(ARCHIVES[1], build, marks=pytest.mark.release),
        pytest.param(ARCHIVES[1], with_a_new_working_file, marks=pytest.mark.release),
    ],
    ids=lambda value: getattr(value, "__name__", None) or value.name,
)
def test_it_rebuilds_whole(packed, tmp_path, tmp_path_factory, rebuild):
    released, rebuilt = (
        unpack(packed, tmp_path_factory.mktemp("released")),
        unpack(packed, tmp_path),
    )
    rebuild(tmp_path)
    # Only these two still know that quiz/new once had 2 right answers.
    for table in ("my_log", "main_kept.my_snapshot"):
        query = f"select correct from {table} where run = 'quiz/new' order by 1"
        assert rebuilt.tuples(query) == [(2,), (3,)]
        assert rebuilt.tuples(f"from {table} order by all") == released.tuples(
            f"from {table} order by all"
        )
    assert rebuilt.value("select built_at > ? from build_info", built_at(released))
    # This covers the user's own model, and the session ids that links and labels rely on.
    assert marts_that_differ(released, rebuilt, may_add_columns=True) == {}
    assert published(rebuilt)[1] == published(released)[1]
    history = "select run, entry, recorded_at, accuracy, success_rate from run_history order by all"
    assert rebuilt.tuples(history) == released.tuples(history)
    assert list(tmp_path.glob("*.kept-*")) == []


def built_at(built):
    return built.value("select built_at from build_info")


@pytest.mark.parametrize("lost", ["nothing", ".tracemart/tracemart.duckdb", "tracemart.duckdb"])
def test_a_new_working_file_gets_the_user_s_tables_from_either_file(archive, tmp_path, lost):
    """Any edit of our code starts a new one."""
    unpack(archive, tmp_path)
    (tmp_path / lost).unlink(missing_ok=True)
    renew_if_outdated(Workspace.open(tmp_path))
    tables = Built(tmp_path).working.tuples("select table_name from duckdb_tables() order by 1")
    assert (
        {("my_log",), ("my_snapshot",)}
        <= set(tables)
        <= {("my_counts",), ("my_log",), ("my_snapshot",)}
    )
    assert Built(tmp_path).working.value("select count(*) from main_kept.my_snapshot") == 3
