"""Whole builds of few rows with much text: long answers, and long tool arguments."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random

import duckdb

from .figures import Figure, require_equal
from .scratch import Scratch

_ANSWERS, _ANSWER_BYTES, _RUNS = 10_000, 25_000, 10
_SESSIONS, _CALLS, _ARGUMENT_BYTES = 2000, 10, 25_000
_WORDS = (
    *("the", "search", "returned", "page", "which", "suggests", "that", "answer", "is", "not"),
    *("found,", "so", "I", "will", "check", "table", "3.", "In", "1987", "it", "had", "café"),
    *("1,204", "rows;", "next:", "result.\n"),
)


def long_answers(scratch: Scratch) -> Iterator[Figure]:
    root = scratch.folder / "inputs" / "long_answers"
    random, tasks = Random(1), range(_ANSWERS // _RUNS)
    truths = [random.choice([str(task), f"Town {task}", f"a{task}, b, c"]) for task in tasks]
    _write_lines(root / "metadata.jsonl", ({"task_id": t, "answer": truths[t]} for t in tasks))
    prose = _prose(random, 40 * _ANSWER_BYTES)
    for run in range(_RUNS):
        answers = (
            f"{_excerpt(random, prose, _ANSWER_BYTES)} FINAL ANSWER: {truths[t] if t % 2 else 'no'}"
            for t in tasks
        )
        rows = ({"task_id": task, "model_answer": answer} for task, answer in enumerate(answers))
        _write_lines(root / f"run{run}.jsonl", rows)
    warehouse, usage = scratch.build(root, "long_answers")
    query = "select count(is_correct) from fct_answers"
    require_equal("The numbers of answers", _rows(warehouse, query), [(_ANSWERS,)])
    work = f"Build of {_ANSWERS:,} answers of 25 KB, {_megabytes(root) / usage.seconds:.1f} MB/s"
    yield Figure(work, "10 MB/s", usage.seconds, _megabytes(root) / 10, "s", 1)


def long_arguments(scratch: Scratch) -> Iterator[Figure]:
    root = scratch.folder / "inputs" / "long_arguments"
    random = Random(2)
    prose = _prose(random, 40 * _ARGUMENT_BYTES)

    def session(number: int) -> dict[str, object]:
        arguments = (
            {
                "path": f"{call + number % 2 * _CALLS}.md",
                "text": _excerpt(random, prose, _ARGUMENT_BYTES),
            }
            for call in range(_CALLS)
        )
        calls = ([{"name": "write_file", "arguments": each}] for each in arguments)
        return {"messages": [{"role": "assistant", "tool_calls": call} for call in calls]}

    for part in range(10):
        _write_lines(root / f"chats{part}.jsonl", map(session, range(_SESSIONS // 10)))
    step = {"step": "Tool: write_file", "args": {"path": "3.md"}}
    reference = {"extract_types": ["Tool"], "reference_trajectory": [step]}
    (root / "reference_trajectory.yaml").write_text(json.dumps(reference))
    warehouse, usage = scratch.build(root, "long_arguments")
    query = "select count(*) filter (where in_order_match) from fct_trajectory_scores"
    require_equal("The numbers of matches", _rows(warehouse, query), [(_SESSIONS // 2,)])
    work = f"Peak memory with {_megabytes(root):.0f} MB of tool arguments, in {usage.seconds:.0f} s"
    yield Figure(work, "the input's size", usage.peak_mb, _megabytes(root), "MB", None)


def _prose(random: Random, size: int) -> str:
    return " ".join(random.choices(_WORDS, k=size // 5))


def _excerpt(random: Random, prose: str, size: int) -> str:
    start = random.randrange(len(prose) - size)
    return prose[start : start + size]


def _write_lines(file: Path, rows: Iterator[object]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _megabytes(root: Path) -> float:
    return sum(file.stat().st_size for file in root.iterdir()) / 1e6


def _rows(warehouse: Path, query: str) -> list[tuple[object, ...]]:
    with duckdb.connect(warehouse, read_only=True) as connection:
        return connection.execute(query).fetchall()
