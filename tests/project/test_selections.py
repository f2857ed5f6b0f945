"""What plain dbt publishes when it builds only a part of a project from `tracemart init`."""

import pytest

from tests.cases.worked_cases import answers, session, tools, truth
from tests.comparing import marts_that_differ
from tests.workspaces import (
    Built,
    assert_exit,
    build,
    copy_tree,
    published,
    shell,
    tracemart,
    write,
)
from tracemart.project.package import install_package
from tracemart.project.starter import missing_files, write_files

TRACE = "M/P/test_results/one"
TABLE = "{{ config(materialized='table') }}"
RIGHT_ANSWERS = "select count(*) filter (where is_correct) as n from {{ ref('fct_answers') }}"
FILES = {
    "metadata.jsonl": truth(a="1", b="2", c="3"),
    "bot.jsonl": answers(a="1", b="0", c="0"),
    **session(TRACE, tools("x", "y")),
    "models/mine.sql": RIGHT_ANSWERS,
    "models/other.sql": TABLE + "select correct from {{ ref('answer_accuracy') }}",
}
NEW_INPUTS = {"bot.jsonl": answers(a="1", b="2", c="0"), **session(TRACE, tools("x", "y", "z"))}
HISTORY = "select correct from run_history where run = 'bot' order by entry"
CALLS = "select count(*) from fct_spans where kind = 'TOOL'"


@pytest.fixture
def project(tmp_path):
    root = write(tmp_path / "project", FILES)
    install_package(write_files(root, missing_files(root)))
    return Built(root)


def run(project, arguments, code=0, *words):
    assert_exit(shell(project.root, f"dbt {arguments}"), code, *words)


def history_lines(project):
    return published(project)[1].count(b"\n")


@pytest.mark.slow
def test_what_a_selection_built_can_be_queried(project):
    run(project, "build --select +mine", 0, "The warehouse lacks", "Published")
    assert tracemart("sql", "from mine", project.root, "--format", "csv").stdout == "n\n1\n"
    assert_exit(tracemart("why", "bot", project.root), 2, "only some of the marts", "dbt build")

    write(project.root, NEW_INPUTS)
    run(project, "run", 0, "Published")
    assert project.tuples("from mine, other") == [(2, 2)]

    write(project.root, {"models/mine.sql": f"select 10 * n from ({RIGHT_ANSWERS})"})
    write(project.root, {"bot.jsonl": answers(a="1", b="2", c="3")})
    run(project, "build --select mine", 0, "The inputs have changed", "Published")
    assert project.tuples("from mine, other") == [(20, 2)]
    assert (project.tuples(HISTORY), history_lines(project)) == ([(2,)], 2)  # bot and M/P


@pytest.mark.release
def test_a_failed_build_is_finished_by_a_selection_or_a_retry(project):
    run(project, "build --select mine", 2, "(fct_answers)", "--select +mine`")
    build(project.root)
    run(project, "build --select +mine", 0, "Published")
    before = published(project)

    write(project.root, NEW_INPUTS | {"models/mine.sql": RIGHT_ANSWERS + " where nonsense"})
    write(project.root, {"tests/few.sql": "from {{ ref('other') }} where correct > 1"})
    run(project, "build", 1, "Nothing was published", "mine", "few")
    write(project.root, {"models/mine.sql": RIGHT_ANSWERS})
    run(project, "run --select mine", 2, "few failed in an earlier run")
    assert published(project) == before

    write(project.root, {"tests/few.sql": "from {{ ref('other') }} where correct > 2"})
    run(project, "retry", 0, "Published")
    assert project.tuples("from mine, other") == [(2, 2)]
    assert (project.tuples(HISTORY), project.value(CALLS)) == ([(1,), (2,)], 3)


@pytest.mark.release
def test_no_series_of_selections_leaves_stale_rows(project, tmp_path):
    write(project.root, {"secret.jsonl": answers(a="xyzzy-plugh")})
    write(project.root, {"models/said.sql": TABLE + "from {{ ref('fct_answers') }}"})
    run(project, "build")
    before = published(project)
    # The kept models are emptied, though their sessions' versions stay the same.
    run(project, "run --empty --full-refresh --select int_spans", 0, "--empty")
    assert published(project) == before
    run(project, "run")
    assert project.value(CALLS) == 2

    write(project.root, NEW_INPUTS)
    (project.root / "secret.jsonl").unlink()
    run(project, "run --select +int_sessions__status", 0, "Nothing was published")
    run(project, "run --select mine", 2, "(fct_answers)", "+mine +package:tracemart")
    run(project, "build --exclude said other", 0, "lacks", "other, said", "Published")
    for file in (project.warehouse, project.working.warehouse):
        assert b"xyzzy-plugh" not in file.read_bytes()
    run(project, "build --select answer_accuracy+ said", 0, "Published")
    assert (project.tuples("from mine, other"), project.value(CALLS)) == ([(2, 2)], 3)

    copy_tree(project.root, tmp_path / "afresh")
    run(afresh := Built(tmp_path / "afresh"), "build --no-partial-parse")
    assert marts_that_differ(project, afresh).keys() <= {"run_history", "results_over_time"}


@pytest.mark.release
def test_a_changed_scorer_outdates_the_marts_that_it_feeds(project):
    def scorer(verdict):
        query = f"select subject_id, 'mine' as name, {verdict} as value"
        return {"models/judge.sql": TABLE + query + " from {{ ref('scoring_inputs') }}"}

    config = (project.root / "dbt_project.yml").read_text() + "vars: {verdict_models: [judge]}"
    settings = {"dbt_project.yml": config, "tracemart.yml": "verdict: {score: mine}"}
    write(project.root, scorer("false") | settings)
    run(project, "build")
    assert project.tuples("from mine, other") == [(0, 0)]
    write(project.root, scorer("true"))
    run(project, "build --select judge", 2, "would disagree")
    run(project, "build --select +mine", 2, "would disagree")
    run(project, "build --select judge+", 0, "Published")
    assert project.tuples("from mine, other") == [(3, 3)]
    run(
        project,
        "build --select mine --vars '{verdict_models: []}'",
        2,
        "(fct_answers)",
        "+mine +package:tracemart",
    )


@pytest.mark.release
def test_our_models_get_their_kinds_back_when_a_users_override_goes(project):
    config = (project.root / "dbt_project.yml").read_text()
    override = """
models:
  tracemart:
    staging: {stg_raw__masks: {+materialized: tracemart_table}}
    marts: {answers: {answer_accuracy: {+materialized: tracemart_view}}}
"""
    for text in (config + override, config):
        write(project.root, {"dbt_project.yml": text})
        run(project, "build", 0, "Published")
        assert project.tuples("from mine, other") == [(1, 1)]
