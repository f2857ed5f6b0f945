"""Escapes become characters in JSON, wherever it stands in an output, and nowhere else."""

import json
import random

import pytest

from tests.cases.cause_cases import chat
from tests.ingest.readers.agents.agent_logs import sessions_in
from tracemart.ingest.normalising.escapes import unescaped_output

WRAPPERS = [
    *(form.format for form in ("{}", "Error code: 400 - {}", "Observation: {}\nNext.")),
    "<returncode>0</returncode>\n<output>\n{}</output>".format,
    lambda text: repr({"output": text}),
    lambda text: f"content={text!r} name='find'",
    lambda text: json.dumps({"text": text}, ensure_ascii=False),
]


@pytest.mark.parametrize("seed", range(20))
def test_the_result_is_what_json_writes_without_escapes(seed):
    draw = random.Random(seed)
    pieces = ["京", "🏯", "é", "א", '"', "\n", " ", "C:\\users", "\\u0041", "\\"]
    value = {"a": ["x" + "".join(draw.choices(pieces, k=6))]}
    for wrap in WRAPPERS:
        expected = wrap(json.dumps(value, ensure_ascii=False))
        assert unescaped_output(wrap(json.dumps(value))) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(r'names = {"a": "\u4eac"}', 'x = [\n    {"a": "\\u4eac"}\n]', r'{x}: {"a": "\u4eac"},'),
        *('12\t{"a": "\\u4eac"}', r"""loads('{"a": "\\u4eac"}')""", r"ul = '\u00a1-\uffff'"),
        *(r"C:\users\u0041nn", r'"C:\users\u0041nn"', r'Saved: {"to": "C:\users\u0041nn"}'),
        r'Half: {"a": "\ud83c"}',
    ],
)
def test_code_paths_and_half_characters_stay(text):
    assert unescaped_output(text) == text


@pytest.mark.parametrize(
    "header", ["", "<returncode>0</returncode>\n<output>\n", "Exit code: 0\nOutput:\n"]
)
def test_a_command_that_prints_escapes_among_other_text_keeps_them(tmp_path, header):
    data = json.dumps({"a": "京"})
    steps = [("bash", {"command": "./run"}, header + text) for text in (data, f"Escaped: {data}")]
    [session] = sessions_in(tmp_path, {"chat.jsonl": [chat("t", *steps)]})
    results = [row.content for row in session.messages if row.role == "tool"]
    assert results == [header + '{"a": "京"}', f"{header}Escaped: {data}"]
