"""Run a workspace's checks: on its runs, and on the newest recording of each by itself."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tracemart.build.ingestion import NoResults, find_inputs
from tracemart.build.pipeline import build
from tracemart.formatting import first_few
from tracemart.ingest import recording_of
from tracemart.settings import CheckRule
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.audit import audit_notes
from tracemart.warehouse.lookup import IS_FILE_OF_RUN, matching_runs
from tracemart.warehouse.reader import Connection, Warehouse

from .rules import CheckResults, Outcome, check_rule

_RECORDINGS_NAMED = 10
_NO_INPUTS = (
    "It can't be judged without the recorded files. Put them here, or give the rule "
    "newest_recording: false"
)
_NO_RESULTS = "It has no results for this rule."

# For each run, the files of each of its recordings.
Recordings = dict[str, dict[str, list[str]]]
_RuleOutcome = tuple[CheckRule, Outcome]


def judge(connection: Connection, workspace: Workspace, has_inputs: bool) -> CheckResults:
    rules = workspace.settings.checks
    judged = _check_all(connection, rules)
    outcomes = [outcome for _, outcome in judged]
    recordings = _recordings(connection) if rules else {}
    named = filter(None, (rule.no_regression_against for rule in rules))
    baselines = {run for name in named for run in matching_runs(connection, name)}
    repeated = {run: own for run, own in recordings.items() if len(own) > 1}
    # A baseline keeps all of its recordings while others are judged, since more trials measure it
    # better. So its own newest recording needs a build apart.
    for is_baseline in (False, True):
        group = {run: own for run, own in repeated.items() if (run in baselines) == is_baseline}
        again = [
            (rule, outcome)
            for rule, outcome in judged
            # A rule on a mart without runs may cover any of them.
            if rule.newest_recording and (outcome.run in group if outcome.run else group)
            if outcome.run or not is_baseline
        ]
        if again:
            outcomes += _of_newest(workspace, again, group, has_inputs)
    runs = {outcome.run for outcome in outcomes} | baselines
    notes = [
        f"Recordings of {run}, newest first: "
        + first_few(sorted(own, reverse=True), _RECORDINGS_NAMED)
        for run, own in sorted(recordings.items())
        if run in runs
    ]
    notes += [f"{run}: {note}" for run, note in audit_notes(connection).items() if run in runs]
    return CheckResults(outcomes, notes)


def _check_all(connection: Connection, rules: Sequence[CheckRule]) -> list[_RuleOutcome]:
    return [(rule, outcome) for rule in rules for outcome in check_rule(connection, rule)]


def _recordings(connection: Connection) -> Recordings:
    query = f"""
        select run, path from (from input_files where contains(path, 'spans-'))
        join dim_runs on {IS_FILE_OF_RUN}
    """
    recordings: Recordings = defaultdict(lambda: defaultdict(list))
    for run, path in connection.execute(query).fetchall():
        if name := recording_of(path):
            recordings[run][name].append(path)
    return recordings


def _of_newest(
    workspace: Workspace,
    wanted: Sequence[_RuleOutcome],
    recordings: Recordings,
    has_inputs: bool,
) -> list[Outcome]:
    found = _judge_without_older(workspace, recordings) if has_inputs else []
    outcomes = []
    for rule, whole in wanted:
        missing = replace(whole, passed=False, detail=_NO_RESULTS if has_inputs else _NO_INPUTS)
        own = next((o for of, o in found if of is rule and o.run == whole.run), missing)
        which = f"Recording {max(recordings[whole.run])}" if whole.run else "The newest recordings"
        title, detail = f"{whole.rule}, newest recording", f"{which} alone: {own.detail}"
        outcomes.append(Outcome(title, whole.run, own.passed, detail))
    return outcomes


def _judge_without_older(workspace: Workspace, recordings: Recordings) -> list[_RuleOutcome]:
    """Return the rules' outcomes on a temporary build that leaves out the older recordings."""
    recorded = {path for own in recordings.values() for paths in own.values() for path in paths}
    older = recorded - {path for own in recordings.values() for path in own[max(own)]}
    inputs = [found for found in find_inputs(workspace) if found.path not in older]
    with tempfile.TemporaryDirectory() as folder:
        scratch = replace(workspace, warehouse_dir=Path(folder))
        try:
            build(scratch, inputs=inputs)
        except NoResults:
            return []
        with Warehouse(scratch.warehouse).connect() as connection:
            return _check_all(connection, workspace.settings.checks)
