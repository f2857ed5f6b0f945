"""Test the marts against the rules under `checks` in tracemart.yml."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import duckdb

from tracemart.errors import TracemartError
from tracemart.formatting import cell, plural
from tracemart.formatting.markup import Cells
from tracemart.settings import CheckRule
from tracemart.warehouse.catalog import stored_marts
from tracemart.warehouse.lookup import IS_FILE_OF_RUN, find_run, matching_runs
from tracemart.warehouse.quoting import quote_name
from tracemart.warehouse.reader import Connection, require_marts, sampled_marts

from .regressions import Result, check_regressions

# A mean of floats can land a hair under the bound that it equals on paper.
_ROUNDING = 1e-12
OUTCOME_HEADER = ["Result", "Rule", "Run", "Detail"]
_NO_DATA = "The rule matches no data."
# What was left out of a run may be just what would fail it. A file that gave no rows is in no run,
# so it counts against the run whose folder holds it.
_FIRST_ERRORS = f"""
    select run, arg_min(concat_ws(':', path, line) || ': ' || message, problem_number)
    from (from ingest_problems join input_files using (path) where severity = 'error')
    join dim_runs on coalesce({IS_FILE_OF_RUN}, starts_with(path, run || '/'))
    group by run
"""


@dataclass(frozen=True)
class Outcome:
    rule: str
    run: str | None
    passed: bool
    detail: str

    def as_row(self) -> list[str]:
        """Return the outcome's cells, under OUTCOME_HEADER."""
        return ["pass" if self.passed else "FAIL", self.rule, self.run or "", self.detail]


class CheckResults(NamedTuple):
    """The outcomes of all checks, with notes on the recordings and the audits of their runs."""

    outcomes: list[Outcome]
    notes: list[str]


def failures_first(outcomes: Sequence[Outcome]) -> tuple[list[list[str]], Cells]:
    """Return the outcomes' rows with the failures first, and the cells that say FAIL."""
    rows = [outcome.as_row() for outcome in sorted(outcomes, key=lambda outcome: outcome.passed)]
    failures = sum(not outcome.passed for outcome in outcomes)
    return rows, frozenset((row, 0) for row in range(failures))


def check_rule(connection: Connection, rule: CheckRule) -> list[Outcome]:
    """Return an outcome for each run that the rule covers.

    A rule that matches no data fails, so that a renamed run can't turn a gate green.
    """
    try:
        found = list(_check(connection, rule)) or [(rule.run, False, _NO_DATA)]
    except TracemartError as error:
        found = [(rule.run, False, " ".join(str(error).split()))]
    return [Outcome(rule.name or _title(rule), *result) for result in found]


def _check(connection: Connection, rule: CheckRule) -> Iterator[Result]:
    runs = None if rule.run is None else matching_runs(connection, rule.run)
    baseline = None
    if rule.no_regression_against is not None:
        baseline = find_run(connection, rule.no_regression_against)
        results = check_regressions(connection, rule, baseline, runs)
    elif rule.min_coverage is not None:
        results = _coverage(connection, rule.min_coverage, runs)
    else:
        results = _within_bounds(connection, rule, runs)
    errors = dict(connection.execute(_FIRST_ERRORS).fetchall())
    for run, passed, detail in results:
        if passed and (error := errors.get(run) or errors.get(baseline)):
            passed = False
            detail = f"Part of the results could not be read. {error} Of the rest: {detail}"
        yield run, passed, detail


def _coverage(connection: Connection, least: float, runs: list[str] | None) -> Iterator[Result]:
    """Check the share of the truth's tasks that was judged.

    Without a truth, it is the lower of the shares of the run's sessions and of its dataset's tasks.
    """
    query = """
        select
            run,
            coalesce(answers.coverage, least(sessions.coverage, sessions.task_coverage)),
            answers.run is not null or sessions.sessions_counted > 0
        from answer_accuracy as answers full join success_rates as sessions using (run)
        order by run
    """
    for run, coverage, is_judged in connection.execute(query).fetchall():
        if is_judged if runs is None else run in runs:
            yield run, *_judge([coverage], "coverage", CheckRule(min=least))


def _within_bounds(
    connection: Connection, rule: CheckRule, runs: list[str] | None
) -> Iterator[Result]:
    mart, _, metric = (rule.metric or "").partition(".")
    columns = _columns(connection, mart, [metric, *rule.where])
    if mart in sampled_marts(connection):
        raise TracemartError(
            f"{mart} has only some of the sessions here. Check a summary, or widen spark.detail."
        )
    run_column = next((name for name in ("run", "run_a") if name in columns), None)
    conditions = [f"{quote_name(name)} = ?" for name in rule.where]
    values: list[object] = list(rule.where.values())
    if runs is not None:
        if run_column is None:
            raise TracemartError(f"{mart} has no run, so remove 'run' from the rule.")
        conditions.append(f"list_contains(?, {run_column})")
        values.append(runs)
    query = f"""
        select {run_column or "null"}, list(cast({quote_name(metric)} as double))
        from {quote_name(mart)} where {" and ".join(conditions) or "true"} group by 1 order by 1
    """
    try:
        by_run = dict(connection.execute(query, values).fetchall())
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        raise TracemartError(
            f"The metric must be a number, and 'where' fit its columns: {cause}"
        ) from error
    for run in runs or by_run:
        passed, detail = _judge(by_run.get(run, []), metric, rule)
        if passed and mart == "success_rates" and metric.startswith("success_rate"):
            passed, detail = _with_crashes(connection, run, metric, rule) or (passed, detail)
        yield run, passed, detail


def _with_crashes(
    connection: Connection, run: str, metric: str, rule: CheckRule
) -> tuple[bool, str] | None:
    """Check a minimum success rate again with crashes as failures. Return None if needless."""
    if "over_all" in metric or rule.min is None:
        return None
    column = metric.replace("success_rate", "success_rate_over_all_sessions")
    query = f"select {column}, sessions_counted - sessions_scored from success_rates where run = ?"
    [(value, unjudged)] = connection.execute(query, [run]).fetchall()
    passed, detail = _judge([value], metric, CheckRule(min=rule.min))
    detail += f", with {plural(unjudged, 'unfinished session')} as failed"
    return (passed, detail) if unjudged else None


def _judge(values: list[float | None], metric: str, rule: CheckRule) -> tuple[bool, str]:
    if not values:
        return False, _NO_DATA
    numbers = sorted(value for value in values if value is not None)
    if len(numbers) < len(values):
        return False, f"{metric} has no value (NULL)"
    if rule.min is not None and numbers[0] < rule.min - _ROUNDING:
        return False, f"{metric} is {cell(numbers[0])}, below {cell(rule.min)}"
    if rule.max is not None and numbers[-1] > rule.max + _ROUNDING:
        return False, f"{metric} is {cell(numbers[-1])}, above {cell(rule.max)}"
    return True, f"{metric} is {' to '.join(dict.fromkeys(map(cell, (numbers[0], numbers[-1]))))}"


def _columns(connection: Connection, mart: str, wanted: list[str]) -> list[str]:
    marts = stored_marts(connection)
    _require(mart, list(marts), "mart")
    require_marts(connection, [mart])
    columns = [column.name for column in marts[mart].columns]
    for name in wanted:
        _require(name, columns, f"column of {mart}")
    return columns


def _require(name: str, known: list[str], kind: str) -> None:
    if name not in known:
        [nearest] = difflib.get_close_matches(name, known, n=1, cutoff=0)
        raise TracemartError(f"'{name}' is no {kind}. Did you mean '{nearest}'?")


def _title(rule: CheckRule) -> str:
    if rule.no_regression_against is not None:
        limits = {"max_drop": rule.max_drop, "max_increase": rule.max_increase}
        terms = [rule.score, *(f"{key} {cell(n)}" for key, n in limits.items() if n is not None)]
        details = ", ".join(filter(None, terms))
        title = f"no regression against {rule.no_regression_against}"
        return f"{title} ({details})" if details else title
    if rule.min_coverage is not None:
        return f"coverage >= {cell(rule.min_coverage)}"
    bounds = [
        f"{sign} {cell(n)}" for sign, n in ((">=", rule.min), ("<=", rule.max)) if n is not None
    ]
    filters = [f"where {name} = {cell(value)}" for name, value in rule.where.items()]
    return " ".join([rule.metric or "", " and ".join(bounds), *filters])
