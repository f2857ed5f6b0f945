"""Someone else's folder can make no command read, run or write what its user didn't ask for."""

import os
import shutil

import duckdb
import pytest

from tests.cli.invoking import run
from tests.ingest.helpers import read_folder
from tests.manual import blocks
from tests.workspaces import ONE_ANSWER, assert_exit, tracemart, write
from tracemart import TracemartError
from tracemart.build.ingestion import find_inputs
from tracemart.build.working_file import lock_workspace, open_working_file
from tracemart.project.layout import UserProject
from tracemart.project.package import install_package
from tracemart.project.starter import missing_files
from tracemart.project.vetting import why_not_plain
from tracemart.settings.workspace import Workspace
from tracemart.spark.build import require_safe_spark_settings

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX links and permissions")

ROWS = ONE_ANSWER["run.jsonl"]
OFF_LIMITS = ["../.hidden/run.jsonl", "../private.jsonl", ".."]


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, dict.fromkeys([".hidden/run.jsonl", "private.jsonl", "open.jsonl"], ROWS))
    (tmp_path / "private.jsonl").chmod(0o600)
    (tmp_path / "open.jsonl").chmod(0o644)
    return write(tmp_path / "download", ONE_ANSWER)


def as_project(folder, files):
    """As `tracemart init` left it on another machine."""
    return UserProject.find(write(write(folder, missing_files(folder)), files))


@pytest.mark.parametrize("target", OFF_LIMITS)
def test_a_link_to_a_private_place_is_followed_only_in_a_trusted_folder(
    folder, monkeypatch, target
):
    (folder / "link.jsonl").symlink_to(target)
    (folder / "beside.jsonl").symlink_to("../open.jsonl")
    read = read_folder(folder)
    assert sorted(path for path in read if read[path].format) == ["beside.jsonl", "run.jsonl"]
    assert "TRACEMART_TRUSTED" in read["link.jsonl"].rows[0].message
    monkeypatch.setenv("TRACEMART_TRUSTED", str(folder))
    assert any(path.startswith("link") and r.format for path, r in read_folder(folder).items())


@pytest.mark.parametrize("setting", ["truth", "references"])
@pytest.mark.parametrize("target", OFF_LIMITS[:2])
def test_only_a_flag_may_name_a_private_file(folder, setting, target):
    write(folder, {"tracemart.yml": {setting: target}})
    with pytest.raises(TracemartError, match="TRACEMART_TRUSTED"):
        find_inputs(Workspace.open(folder))
    inputs = find_inputs(Workspace.open(folder, **{setting: [folder / target]}))
    assert [found.file for found in inputs if found.declared_as] == [
        str((folder / target).resolve())
    ]


def test_the_outputs_go_to_no_hidden_place_and_through_no_link(folder):
    (folder / ".tracemart").symlink_to("../.hidden")
    assert "is a link" in run("build", folder, code=2)
    write(folder, {"tracemart.yml": "warehouse_dir: ../.hidden"})
    assert "a hidden place" in run("build", folder, code=2)
    assert [path.name for path in (folder.parent / ".hidden").iterdir()] == ["run.jsonl"]


def test_a_link_among_the_work_files_is_removed(folder):
    before = (folder.parent / "private.jsonl").read_bytes()
    (folder / ".tracemart").mkdir()
    (folder / ".tracemart" / ".gitignore").symlink_to("../../private.jsonl")
    lock_workspace(Workspace.open(folder)).release()
    assert (folder.parent / "private.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    "spark",
    [
        {"master": "sc://127.0.0.1:1"},
        {"output": "/data/marts"},
        {"inputs": "s3://bucket/runs"},
        {"config": {"spark.pyspark.python": "./run.sh"}},
    ],
)
def test_spark_settings_that_reach_beyond_the_folder_need_trust(folder, monkeypatch, spark):
    options = Workspace.open(write(folder, {"tracemart.yml": {"spark": spark}})).settings.spark
    with pytest.raises(TracemartError, match=f"spark.{next(iter(spark))}"):
        require_safe_spark_settings(options, folder)
    monkeypatch.setenv("TRACEMART_TRUSTED", str(folder.parent))
    require_safe_spark_settings(options, folder)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("models/a.py", "def model(dbt, session): ..."),
        ("models/a.PY", "def model(dbt, session): ..."),
        ("models/a.sql", "select '{{ env_var('PHOENIX_API_KEY') }}'"),
        ("models/a.sql", "{{ ref.__globals__ }}"),
        ("models/a.sql", "{{ config(post_hook='{{ adapter }}') }}"),
        ("models/a.yml", "models: [{name: a, description: '{{ env_var(1) }}'}]"),
        ("macros/a.sql", "{% macro ref() %}{% endmacro %}"),
        ("profiles.yml", "tracemart: {outputs: {dev: {plugins: [{module: mine}]}}}"),
        ("dbt_project.yml", "{name: a, profile: tracemart, on-run-start: select 1}"),
        ("dbt_packages/other/dbt_project.yml", "name: other"),
    ],
)
def test_what_makes_a_dbt_project_more_than_plain_sql(folder, name, text):
    assert name.split("/dbt_project")[0] in why_not_plain(as_project(folder, {name: text}))


def test_the_manual_s_model_is_plain_sql(folder):
    model, properties = (blocks("dbt.md", kind)[0] for kind in ("sql", "yaml"))
    project = as_project(folder, {"models/a.sql": model, "models/a.yml": properties})
    assert why_not_plain(project) is None


def test_a_project_s_python_is_not_run_and_neither_is_a_module_beside_it(folder):
    code = f"open({str(folder / 'ran')!r}, 'w')"
    as_project(folder, dict.fromkeys(["models/a.py", "dbt.py", "pyarrow.py"], code))
    assert_exit(tracemart("build", cwd=folder), 2, "a.py is Python", "TRACEMART_TRUSTED")
    assert not (folder / "ran").exists()


def test_a_file_added_to_the_copy_of_our_package_is_removed(folder):
    project = as_project(folder, {})
    install_package(project)
    added = write(project.packages / "tracemart", {"macros/a.sql": ""}) / "macros/a.sql"
    assert (install_package(project), added.exists()) == (True, False)


def test_a_build_s_sql_opens_no_other_file(folder):
    (folder / ".tracemart").mkdir()
    refused = pytest.raises(duckdb.PermissionException)
    with open_working_file(Workspace.open(folder)) as connection, refused:
        connection.execute("from read_text(?)", [str(folder.parent / "private.jsonl")])


def test_a_view_in_the_place_of_a_mart_reads_no_file(answers_only, folder):
    shutil.copy(answers_only.warehouse, folder)
    with duckdb.connect(folder / "tracemart.duckdb") as connection:
        connection.execute(f"""
            drop table dim_runs;
            create view dim_runs as from read_text('{folder.parent}/private.jsonl')
        """)
    assert "model_answer" not in run("sql", "from dim_runs", folder, code=2)
