"""Check the rule `no_regression_against`."""

from collections.abc import Iterator

from tracemart.errors import TracemartError
from tracemart.formatting import first_few, one_line, plural
from tracemart.formatting.comparisons import (
    both_figures,
    describe_difference,
    describe_verdict,
    explain_interval,
    has_changed,
    is_of_verdicts,
    relative_change,
    with_unit,
)
from tracemart.settings import CheckRule
from tracemart.warehouse.reader import Connection, Row, fetch_rows, require_marts
from tracemart.warehouse.run_pair import RunPair

Result = tuple[str | None, bool, str]

# A mean of floats can land a hair beyond the limit that it equals on paper.
_ROUNDING = 1e-9
_MOST_REMARKS = 4
_DROP, _RISE = "a drop", "a rise"
# A run in which every session crashed has no answers, and so no dataset.
_RIVALS = """
    select runs.run from dim_runs as runs
    left join success_rates as rates using (run)
    join dim_runs as baseline on baseline.run = ?
    where (
        (runs.answers > 0) = (baseline.answers > 0)
        and coalesce(runs.dataset, runs.project) = coalesce(baseline.dataset, baseline.project)
    ) or (
        runs.project = baseline.project and rates.sessions_scored = 0 and rates.sessions_counted > 0
    )
    order by runs.run
"""


def check_regressions(
    connection: Connection, rule: CheckRule, baseline: str, runs: list[str] | None
) -> Iterator[Result]:
    if rule.score:
        require_marts(connection, ["score_comparisons"])
    if runs is None:
        runs = [run for (run,) in connection.execute(_RIVALS, [baseline]).fetchall()]
    for run in (run for run in runs if run != baseline):
        try:
            yield run, *_check(RunPair(connection, run, baseline), rule)
        except TracemartError as error:
            yield run, False, " ".join(str(error).split())


def _check(pair: RunPair, rule: CheckRule) -> tuple[bool, str]:
    row = pair.score(rule.score) if rule.score else pair.verdicts or pair.main_score
    if row is None:
        raise pair.not_comparable()
    is_cost = _is_better_lower(row) and row["is_measure"]
    faults = [*_beyond_limits(row, rule), *_hidden_crashes(pair, row)]
    is_worse = _is_ruled_worse(row, rule)
    if not (faults or is_worse or is_cost):
        faults += _missed_tasks(pair, row, rule)
    passed = not (faults or is_worse)
    sentences = [*faults, f"{describe_verdict(row)}: {describe_difference(row)}"]
    sentences += _direction(row, rule)
    if passed:
        sentences += _undetectable_changes(row, rule)
    if conflict := explain_interval(row, is_corrected=False):
        sentences.append(conflict.removesuffix("."))
    if passed and not rule.score:
        sentences += _other_changes(pair, row)
    if row["caveat"]:
        sentences.append(f"Caveat: {row['caveat']}")
    return passed, ". ".join(sentences)


def _is_better_lower(row: Row) -> bool:
    return row.get("better") == "lower"


def _limited_by_max_drop(row: Row) -> str:
    """Return the change that `max_drop` limits. For a score, it is the change for the worse."""
    return _RISE if _is_better_lower(row) and not row["is_measure"] else _DROP


def _direction(row: Row, rule: CheckRule) -> Iterator[str]:
    """Yield a sentence on which way the rule took the score, unless that is plain."""
    if is_of_verdicts(row) or row["is_measure"]:
        return
    if _is_better_lower(row):
        yield "Lower is better"
    elif not row["better"] and rule.max_increase is None:
        yield "This rule takes higher for better, as the setting 'scores' doesn't say"


def _is_ruled_worse(row: Row, rule: CheckRule) -> bool:
    """Return whether the run is significantly worse. A rule with a limit ignores that."""
    worse = ("higher",) if _is_better_lower(row) else ("worse", "lower")
    return not rule.has_limit and row["verdict"] in worse


def _missed_tasks(pair: RunPair, row: Row, rule: CheckRule) -> Iterator[str]:
    """Yield a reason to fail if the baseline's tasks that the run never tried could hide a drop.

    Runs are compared on shared tasks, so one that stopped early would seem to have held up.
    """
    if not pair.tasks_missed:
        return
    lacking = f"It lacks {pair.tasks_missed:,} of the baseline's tasks"
    if not is_of_verdicts(row):
        yield f"{lacking}, and no score can stand in for those"
    elif (whole := pair.verdicts_with_missed_as_failed()) and (
        any(_beyond_limits(whole, rule)) or _is_ruled_worse(whole, rule)
    ):
        figures = " to ".join(reversed(both_figures(whole)))
        yield f"{lacking}, and with those as failed it fell from {figures}"


def _beyond_limits(row: Row, rule: CheckRule) -> Iterator[str]:
    figures = " to ".join(reversed(both_figures(row)))
    verb, sign = ("rose", 1) if _limited_by_max_drop(row) == _RISE else ("fell", -1)
    if rule.max_drop is not None and sign * row["difference"] > rule.max_drop + _ROUNDING:
        yield f"It {verb} from {figures}, by more than {with_unit(row, rule.max_drop)}"
    if rule.max_increase is not None:
        allowed = rule.max_increase * abs(row["mean_b"])
        if row["difference"] > allowed + _ROUNDING * abs(row["mean_b"]):
            yield f"It rose from {figures}, by more than {rule.max_increase * 100:g}%"


def _hidden_crashes(pair: RunPair, row: Row) -> Iterator[str]:
    """Yield a reason to fail if the run's mean leaves out more crashes than the baseline's."""
    if is_of_verdicts(row):
        return
    query = """
        select missing_unfinished as crashes, missing_unfinished / (n + missing) as share
        from score_summaries where name = $name and run in ($a, $b) order by run = $b
    """
    keys = {"name": row["name"], "a": pair.run_a, "b": pair.run_b}
    ours, theirs = fetch_rows(pair.connection, query, keys)
    if ours["share"] > theirs["share"]:
        yield (
            f"{plural(ours['crashes'], 'session')} crashed or hit a limit without this score, "
            f"against {theirs['crashes']:,} of the baseline's"
        )


def _undetectable_changes(row: Row, rule: CheckRule) -> Iterator[str]:
    """Yield sentences on the largest change that the 95% interval can't rule out."""
    limits = [(_limited_by_max_drop(row), rule.max_drop), (_RISE, rule.max_increase)]
    watched = dict.fromkeys(change for change, limit in limits if limit is not None)
    for change in watched or [_RISE if _is_better_lower(row) else _DROP]:
        if row["difference_low"] is None:
            yield f"These results can't say how large {change} it could have missed"
            continue
        largest = -row["difference_low"] if change == _DROP else row["difference_high"]
        if largest > 0:
            yield f"It could have missed {change} of up to {with_unit(row, largest)}"
        else:
            yield f"The interval rules out {change}"


def _other_changes(pair: RunPair, checked: Row) -> Iterator[str]:
    changed = [row for row in pair.scores if row is not checked and has_changed(row)]
    changed.sort(key=lambda row: not row["is_measure"])
    remarks = [
        f"{one_line(row['name'], 40)} {relative_change(row) or 'to ' + both_figures(row)[0]}"
        for row in changed
    ]
    if remarks:
        yield f"Also changed: {first_few(remarks, _MOST_REMARKS)}"
