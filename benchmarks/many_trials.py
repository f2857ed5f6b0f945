"""Builds and searches of sessions that have only verdicts, with hundreds of trials a task."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random

import duckdb

from .dashboard import compare_searches
from .figures import Figure, require_equal
from .scratch import Scratch

_TASKS = 200
_FILES = 20


def measure(scratch: Scratch) -> Iterator[Figure]:
    seconds = []
    for sessions in (scratch.sessions // 10, scratch.sessions):
        root = scratch.folder / "inputs" / f"trials{sessions}"
        _write_trials(root, sessions)
        warehouse, usage = scratch.build(root, root.name)
        seconds.append(usage.seconds)
    # Every failure has a wrong write that no success has.
    query = "select count(*) from fct_explanations where cause = 'unexplained'"
    with duckdb.connect(warehouse, read_only=True) as connection:
        require_equal("The unexplained failures", connection.execute(query).fetchall(), [(0,)])
    work = f"Build of {sessions:,} sessions that need peers, {sessions // _TASKS:,} trials a task"
    yield Figure(work, "a tenth of the trials", seconds[1], seconds[0], "s", 11)
    yield Figure("Its peak memory", "2 GB", usage.peak_mb, 2000, "MB", 1)
    # The demo too lacks the one and has the other, so that both sides draw the same page.
    words = {"a word in none of them": "zeppelin", "a word in all of them": "order"}
    yield from compare_searches(scratch, warehouse, words)


def _write_trials(root: Path, sessions: int) -> None:
    root.mkdir(parents=True)
    for part in range(_FILES):
        lines = (json.dumps(_trial(number)) + "\n" for number in range(part, sessions, _FILES))
        (root / f"run{part}.jsonl").write_text("".join(lines))


def _trial(number: int) -> dict[str, object]:
    """Hardly any two sessions make the same writes, which is the costly case."""
    random, (trial, task) = Random(number), divmod(number // _FILES, _TASKS)
    is_success = random.random() < 0.6
    calls = [
        ("get_order", {"order": task}),
        ("add_coupon", {"code": random.randrange(10**6)}),
        ("cancel_order", {"order": task if is_success else -random.randint(1, 10**6)}),
    ]
    asked = ([{"name": name, "arguments": arguments}] for name, arguments in calls)
    messages = [{"role": "assistant", "tool_calls": call} for call in asked]
    return {"task_id": task, "trial": trial, "success": is_success, "messages": messages}
