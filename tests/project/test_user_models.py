"""A project from `tracemart init`, with the manual's example. Each test follows on from a copy."""

import shutil
from pathlib import Path

import duckdb
import pytest

from tests.manual import blocks
from tests.workspaces import (
    Built,
    assert_exit,
    build,
    dbt,
    published,
    shell,
    tracemart,
    write,
)
from tracemart import TracemartError
from tracemart.build.publishing import Node, publish
from tracemart.settings.workspace import Workspace

pytestmark = pytest.mark.slow


def answers(*pairs):
    return [{"task_id": task, "model_answer": answer} for task, answer in pairs]


INPUTS = {
    "metadata.jsonl": [{"task_id": task, "Final answer": "1"} for task in "abcd"],
    # The second answer to a supersedes the first, and z has no truth: (1 + 1 - 1 + 0) / 4.
    "logs/careful.jsonl": answers(
        ("a", "2"), ("a", "1"), ("b", "1"), ("c", "2"), ("d", "I don't know"), ("z", "1")
    ),
    # (1 - 1 - 1 - 1) / 4
    "rash.jsonl": answers(("a", "1"), ("b", "2"), ("c", "2"), ("d", "2")),
}
SCORES = [("logs/careful", 4, 0.25), ("rash", 4, -0.5)]
PROJECT = {
    "models/penalized_scores.sql": blocks("dbt.md", "sql")[0],
    "models/penalized_scores.yml": blocks("dbt.md", "yaml")[0],
    "models/alike.sql": "select similarity('ab', 'ac') as ratio, * from {{ ref('guesses') }}",
    # This would be a run, if it were read as an input.
    "seeds/guesses.csv": "task_id,model_answer\na,7\n",
    "macros/names.sql": """
        {% macro generate_schema_name(name, node) -%}
            {{ 'main' if node.name == 'penalized_scores' else 'lab' }}
        {%- endmacro %}
    """,
}


@pytest.fixture(scope="module")
def project(build_once):
    def add_the_project(root):
        done = [shell(root, "tracemart init")]
        write(root, PROJECT)
        then = ("dbt build", 'tracemart sql "select * from penalized_scores order by run"')
        done += [shell(root, line) for line in then]
        output = "".join(each.stdout + each.stderr for each in done)
        assert [each.returncode for each in done] == [0, 0, 0], output
        return Built(root, output)

    name = "it's {{a}} [project]"
    return build_once(name, lambda root: write(root, INPUTS), add_the_project)


@pytest.fixture
def moved(project, tmp_path, monkeypatch):
    monkeypatch.setenv("TRACEMART_TRUSTED", str(tmp_path))
    return Built(shutil.copytree(project.root, tmp_path / "{% moved %} 'here'"))


def test_init_says_what_it_found_and_dbt_has_no_warning(project):
    lines = [line.split() for line in project.output.splitlines()]
    assert ["logs/careful.jsonl", "answers", "logs/careful", "metadata"] in lines
    assert "WARNING" not in project.output


def test_dbt_build_publishes_the_example(project):
    assert project.tuples("from penalized_scores order by run") == SCORES
    assert project.output.split()[-6:] == ["logs/careful", "4", "0.25", "rash", "4", "-0.5"]
    assert "when guessing costs a point?" in tracemart("tables", project.root).stdout


def test_a_view_on_our_functions_opens_without_them(project):
    assert project.tuples("from lab.alike") == [(0.5, "a", 7)]


def test_the_marts_stay_put_and_the_projects_files_are_not_inputs(project):
    assert project.tuples("select path from main.input_files order by path") == [
        (path,) for path in sorted(INPUTS)
    ]


@pytest.mark.release
def test_tracemart_build_follows_changes_in_a_moved_clone(moved):
    for folder in ("dbt_packages", ".tracemart-package"):
        shutil.rmtree(moved.root / folder)
    write(moved.root, {"rash.jsonl": answers(("a", "1"), ("b", "1"), ("c", "1"), ("d", "2"))})
    (moved.root / "models/alike.sql").unlink()
    assert "Warning" not in build(moved.root).output
    assert moved.tuples("from penalized_scores order by run") == [SCORES[0], ("rash", 4, 0.5)]
    assert moved.tuples("select table_name from duckdb_tables() where schema_name = 'lab'") == [
        ("guesses",)
    ]
    assert "is up to date" in build(moved.root).output

    before = published(moved)
    mistakes = {
        "models/broken.sql": "select nonsense from {{ ref('fct_answers') }}",
        "models/a_hasty.sql": "{{ config(materialized='table') }} select * from main.run_history",
        "tests/all_positive.sql": "from {{ ref('penalized_scores') }} where penalized_score < 0.3",
    }
    done = tracemart("build", write(moved.root, mistakes))
    names = (str(Path(name)) for name in mistakes)
    assert_exit(done, 1, "unchanged", "nonsense", "run_history does not exist", *names)
    assert published(moved) == before


@pytest.mark.release
def test_plain_dbt_refuses_what_would_give_stale_or_altered_figures(moved):
    before = published(moved)
    assert shell(moved.root, "dbt deps").returncode == 0
    assert str(moved.root.parent) not in (moved.root / "package-lock.yml").read_text("utf-8")
    older = moved.root / "dbt_packages/tracemart/models/marts/core/dim_runs.sql"
    older.write_bytes(older.read_bytes() + b"-- of an older version")
    assert_exit(shell(moved.root, "dbt build"), 2, "been updated", "seeds", "--no-partial-parse")

    for name in ("seeds/guesses.csv", "models/alike.sql"):
        (moved.root / name).unlink()
    write(moved.root, {"models/int_paths.sql": "select 1 as mine"})
    assert_exit(shell(moved.root, "dbt build"), 2, "int_paths.sql", "Rename yours")
    assert_exit(dbt(moved.root, "build"), 2, "has a dbt project of its own")
    assert published(moved) == before


def test_a_view_that_fails_when_read_publishes_nothing(moved):
    before, workspace = published(moved), Workspace.open(moved.root)
    view = Node("odd", "main", "model", ["mine", "odd"], "view", "", {})
    with duckdb.connect(workspace.working_file) as working:
        working.execute("create view odd as select cast(run as integer) from dim_runs")
        with pytest.raises(TracemartError, match=r"(?s)model odd failed.*Could not convert"):
            publish(working, workspace, [view], "")
    assert published(moved) == before
