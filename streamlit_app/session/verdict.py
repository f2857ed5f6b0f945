"""Say whether a session succeeded and why not, what the audit found, and how its task has gone."""

import streamlit as st

from tracemart.formatting import number, plural
from tracemart.formatting.findings import describe_finding, describe_other_runs, flags_to_tell
from tracemart.warehouse.lookup import session_rows
from tracemart.warehouse.reader import Row

from ..markup import Html, collapsible, join, link, muted, tag
from ..marts import Marts
from .places import to_message

_OUTCOMES = {
    True: ("✓ Succeeded", "good"),
    False: ("✕ Failed", "bad"),
    None: ("No verdict", "quiet"),
}
_JUDGES = {"harness": "the harness", "attribute": "an attribute"}


def show_verdict(marts: Marts, session: Row, explained: Row, findings: list[Row]) -> None:
    outcome, tone = _OUTCOMES[session["counted_success"]]
    flags = flags_to_tell(session, session_rows(marts.connection, "fct_trial_flags", session))
    if findings and session["counted_success"] is False:
        outcome += f": {findings[0]['cause'].replace('_', ' ')}"
    error = explained.get("end_error")
    paragraphs = [
        _why(session, explained, findings, flags),
        error and _labelled("Ended with", tag("div", collapsible(error, 400), class_="tm-code")),
        *map(_flag, flags),
        _task_record(marts, session, explained),
        (basis := _basis(session)) and tag("small", basis),
    ]
    lines = (tag("div", paragraph) for paragraph in paragraphs if paragraph)
    st.html(tag("section", tag("h2", outcome), *lines, class_=f"tm-verdict tm-outcome tm-{tone}"))


def _why(session: Row, explained: Row, findings: list[Row], flags: list[Row]) -> Html | None:
    if not findings:
        is_unexplained = explained.get("cause") == "unexplained"
        return join(["Nothing was found that explains this failure."]) if is_unexplained else None
    if session["counted_success"]:
        return join([f"It has {plural(len(findings), 'finding')} all the same."])
    first, *others = findings
    more = f"See below for {plural(len(others), 'more finding')}." if others else None
    if any(flag["flag"] == first["cause"] for flag in flags):
        return _spaced(more)  # The audit's line has the same words.
    sentence = describe_finding(first).removesuffix(".")
    # Any other sentence starts with a tool's name or a value, whose letter case matters.
    if sentence.startswith(("it ", "its ", "the ")):
        sentence = sentence[0].upper() + sentence[1:]
    index = first["message_index"]
    place = None if index is None else join([" (", to_message(index), ")"])
    return _spaced(join([sentence, place, "."]), more)


def _basis(session: Row) -> str | None:
    if session["success_basis"] == "reports":
        return f"It was judged by reports: {plural(session['report_count'] or 0, 'report')} found."
    if session["is_success"] is None:
        is_counted = session["counted_success"] is False
        return "It ended before it was judged." if is_counted else "Nothing has judged it."
    basis = session["success_basis"]
    return basis and f"It was judged by {_JUDGES.get(basis, f'its {basis}')}."


def _flag(flag: Row) -> Html:
    unfair = muted("The fair rate leaves this trial out.") if flag["is_unfair"] else None
    name = f"{flag['flag'].replace('_', ' ')}."
    return _labelled("Audit", name, collapsible(flag["evidence"] or "", 400), unfair)


def _task_record(marts: Marts, session: Row, explained: Row) -> Html | None:
    if session["task_id"] is None:
        return None
    own = marts.runs[session["run"]]
    others = describe_other_runs(explained) if explained else None
    # Without other runs, one id in another run's file is not known to be this task.
    runs = [run.name for run in marts.runs.values() if run.group == own.group]
    [counts] = marts.rows(
        """
        select count(*) as sessions, count(*) filter (counted_success) as successes
        from fct_sessions where task_id = $task_id and run in $runs
        """,
        task_id=session["task_id"],
        runs=runs if others else [own.name],
    )
    scope = {"group": own.group} if others else {"run": own.name}
    listed = {**scope, "task_id": session["task_id"]}
    sessions = None
    if counts["sessions"] > 1:
        every = link(plural(counts["sessions"], "session"), "session", **listed)
        successes = counts["successes"] and link(
            number(counts["successes"]), "session", **listed, show="succeeded"
        )
        where = " in all runs, " if others else " in this run, "
        sessions = join(["Of its ", every, where, successes or "none", " succeeded."])
    return (
        _labelled("The task's record", others and f"{others}.", sessions)
        if others or sessions
        else None
    )


def _labelled(label: str, *parts: object) -> Html:
    return _spaced(tag("b", f"{label}:"), *parts)


def _spaced(*parts: object) -> Html:
    return join([piece for part in parts if part for piece in (" ", part)][1:])
