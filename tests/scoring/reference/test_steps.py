import datetime
import json

import pytest

from tracemart.scoring.reference import Call, Reference


def step(item):
    (only,) = Reference.from_list([item]).steps
    return only


@pytest.mark.parametrize(
    ("text", "call", "expected"),
    [
        ("tool: search", "TOOL:search", True),
        ("Tool: search", "Tool: Search", False),
        ("Tool: search", "LLM: search", False),
        ("Tool: search*", "Tool: search", True),
        ("Tool: a*a", "Tool: a", False),
        ("Tool: a*b*b", "Tool: a b", False),
        ("Tool: a*b*c", "Tool: a:b\nb c", True),
        ("Tool: [a]?.", "Tool: axy", False),
        ("*: search", "Retriever: search", True),
        ("*", "LLM: x", True),
        ("Chain: Chat with {model}", "Chain: Chat with {model}", True),
        pytest.param("Tool: " + "a*" * 50 + "b*", "Tool: " + "a" * 100_000, False, id="long"),
    ],
)
def test_names(text, call, expected):
    assert step(text).matches(call) is expected


@pytest.mark.parametrize(
    ("fields", "arguments", "expected"),
    [
        ({"args": {"a": 1}}, {"a": 1.0, "b": 2}, True),
        ({"args": {"a": 1}}, '{"a": true}', False),
        ({"args": {"a": 1}}, {"a": "1"}, False),
        ({"args": {"a": None}}, {}, False),
        ({"args": {"a": {"x": [1, 2], "y": 0}}}, '{"a": {"y": -0.0, "x": [1.0, 2]}}', True),
        ({"args": {"a": {"x": 1}}}, {"a": {"x": 1, "y": 2}}, False),
        ({"args": {"a": [1, 2]}}, {"a": [2, 1]}, False),
        ({"args": {"a": 1}}, {"a": 1, "when": datetime.date(2024, 1, 1)}, True),
        ({"args": {"a": 1}, "match": "exact"}, {"a": 1, "b": 2}, False),
        ({"args": {}, "match": "exact"}, None, True),
        ({"args": {"a": 1, "b": 2}, "match": "superset"}, {"a": 1}, True),
        ({"args": {"a": 1, "b": 2}, "match": "superset"}, " ", True),
        ({"args": {"a": 1, "b": 2}, "match": "superset"}, {"a": 2}, False),
        ({"args": {"a": 1}, "match": "superset"}, {"a": 1, "c": 3}, False),
        ({"args": {"a": 1, "b": 2}, "match": "exact", "keys": ["a"]}, {"a": 1, "b": 3}, True),
        ({"args": {"a": 1}, "match": "exact", "keys": ["a", "b"]}, {"a": 1, "b": 3}, False),
        ({"args": {"a": 1, "b": 2}, "keys": ["b"]}, {"b": 2}, True),
        ({"args": {"a": 1}, "match": "exact", "keys": []}, "not JSON", True),
    ],
)
def test_arguments(fields, arguments, expected):
    written = step({"step": "Tool: s", **fields})
    assert written.matches(Call("Tool: s", arguments)) is expected
    assert step(written.label) == written


@pytest.mark.parametrize("mode", ["subset", "exact", "superset"])
@pytest.mark.parametrize(
    "arguments",
    ["{a: 1}", "[1]", '{"a": NaN}', "[" * 100_000, '{"a": ' + "9" * 5000 + "}"],
    ids=["unquoted", "list", "nan", "deep", "long"],
)
def test_unusable_arguments_meet_no_constraint(mode, arguments):
    call = Call("Tool: s", arguments)
    assert not step({"step": "Tool: s", "args": {"a": 1}, "match": mode}).matches(call)
    assert step("Tool: s").matches(call)


def test_labels():
    book = {"step": "Tool: book", "args": {"to": "Tromsø", "n": 2.0}}
    assert step({"Tool": "book"}).label == "TOOL: book"
    assert step(book).label == 'TOOL: book with {"n": 2, "to": "Tromsø"}'
    assert (
        step(book | {"match": "superset", "keys": ["to", "day"]}).label
        == 'TOOL: book with at most {"to": "Tromsø"} on ["day", "to"]'
    )


def test_an_argument_that_looks_like_a_label_reads_back():
    written = step({"step": "Tool: a with", "args": {"q": 'x with {"a": 1} on ["*"]'}})
    assert Reference.from_json(json.dumps([written.label])).steps == (written,)
