"""Write the diff of two sessions' steps, arguments and messages, for `explain --against`."""

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from tracemart.formatting import one_line, plural
from tracemart.scoring.findings.arguments import as_json, comparable_arguments, wrong_values
from tracemart.warehouse.reader import Connection, Row, fetch_rows

from .session import describe_outcome

Item = TypeVar("Item")

# Aligning costs more than the square of this, and nobody reads a longer diff.
_MOST_STEPS = 300
_LONGEST_VALUE = 120
_CONTEXT = 40
# The steps by which two sessions are compared: calls of tools, and whatever else is below the root.
COMPARED_STEPS = """
    from fct_spans
    where session_id = $session_id and kind != 'LLM' and not repeats_parent
        and (depth > 0 or kind = 'TOOL')
    order by position
"""


class _Step(NamedTuple):
    name: str
    arguments: str
    is_failed: bool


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


def _steps(connection: Connection, session: Row) -> list[_Step]:
    query = f"select kind || ': ' || name, coalesce(arguments, ''), is_failed {COMPARED_STEPS}"
    rows = connection.execute(query, {"session_id": session["session_id"]}).fetchall()
    return [_Step(name, comparable_arguments(text), is_failed) for name, text, is_failed in rows]


def _steps_apart(a: list[_Step], b: list[_Step]) -> Iterator[str]:
    if a == b:
        yield f"They take the same {plural(len(a), 'step')}, model calls and free text aside."
        return
    same = _length_alike(a, b)
    yield f"They part at step {same + 1}, model calls and free text aside:"
    start, end = max(same - 2, 0), same + _MOST_STEPS
    if start:
        yield f"  … {plural(start, 'step')} alike"
    yield from _aligned(a[start:end], b[start:end])
    if max(len(a), len(b)) > end:
        yield f"  … steps after the first {end:,} are not compared"


def line_up(
    a: Sequence[Item], b: Sequence[Item], *keys: Callable[[Item], Hashable]
) -> Iterator[tuple[Sequence[Item], Sequence[Item], bool]]:
    """Cut two lists into blocks that correspond, and yield each with whether its items match.

    Items are matched by the first key, and those that are left between them by the next.
    """
    key, *others = keys
    matcher = SequenceMatcher(None, list(map(key, a)), list(map(key, b)), autojunk=False)
    for tag, i, i_end, j, j_end in matcher.get_opcodes():
        if tag == "equal" or not others:
            yield a[i:i_end], b[j:j_end], tag == "equal"
        else:
            yield from line_up(a[i:i_end], b[j:j_end], *others)


def _aligned(a: list[_Step], b: list[_Step]) -> Iterator[str]:
    for left, right, do_match in line_up(a, b, lambda step: step, lambda step: step.name):
        if do_match:
            for x, y in zip(left, right, strict=True):
                yield from [f"  {x.name}"] if x == y else _differences(x, y)
        else:
            yield from (_alone("A", step) for step in left)
            yield from (_alone("B", step) for step in right)


def _alone(mark: str, step: _Step) -> str:
    arguments = "" if step.arguments == "{}" else f" {one_line(step.arguments, _LONGEST_VALUE)}"
    return f"{mark} {step.name}{arguments}{' (failed)' if step.is_failed else ''}"


def _differences(a: _Step, b: _Step) -> Iterator[str]:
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
        start = max(_length_alike(*texts) - _CONTEXT, 0)
        yield from ("", "Their first messages that differ:")
        for mark, message, text in zip("AB", pair, texts, strict=True):
            said = ("…" if start else "") + one_line(text[start:], _LONGEST_VALUE)
            where = message and f"[{message['message_index']}] {message['role']}"
            yield f"{mark} {where}: {said}" if where else f"{mark} has no more messages."
        return
    yield from ("", "Their messages are the same.")


def _length_alike(a: Sequence[object], b: Sequence[object]) -> int:
    return next((n for n, (x, y) in enumerate(zip_longest(a, b)) if x != y), len(a))
