"""Is one run really better than another, and on which tasks do they differ?"""

import streamlit as st

from tracemart.reports.comparison import describe_difference, describe_verdict
from tracemart.terminal import percent, plural
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..columns import Column
from ..layout import Figure, figures, heading, notice, title
from ..markup import Html, folded, join, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..units import number, p_value, points

_TESTS = {
    "mcnemar": "exact McNemar test",
    "paired_t": "paired t-test",
    "sign": "sign test",
    "newcombe": "Newcombe, unpaired",
}
_TRIALS = {
    "answers": """
        select run, task_id, trial, session_id, is_correct as solved, predicted_answer as answer
        from fct_answers where is_counted and is_correct is not null
    """,
    "sessions": """
        select run, task_id, trial, session_id, is_success as solved, null::varchar as answer
        from fct_sessions where is_success is not null
    """,
}
_SHOWN_TRIALS = 8


def show(marts: Marts) -> None:
    title("Compare", "Whether the difference between two runs is more than chance.")
    pair = _choose_pair(marts)
    if pair is None:
        notice(
            "There is nothing to compare. It takes two runs with verdicts on the same tasks, or of "
            "the same project. Add a second run, then run: tracemart build"
        )
        return
    _show_verdict(marts, pair)
    _others(marts, pair).show(marts)
    if pair["tasks"]:
        _show_flips(marts, pair)
    else:
        st.html(heading("Flipped tasks"))
        notice("These sessions name no tasks, so they can't be paired. Give each a task id.")


def _choose_pair(marts: Marts) -> Row | None:
    def describe(run: str) -> str:
        return marts.runs[run].full_label

    firsts = marts.values("select distinct run_a from run_comparisons order by 1")
    if not firsts:
        return None
    largest = "select {} from run_comparisons {} order by tasks desc, {} desc, 1 limit 1"
    left, right = st.columns(2)
    with left:
        [default] = marts.values(largest.format("run_a", "", "rate_a"))
        a = selection.choose("Run A", "a", firsts, describe=describe, default=default, resets=["b"])
    seconds = marts.values("select run_b from run_comparisons where run_a = $a order by 1", a=a)
    with right:
        [default] = marts.values(largest.format("run_b", "where run_a = $a", "rate_b"), a=a)
        b = selection.choose("Run B", "b", seconds, describe=describe, default=default)
    selection.pin("a", a)
    selection.pin("b", b)
    return marts.rows("from run_comparisons where run_a = $a and run_b = $b", a=a, b=b)[0]


def _show_verdict(marts: Marts, pair: Row) -> None:
    def meaning(column: str) -> str:
        return marts.meaning("run_comparisons", column)

    a, b = marts.runs[pair["run_a"]], marts.runs[pair["run_b"]]
    measure = "Accuracy" if pair["basis"] == "answers" else "Success"
    scope = (
        f"on {plural(pair['tasks'], 'shared task')}" if pair["tasks"] else "of all judged sessions"
    )
    verdict = describe_verdict(pair | {"run_a": a.label, "run_b": b.label})
    lines = [f"{measure} {scope}: {describe_difference(pair)}."]
    if pair["verdict"] not in ("better", "worse"):
        smallest = pair["smallest_detectable"]
        lines.append(
            "So few tasks could not show any difference."
            if smallest is None
            else f"The smallest difference that these could show is {smallest * 100:.1f} points."
        )
    elif pair["verdict_holm"] != pair["verdict"]:
        lines.append("It does not survive Holm's correction for all the pairs of runs.")
    st.html(tag("div", tag("h2", verdict), tag("p", " ".join(lines)), class_="tm-verdict"))
    figures(
        Figure(f"{measure} of A", percent(pair["rate_a"]), meaning("rate_a"), columns.run_name(a)),
        Figure(f"{measure} of B", percent(pair["rate_b"]), meaning("rate_b"), columns.run_name(b)),
        Figure("A − B", points(pair["difference"]), meaning("difference"), "percentage points"),
        Figure("p", p_value(pair["p_value"]), meaning("p_value"), _TESTS[pair["method"]]),
        Figure(
            "p after Holm",
            p_value(pair["p_value_holm"]),
            meaning("p_value_holm"),
            pair["verdict_holm"],
        ),
    )


def _others(marts: Marts, pair: Row) -> Table:
    def difference(row: Row) -> Html:
        values = [row[f"difference{end}"] for end in ("", "_low", "_high")]
        _, low, high = [None if value is None else (value + 1) / 2 for value in values]
        return tag(
            "div",
            tag("b", points(values[0])),
            columns.whisker((values[0] + 1) / 2, low, high),
            muted("N/A" if low is None else f"{points(values[1])} to {points(values[2])}"),
            class_="tm-rate",
            style=f"--model:{marts.runs[row['run_b']].colour}",
        )

    def verdict(row: Row) -> Html:
        text = row["verdict_holm"]
        text = f"A is {text}" if text in ("better", "worse") else text
        return link(text, "compare", a=row["run_a"], b=row["run_b"])

    return Table(
        f"{marts.runs[pair['run_a']].label} against each run",
        "run_comparisons",
        Query("from run_comparisons where run_a = $run_a order by difference, run_b", pair),
        [
            columns.run(marts, "run_b"),
            Column(
                "A's lead, in percentage points",
                difference,
                "difference",
                "tm-chart tm-difference",
                axis=columns.axis("−100", "0", "+100"),
            ),
            columns.value("Shared tasks", "tasks"),
            columns.value("p", "p_value", p_value),
            columns.value("p after Holm", "p_value_holm", p_value),
            Column("Verdict after Holm", verdict, "verdict_holm", "tm-tight"),
        ],
        row_attributes=lambda row: {"class_": "tm-chosen" * (row["run_b"] == pair["run_b"])},
        page_size=10,
    )


def _show_flips(marts: Marts, pair: Row) -> None:
    st.html(heading("Flipped tasks", "The tasks on which one of the two did better."))
    options = {
        "all": "All",
        "a": f"A ({number(pair['only_a'])})",
        "b": f"B ({number(pair['only_b'])})",
    }
    winner = selection.switch("Better run", "winner", options)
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
            from ({_TRIALS[pair["basis"]]}) where run = $run_{side} and {tasks} group by task_id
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
        label = f"{name.upper()}: {marts.runs[pair[f'run_{name}']].label}"
        meaning = "The run's verdict on each trial of the task, with its answer."
        return Column(
            label, lambda row: _tries(row, name, pair["basis"]), style="tm-side", meaning=meaning
        )

    truth = columns.text("Ground truth", "actual_answer", style="tm-prose", shown=100)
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
        empty="No such task.",
        page_size=15,
        with_details=with_trials,
        download=Query(
            f"""
            from ({flips})
            left join ({trials("a")}) using (task_id) left join ({trials("b")}) using (task_id)
            """,
            pair,
            order_by="task_id",
        ),
    ).show(marts)


def _task(row: Row) -> Html:
    return join([folded(row["question"] or ""), tag("small", row["task_id"])])


def _tries(row: Row, side: str, basis: str) -> Html:
    words = ("right", "wrong") if basis == "answers" else ("succeeded", "failed")
    tries = row.get(f"tries_{side}") or []
    lines = [
        tag(
            "div",
            columns.verdict(one["solved"], *words),
            folded(one["answer"], 100) if one["answer"] else None,
            link("Session", "session", id=one["session_id"]) if one["session_id"] else None,
            class_="tm-try",
        )
        for one in tries[:_SHOWN_TRIALS]
    ]
    if (trials := row[f"trials_{side}"]) > 1:
        cut = f", the first {_SHOWN_TRIALS} shown" if len(tries) > _SHOWN_TRIALS else ""
        lines.append(tag("small", f"{row[f'successes_{side}']} of {trials} trials{cut}"))
    return join(lines)
