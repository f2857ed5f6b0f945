"""Write the diff of two sessions' steps, arguments and messages, for `explain --against`."""

import json
from collections.abc import Iterator
from itertools import zip_longest

from tracemart.formatting import one_line, plural
from tracemart.scoring.findings.arguments import as_json, wrong_values
from tracemart.warehouse.reader import Connection, Row, fetch_rows

from .session import describe_outcome
from .step_pairs import COMPARED_STEPS, Step, length_alike, line_up, step_of

# Aligning costs more than the square of this, and nobody reads a longer diff.
_MOST_STEPS = 300
_LONGEST_VALUE = 120
_CONTEXT = 40


def compare_sessions(connection: Connection, first: Row, second: Row) -> str:
    lines = [
        f"{mark}: {row['session']} of {row['run']}, {describe_outcome(row)} ({row['session_id']})"
        for mark, row in (("A", first), ("B", second))
    ]
    if first["task_id"] != second["task_id"]:
        lines.append("They are not of the same task.")
    lines += ["", *_steps_apart(_steps(connection, first), _steps(connection, second))]
    lines += _messages_apart(_messages(connection, first), _messages(connection, second))
    return "\n".join(map(one_line, lines))


def _steps(connection: Connection, session: Row) -> list[Step]:
    spans = fetch_rows(connection, COMPARED_STEPS, {"session_id": session["session_id"]})
    return list(map(step_of, spans))


def _steps_apart(a: list[Step], b: list[Step]) -> Iterator[str]:
    if a == b:
        yield f"They take the same {plural(len(a), 'step')}, model calls and free text aside."
        return
    same = length_alike(a, b)
    yield f"They part at step {same + 1}, model calls and free text aside:"
    start, end = max(same - 2, 0), same + _MOST_STEPS
    if start:
        yield f"  … {plural(start, 'step')} alike"
    yield from _aligned(a[start:end], b[start:end])
    if max(len(a), len(b)) > end:
        yield f"  … steps after the first {end:,} are not compared"


def _aligned(a: list[Step], b: list[Step]) -> Iterator[str]:
    for i, j in line_up(a, b):
        if i is not None and j is not None:
            yield from [f"  {a[i].name}"] if a[i] == b[j] else _differences(a[i], b[j])
        elif i is not None:
            yield _alone("A", a[i])
        elif j is not None:
            yield _alone("B", b[j])


def _alone(mark: str, step: Step) -> str:
    arguments = "" if step.arguments == "{}" else f" {one_line(step.arguments, _LONGEST_VALUE)}"
    return f"{mark} {step.name}{arguments}{' (failed)' if step.is_failed else ''}"


def _differences(a: Step, b: Step) -> Iterator[str]:
    yield f"~ {a.name}"
    for path, *values in wrong_values(json.loads(a.arguments), json.loads(b.arguments)):
        x, y = ("nothing" if v is None else one_line(as_json(v), _LONGEST_VALUE) for v in values)
        yield f"    {path}: {x} in A, {y} in B"
    if a.is_failed != b.is_failed:
        yield f"    it failed in {'A' if a.is_failed else 'B'} alone"


def _messages(connection: Connection, session: Row) -> list[Row]:
    query = """
        select message_index, role, concat_ws(' ', content, tool_calls) as text from fct_messages
        where session_id = ? order by message_index, part
    """
    return fetch_rows(connection, query, [session["session_id"]])


def _messages_apart(a: list[Row], b: list[Row]) -> Iterator[str]:
    if not all(any(message["text"] for message in side) for side in (a, b)):
        return
    for pair in zip_longest(a, b):
        if all(pair) and len({(message["role"], message["text"]) for message in pair}) == 1:
            continue
        texts = [message["text"] if message else "" for message in pair]
        start = max(length_alike(*texts) - _CONTEXT, 0)
        yield from ("", "Their first messages that differ:")
        for mark, message, text in zip("AB", pair, texts, strict=True):
            said = ("…" if start else "") + one_line(text[start:], _LONGEST_VALUE)
            where = message and f"[{message['message_index']}] {message['role']}"
            yield f"{mark} {where}: {said}" if where else f"{mark} has no more messages."
        return
    yield from ("", "Their messages are the same.")
