"""What a release stored is read by today's commands, and rebuilds with nothing lost."""

import json
import re
import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest

from tests.comparing import mart_names, marts_that_differ
from tests.models.checking import checked
from tests.streamlit_app.screens import PAGES, Screen
from tests.workspaces import (
    Built,
    assert_exit,
    build,
    published,
    shell,
    tracemart,
    without_comparisons,
)
from tracemart.build.working_file import renew_if_outdated
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.catalog import stored_marts
from tracemart.warehouse.migrations import FORMAT_VERSION
from tracemart.warehouse.reader import Warehouse

ARCHIVES = sorted(Path(__file__).parent.glob("format_*.tar.xz"))
ASKS_FOR_A_BUILD = ("An earlier tracemart built this warehouse", "Run: tracemart build")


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


@pytest.fixture(scope="module")
def first_format(tmp_path_factory):
    """A warehouse of format 1, with its inputs gone."""
    folder = tmp_path_factory.mktemp("warehouse_alone")
    shutil.copy(unpack(ARCHIVES[0], tmp_path_factory.mktemp("released")).warehouse, folder)
    return Built(folder)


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
    "command",
    [
        ["search", "a"],
        ["explain", "bad", "--transcript"],
        ["explain", "bad", "--against", "good"],
        ["why", "quiz/new"],
        ["compare", "quiz/new", "quiz/old", "--by", "level"],
        ["compare", "quiz/new", "quiz/old", "--score", "cost_usd"],
        ["report", "--out", "report.md"],
    ],
)
def test_a_command_that_needs_a_newer_mart_asks_for_a_build(first_format, command):
    done = tracemart(*command, first_format.root, cwd=first_format.root)
    assert_exit(done, 2, *ASKS_FOR_A_BUILD)


@pytest.mark.parametrize(
    "rule",
    [
        {"metric": "score_summaries.mean", "min": 0},
        {"no_regression_against": "quiz/old", "score": "cost_usd"},
    ],
)
def test_a_rule_that_needs_a_newer_mart_fails_and_asks_for_a_build(first_format, rule):
    [outcome] = checked(first_format, **rule).values()
    assert (outcome.passed, ASKS_FOR_A_BUILD[0] in outcome.detail) == (False, True)


def test_a_mart_that_it_never_had_is_empty_and_sql_says_why(first_format):
    query = "select count(content) as messages from fct_messages"
    done = tracemart("sql", query, first_format.root, "--format", "csv")
    assert done.stdout == "messages\n0\n"
    assert_exit(done, 0, *ASKS_FOR_A_BUILD)
    assert re.search(r"fct_messages +0 ", tracemart("tables", first_format.root).stdout)
    assert tracemart("sql", "from dim_runs", first_format.root).stderr == ""


def test_every_format_has_a_workspace():
    assert [archive.name for archive in ARCHIVES] == [
        f"format_{number}.tar.xz" for number in range(1, FORMAT_VERSION + 1)
    ]


def test_it_opens_with_today_s_marts_and_columns(released, demo):
    with Warehouse(released.warehouse).connect() as old, demo.connect() as new:
        old_marts, new_marts = stored_marts(old), stored_marts(new)
    for name, mart in new_marts.items():
        assert [c[:2] for c in old_marts[name].columns] == [c[:2] for c in mart.columns], name
    assert old_marts["input_files"].columns == new_marts["input_files"].columns


def test_a_later_format_s_directions_and_counts_are_derived(tmp_path):
    warehouse = Warehouse(unpack(ARCHIVES[1], tmp_path).warehouse)
    query = "select tasks_judged, attempts, better from run_rankings where run = 'quiz/new'"
    [row] = warehouse.rows(query)
    assert (row["tasks_judged"], row["better"]) == (row["attempts"], "higher")
    query = "select distinct scale_min, better from score_summaries where name = 'tool_calls'"
    assert warehouse.rows(query) == [{"scale_min": 0, "better": "lower"}]
    (alone := tmp_path / "alone").mkdir()
    shutil.copy(Built(tmp_path).warehouse, alone)
    assert_exit(tracemart("report", alone, "--out", tmp_path / "a.html"), 0)


def test_every_stored_cell_is_read_as_it_was_written(released):
    with Warehouse(released.warehouse).connect() as connection:
        for name in mart_names(released):
            stored = released.rows(f"from {name} order by all")
            columns = ", ".join(f'"{c}"' for c, *_ in released.tuples(f"describe {name}"))
            query = f"select {columns} from {name} order by all"
            assert connection.sql(query).to_arrow_table().to_pylist() == stored


def test_a_model_of_the_user_s_keeps_a_name_that_a_later_mart_has(tmp_path):
    built = unpack(ARCHIVES[0], tmp_path)
    with duckdb.connect(built.warehouse) as connection:
        connection.execute("create table slice_rates as select 7 as mine")
        connection.execute("create table fct_attributes as select 8 as mine")
    warehouse = Warehouse(built.warehouse)
    assert warehouse.rows("from slice_rates union all from fct_attributes") == [
        {"mine": 7},
        {"mine": 8},
    ]


def test_a_pair_that_it_doesn_t_hold_is_compared_on_request(released, tmp_path):
    built = without_comparisons(released, tmp_path)
    assert_exit(tracemart("compare", "quiz/new", "quiz/old", built.root), 0, "100.0% against 50.0%")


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
    has_every_mart = archive == ARCHIVES[2]
    assert (ASKS_FOR_A_BUILD[0] in screen.text) != has_every_mart
    assert bool(screen.tables or "gone" in screen.text) != is_refused


def test_the_dashboard_opens_its_sessions(released):
    listed = Screen(released.warehouse, "session", show="traced")
    assert "fct_spans" in listed.follow(listed.rows("fct_sessions")[0]["Session"]).tables


def with_plain_dbt(root):
    """The project's copy of our dbt package is the release's, and one run must be enough."""
    assert_exit(shell(root, "dbt build"), 0, "been updated", "Published")


def with_a_new_working_file(root):
    """As after a clone, or a later upgrade."""
    shutil.rmtree(root / ".tracemart")
    build(root)


@pytest.mark.parametrize(
    ("packed", "rebuild"),
    [
        pytest.param(ARCHIVES[0], build, marks=pytest.mark.slow),
        pytest.param(ARCHIVES[1], with_plain_dbt, marks=pytest.mark.slow),
        pytest.param(ARCHIVES[0], with_plain_dbt, marks=pytest.mark.release),
        pytest.param(ARCHIVES[1], build, marks=pytest.mark.release),
        pytest.param(ARCHIVES[1], with_a_new_working_file, marks=pytest.mark.release),
        pytest.param(ARCHIVES[2], build, marks=pytest.mark.release),
        pytest.param(ARCHIVES[2], with_a_new_working_file, marks=pytest.mark.release),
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
    if packed == ARCHIVES[1]:
        cut_intervals_of_measures(released)
    # This covers the user's own model, and the session ids that links and labels rely on.
    assert marts_that_differ(released, rebuilt, may_add_columns=True) == {}
    assert published(rebuilt)[1] == published(released)[1]
    history = "select run, entry, recorded_at, accuracy, success_rate from run_history order by all"
    assert rebuilt.tuples(history) == released.tuples(history)
    assert list(tmp_path.glob("*.kept-*")) == []


def cut_intervals_of_measures(built):
    """Format 2 let an interval reach below 0, and that of an F1 above 1."""
    with duckdb.connect(built.warehouse) as connection:
        connection.execute("""
            update score_summaries set mean_low = 0 where is_measure and mean_low < 0;
            update score_summaries set mean_high = 1 where name = 'f1' and mean_high > 1
        """)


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
