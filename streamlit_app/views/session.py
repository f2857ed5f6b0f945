"""What happened in one session? Without one in the URL, the list to choose from."""

import streamlit as st

from tracemart.terminal import NOT_AVAILABLE, decimal
from tracemart.warehouse.reader import Row

from .. import columns
from ..alignment import NO_REFERENCE, alignment_table
from ..layout import Figure, figures, notice, title
from ..markup import fact_list, folded, join, link, muted, tag
from ..marts import Marts
from ..session_list import outcome, show_session_list
from ..units import dollars, duration, number
from ..waterfall import span_facts, spans_table

_SHOWN_ANSWERS = 3


def show(marts: Marts) -> None:
    asked = st.query_params.get("id")
    found = marts.rows("from fct_sessions where session_id = $id", id=asked) if asked else []
    if found:
        _show_session(marts, found[0])
        return
    title("Sessions", "Open a session to see its spans beside its reference.")
    if asked:
        notice(f"This build has no session “{asked}”. Choose one below.", tone="warning")
    show_session_list(marts)


def _show_session(marts: Marts, session: Row) -> None:
    run = marts.runs[session["run"]]
    about = [
        columns.model_name(run),
        " · ",
        link(run.name, "session", run=run.name),
        f" · task {session['task_id']}" if session["task_id"] else None,
        f" · trial {session['trial']}"
        if session["task_id"] and session["trial"] is not None
        else None,
        f" · from {session['path']} · ",
        link("All sessions", "session"),
    ]
    name = session["session"]
    title(name if name.lower().startswith("session") else f"Session {name}", join(about))
    _show_figures(marts, session)
    _show_answers(marts, session)
    if not session["has_trace"]:
        notice(f"This session has no trace, as happens after a crash. Look in {session['path']}.")
        return
    chosen = _show_chosen_span(marts, session)
    spans = spans_table(marts, session, chosen)
    scores = marts.rows("from fct_trajectory_scores where session_id = $session_id", **session)
    if not scores:
        spans.show(marts)
        notice(f"No reference scores this session. {NO_REFERENCE}")
        return
    left, right = st.columns([5, 3], gap="medium")
    with left:
        spans.show(marts)
    with right:
        alignment_table(session, _describe_score(marts, scores[0])).show(marts)


def _show_figures(marts: Marts, session: Row) -> None:
    def figure(label: str, column: str, value: object, detail: str | None = None) -> Figure:
        return Figure(label, value, marts.meaning("fct_sessions", column), detail)

    basis, errors = session["success_basis"], session["error_count"]
    figures(
        figure("Outcome", "is_success", outcome(session), basis and f"judged by {basis}"),
        figure("Spans", "span_count", number(session["span_count"])),
        figure(
            "Error origins",
            "error_origin_count",
            number(session["error_origin_count"]),
            f"{number(errors)} in all, with ancestors"
            if errors != session["error_origin_count"]
            else None,
        ),
        figure("Retries", "retry_count", number(session["retry_count"])),
        figure("Time", "duration_ms", duration(session["duration_ms"])),
        figure("Tokens", "total_tokens", number(session["total_tokens"])),
        figure("Cost", "cost_usd", dollars(session["cost_usd"])),
    )


def _show_answers(marts: Marts, session: Row) -> None:
    answers = marts.rows(
        "from fct_answers where session_id = $session_id and is_counted "
        f"order by run != $run, run, task_id, trial limit {_SHOWN_ANSWERS}",
        **session,
    )
    for answer in answers:
        verdict = columns.verdict(answer["is_correct"], "right", "wrong", "unscored")
        facts = {
            "Question": answer["question"] and folded(answer["question"], 300),
            "Answer": tag(
                "div", verdict, folded(answer["predicted_answer"] or ""), class_="tm-try"
            ),
            "Ground truth": folded(answer["actual_answer"] or NOT_AVAILABLE),
            "Answer's run": answer["run"] != session["run"] and answer["run"],
        }
        notice(fact_list(facts), tone="quiet")


def _show_chosen_span(marts: Marts, session: Row) -> Row | None:
    """The span that the link names, else the first failure."""
    asked = st.query_params.get("span")
    spans = marts.rows(
        f"""
        from fct_spans
        where session_id = $session_id and {"span_id = $asked" if asked else "is_error_origin"}
        order by position limit 1
        """,
        asked=asked,
        **session,
    )
    if not spans:
        if asked:
            notice(f"This session has no span “{asked}”.", tone="warning")
        return None
    [span] = spans
    summary = tag(
        "summary",
        tag("b", "Chosen span" if asked else "First failure"),
        muted(" · "),
        tag("a", f"span {span['position']}", href=f"#span-{span['position']}"),
        muted(" · "),
        columns.step(f"{span['kind']}: {span['name']}"),
        f" · {' '.join(span['error_message'].split())[:200]}" if span["error_message"] else None,
    )
    notice(tag("details", summary, span_facts(span)), tone="bad" if span["is_error"] else "plain")
    return span


def _describe_score(marts: Marts, score: Row) -> object:
    def part(text: str, column: str) -> object:
        return tag("span", text, title=marts.meaning("fct_trajectory_scores", column))

    matches = {"exact": "Exact match", "in_order": "In order", "any_order": "In any order"}
    best = next((name for name in matches if score[f"{name}_match"]), None)
    parts = [part(matches[best], f"{best}_match") if best else part("No match", "any_order_match")]
    for label in ("precision", "recall", "F1"):
        parts += [" · ", part(f"{label} {decimal(score[label.lower()])}", label.lower())]
    return join(parts)
