"""The list of the tasks on which two runs differ most in a score."""

from tracemart.formatting import amount
from tracemart.warehouse.reader import Row

from .. import columns, targets
from ..columns import Column
from ..marts import Marts, Query
from ..paged_table import Table

_GAPS = """
    with means as (
        select run, task_id, avg(value) as mean from fct_measures
        where run in ($run_a, $run_b) and name = $name and task_id is not null group by all
    )
    select task_id, a.mean as mean_a, b.mean as mean_b, a.mean - b.mean as difference
    from (from means where run = $run_a) as a
    join (from means where run = $run_b) as b using (task_id)
    -- The same values, summed in another order, are no gap.
    where abs(a.mean - b.mean) > 1e-12 * abs(a.mean)
"""


def score_gaps_table(marts: Marts, pair: Row) -> Table:
    """Return the table for a row of score_comparisons."""

    def side(name: str) -> Column:
        run, to = pair[f"run_{name}"], targets.subjects(marts, "task_id", scored=pair["name"])

        def cell(row: Row) -> object:
            return columns.linked(amount(row[f"mean_{name}"]), row | {"run": run}, to)

        meaning = "The run's mean over its trials of the task. Click it for those."
        return Column(name.upper(), cell, style="tm-number", meaning=meaning)

    difference = columns.value("A − B", "difference", lambda value: amount(value, "+"))
    return Table(
        f"Where {pair['name']} differs most",
        "fct_measures",
        Query(_GAPS, pair, "abs(difference) desc, task_id"),
        [
            columns.text("Task", "task_id"),
            side("a"),
            side("b"),
            difference.meaning_is("A's mean less B's."),
        ],
        empty="The two runs have the same value on every task that they share.",
        page_size=10,
    )
