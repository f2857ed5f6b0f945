"""Show a session's task, its headline figures, and how it ended."""

from tracemart.formatting import NOT_AVAILABLE, dollars, duration, number, one_line, plural
from tracemart.warehouse.problems import WORST_FIRST
from tracemart.warehouse.reader import Row

from .. import columns
from ..layout import Figure, figures, notice
from ..markup import collapsible, fact_list, tag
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
        order by message_index, part limit 1
    """
    requests = marts.values(query, **session)
    return {"First request": requests[0]} if requests else {}


def show_figures(marts: Marts, session: Row) -> None:
    def figure(label: str, column: str, value: object, detail: str | None = None) -> Figure:
        return Figure(label, value, marts.meaning("fct_sessions", column), detail)

    errors, origins = session["error_count"], session["error_origin_count"]
    verdict = columns.verdict(session["counted_success"], "succeeded", "failed", "no verdict")
    ending = (session["end_reason"] or NOT_AVAILABLE).replace("_", " ")
    cost = "Estimated cost" if session["estimated_calls"] else "Cost"
    figures(
        figure("Outcome", "is_success", verdict, _basis(session)),
        figure(
            "Ending",
            "end_reason",
            tag("span", ending),
            one_line(session["end_detail"] or "", 80),
        ),
        figure(
            "Error origins",
            "error_origin_count",
            number(origins),
            f"{number(errors)} in all, with ancestors" if errors != origins else None,
        ),
        figure("Retries", "retry_count", number(session["retry_count"])),
        figure("Time", "duration_ms", duration(session["duration_ms"])),
        figure("Tokens", "total_tokens", number(session["total_tokens"])),
        figure(cost, "cost_usd", dollars(session["cost_usd"])),
    )


def _basis(session: Row) -> str | None:
    if session["success_basis"] == "reports":
        return f"judged by reports: {plural(session['report_count'] or 0, 'report')} found"
    if session["is_success"] is None and session["counted_success"] is False:
        return "it ended before it was judged"
    return f"judged by {session['success_basis']}" if session["success_basis"] else None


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
