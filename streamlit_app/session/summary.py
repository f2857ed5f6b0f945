"""Show a session's task, its headline figures, and how it ended."""

from collections.abc import Callable
from typing import Any

from tracemart.formatting import NOT_AVAILABLE, dollars, duration, number, one_line
from tracemart.warehouse.problems import WORST_FIRST
from tracemart.warehouse.reader import Row

from .. import columns
from ..layout import Figure, figures, notice
from ..markup import Html, collapsible, fact_list, tag
from ..marts import Marts

_SHOWN_ANSWERS = 3


def show_task(marts: Marts, session: Row) -> None:
    answers = marts.rows(
        "from fct_answers where session_id = $session_id and is_counted "
        f"order by run != $run, run, task_id, trial limit {_SHOWN_ANSWERS}",
        **session,
    )
    for answer in answers:
        verdict = columns.verdict(answer["is_correct"], "right", "wrong", "unscored")
        given = tag("div", verdict, collapsible(answer["predicted_answer"] or ""), class_="tm-try")
        facts = {
            "Question": answer["question"] and collapsible(answer["question"], 300),
            "Answer": given,
            "Ground truth": collapsible(answer["actual_answer"] or NOT_AVAILABLE),
            "Answer's run": answer["run"] != session["run"] and answer["run"],
        }
        notice(fact_list(facts), tone="quiet")
    if not answers and (task := _task(marts, session)):
        notice(
            fact_list({name: collapsible(text, 300) for name, text in task.items()}), tone="quiet"
        )


def _task(marts: Marts, session: Row) -> dict[str, str]:
    query = "select question from dim_tasks where dataset = $dataset and task_id = $task_id"
    for question in filter(None, marts.values(query, **session)):
        return {"Task": question}
    query = """
        select content from fct_messages
        where session_id = $session_id and role = 'user' and content is not null
            and is_subagent_prompt is not true
        order by message_index, part limit 1
    """
    requests = marts.values(query, **session)
    return {"First request": requests[0]} if requests else {}


def show_figures(marts: Marts, session: Row) -> None:
    """Show the figures that the session's log gives, and no tile for the others."""

    def figure(
        label: str, column: str, write: Callable[[Any], object], detail: str | None = None
    ) -> Figure | None:
        if session[column] is None and not detail:
            return None
        return Figure(label, write(session[column]), marts.meaning("fct_sessions", column), detail)

    def ending(reason: str | None) -> Html:
        return tag("span", (reason or "unknown").replace("_", " "))

    errors, origins = session["error_count"], session["error_origin_count"]
    in_all = f"{number(errors)} in all, with ancestors" if errors != origins else None
    tiles = [
        figure("Ending", "end_reason", ending, one_line(session["end_detail"] or "", 80)),
        figure("Error origins", "error_origin_count", number, in_all),
        figure("Retries", "retry_count", number),
        figure("Time", "duration_ms", duration),
        figure("Tokens", "total_tokens", number),
        figure("Estimated cost" if session["estimated_calls"] else "Cost", "cost_usd", dollars),
    ]
    if any(tiles):
        figures(*filter(None, tiles))


def why_untraced(marts: Marts, session: Row) -> str:
    path = session["path"]
    query = f"""
        select message from ingest_problems
        where path = $path and (line is null or $line is null or line = $line)
        order by {WORST_FIRST} limit 1
    """
    if session["success_basis"] == "reports" and not path.lower().endswith(".md"):
        return f"This session has no trace, as happens after a crash. Look in {path}."
    for message in marts.values(query, **session):
        return f"No trace could be read from {path}. {message}"
    return f"{path} holds no calls or messages of this session."
