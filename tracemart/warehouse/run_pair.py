"""Compare two runs: by the marts where they hold the comparison, and otherwise on request."""

from functools import cached_property
from typing import NamedTuple

from tracemart.errors import TracemartError

from . import on_demand
from .lookup import find_attribute, find_name
from .reader import Connection, Row, fetch_row, fetch_rows, sampled_marts

# Each run's verdicts by task. As in int_pairs, they are those of the first basis and dataset that
# both runs have. Runs that share none go by their own first basis, and are paired by task id.
_OUTCOMES = """
    with own as (from comparison_inputs where run in ($a, $b)),
    shared as (
        select basis, dataset from own group by all having count(distinct run) = 2
        order by all limit 1
    )
    from own semi join shared using (basis, dataset)
    union all
    select * replace (first(basis order by run != $a, basis) over () as basis, '' as dataset)
    from (from own qualify basis = min(basis) over (partition by run))
    where not exists (from shared)
"""
# A row for each trial. Sessions that have no task are numbered instead.
_VERDICTS = f"""
    select run, task_id, unnest(range(trials)) < successes as is_success, null as number
    from ({_OUTCOMES})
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
        run, name, dataset as benchmark, task_id, session_id as subject_id,
        coalesce(calls, 0) as value, true as is_measure, 0 as scale_min, null as scale_max
    from (from fct_sessions where has_trace and run in ($a, $b))
    cross join tools left join calls using (session_id, name)
"""
_MEASURES = """
    select fct_measures.*, scale_min, scale_max
    from fct_measures join score_summaries using (run, name)
"""
_SHARED_SCORES = """
    select name, if(count(better) = 2 and min(better) = max(better), min(better), null) as better
    from score_summaries where run in ($a, $b) group by name having count(distinct run) = 2
"""
_SHARED_TASKS = """
    with tasks as (
        select distinct run, dataset, task_id, question
        from (
            select run, dataset, task_id from task_outcomes
            union select run, benchmark, task_id from fct_measures where task_id is not null
        )
        left join dim_tasks using (dataset, task_id)
    )
    select
        count(b.task_id) as shared,
        least(count(*), (select count(*) from tasks where run = $b)) as fewest,
        bool_and(a.question = b.question) as are_alike,
        bool_or(a.dataset = b.dataset) as share_a_dataset
    from (from tasks where run = $a) as a left join (from tasks where run = $b) as b using (task_id)
"""
_QUESTION_WITH_TWO_IDS = """
    with asked as (
        select run, task_id, question from task_outcomes join dim_tasks using (dataset, task_id)
    )
    select 1 from (from asked where run = $a) as a join (from asked where run = $b) as b
        on a.question = b.question and a.task_id != b.task_id
    limit 1
"""
_RUNS = """
    select runs.*, score, coalesce(benchmark, dataset, runs.project) as benchmark
    from dim_runs as runs left join run_rankings using (run)
    where run in ($a, $b) order by run = $b
"""
_RATE_VERDICTS = {"higher": "better", "lower": "worse"}


class _Pairing(NamedTuple):
    """Whether two runs are compared task by task, and what that assumes across benchmarks."""

    is_by_task: bool
    assumption: str | None = None


class RunPair:
    def __init__(self, connection: Connection, run_a: str, run_b: str) -> None:
        if run_a == run_b:
            raise TracemartError(f"Both names mean the run '{run_a}'. Give two different runs.")
        self.connection, self.run_a, self.run_b = connection, run_a, run_b

    @cached_property
    def verdicts(self) -> Row | None:
        """The pair's row of `run_comparisons`, or None if the two have no verdicts to compare."""
        return self._stored_verdicts or self._compare_verdicts(_VERDICTS)

    @cached_property
    def tasks_missed(self) -> int:
        """How many of run_b's tasks run_a never tried. It is 0 unless they are paired by task."""
        return len(self._rows(_MISSED_TASKS)) if self._pairing.is_by_task else 0

    def verdicts_with_missed_as_failed(self) -> Row | None:
        missed = f"select $a, task_id, false, null from ({_MISSED_TASKS})"
        return self._compare_verdicts(f"{_VERDICTS} union all {missed}")

    @cached_property
    def scores(self) -> list[Row]:
        """The pair's rows of `score_comparisons`, with the sources' scores before our measures.

        Each also has `better`, which is None unless both runs agree on it.
        """
        rows = self._rows("from score_comparisons where run_a = $a and run_b = $b")
        directions = {row["name"]: row["better"] for row in self._rows(_SHARED_SCORES)}
        # Comparing also finds out whether the runs can be compared, unless the build has done so.
        if not rows and (directions or not self._stored_verdicts) and not self.is_sampled:
            rows = self._compare(_MEASURES)
        rows = [row | {"better": directions.get(row["name"])} for row in rows]
        if not self._stored_verdicts:  # The build gives a caveat only with a test of verdicts.
            for row in rows:
                row["caveat"] = _joined(self.caveat, self.score_caveats.get(row["name"]))
        return sorted(rows, key=lambda row: (row["is_measure"], row["name"]))

    @cached_property
    def score_caveats(self) -> dict[str, str | None]:
        """For each score, the part of its caveat that holds for that score alone."""
        return on_demand.missing_scores_caveats(self.connection, self.run_a, self.run_b)

    @cached_property
    def main_score(self) -> Row | None:
        """The comparison of the score that ranks the runs, if their verdicts don't."""
        names = {run["score"] for run in self._runs}
        return next((row for row in self.scores if row["name"] in names), None)

    @cached_property
    def is_sampled(self) -> bool:
        return bool(sampled_marts(self.connection))

    def score(self, name: str) -> Row:
        by_name = {row["name"]: row for row in self.scores}
        return by_name[find_name(name, list(by_name), "score")]

    def headline(self, score: str | None = None) -> Row | None:
        """Return the comparison to show first: of this score, the main score, or the verdicts."""
        if score is not None:
            return self.score(score)
        return self.main_score or self.verdicts

    def tools(self) -> list[Row]:
        """Compare, for each tool, how often a session calls it."""
        return [] if self.is_sampled else self._compare(_TOOL_CALLS)

    def slices(self, attribute: str, score: str | None) -> tuple[str, list[Row]]:
        """Compare a score, or else the verdicts, within each value of an attribute.

        Returns the attribute's name as it is stored, and a row for each value.
        """
        if self.is_sampled:
            raise TracemartError(
                "Only some of the sessions are here. Query slice_rates, or widen spark.detail."
            )
        attribute = find_attribute(self.connection, attribute, self.run_a, self.run_b)
        values = f"""
            select
                slices.run, slices.value as name, slices.benchmark, slices.task_id, subject_id,
                if($score is null, cast(is_success as double), measures.value) as value,
                coalesce(is_measure, false) as is_measure,
                if($score is null, 0, scale_min) as scale_min,
                if($score is null, 1, scale_max) as scale_max
            from fct_slices as slices
            left join ({_MEASURES} where name = $score) as measures using (subject_id)
            where attribute = $attribute and ($score is null or measures.value is not null)
        """
        rows = self._compare(values, attribute=attribute, score=score)
        if score is None:
            return attribute, list(map(_with_rates, rows))
        return attribute, [row | {"better": self.score(score)["better"]} for row in rows]

    def not_comparable(self) -> TracemartError:
        a, b = (run["dataset"] or "none" for run in self._runs)
        cause = "they have no verdicts or scores on any task in common."
        if a != b:
            cause = f"their datasets differ ({a} and {b})."
        if self._rows(_QUESTION_WITH_TWO_IDS):
            cause += (
                " They give the same questions different ids. To go by the questions, add this to "
                "tracemart.yml and build again: keys: {task_id: none}"
            )
        return TracemartError(f"'{self.run_a}' and '{self.run_b}' were not compared: {cause}")

    def _compare_verdicts(self, verdicts: str) -> Row | None:
        values = f"""
            select
                run, '' as name, '' as benchmark, task_id, cast(number as string) as subject_id,
                cast(is_success as double) as value, false as is_measure,
                0 as scale_min, 1 as scale_max
            from ({verdicts})
        """
        for row in self._compare(values):
            bases = self._rows(f"select basis from ({_OUTCOMES}) where run = $a limit 1")
            return _with_rates(row) | {
                "basis": bases[0]["basis"] if bases else "sessions",
                "verdict": _RATE_VERDICTS.get(row["verdict"], row["verdict"]),
                "p_value_holm": None,
                "caveat": self.caveat,
            }
        return None

    def _compare(self, values: str, **parameters: object) -> list[Row]:
        """Test the query's values, which are in rows like those of _MEASURES."""
        is_by_task, assumption = self._pairing
        task = "task_id" if assumption else "benchmark || '|' || task_id"
        parameters |= {"a": self.run_a, "b": self.run_b}
        values = f"select *, {task} as task from ({values})"
        return on_demand.compare_values(self.connection, values, parameters, by_task=is_by_task)

    @cached_property
    def caveat(self) -> str | None:
        """The caveat that holds for every comparison of the two runs."""
        is_by_task, assumption = self._pairing
        runs = {"a": self.run_a, "b": self.run_b}
        caveat = on_demand.pair_caveat(self.connection, _OUTCOMES, runs) if is_by_task else None
        return _joined(assumption, caveat)

    @cached_property
    def _pairing(self) -> _Pairing:
        [tasks] = self._rows(_SHARED_TASKS)
        a, b = self._runs
        if a["benchmark"] == b["benchmark"] or tasks["share_a_dataset"]:
            return _Pairing(tasks["fewest"] > 0)
        # Across benchmarks, most ids must be shared. A dataset's questions must be the same too.
        have_same_ids = tasks["shared"] * 2 > tasks["fewest"] and tasks["are_alike"] is not False
        has_dataset = any(run["benchmark"] != run["project"] for run in (a, b))
        if has_dataset and not (have_same_ids and tasks["are_alike"]):
            raise self.not_comparable()
        assumed = "one task id means one task in both" if have_same_ids else "they had like work"
        places = f"{a['benchmark']} and {b['benchmark']}"
        return _Pairing(have_same_ids, f"The runs belong to {places}. This assumes that {assumed}.")

    @cached_property
    def _stored_verdicts(self) -> Row | None:
        query = "from run_comparisons where run_a = ? and run_b = ?"
        return fetch_row(self.connection, query, [self.run_a, self.run_b])

    @cached_property
    def _runs(self) -> list[Row]:
        return self._rows(_RUNS)

    def _rows(self, query: str) -> list[Row]:
        return fetch_rows(self.connection, query, {"a": self.run_a, "b": self.run_b})


def _with_rates(comparison: Row) -> Row:
    return comparison | {"rate_a": comparison["mean_a"], "rate_b": comparison["mean_b"]}


def _joined(*sentences: str | None) -> str | None:
    return " ".join(filter(None, sentences)) or None
