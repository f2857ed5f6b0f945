"""What must hold in every format: copies count once, clutter changes nothing, and gaps show.

Each format's writer is given random trials, each change gets a folder, and all are built at once.
The expected figures come from the trials. Set TRACEMART_TEST_SEED to try others.
"""

import os
import random

import pytest

from tests.invariants import agent_fixtures, benchmark_fixtures, trace_fixtures
from tests.invariants.changes import CHANGES, DAMAGES, POOLED
from tests.invariants.trials import figures_of, random_trials
from tests.workspaces import write
from tracemart.ingest.readers import FORMATS
from tracemart.ingest.readers.results_tree.session import FORMAT_NAME

FIXTURES = agent_fixtures.FIXTURES | benchmark_fixtures.FIXTURES | trace_fixtures.FIXTURES
WITH_TOKENS = [name for name, fixture in FIXTURES.items() if "tokens" not in fixture.lacks]
GRADED = [name for name, fixture in FIXTURES.items() if "graded" not in fixture.lacks]
SEED = os.environ.get("TRACEMART_TEST_SEED", "0")


def _case(name, change):
    # A results tree is text, whose damage its own reader's tests cover.
    if (name, change) == ("results-tree", "cut-last-line"):
        return None
    rng = random.Random(f"{SEED} {name} {change}")
    return (CHANGES | DAMAGES)[change](FIXTURES[name], random_trials(rng), rng)


CASES = {
    (name, change): case
    for name in FIXTURES
    for change in CHANGES | DAMAGES
    if (case := _case(name, change))
}


@pytest.fixture(scope="module")
def built(build_once):
    def fill(root):
        for (name, change), (files, _) in CASES.items():
            write(root / name / change, files)
        folders = [f"{n}/{c}" for n, c in CASES if FIXTURES[n].is_one_file and c in POOLED]
        write(root, {"tracemart.yml": {"runs": [{"match": f"{f}/*", "name": f} for f in folders]}})

    return build_once("invariants", fill)


@pytest.fixture(scope="module")
def measured(built):
    query = """
        select
            split_part(path, '/', 1) as name, split_part(path, '/', 2) as change,
            count(distinct run) as runs, count(*) as trials, count(verdict) as graded,
            count(*) filter (where verdict) as successes, sum(llm_calls) as llm_calls,
            sum(tool_calls) as tool_calls, sum(error_origin_count) as errors,
            sum(total_tokens) as tokens, sum(cost_usd) as cost, list(distinct run) as run_names,
            list(task_id) as tasks
        from (
            select *, is_success as verdict from fct_sessions
            union all by name
            select run, path, task_id, is_correct as verdict, total_tokens, cost_usd
            from fct_answers where is_counted
        )
        group by 1, 2
    """
    return {(row["name"], row["change"]): row for row in built.rows(query)}


def _figures(measured, name, change):
    """Return the figures that were built, and those of the trials."""
    expected = figures_of(CASES[name, change][1], FIXTURES[name])
    return {figure: measured[name, change][figure] for figure in expected}, expected


def _flags(built, measured, name, change):
    query = "select flag, sum(records) from run_audit where list_contains(?, run) group by flag"
    return dict(built.tuples(query, measured[name, change]["run_names"]))


def _problems(built, name, change):
    query = "select message from ingest_problems where severity != 'info' and starts_with(path, ?)"
    return [message for (message,) in built.tuples(query, f"{name}/{change}/")]


def test_every_format_has_a_fixture_that_it_reads(built):
    query = "select distinct format from input_files where starts_with(path, ?)"
    for name, fixture in FIXTURES.items():
        assert {found for (found,) in built.tuples(query, f"{name}/unchanged/")} == {
            *fixture.formats
        }
    covered = {format for fixture in FIXTURES.values() for format in fixture.formats}
    assert covered == {FORMAT_NAME, *(format.name for format in FORMATS)}


@pytest.mark.parametrize(("name", "change"), [case for case in CASES if case[1] in CHANGES])
def test_the_figures_are_those_of_the_trials(measured, name, change):
    found, expected = _figures(measured, name, change)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("name", FIXTURES)
def test_a_sound_run_has_no_flag_and_clutter_no_warning(built, measured, name):
    for change in ("unchanged", "add-unrelated-files", "nest-deeper", "make-ids-floats"):
        flags = _flags(built, measured, name, change)
        if "graded" in FIXTURES[name].lacks:
            flags.pop("ungraded", None)
        assert (flags, _problems(built, name, change)) == ({}, []), change


@pytest.mark.parametrize("name", FIXTURES)
def test_whole_floats_name_the_same_tasks(measured, name):
    assert [task for task in measured[name, "make-ids-floats"]["tasks"] if ".0" in str(task)] == []


@pytest.mark.parametrize("name", FIXTURES)
def test_copies_are_flagged(built, measured, name):
    trials = len(CASES[name, "copy-the-run-into-itself"][1])
    assert _flags(built, measured, name, "copy-the-run-into-itself")["duplicate"] == trials
    trials = len(CASES[name, "copy-as-second-run"][1])
    assert _flags(built, measured, name, "copy-as-second-run")["duplicate"] >= trials


# A results tree's verdict is its number of reports, which is never missing.
@pytest.mark.parametrize("name", [name for name in GRADED if name != "results-tree"])
def test_trials_without_a_verdict_are_in_no_fair_rate(built, measured, name):
    change = "remove-half-the-verdicts"
    verdicts = [trial.verdict for trial in CASES[name, change][1]]
    graded = [verdict for verdict in verdicts if verdict is not None]
    [run] = measured[name, change]["run_names"]
    assert _flags(built, measured, name, change)["ungraded"] == verdicts.count(None)
    fair = built.value("select fair_value from run_rankings where run = ?", run)
    assert fair == pytest.approx(sum(graded) / len(graded))


@pytest.mark.parametrize("name", [name for name in FIXTURES if FIXTURES[name].has_separate_logs])
def test_costs_are_shared_only_among_the_trials_that_have_logs(built, measured, name):
    trials = CASES[name, "remove-half-the-logs"][1]
    logged = [trial for trial in trials if trial.has_log]
    [run] = measured[name, "remove-half-the-logs"]["run_names"]
    cost, successes = sum(t.total("cost") for t in logged), sum(t.verdict for t in logged)
    query = """
        select cost_per_success_usd, mean_cost_usd from run_costs join run_rankings using (run)
        where run = ?
    """
    expected = (cost / successes if successes else None, cost / len(logged))
    assert built.tuples(query, run) == [pytest.approx(expected)]
    flags = _flags(built, measured, name, "remove-half-the-logs")
    assert flags == {"no_usage": len(trials) - len(logged)}


@pytest.mark.parametrize("name", [name for name, change in CASES if change == "cut-last-line"])
def test_a_cut_file_is_reported_and_adds_nothing(built, measured, name):
    assert _problems(built, name, "cut-last-line")
    if (name, "cut-last-line") in measured:
        found, expected = _figures(measured, name, "cut-last-line")
        assert [figure for figure in found if (found[figure] or 0) > expected[figure] + 1e-9] == []
        assert found["trials"] >= expected["trials"] - 1 or FIXTURES[name].is_one_file


@pytest.mark.parametrize("change", ["negative-number", "absurd-number"])
@pytest.mark.parametrize("name", WITH_TOKENS)
def test_a_bad_number_costs_at_most_its_own_trials_tokens(built, measured, name, change):
    found, expected = _figures(measured, name, change)
    first = CASES[name, change][1][0]
    lost = expected.pop("tokens") - found.pop("tokens")
    assert 0 <= lost <= first.total("sent") + first.total("received")
    assert found == pytest.approx(expected)
    # What is left of that trial's tokens must not pass for all of them.
    assert not lost or _flags(built, measured, name, change).get("no_usage") == 1
