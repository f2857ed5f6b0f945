"""tracemart in a dbt project that has its own database, profile, packages and names."""

import re
import shutil
from pathlib import Path

import duckdb
import pytest

from tests.cases.worked_cases import answers
from tests.project.shop_project import MODELS_ON_MARTS, PROFILES, PROJECT, RUNS, write_shop
from tests.workspaces import Built, assert_exit, build, published, shell, tracemart, write

_ASKED = re.compile(r"^In (.*), add (?:under (.*)|at the end):\n((?:.+\n)+)", re.MULTILINE)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    profiles = write(tmp_path / "profiles", {"profiles.yml": PROFILES})
    monkeypatch.setenv("DBT_PROFILES_DIR", str(profiles))
    return write_shop(tmp_path / "shop")


def init_and_follow(root):
    """Run init, paste the lines that it prints where it says, and return its output."""
    done = tracemart("init", root)
    assert_exit(done, 0)
    for name, keys, lines in _ASKED.findall(done.stdout):
        text, place = Path(name).read_text(), 0
        for key in keys.split(" > ") if keys else ():
            place = text.index(f"{key}:\n", place) + len(key) + 2
        place = place or len(text)
        Path(name).write_text(text[:place] + lines + text[place:])
    return done.stdout


def in_plain_client(root, query, database="shop.duckdb"):
    with duckdb.connect(root / database, read_only=True) as connection:
        return connection.execute(query).fetchall()


def contents(root):
    return {file: file.read_bytes() for file in root.rglob("*") if file.is_file()}


def test_init_changes_no_file_and_asks_for_each_line_once(shop):
    before = contents(shop.parent)
    assert_exit(tracemart("init", shop), 0, "holds no runs yet", "Wrote tracemart.yml")
    assert before.items() <= contents(shop.parent).items()
    assert [(Path(name).name, keys) for name, keys, _ in _ASKED.findall(init_and_follow(shop))] == [
        ("packages.yml", "packages"),
        ("dbt_project.yml", "flags"),
        ("profiles.yml", "shop > outputs > dev"),
        ("profiles.yml", "shop > outputs > prod > plugins"),
    ]
    assert "add under" not in init_and_follow(shop)


def test_init_needs_no_profile_and_uses_the_file_that_lists_the_packages(tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_PROFILES_DIR", str(tmp_path))
    write(tmp_path, {"dbt_project.yml": PROJECT, "dependencies.yml": "projects: []\n"})
    done = tracemart("init", tmp_path)
    asked = ("dependencies.yml, add at the end:\npackages:\n- local: .tracemart-package\n",)
    assert_exit(done, 0, *asked, "under shop > outputs > each target")
    assert ("flags" in done.stdout, (tmp_path / "packages.yml").exists()) == (False, False)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"shop/tracemart.yml": "exclude: seeds"}, "workspace: agent_runs"),
        ({"shop/tracemart.yml": "workspace: runs\nexclude: x"}, "tracemart.yml:1: Move the other"),
        (
            {"shop/dbt_project.yml": PROJECT.replace("  shop:", "  +materialized: view\n  shop:")},
            "Move it under 'models: shop:'",
        ),
        ({"profiles/profiles.yml": "shop: {outputs: {prod: {type: postgres}}}"}, "need DuckDB"),
    ],
)
def test_init_writes_nothing_in_a_project_that_it_would_break(shop, files, words):
    before = contents(write(shop.parent, files))
    assert_exit(tracemart("init", shop), 2, words)
    assert contents(shop.parent) == before


def test_commands_in_the_project_use_its_runs_wherever_they_are(shop):
    runs = Built(write(shop.parent / "elsewhere", RUNS))
    write(shop, {"tracemart.yml": "workspace: ../missing"})
    assert_exit(tracemart("build", shop), 2, "missing, which is not a folder")
    write(shop, {"tracemart.yml": "workspace: ../elsewhere"})
    init_and_follow(shop)
    before = contents(shop)
    build(shop)
    assert runs.tuples("select run, correct from answer_accuracy") == [("bot", 1)]
    assert_exit(tracemart("sql", "select run from dim_runs", shop), 0, "bot")
    assert contents(shop) == before

    write(shop, {"dbt_project.yml": PROJECT + "vars: {verdict_models: [judge]}"})
    assert_exit(tracemart("build", shop), 2, "needs models of the dbt project", "dbt build")


@pytest.mark.slow
def test_dbt_build_puts_the_marts_beside_the_team_s_own_tables(shop):
    init_and_follow(shop)
    runs = Built(write(shop / "agent_runs", RUNS))
    write(shop, MODELS_ON_MARTS)
    assert_exit(shell(shop, "dbt deps"), 0)
    assert_exit(shell(shop, "dbt build"), 0, "2 inputs read", "Published")

    # The answer to b is wrong, and b is worth 250 cents.
    assert in_plain_client(shop, "from analytics.dollars_at_risk") == [("bot", 2.5)]
    view = "select task_id, is_correct from analytics.agent_answers order by 1"
    assert in_plain_client(shop, view) == [("a", True), ("b", False)]
    comment = "select comment from duckdb_views() where view_name = 'agent_answers'"
    assert in_plain_client(shop, comment) == [("The agent's answers.",)]
    theirs = "from analytics.fct_sessions, raw.last_load, notes, audit"
    assert in_plain_client(shop, theirs) == [("visit", "monday", "keep me", "build")]
    names = "select table_schema || '.' || table_name from information_schema.tables order by 1"
    assert " ".join(name for (name,) in in_plain_client(shop, names)) == (
        "analytics.accuracy_log analytics.agent_answers analytics.dollars_at_risk "
        "analytics.fct_sessions analytics.refunds main.audit main.notes raw.last_load "
        "raw.sessions raw.tickets tracemart_marts.fct_answers"
    )
    assert runs.tuples("select path from input_files order by 1") == [(p,) for p in sorted(RUNS)]
    assert runs.value("select count(*) from fct_sessions") == 0
    assert_exit(tracemart("why", "bot", shop), 0)


@pytest.mark.release
def test_a_team_s_days_with_it(shop):
    runs = Built(shop / "agent_runs")
    tracemart("init", shop)
    assert_exit(shell(shop, "dbt deps"), 0)  # It removes our package, which isn't listed yet.
    init_and_follow(shop)
    write(shop, MODELS_ON_MARTS)
    assert_exit(shell(shop, "dbt build --select +refunds"), 0)
    assert not runs.warehouse.exists()
    assert_exit(shell(shop, "dbt build"), 0, "empty until you put runs there")
    assert in_plain_client(shop, "from analytics.agent_answers") == []
    assert_exit(tracemart("report", shop, "--out", shop / "report.md"), 2, "has no runs yet")

    write(runs.root, RUNS | {"secret.jsonl": answers(a="xyzzy-plugh")})
    write(shop, {"tests/no_risk.sql": "from {{ ref('dollars_at_risk') }} where dollars > 0"})
    assert_exit(shell(shop, "dbt build"), 1, "no_risk", "Published")
    (shop / "tests/no_risk.sql").unlink()
    (runs.root / "secret.jsonl").unlink()
    before = published(runs)
    assert_exit(shell(shop, "dbt run --select dollars_at_risk"), 0, "The inputs have changed")
    assert_exit(shell(shop, "dbt run --select +dollars_at_risk"), 2, "`+package:tracemart`")
    assert published(runs) == before

    write(runs.root, {"bot.jsonl": answers(a="0", b="0")})
    assert_exit(shell(shop, "dbt run --select dollars_at_risk +package:tracemart"), 0, "Published")
    # It read the new marts through a view that this run left alone.
    assert in_plain_client(shop, "from analytics.dollars_at_risk") == [("bot", 7.5)]
    files = [file for file, content in contents(shop).items() if b"xyzzy-plugh" in content]
    assert files == []
    for command in ("seed", "snapshot", "test", "docs generate", "show --select agent_answers"):
        assert_exit(shell(shop, f"dbt {command}"), 0)
    log = "select correct from analytics.accuracy_log where run = 'bot' order by dbt_valid_from"
    assert in_plain_client(shop, log) == [(1,), (0,)]

    # The source is only in the other database.
    assert_exit(shell(shop, "dbt build --target prod --exclude shop.marts.fct_sessions"), 0)
    both = "select dollars from prod.prod.dollars_at_risk, prod.prod.agent_answers"
    assert in_plain_client(shop, both, "prod.duckdb") == [(7.5,), (7.5,)]
    assert runs.tuples("select correct from run_history where run = 'bot' order by entry") == [
        (1,),
        (0,),
    ]


@pytest.mark.release
def test_a_scorer_in_the_team_s_database_is_never_left_behind(shop):
    init_and_follow(shop)
    runs = Built(write(shop / "agent_runs", RUNS | {"tracemart.yml": "verdict: {score: odd}"}))
    scorer = """
        select subject_id, 'odd' as name, predicted_answer::int % 2 = 1 as value
        from {{ ref('scoring_inputs') }}
    """
    config = (shop / "dbt_project.yml").read_text() + "vars: {verdict_models: [judge]}"
    write(shop, {"models/marts/judge.sql": scorer, "dbt_project.yml": config})
    assert_exit(shell(shop, "dbt deps"), 0)
    assert_exit(shell(shop, "dbt run --select +package:tracemart"), 0, "Published")
    assert runs.value("select correct from answer_accuracy") == 2

    write(runs.root, {"bot.jsonl": answers(a="2", b="5")})
    assert_exit(shell(shop, "dbt build --select package:tracemart"), 2, "(judge)")
    assert_exit(tracemart("build", runs.root), 2, "needs models of the dbt project")
    write(shop, {"models/marts/judge.sql": scorer + "where nonsense"})
    assert_exit(shell(shop, "dbt build"), 1, "Nothing was published: judge failed")
    write(shop, {"models/marts/judge.sql": scorer})
    assert_exit(shell(shop, "dbt retry"), 0, "Published")
    assert runs.value("select correct from answer_accuracy") == 1
    compiled = next((shop / "target/compiled").rglob("totals_reconcile.sql"))
    assert "expected != actual" in compiled.read_text()  # The retry didn't skip it.


@pytest.mark.release
def test_dbt_says_what_is_missing_or_would_alter_the_marts(shop):
    tracemart("init", shop)
    shutil.copytree(shop / "shared", shop / "dbt_packages/shared")
    assert_exit(shell(shop, "dbt build"), 2, "The target 'dev' lacks tracemart's plugin")
    init_and_follow(shop)
    followed = (shop / "dbt_project.yml").read_text()
    write(shop, {"dbt_project.yml": PROJECT})
    assert_exit(shell(shop, "dbt build"), 2, "would read yours", "node_package_before_root: true")
    write(shop, {"dbt_project.yml": followed})
    with duckdb.connect(shop / "shop.duckdb") as connection:
        connection.execute("create macro similarity(a, b) as 1")
    assert_exit(shell(shop, "dbt build"), 2, "a macro named 'similarity'")
    (shop / "tracemart.yml").unlink()
    assert_exit(shell(shop, "dbt build"), 2, "must not be read as runs")
