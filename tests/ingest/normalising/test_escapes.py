"""Escapes become characters in JSON, wherever it stands in an output, and nowhere else."""

import json
import random

import pytest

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
