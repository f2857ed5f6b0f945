"""Two runs, and every comparison between them: from the marts, or computed on request."""

from functools import cached_property

import duckdb

from tracemart.errors import TracemartError

from .lookup import find_name
from .reader import Row, fetch_rows, has_record, require_record, sampled_marts

_VERDICTS = """
    select run, task_id, unnest(range(trials)) < successes as is_success, null as number
    from task_outcomes
    union all
    select
        run, null, unnest(range(sessions_counted)) < successes, unnest(range(sessions_counted))
    from success_rates anti join task_outcomes using (run)
"""
_MISSED_TASKS = """
    select task_id from task_outcomes where run = $b
    union select task_id from fct_measures where run = $b and task_id is not null
    except select task_id from task_outcomes where run = $a
    except select task_id from fct_measures where run = $a
    except select task_id from fct_sessions where run = $a
"""
_TOOL_CALLS = """
    with calls as (
        select session_id, name, count(*) as calls from fct_spans
        where run in ($a, $b) and kind = 'TOOL' and not repeats_parent
        group by all
    ),
    tools as (select name from calls group by name order by sum(calls) desc, name limit 100)
    select
        run, name, task_id, session_id as subject_id, coalesce(calls, 0) as value,
        true as is_measure
    from (from fct_sessions where has_trace and run in ($a, $b))
    cross join tools left join calls using (session_id, name)
"""
_SHARED_TASKS = """
    with tasks as (
        select distinct run, task_id, question
        from (
            select run, dataset, task_id from task_outcomes
            union select run, benchmark, task_id from fct_measures
        )
        join dim_tasks using (dataset, task_id)
    )
    select
        count(b.task_id) as shared,
        least(count(*), (select count(*) from tasks where run = $b)) as fewest,
        bool_and(a.question = b.question) as are_alike
    from (from tasks where run = $a) as a left join (from tasks where run = $b) as b using (task_id)
"""
_WORDS = {"higher": "better", "lower": "worse"}


class RunPair:
    def __init__(self, connection: duckdb.DuckDBPyConnection, run_a: str, run_b: str) -> None:
        if run_a == run_b:
            raise TracemartError(f"Both names mean the run '{run_a}'. Give two different runs.")
        self.connection, self.run_a, self.run_b = connection, run_a, run_b

    @cached_property
    def verdicts(self) -> Row | None:
        """As a row of `run_comparisons`. None if the two have no verdicts to compare."""
        if rows := self._rows("from run_comparisons where run_a = $a and run_b = $b"):
            return rows[0]
        if not has_record(self.connection):
            return None
        return self._compare_verdicts(_VERDICTS)

    @cached_property
    def tasks_missed(self) -> int:
        """How many of run_b's tasks run_a never tried. It is 0 unless they are paired by task."""
        is_paired = has_record(self.connection) and self._pairing[0]
        return len(self._rows(_MISSED_TASKS)) if is_paired else 0

    def verdicts_with_missed_as_failed(self) -> Row | None:
        missed = f"select $a, task_id, false, null from ({_MISSED_TASKS})"
        return self._compare_verdicts(f"{_VERDICTS} union all {missed}")

    def _compare_verdicts(self, verdicts: str) -> Row | None:
        values = f"""
            select
                run, '' as name, task_id, cast(number as string) as subject_id,
                cast(is_success as double) as value, false as is_measure
            from ({verdicts})
        """
        for row in self._compare(values):
            return _with_rates(row) | {
                "basis": self._rankings[0]["basis"],
                "verdict": _WORDS.get(row["verdict"], row["verdict"]),
                "p_value_holm": None,
            }
        return None

    @cached_property
    def scores(self) -> list[Row]:
        """As rows of `score_comparisons`, with the sources' scores before our measures."""
        if not has_record(self.connection):
            return []
        rows = self._rows("from score_comparisons where run_a = $a and run_b = $b")
        if not rows and not self.is_sampled:
            rows = self._compare("from fct_measures")
        return sorted(rows, key=lambda row: (row["is_measure"], row["name"]))

    @cached_property
    def main_score(self) -> Row | None:
        """The score that stands for the runs, if their verdicts are absent or cut from it."""
        names = {row["score"] for row in self._rankings} if has_record(self.connection) else set()
        return next((row for row in self.scores if row["name"] in names), None)

    @cached_property
    def is_sampled(self) -> bool:
        return bool(sampled_marts(self.connection))

    def score(self, name: str) -> Row:
        require_record(self.connection)
        by_name = {row["name"]: row for row in self.scores}
        return by_name[find_name(name, list(by_name), "score")]

    def headline(self, score: str | None = None) -> Row | None:
        """The comparison to show first: of the score asked for, the main score, or the verdicts."""
        return self.main_score or self.verdicts if score is None else self.score(score)

    def tools(self) -> list[Row]:
        """The calls of each tool in a session."""
        is_possible = has_record(self.connection) and not self.is_sampled
        return self._compare(_TOOL_CALLS) if is_possible else []

    def slices(self, attribute: str, score: str | None) -> tuple[str, list[Row]]:
        """The attribute's own name, and a row for each value. Without a `score`, of verdicts."""
        require_record(self.connection)
        if self.is_sampled:
            raise TracemartError(
                "Only some of the sessions are here. Query slice_rates, or widen spark.detail."
            )
        query = """
            select attribute from fct_slices where run in ($a, $b)
            group by attribute having count(distinct run) = 2
        """
        known = [row["attribute"] for row in self._rows(query)]
        attribute = find_name(attribute, known, "attribute with few enough values")
        values = """
            select
                slices.run, slices.value as name, slices.task_id, subject_id,
                if($score is null, cast(is_success as double), measures.value) as value,
                coalesce(is_measure, false) as is_measure
            from fct_slices as slices
            left join (from fct_measures where name = $score) as measures using (subject_id)
            where attribute = $attribute
        """
        rows = self._compare(values, attribute=attribute, score=score)
        return attribute, list(map(_with_rates, rows)) if score is None else rows

    def not_comparable(self) -> TracemartError:
        a, b = self._labels
        key = "dataset" if a["dataset"] or b["dataset"] else "project"
        cause = "they have no verdicts or scores on any task in common."
        if a[key] != b[key] and (key == "dataset" or not has_record(self.connection)):
            cause = f"their {key}s differ ({a[key] or 'none'} and {b[key] or 'none'})."
        return TracemartError(f"'{self.run_a}' and '{self.run_b}' were not compared: {cause}")

    def _compare(self, values: str, **parameters: object) -> list[Row]:
        from .on_demand import compare_values  # slow to import, and most comparisons are marts

        by_task, caveat = self._pairing
        parameters |= {"a": self.run_a, "b": self.run_b}
        rows = compare_values(self.connection, values, parameters, by_task=by_task)
        return [row | {"caveat": caveat} for row in rows]

    @cached_property
    def _pairing(self) -> tuple[bool, str | None]:
        """Whether the runs are compared task by task, and what a reader should know of that."""
        [tasks] = self._rows(_SHARED_TASKS)
        a, b = self._rankings
        if a["benchmark"] == b["benchmark"]:
            return tasks["fewest"] > 0, None
        have_same_ids = tasks["shared"] * 2 > tasks["fewest"] and tasks["are_alike"] is not False
        has_dataset = any(row["benchmark"] != row["project"] for row in (a, b))
        if has_dataset and not (have_same_ids and tasks["are_alike"]):
            raise self.not_comparable()
        assumed = "one task id means one task in both" if have_same_ids else "they had like work"
        places = f"{a['benchmark']} and {b['benchmark']}"
        return have_same_ids, f"The runs belong to {places}. This assumes that {assumed}."

    @cached_property
    def _rankings(self) -> list[Row]:
        return self._rows("from run_rankings where run in ($a, $b) order by run = $b")

    @cached_property
    def _labels(self) -> list[Row]:
        return self._rows("from dim_runs where run in ($a, $b) order by run = $b")

    def _rows(self, query: str) -> list[Row]:
        return fetch_rows(self.connection, query, {"a": self.run_a, "b": self.run_b})


def _with_rates(comparison: Row) -> Row:
    return comparison | {"rate_a": comparison["mean_a"], "rate_b": comparison["mean_b"]}
