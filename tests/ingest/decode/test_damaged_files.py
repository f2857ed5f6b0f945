"""Damage costs the records that it touches and no others, and is always an error."""

import csv
import io
import json
import random

import pytest

from tests.ingest.helpers import read_file
from tracemart.ingest.decode.json_records import parse_json_records

A, B, C, D = (json.dumps({"task_id": task, "answer": task.upper()}) for task in "abcd")
HOLE = "\0" * 40
HEADER = "task_id,answer\n"


def read(folder, name, content):
    _, rows, problems = read_file(folder, name, content)
    assert {problem.severity for problem in problems} == {"error"}
    assert [row.answer for row in rows] == [row.task_id.upper() for row in rows]
    return "".join(row.task_id for row in rows), [problem.line for problem in problems]


@pytest.mark.parametrize(
    ("text", "tasks", "lines"),
    [
        (f"{A}\n{B[:-3]}\n{C}\n{D}", "acd", [2]),
        (f"{A}\n{B[:-3]}{C}\n{D}", "acd", [2]),
        (f"{B[:-4]}{C}\n{D}", "cd", [1]),
        (f"{A}\n{B[:-3]}{C}{D}", "acd", [2]),
        (f"{A}\n{B[:-3]}\n   {C}\n{D}", "acd", [2]),
        (f'{A}\n!{{"task_id": "b",\n "answer": "B"}}\n\n {C}\n{D}', "acd", [2]),
        (f"{A}\n[INFO] resuming\n{C}\n{D}", "acd", [2]),
        (f"{A}\n2026-01-31 sent {B}\n{C}", "ac", [2]),
        (f"[{A}, {B.replace(':', '', 1)}, {C}, {D}]", "acd", [1]),
        (f"[{A},\n {B[:-3]}\n {C},\n {D}]", "acd", [2]),
        (f'{A}\n{{"task_id": "b", "best": {{"task_id": "x", "answer": 1, "n": 2}}\n{C}', "ac", [2]),
        (f'{A}\n{{"task_id": "b", "tries": [{D}, {D}], "answer": "\n{C}', "ac", [2]),
        (f"{A}\n{B[:-3]}{HOLE}{C[-3:]}\n{D}", "ad", [2]),
        (f"{A}\n{B[:-3]}{HOLE}{C}\n{D}", "acd", [2]),
        (f"{A}\n{HOLE}{C}\n{D}", "acd", [2]),
        (f"{HOLE}{B[5:]}\n{C}\n{D}", "cd", [1]),
        (f"{A}\n{B}\n{HOLE}", "ab", [3]),
        (f"{A}\n# note{HOLE}{C}\n{D}", "acd", [2]),
        (f'{A}\n{HOLE}"tries": [{B}]}}\n{D}', "ad", [2]),
        (f"[\n  {A},\n{HOLE}{B[9:]},\n  {C},\n  {D}\n]", "acd", [3]),
    ],
)
def test_json(tmp_path, text, tasks, lines):
    assert read(tmp_path, "a.jsonl", text) == (tasks, lines)


@pytest.mark.parametrize(
    ("text", "tasks", "lines"),
    [
        ('a,A\nb,"open\nc,C\nd,D\n', "acd", [3]),
        ('a,A\nb,"open\nc,"C"\nd,D\n', "acd", [3]),
        ('b,"open\nc,C\n', "c", [2]),
        ('a,A\nb,"First line\nand so on, until\nthe cut\nc,C\n', "ac", [3]),
        (f"a,A\nb,{HOLE}C\nd,D\n", "ad", [3]),
        (f'a,A\nb,"op{HOLE},C\nd,"D"\n', "ad", [3]),
        (f'a,A\nb{HOLE}rest of\na cell, in quotes"\nd,D\n', "ad", [3]),
        (f"a,A\nb,B\n{HOLE}", "ab", [4]),
    ],
)
def test_csv(tmp_path, text, tasks, lines):
    assert read(tmp_path, "a.csv", HEADER + text) == (tasks, lines)


def test_a_hole_in_the_header_or_in_a_tree_is_an_error(tmp_path):
    for name, text, line in [
        ("a.csv", f"task_{HOLE}\na,A\nb,B\n", 1),
        ("M/P/test_results/s/execution_path.md", f"[AGENT] a\n└─ [Tool] se{HOLE}ch\n", 2),
    ]:
        problem = read_file(tmp_path, name, text)[2][0]
        assert (problem.line, problem.severity, "NUL" in problem.message) == (line, "error", True)


def test_a_cut_list_of_messages_leaves_the_later_lists_apart(tmp_path):
    chat = json.dumps([{"role": "user", "content": "?"}, {"role": "assistant", "content": "!"}])
    for cut in (chat[:-1], chat[:-5]):
        _, sessions, problems = read_file(tmp_path, "a.jsonl", f"{chat}\n{cut}\n{chat}\n{chat}\n")
        assert [problem.line for problem in problems if problem.severity == "error"] == [2]
        assert [session.line for session in sessions] == [1, 2, 3, 4]


def test_a_record_appended_to_a_line_cut_anywhere_is_read():
    rows = [
        {"n": n, "text": 'a "{b}": \\ é', "more": {"n": [{"k": True}, 1.5]}} for n in range(1, 5)
    ]
    lines = list(map(json.dumps, rows))
    for index in range(3):
        for size in range(1, len(lines[index])):
            before = "".join(f"{line}\n" for line in lines[:index])
            text = before + lines[index][:size] + "\n".join(lines[index + 1 :])
            records = parse_json_records(text, problems := [])
            assert [value for _, value in records] == rows[:index] + rows[index + 1 :], text
            assert [problem.line for problem in problems] == [index + 1]


def as_csv(*cells):
    csv.writer(buffer := io.StringIO(), lineterminator="\n").writerow(cells)
    return buffer.getvalue()


def as_json(task, answer):
    return json.dumps({"task_id": task, "answer": answer}, ensure_ascii=False) + "\n"


@pytest.mark.parametrize(
    ("name", "header", "write"), [("a.csv", HEADER, as_csv), ("a.jsonl", "", as_json)]
)
def test_a_hole_anywhere_invents_no_row_and_spares_the_others(tmp_path, name, header, write):
    rng = random.Random(name)
    for _ in range(200):
        words = ["東京", "é", "x, y", 'a "b"', "7"]
        pairs = [(f"t{n}", "".join(rng.choices(words, k=3))) for n in range(12)]
        lines = [write(*pair).encode() for pair in pairs]
        body = b"".join(lines)
        start = rng.randrange(len(lines[0]), len(body) - 8)
        end = min(start + rng.randint(8, 90), len(body))
        content = header.encode() + body[:start] + bytes(end - start) + body[end:]
        _, rows, [problem] = read_file(tmp_path, name, content)
        first, last = body.count(b"\n", 0, start), body.count(b"\n", 0, end)
        found = [(row.task_id, row.answer) for row in rows]
        assert set(pairs[:first] + pairs[last + 1 :]) <= set(found) <= set(pairs)
        assert (problem.line, "NUL" in problem.message) == (first + 1 + bool(header), True)
