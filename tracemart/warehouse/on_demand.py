"""Run the models' own tests of significance on the marts, for comparisons that no mart holds.

Every pair of runs by every slice and tool would be millions of rows, nearly all of them unread.
"""

from collections.abc import Mapping
from functools import cache
from types import SimpleNamespace
from typing import get_type_hints

import duckdb
import jinja2

from tracemart.scoring.statistics import SQL_FUNCTIONS
from tracemart.settings.workspace import DBT_PROJECT

from .reader import Row, fetch_rows

_SQL_TYPES = {int: duckdb.sqltype("bigint"), float: duckdb.sqltype("double")}


def compare_values(
    connection: duckdb.DuckDBPyConnection,
    values: str,
    parameters: Mapping[str, object],
    *,
    by_task: bool,
) -> list[Row]:
    """One test of run $a against run $b for each `name`, with Holm's correction over the names.

    The query `values` gives run, name, task_id, subject_id, value and is_measure.
    """
    _register_functions(connection)
    measures = (
        "select *, task_id as task from given"
        if by_task
        # Trials of one task are not independent, so each task gives one value.
        else """
            select
                run, name, is_measure, cast(null as string) as task, avg(value) as value,
                coalesce(task_id, subject_id) as subject
            from given group by all
        """
    )
    macros = _macros()
    query = f"""
        with given as ({values}),
        measures as (from ({measures}) where run in ($a, $b) and value is not null),
        pairs as (select $a as run_a, $b as run_b),
        task_means as ({macros.task_means("measures")}),
        means as ({macros.means("task_means")}),
        tests as ({macros.compare_means("pairs", "task_means", "means")})
        select
            *,
            {macros.verdict("difference", "p_value", "higher", "lower")} as verdict,
            (select bool_or(is_measure) from means where means.name = corrected.name) as is_measure
        from ({macros.holm("tests", "run_a")}) as corrected
        order by name
    """
    return fetch_rows(connection, query, dict(parameters))


def slice_means(
    connection: duckdb.DuckDBPyConnection, runs: list[str], score: str, attribute: str
) -> list[Row]:
    """A score's mean and its interval, for each run and each value of an attribute."""
    _register_functions(connection)
    macros = _macros()
    query = f"""
        with measures as (
            select
                slices.run, slices.value as name, slices.benchmark || '|' || slices.task_id as task,
                scores.value, scores.is_measure
            from fct_slices as slices join fct_measures as scores using (subject_id)
            where slices.run in $runs and attribute = $attribute and scores.name = $score
        ),
        task_means as ({macros.task_means("measures")})
        select
            run, $score as score, $attribute as attribute, name as value, n, tasks, mean,
            mean_low, mean_high
        from ({macros.means("task_means")})
        order by try_cast(value as double), value, mean desc, run
    """
    return fetch_rows(connection, query, {"runs": runs, "score": score, "attribute": attribute})


@cache
def _macros() -> SimpleNamespace:
    macros = SimpleNamespace()
    environment = jinja2.Environment()
    for name in ("rates", "means", "significance"):
        text = (DBT_PROJECT / "dbt_project" / "macros" / f"{name}.sql").read_text("utf-8")
        vars(macros).update(vars(environment.from_string(text, {"tracemart": macros}).module))
    return macros


def _register_functions(connection: duckdb.DuckDBPyConnection) -> None:
    for function in SQL_FUNCTIONS:
        *parameters, result = (_SQL_TYPES[hint] for hint in get_type_hints(function).values())
        try:
            connection.create_function(function.__name__, function, [*parameters], result)
        except duckdb.NotImplementedException:  # an earlier comparison has registered them all
            return
