"""The Sessions page: the session that the URL names, or else the list of sessions."""

import streamlit as st

from tracemart.errors import TracemartError
from tracemart.formatting import decimal, one_line
from tracemart.warehouse.lookup import SeveralSessions, find_session
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..layout import notice, title
from ..lists.sessions import show_session_list
from ..markup import dotted, join, link, muted, tag
from ..marts import Marts
from ..session.alignment import alignment_table, why_unscored
from ..session.findings import scores_table, show_findings
from ..session.places import Place, find_place, to_span
from ..session.side_by_side import show_side_by_side
from ..session.summary import show_figures, show_task, why_untraced
from ..session.transcript import transcript_table
from ..session.waterfall import span_facts, spans_table

_SUGGESTED = 6


def show(marts: Marts) -> None:
    asked = st.query_params.get("id")
    session, problem = _find(marts, asked) if asked else (None, None)
    if session:
        _show_session(marts, session)
        return
    title("Sessions", "Open a session to read what happened in it.")
    if problem:
        notice(problem, tone="warning")
    show_session_list(marts)


def _find(marts: Marts, text: str) -> tuple[Row | None, str | None]:
    """Return the session that a text names, as on the command line, or else an error message."""
    if found := marts.rows("from fct_sessions where session_id = $id", id=text):
        return found[0], None
    try:
        return find_session(marts.connection, text), None
    except SeveralSessions as error:
        return None, str(error)
    except TracemartError:
        return None, f"This build has no session “{text}”."


def _show_session(marts: Marts, session: Row) -> None:
    _show_title(marts, session)
    show_task(marts, session)
    query = "from fct_explanations where session_id = $session_id"
    explained = next(iter(marts.rows(query, **session)), None)
    if explained:
        show_findings(marts, session, explained)
    show_figures(marts, session)
    if explained and marts.rows(
        "from fct_scores where session_id = $session_id limit 1", **session
    ):
        scores_table(session).show(marts)
    if not session["has_trace"]:
        notice(why_untraced(marts, session))
    elif other := _choose_other(marts, session, (explained or {}).get("peer_session_id")):
        show_side_by_side(marts, session, other)
    else:
        _show_trace(marts, session)


def _show_title(marts: Marts, session: Row) -> None:
    run, name, task = marts.runs[session["run"]], session["session"], session["task_id"]
    about = dotted(
        columns.model_name(run),
        link(run.name, "session", run=run.name),
        task and link(f"task {task}", "session", group=run.group, task_id=task),
        task and session["trial"] is not None and f"trial {session['trial']}",
        f"id {session['session_id']}",
        f"from {session['path']}",
    )
    title(name if name.lower().startswith("session") else f"Session {name}", about)


def _choose_other(marts: Marts, session: Row, peer: str | None) -> Row | None:
    others = marts.rows(
        f"""
        select session_id, session, run, counted_success as succeeded from fct_sessions
        where session_id != $session_id and has_trace
            and (session_id = $peer or (dataset = $dataset and task_id = $task_id))
        order by session_id = $peer desc, succeeded desc, run != $run, run, trial limit {_SUGGESTED}
        """,
        peer=peer,
        **session,
    )
    labels = marts.labels({row["run"] for row in others}, 28)

    def name(row: Row) -> str:
        mark = {True: "✓", False: "✕", None: "?"}[row["succeeded"]]
        usual = f"{mark} {labels[row['run']]}, {one_line(row['session'], 24)}"
        return "✓ the nearest success" if row["session_id"] == peer else usual

    with selection.controls():
        asked = selection.search("Any session's id or name", "Side by side with", "against")
        links = [selection.here(name(row), against=row["session_id"]) for row in others]
        alone = asked and selection.here("This session alone", against=None)
        st.html(tag("p", dotted(alone, *links), class_="tm-suggestions"))
    other, problem = _find(marts, asked) if asked else (None, None)
    if problem:
        notice(problem, tone="warning")
    return other


def _show_trace(marts: Marts, session: Row) -> None:
    place = find_place(marts, session)
    _show_first_failure(place)
    tables = [spans_table(marts, session, place)]
    if place.has_messages:
        query = "select cause, message_index from fct_findings where session_id = $session_id"
        tables.insert(0, transcript_table(session, place, marts.rows(query, **session)))
    scores = marts.rows("from fct_trajectory_scores where session_id = $session_id", **session)
    tables += [alignment_table(session, _describe_score(marts, score)) for score in scores]
    widths = [1, 1] if place.has_messages else [5, 3][: len(tables)]
    for column, table in zip(st.columns(widths, gap="medium"), tables, strict=False):
        with column:
            table.show(marts)
    for table in tables[2:]:
        table.show(marts)
    if not scores:
        st.html(tag("p", muted(why_unscored(marts, has_trace=True)), class_="tm-help"))


def _show_first_failure(place: Place) -> None:
    if place.asked or not (span := place.span):
        return
    summary = dotted(
        tag("b", "First failure"),
        to_span(f"span {span['position']}", span["span_id"]),
        columns.step(f"{span['kind']}: {span['name']}"),
        " ".join((span["error_message"] or "").split())[:200],
    )
    notice(tag("details", tag("summary", summary), span_facts(span)), tone="bad")


def _describe_score(marts: Marts, score: Row) -> object:
    def part(text: str, column: str) -> object:
        return tag("span", text, title=marts.meaning("fct_trajectory_scores", column))

    matches = {"exact": "Exact match", "in_order": "In order", "any_order": "In any order"}
    best = next((name for name in matches if score[f"{name}_match"]), None)
    parts = [part(matches[best], f"{best}_match") if best else part("No match", "any_order_match")]
    for label in ("precision", "recall", "F1"):
        parts += [" · ", part(f"{label} {decimal(score[label.lower()])}", label.lower())]
    return join(parts)
