"""Lining up two sessions' steps, and naming a call by its main argument."""

import json
import random

import pytest

from tracemart.formatting.calls import main_argument
from tracemart.reports.step_pairs import Step, line_up, step_of


@pytest.mark.parametrize("seed", range(50))
def test_every_step_stands_once_and_never_beside_a_failure_that_was_made_good(seed):
    draw = random.Random(seed)
    a, b = (
        [Step(draw.choice("pqr"), None, draw.choice("xyz"), draw.random() < 0.3) for _ in range(n)]
        for n in (draw.randrange(12), draw.randrange(12))
    )
    pairs = line_up(a, b)
    assert [i for i, _ in pairs if i is not None] == list(range(len(a)))
    assert [j for _, j in pairs if j is not None] == list(range(len(b)))
    for i, j in (pair for pair in pairs if None not in pair):
        assert a[i].name == b[j].name
        if a[i].is_failed != b[j].is_failed:
            later = a[i:] if a[i].is_failed else b[j:]
            assert all(step.is_failed for step in later if step.name == a[i].name)


def test_a_failure_that_was_never_made_good_is_paired():
    assert line_up([Step("p", None, "x", True)], [Step("p", None, "y", False)]) == [(0, 0)]


def test_two_scripts_are_not_alike_as_free_text():
    call = {"kind": "TOOL", "name": "bash", "program": "cat", "is_failed": False}
    a, b = (json.dumps({"command": f"cat <<E > a.py\nx = {n}\nE"}) for n in (1, 2))
    assert step_of(call | {"arguments": a}) != step_of(call | {"arguments": b})


@pytest.mark.parametrize(
    ("program", "arguments", "expected"),
    [
        ("ls", {"command": ["bash", "-lc", "ls -a"], "workdir": "/"}, "ls -a"),
        ("make", {"keystrokes": "make\n", "duration": 1}, "make"),
        ("cat", {"cmd": "# Look.\ncat a\n\ncat b"}, "cat a ⏎ cat b"),
        (None, {"command": "view", "path": "a.py", "view_range": [1, 2]}, "view a.py"),
        (None, {"content": "x", "file_path": "a.py"}, "a.py"),
        (None, {"limit": 3, "query": "kiln\x1b[2J"}, "kiln\\x1b[2J"),
        (None, {"prompt": "Sum up.", "url": "https://example.com"}, "https://example.com"),
        (None, {"id": 7, "tags": ["é"]}, 'id: 7, tags: ["é"]'),
        (None, {}, ""),
    ],
)
def test_a_call_s_main_argument(program, arguments, expected):
    assert main_argument({"program": program, "arguments": json.dumps(arguments)}) == expected
