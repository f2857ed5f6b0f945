"""What `tracemart init` writes, and how a project's files are told from inputs."""

import pytest
import yaml

from tests.workspaces import assert_exit, tracemart, write
from tracemart import TracemartError
from tracemart.build.ingestion import find_inputs
from tracemart.project.layout import UserProject
from tracemart.project.package import install_package
from tracemart.project.starter import missing_files, write_files
from tracemart.settings.workspace import Workspace


def start(root, files=None):
    return write_files(root, missing_files(write(root, files or {})))


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def inputs(root):
    return [found.path for found in find_inputs(Workspace.open(root))]


def test_init_before_any_run_keeps_the_users_files_and_can_be_repeated(tmp_path):
    mine = contents(write(tmp_path, {"tracemart.yaml": "exclude: x", ".gitignore": "secrets"}))
    assert_exit(tracemart("init", tmp_path), 0, "holds no runs yet", "Wrote dbt_project.yml")
    written = contents(tmp_path)
    assert mine.items() <= written.items()
    assert not (tmp_path / "tracemart.yml").exists()
    assert_exit(tracemart("init", tmp_path), 0, "Nothing was missing")
    assert contents(tmp_path) == written


def test_init_says_what_it_looked_for_among_files_that_are_no_runs(tmp_path):
    write(tmp_path, {"notes.txt": "to do"})
    assert_exit(tracemart("init", tmp_path), 0, "No answers or sessions", "Looked for")


def test_the_starter_settings_point_at_a_schema_that_is_there(tmp_path):
    install_package(start(tmp_path))
    line = (tmp_path / "tracemart.yml").read_text("utf-8").splitlines()[0]
    assert (tmp_path / line.removeprefix("# yaml-language-server: $schema=")).is_file()


def test_the_project_repeats_the_flags_that_dbt_ignores_in_a_package(tmp_path):
    assert yaml.safe_load(missing_files(tmp_path)["dbt_project.yml"])["flags"] == {
        "send_anonymous_usage_stats": False,
        "skip_nodes_if_on_run_start_fails": True,
    }


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("dbt_project.yml", "{name: shop}", "no dbt project that can use ours"),
        ("dbt_project.yml", "profile: tracemart\nname: [", "dbt_project.yml:2"),
        ("profiles.yml", "shop: {}", "doesn't name tracemart"),
        ("target/run.jsonl", "{}", "no longer be read"),
    ],
)
def test_init_writes_nothing_where_it_would_do_harm(tmp_path, name, text, words):
    before = contents(write(tmp_path, {name: text}))
    assert_exit(tracemart("init", tmp_path), 2, name.split("/")[0], words)
    assert contents(tmp_path) == before


def test_runs_in_folders_with_dbts_names_stay_inputs(tmp_path):
    runs = ["logs/a.json", "models/big/a.jsonl", "seeds/42.csv", "tests/truth.csv"]
    assert start(tmp_path, dict.fromkeys(runs, "")).models == "dbt_models"
    write(tmp_path, dict.fromkeys(["dbt_models/a.sql", "dbt_seeds/b.csv", "logs/dbt.log.1"], ""))
    assert inputs(tmp_path) == runs


def test_runs_put_among_the_models_later_are_inputs(tmp_path):
    assert start(tmp_path, {"models/mine.sql": ""}).models == "models"
    runs = [
        "models/big/app/test_results/s1/execution_path.md",
        "models/big/run.csv",
        "models/reference_trajectory.yaml",
    ]
    assert inputs(write(tmp_path, dict.fromkeys(runs, ""))) == runs


def test_another_dbt_project_is_left_alone(tmp_path):
    write(tmp_path, {"dbt_project.yml": "{name: shop, profile: shop}", "seeds/run.csv": ""})
    assert UserProject.find(tmp_path) is None
    assert "seeds/run.csv" in inputs(tmp_path)


def test_whatever_dbt_reads_changes_the_fingerprint(tmp_path, monkeypatch):
    project = start(tmp_path, {"models/a.sql": "select {{ env_var('DBT_CUT', 1) }}"})
    seen = [project.fingerprint()]
    names = ["models/b/c.sql", "models/a.yml", "macros/m.sql", "seeds/s.csv", "tests/t.sql"]
    for name in [*names, "profiles.yml", "dbt_project.yml", "dbt_packages/utils/macros/u.sql"]:
        for text in ("1", "2"):
            write(tmp_path, {name: text})
            seen.append(project.fingerprint())
    monkeypatch.setenv("DBT_CUT", "2")
    seen.append(project.fingerprint())
    assert len(set(seen)) == len(seen)
    write(tmp_path, {"logs/dbt.log": "", "target/compiled/a.sql": ""})
    assert project.fingerprint() == seen[-1]


def test_a_linked_package_is_replaced_and_not_written_through(tmp_path):
    project = start(write(tmp_path / "runs", {"dbt_packages/.keep": ""}))
    other = contents(write(tmp_path / "other", {"dbt_project.yml": "name: tracemart"}))
    (project.packages / "tracemart").symlink_to(tmp_path / "other")
    assert [install_package(project), install_package(project)] == [True, False]
    assert contents(tmp_path / "other") == other


def test_a_package_that_cant_be_written_is_reported(tmp_path):
    with pytest.raises(TracemartError, match="Can't write tracemart's dbt package"):
        install_package(start(tmp_path, {"dbt_packages": "a file"}))
