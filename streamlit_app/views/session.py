"""The Sessions page: the session that the URL names, or else the list of sessions."""

import streamlit as st

from tracemart.errors import TracemartError
from tracemart.formatting import one_line
from tracemart.formatting.calls import has_several_agents, main_argument
from tracemart.reports.session import NAMES_ONLY, matches_names_only
from tracemart.reports.step_pairs import candidate_successes, nearest_success
from tracemart.warehouse.lookup import SeveralSessions, find_session, session_rows
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..layout import notice, title
from ..lists.sessions import show_session_list
from ..markup import dotted, join, link, muted, tag
from ..marts import Marts
from ..session.alignment import alignment_table, describe_score, why_unscored
from ..session.findings import show_findings, show_scores
from ..session.patch import show_patch_and_tests
from ..session.places import Place, find_place, to_span
from ..session.side_by_side import show_side_by_side
from ..session.summary import show_figures, show_task, why_untraced
from ..session.transcript import transcript_table
from ..session.verdict import show_verdict
from ..session.waterfall import load_spans, span_facts, spans_table

_SUGGESTED = 6
# Choosing among several successes reads all of their spans, so it waits until a link asks for this.
_NEAREST = "nearest"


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
    explained = next(iter(session_rows(marts.connection, "fct_explanations", session)), {})
    findings = []
    if explained.get("findings"):
        findings = session_rows(marts.connection, "fct_findings", session)
    show_verdict(marts, session, explained, findings)
    show_task(marts, session)
    if explained:
        show_findings(marts, session, explained, findings)
    show_patch_and_tests(marts, session, explained)
    show_figures(marts, session)
    show_scores(marts, session)
    if not session["has_trace"]:
        notice(why_untraced(marts, session))
        return
    successes = candidate_successes(marts.connection, session, explained)
    with selection.controls():
        asked = _choose_other(marts, session, successes)
        spans = [] if asked else load_spans(marts, session)
        agent = _choose_agent(spans)
    if asked == _NEAREST:
        asked = nearest_success(marts.connection, session, successes) or asked
    other, problem = _find(marts, asked) if asked else (None, None)
    if problem:
        notice(problem, tone="warning")
    if other:
        show_side_by_side(marts, session, other)
    else:
        _show_trace(marts, session, spans or load_spans(marts, session), findings, agent)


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


def _choose_other(marts: Marts, session: Row, successes: list[str]) -> str:
    peer = _NEAREST if len(successes) > 1 else next(iter(successes), None)
    query = f"""
        select session_id, session, run, counted_success as succeeded from fct_sessions
        where session_id not in ($session_id, $peer) and has_trace
            and dataset = $dataset and task_id = $task_id
        order by succeeded desc, run != $run, run, trial limit {_SUGGESTED}
    """
    others = marts.rows(query, peer=peer or "", **session) if session["task_id"] else []
    labels = marts.labels({row["run"] for row in others}, 28)

    def name(row: Row) -> str:
        mark = {True: "✓", False: "✕", None: "?"}[row["succeeded"]]
        return f"{mark} {labels[row['run']]}, {one_line(row['session'], 24)}"

    asked = selection.search("Any session's id or name", "Side by side with", "against")
    links = [selection.here(name(row), against=row["session_id"]) for row in others]
    nearest = peer and selection.here("✓ the nearest success", against=peer)
    alone = asked and selection.here("This session alone", against=None)
    st.html(tag("p", dotted(alone, nearest, *links), class_="tm-suggestions"))
    return asked


def _choose_agent(spans: list[Row]) -> str | None:
    if not has_several_agents(spans):
        return None
    agents = list(dict.fromkeys(span["agent"] for span in spans))
    return selection.choose_optional("Agent", "agent", agents, "All", resets=["span", "message"])


def _show_trace(
    marts: Marts, session: Row, spans: list[Row], findings: list[Row], agent: str | None
) -> None:
    place = find_place(marts, session, agent)
    _show_first_failure(place)
    tables = [spans_table(session, spans, place)]
    if place.has_messages:
        tables.insert(0, transcript_table(session, place, findings))
    scores = session_rows(marts.connection, "fct_trajectory_scores", session)
    has_arguments = any(span["has_arguments"] for span in spans)
    for score in scores:
        caveat = f". {NAMES_ONLY}" if has_arguments and matches_names_only(score) else None
        tables.append(
            alignment_table(session, join([describe_score(marts, score), caveat]), findings)
        )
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
        to_span(f"span {span['position']}", span["span_id"], place.agent),
        columns.span_name(span),
        main_argument(span, 80),
        " ".join((span["error_message"] or "").split())[:200],
    )
    notice(tag("details", tag("summary", summary), span_facts(span)), tone="bad")
