"""One session: its span tree, and its alignment to the reference."""

from collections.abc import Iterator

import duckdb

from tracemart.scoring.matcher import AlignedStep, TrajectoryMatch
from tracemart.terminal import NOT_AVAILABLE, one_line, plural, printable
from tracemart.warehouse.reader import Row, fetch_rows

_DEEPEST_DRAWN = 30
_OUTCOMES = {True: "succeeded", False: "failed", None: "no verdict"}


def explain_session(connection: duckdb.DuckDBPyConnection, session: Row) -> str:
    def rows(mart: str, order: str) -> list[Row]:
        query = f"from {mart} where session_id = ? order by {order}"
        return fetch_rows(connection, query, [session["session_id"]])

    basis = f" (by {session['success_basis']})" if session["success_basis"] else ""
    lines = [
        f"Session {session['session']} of {session['run']}",
        f"Id {session['session_id']}, from {session['path']}",
        f"Outcome: {_OUTCOMES[session['is_success']]}{basis}",
    ]
    for answer in rows("fct_answers", "run, task_id, trial, attempt"):
        truth = answer["actual_answer"] or NOT_AVAILABLE
        lines.append(f"Answer: {one_line(answer['predicted_answer'] or '', 200)} (truth: {truth})")
    if not session["has_trace"]:
        return "\n".join([*map(one_line, lines), "", "The session has no trace."])
    lines += ["", *_tree(rows("fct_spans", "position")), ""]
    scores = rows("fct_trajectory_scores", "session_id")
    if not scores:
        lines.append("No reference scores this session. To start one: tracemart reference from")
        return "\n".join(map(one_line, lines))
    [score] = scores
    lines.append(f"Against {score['reference_id']} ({plural(len(score['variant']), 'step')}):")
    diff = _match(score, rows("fct_alignments", "step_number")).explain()
    return "\n".join([*map(one_line, lines), printable(diff)])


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
        yield f"{indent}{branch}{beyond}{span['kind']}: {span['name']}{_remarks(span)}"


def _remarks(span: Row) -> str:
    remarks = []
    if (duration := span["duration_ms"]) is not None:
        remarks.append(f"{duration / 1000:.1f} s" if duration >= 1000 else f"{duration:.0f} ms")
    if span["total_tokens"]:
        remarks.append(plural(span["total_tokens"], "token"))
    if span["is_retry"]:
        remarks.append(f"RETRY {span['retry_attempt']} ({span['retry_basis']})")
    if span["is_error"]:
        remarks.append(f"ERROR {one_line(span['error_message'] or span['error_type'], 100)}")
    return f"  [{', '.join(remarks)}]" if remarks else ""


def _match(score: Row, alignment: list[Row]) -> TrajectoryMatch:
    steps = (
        AlignedStep(
            status=row["status"],
            path_index=row["path_position"] and row["path_position"] - 1,
            reference_index=row["reference_position"] and row["reference_position"] - 1,
            expected_step=row["expected_step"] and one_line(row["expected_step"]),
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
