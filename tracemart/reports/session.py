"""Write the text of `tracemart explain`: a session's outcome, findings, spans and alignment."""

from collections.abc import Iterator

from tracemart.formatting import NOT_AVAILABLE, cell, duration, one_line, plural, printable
from tracemart.formatting.calls import main_argument
from tracemart.formatting.findings import describe_finding, describe_other_runs, flags_to_tell
from tracemart.scoring.matcher import AlignedStep, TrajectoryMatch
from tracemart.scoring.matcher.result import diff_lines
from tracemart.scoring.reference.arguments import elide_long_arguments, has_clause
from tracemart.warehouse.lookup import session_rows
from tracemart.warehouse.reader import Connection, Row, fetch_rows

from .patch import failed_tests, patch
from .step_pairs import candidate_successes, nearest_success
from .transcript import transcript

_SHOWN = 12

_DEEPEST_DRAWN = 30
NAMES_ONLY = "Only names were matched here, not arguments."
_OUTCOMES = {True: "succeeded", False: "failed", None: "no verdict"}


def explain_session(connection: Connection, session: Row, *, with_transcript: bool = False) -> str:
    def rows(mart: str) -> list[Row]:
        return session_rows(connection, mart, session)

    lines = [
        f"Session {session['session']} of {session['run']}",
        f"Id {session['session_id']}, from {session['path']}",
        f"Outcome: {describe_outcome(session)}",
    ]
    lines += _audit(session, rows("fct_trial_flags"))
    explained = next(iter(rows("fct_explanations")), {})
    lines += _list_findings(connection, session, explained) if explained else []
    for answer in rows("fct_answers"):
        truth = answer["actual_answer"] or NOT_AVAILABLE
        lines.append(f"Answer: {one_line(answer['predicted_answer'] or '', 200)} (truth: {truth})")
    lines += [*_ending(session, explained), *_scores(rows("fct_scores"))]
    lines += [*failed_tests(rows("fct_failed_tests")), *patch(rows("fct_patch_files"))]
    if with_transcript:
        return "\n".join([*map(one_line, lines), "", transcript(connection, session)])
    if not session["has_trace"]:
        return "\n".join([*map(one_line, lines), "", "The session has no trace."])
    lines += ["", *_tree(spans := rows("fct_spans")), ""]
    scores = rows("fct_trajectory_scores")
    if not scores:
        lines.append("No reference scores this session. To start one: tracemart reference from")
        return "\n".join(map(one_line, lines))
    [score] = scores
    lines.append(f"Against {score['reference_id']} ({plural(len(score['variant']), 'step')}):")
    if any(span["arguments"] for span in spans) and matches_names_only(score):
        lines.append(NAMES_ONLY)
    match = _match(score, rows("fct_alignments"))
    query = "from dim_references where reference_id = ? and path is not null"
    # A log's expected actions hold lookups that no one need make, so their scores would mislead.
    is_written = fetch_rows(connection, query, [score["reference_id"]])
    diff = match.explain() if is_written else "\n".join(diff_lines(match.alignment))
    return "\n".join([*map(one_line, lines), printable(diff)]).rstrip()


def describe_outcome(session: Row) -> str:
    basis = f" (by {session['success_basis']})" if session["success_basis"] else ""
    return _OUTCOMES[session["is_success"]] + basis


def matches_names_only(score: Row) -> bool:
    """Return whether a row of `fct_trajectory_scores` was matched with no rule on arguments."""
    return bool(score["variant"]) and not any(map(has_clause, score["variant"]))


def _audit(session: Row, flags: list[Row]) -> Iterator[str]:
    return (f"Audit: {row['flag']}. {row['evidence']}" for row in flags_to_tell(session, flags))


def _ending(session: Row, explained: Row) -> Iterator[str]:
    reason, detail = session["end_reason"], session["end_detail"]
    if reason or detail:
        yield f"Ending: {reason} ({detail})" if reason and detail else f"Ending: {reason or detail}"
    if error := explained.get("end_error"):
        yield from (f"  {line.expandtabs(4)}" for line in error.strip().splitlines())


def _scores(scores: list[Row]) -> Iterator[str]:
    if scores:
        yield "Scores:"
    for score in scores:
        value = None if score["value"] is None else cell(score["value"])
        result = (
            f"{value} ({score['label']})" if value and score["label"] else value or score["label"]
        )
        details = (one_line(score[key], 160) for key in ("criterion", "explanation") if score[key])
        yield "  ".join(["", f"{score['name']}: {result or NOT_AVAILABLE}", *details])


def _tree(spans: list[Row]) -> Iterator[str]:
    last_child = {span["parent_span_id"]: span["span_id"] for span in spans}
    rails: list[str] = []
    for span in spans:
        is_last = last_child[span["parent_span_id"]] == span["span_id"]
        depth = span["depth"]
        rails[depth:] = ["" if depth == 0 else "   " if is_last else "│  "]
        branch = "" if depth == 0 else "└─ " if is_last else "├─ "
        beyond = f"(depth {depth}) " if depth > _DEEPEST_DRAWN else ""
        indent = "".join(rails[: min(depth, _DEEPEST_DRAWN)])
        call = "  ".join(filter(None, (span["name"], main_argument(span, 80))))
        yield f"{indent}{branch}{beyond}{span['kind']}: {call}{_remarks(span)}"


def _remarks(span: Row) -> str:
    remarks = []
    if span["duration_ms"] is not None:
        remarks.append(duration(span["duration_ms"]))
    if span["total_tokens"]:
        remarks.append(plural(span["total_tokens"], "token"))
    if span["exit_code"] is not None:
        remarks.append(f"exit {span['exit_code']}")
    if span["is_retry"]:
        remarks.append(f"RETRY {span['retry_attempt']} ({span['retry_basis']})")
    if span["is_error"]:
        remarks.append(f"ERROR {one_line(span['error_message'] or span['error_type'], 100)}")
    return f"  [{', '.join(remarks)}]" if remarks else ""


def _match(score: Row, alignment: list[Row]) -> TrajectoryMatch:
    # Long arguments are left out, since the findings say which of them differ.
    steps = (
        AlignedStep(
            status=row["status"],
            path_index=row["path_position"] and row["path_position"] - 1,
            reference_index=row["reference_position"] and row["reference_position"] - 1,
            expected_step=row["expected_step"]
            and one_line(elide_long_arguments(row["expected_step"])),
            actual_step=row["actual_step"] and one_line(row["actual_step"]),
            called_anywhere=row["called_anywhere"],
        )
        for row in alignment
    )
    names = ("exact_match", "in_order_match", "any_order_match", "precision", "recall", "f1")
    return TrajectoryMatch(
        **{name: score[name] for name in names},
        matched_steps=score["matched_steps"],
        variant=tuple(score["variant"]),
        alignment=tuple(steps),
    )


def _list_findings(connection: Connection, session: Row, explained: Row) -> Iterator[str]:
    key = [session["session_id"]]
    query = f"from fct_findings where session_id = ? order by rank limit {_SHOWN}"
    findings = fetch_rows(connection, query, key)
    is_unexplained = explained["cause"] == "unexplained"
    if findings:
        yield "Findings:"
    else:
        yield "Findings: none, so it is unexplained." if is_unexplained else "Findings: none."
    for finding in findings:
        index = finding["message_index"]
        place = "" if index is None else f" [message {index}]"
        yield f"  {finding['rank']}. {finding['cause']}: {describe_finding(finding)}{place}"
    if [(row["cause"], row["argument"]) for row in findings] == [("wrong_answer", "wrong")]:
        yield "  Nothing was found in its steps that says why."
    if explained["findings"] > _SHOWN:
        yield f"  … and {explained['findings'] - _SHOWN:,} more in fct_findings"
    if muted := explained["muted_findings"]:
        yield f"  Muted, as successes at other tasks show the like: {plural(muted, 'difference')}."
    if is_unexplained:
        query = f"from muted_findings where session_id = ? order by rank limit {_SHOWN}"
        yield from (f"    {describe_finding(row)}" for row in fetch_rows(connection, query, key))
    if peer := explained["peer_session_id"]:
        lead = "Compared with the" if explained["failed_tests"] is None else "It has a"
        yield f"  {lead} nearest success. To see it beside this one: --against {peer}"
    elif explained["compared_with"]:
        yield "  Compared with the expected actions."
        candidates = candidate_successes(connection, session, explained)
        if nearest := nearest_success(connection, session, candidates):
            yield f"  To see the nearest success beside this one: --against {nearest}"
    elif session["has_trace"] and explained["failed_tests"] is None:
        yield "  It has no expected actions and no peer: no other such session succeeded."
    if others := describe_other_runs(explained):
        yield f"Task: {others}."
