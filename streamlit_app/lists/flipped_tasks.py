"""The list of the tasks on which one of two runs did better."""

import streamlit as st

from tracemart.formatting import number
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..columns import Column
from ..layout import heading
from ..markup import Html, collapsible, join, link, tag
from ..marts import Marts, Query
from ..paged_table import Table

_TRIALS = {
    "answers": """
        select run, task_id, trial, session_id, is_correct as solved, predicted_answer as answer
        from fct_answers where is_counted and is_correct is not null
    """,
    "sessions": """
        select run, task_id, trial, session_id, counted_success as solved, null::varchar as answer
        from fct_sessions where counted_success is not null
    """,
}
_SHOWN_TRIALS = 8


def show_flipped_tasks(marts: Marts, pair: Row) -> None:
    st.html(heading("Flipped tasks", "The tasks on which one of the two did better."))
    options = {
        "all": "All",
        "a": f"A ({number(pair['only_a'])})",
        "b": f"B ({number(pair['only_b'])})",
    }
    winner = selection.switch("Better run", "winner", options)
    judged = _TRIALS[pair["basis"]]
    won = "true" if winner == "all" else f"winner = $run_{winner}"
    flips = f"""
        select flipped_tasks.*, question, actual_answer
        from flipped_tasks left join dim_tasks using (dataset, task_id)
        where run_a = $run_a and run_b = $run_b and {won}
    """

    def trials(side: str, tasks: str = "true") -> str:
        return f"""
            select
                task_id,
                list({{'solved': solved, 'answer': answer, 'session_id': session_id}}
                    order by trial, session_id) as tries_{side}
            from ({judged}) where run = $run_{side} and {tasks} group by task_id
        """

    def with_trials(rows: list[Row]) -> list[Row]:
        shown = "task_id in $shown"
        found = marts.rows(
            f"from ({trials('a', shown)}) full join ({trials('b', shown)}) using (task_id)",
            shown=[row["task_id"] for row in rows],
            **pair,
        )
        by_task = {task["task_id"]: task for task in found}
        return [row | by_task.get(row["task_id"], {}) for row in rows]

    def side(name: str) -> Column:
        labels = marts.labels([pair["run_a"], pair["run_b"]])
        label = f"{name.upper()}: {labels[pair[f'run_{name}']]}"
        meaning = "The run's verdict on each trial of the task, with its answer."
        return Column(
            label, lambda row: _tries(row, name, pair["basis"]), style="tm-side", meaning=meaning
        )

    truth = columns.text("Ground truth", "actual_answer", shown=100)
    truth = truth.meaning_is(marts.meaning("dim_tasks", "actual_answer"))
    Table(
        "",
        "flipped_tasks",
        Query(flips, pair, order_by="task_id"),
        [
            Column("Task", _task, "task_id", "tm-wide"),
            *([truth] if pair["basis"] == "answers" else []),
            side("a"),
            side("b"),
        ],
        empty="There is no task on which that run did better.",
        page_size=15,
        with_details=with_trials,
        download=Query(
            f"""
            select * exclude (tries_a, tries_b), {_as_text("a")}, {_as_text("b")}
            from ({flips})
            left join ({trials("a")}) using (task_id) left join ({trials("b")}) using (task_id)
            """,
            pair,
            order_by="task_id",
        ),
    ).show(marts)


def _as_text(side: str) -> str:
    """Return SQL for one run's answers and session ids in the CSV, with a line for each trial."""
    return ", ".join(
        f"array_to_string([one.{field} for one in tries_{side}], chr(10)) as {field}_{side}"
        for field in ("answer", "session_id")
    )


def _task(row: Row) -> Html:
    return join([collapsible(row["question"] or ""), tag("small", row["task_id"])])


def _tries(row: Row, side: str, basis: str) -> Html:
    words = ("right", "wrong") if basis == "answers" else ("succeeded", "failed")
    tries = row.get(f"tries_{side}") or []
    lines = [
        tag(
            "div",
            columns.verdict(one["solved"], *words),
            collapsible(one["answer"], 100) if one["answer"] else None,
            link("Session", "session", id=one["session_id"]) if one["session_id"] else None,
            class_="tm-try",
        )
        for one in tries[:_SHOWN_TRIALS]
    ]
    if (trials := row[f"trials_{side}"]) > 1:
        cut = f", the first {_SHOWN_TRIALS} shown" if len(tries) > _SHOWN_TRIALS else ""
        lines.append(tag("small", f"{row[f'successes_{side}']} of {trials} trials{cut}"))
    return join(lines)
