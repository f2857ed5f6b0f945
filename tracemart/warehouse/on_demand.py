"""Run the models' own macros on the marts, for comparisons and means that no mart holds.

Every pair of runs by every slice and tool would be millions of rows, nearly all of them unread.
"""

from functools import cache
from types import SimpleNamespace
from typing import get_type_hints

import duckdb

from tracemart.scoring.statistics import SQL_FUNCTIONS
from tracemart.settings.workspace import DBT_PROJECT

from .reader import Connection, Row, fetch_row, fetch_rows

_SQL_TYPES = {int: duckdb.sqltype("bigint"), float: duckdb.sqltype("double")}
_SCALES = "(select distinct run, name, scale_min, scale_max from given)"


def compare_values(
    connection: Connection, values: str, parameters: Row, *, by_task: bool
) -> list[Row]:
    """Test run $a against run $b for each `name`, with Holm's correction over the names.

    The query `values` gives run, name, task, subject_id, value, is_measure, scale_min and
    scale_max.
    """
    _register_functions(connection)
    measures = (
        "from given"
        if by_task
        # Trials of one task are not independent, so each task gives one value.
        else """
            select run, name, is_measure, cast(null as string) as task, avg(value) as value
            from given group by run, name, is_measure, coalesce(given.task, subject_id)
        """
    )
    macros = _macros()
    query = f"""
        with given as ({values}),
        measures as (from ({measures}) where run in ($a, $b) and value is not null),
        pairs as (select $a as run_a, $b as run_b),
        task_means as ({macros.task_means("measures")}),
        means as ({macros.means("task_means", _SCALES)}),
        tests as ({macros.compare_means("pairs", "task_means", "means")})
        select
            *,
            {macros.verdict("difference", "p_value", "higher", "lower")} as verdict,
            (select bool_or(is_measure) from means where means.name = corrected.name) as is_measure
        from ({macros.holm("tests", "run_a")}) as corrected
        order by name
    """
    return fetch_rows(connection, query, parameters)


def pair_caveat(connection: Connection, outcomes: str, parameters: Row) -> str | None:
    """Return the caveat on pairing run $a with run $b by the rows of the query `outcomes`.

    Those have the columns of comparison_inputs, and all have one basis and one dataset.
    """
    _register_functions(connection)
    macros = _macros()
    query = f"""
        with outcomes as ({outcomes}),
        pairs as (select distinct $a as run_a, $b as run_b, basis, dataset as family from outcomes),
        pair_tasks as ({macros.pair_tasks("pairs", "outcomes")})
        from ({macros.pair_caveats("pair_tasks", "outcomes")})
    """
    row = fetch_row(connection, query, parameters)
    return row["caveat"] if row else None


def missing_scores_caveats(connection: Connection, run_a: str, run_b: str) -> dict[str, str | None]:
    """Return, for each score of both runs, the caveat on the crashes that its means leave out."""
    query = f"""
        select name, {_macros().missing_scores_caveat("a", "b")}
        from score_summaries as a join score_summaries as b using (name)
        where a.run = ? and b.run = ?
    """
    return dict(connection.execute(query, [run_a, run_b]).fetchall())


def slice_means(connection: Connection, runs: list[str], score: str, attribute: str) -> list[Row]:
    """Return a score's mean and its interval, for each run and each value of an attribute."""
    _register_functions(connection)
    macros = _macros()
    query = f"""
        with given as (
            select
                slices.run, slices.value as name, slices.benchmark || '|' || slices.task_id as task,
                scores.value, scores.is_measure, scale_min, scale_max, better
            from fct_slices as slices join fct_measures as scores using (subject_id)
            join score_summaries as scales on scores.run = scales.run and scores.name = scales.name
            where slices.run in $runs and attribute = $attribute and scores.name = $score
        ),
        task_means as ({macros.task_means("given")})
        select
            run, $score as score, $attribute as attribute, name as value, n, tasks, mean,
            mean_low, mean_high, better
        from ({macros.means("task_means", _SCALES)})
        join (select distinct run, better from given) using (run)
        order by try_cast(value as double), value, if(better = 'lower', mean, -mean), run
    """
    return fetch_rows(connection, query, {"runs": runs, "score": score, "attribute": attribute})


@cache
def _macros() -> SimpleNamespace:
    import jinja2  # It is slow to import, and the marts hold most comparisons.

    macros = SimpleNamespace()
    # As under dbt, a macro that has no form of its own for an engine has its default one.
    adapter = SimpleNamespace(dispatch=lambda name, _: getattr(macros, f"default__{name}"))
    environment = jinja2.Environment()
    for name in ("dialect", "rates", "means", "significance", "pairs"):
        text = (DBT_PROJECT / "dbt_project" / "macros" / f"{name}.sql").read_text("utf-8")
        template = environment.from_string(text, {"tracemart": macros, "adapter": adapter})
        vars(macros).update(vars(template.module))
    return macros


def _register_functions(connection: Connection) -> None:
    for function in SQL_FUNCTIONS:
        *parameters, result = (_SQL_TYPES[hint] for hint in get_type_hints(function).values())
        try:
            connection.create_function(function.__name__, function, [*parameters], result)
        except duckdb.NotImplementedException:  # an earlier comparison has registered them all
            return
