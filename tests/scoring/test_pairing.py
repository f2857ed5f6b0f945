"""Which arguments count as the same, and how calls pair with the actions expected of them."""

import json

import pytest

from tracemart.scoring.findings.arguments import comparable_arguments
from tracemart.scoring.findings.pairing import pair_actions


def action(tool, **arguments):
    return f"TOOL: {tool} with exactly {comparable_arguments(json.dumps(arguments))}"


def differences(expected, actual):
    return [tuple(vars(found).values()) for found in pair_actions(expected, actual)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"a": 1, "b": [2, {"c": 3}]}, {"b": [{"c": 3.0, "d": None}, 2], "a": 1, "e": None}),
        (
            {"text": "Please send it to the front desk."},
            {"text": "Leave it with my neighbour, thanks."},
        ),
        ({"summary": "Wants refund"}, {"summary": "Refund asked"}),
        (
            {"text": "お客様は返金を希望しているため担当者へ引き継ぎます"},
            {"text": "別の便への変更をご希望とのことで確認をお願いします"},
        ),
    ],
)
def test_arguments_that_mean_the_same(one, other):
    assert differences([action("f", **one)], [action("f", **other)]) == []


@pytest.mark.parametrize(
    ("one", "other", "shown"),
    [
        ("12 Long Oak Tree Lane, Suite 4", "14 Long Oak Tree Lane, Suite 4", None),
        ("no longer needed", "ordered by mistake", None),
        ("1", 1, ('"1"', "1")),
        (True, 1, ("true", "1")),
        (["a", "a"], ["a"], ('["a", "a"]', '["a"]')),
        ("", None, ('""', None)),
    ],
)
def test_values_that_differ(one, other, shown):
    assert differences([action("f", x=one)], [action("f", x=other)]) == [
        ("wrong_argument", "TOOL: f", "x", *(shown or (one, other)), 1)
    ]


def test_equal_calls_pair_first_and_then_the_likest():
    expected = [action("f", a=1, b=1), action("f", a=2, b=2), action("f", a=3, b=3), action("g")]
    actual = [action("f", a=3, b=9), action("h"), action("f", a=1, b=1)]
    assert differences(expected, actual) == [
        ("wrong_argument", "TOOL: f", "b", "3", "9", 1),
        ("unexpected_action", "TOOL: h", None, None, None, 2),
        ("missing_action", "TOOL: f", None, '{"a": 2, "b": 2}', None, 1),
        ("missing_action", "TOOL: g", None, None, None, None),
    ]


def test_only_the_keys_that_a_benchmark_compares_count():
    expected = action("f", a=1, b=1) + ' on ["a"]'
    assert differences([expected], [action("f", a=1, b=2, c=3)]) == []


@pytest.mark.parametrize(
    ("wording", "wrong"), [("with", ["b"]), ("with exactly", ["b", "c"]), ("with at most", ["c"])]
)
def test_the_wording_says_which_arguments_may_be_added_or_left_out(wording, wrong):
    found = pair_actions([f'TOOL: f {wording} {{"a": 1, "b": 2}}'], [action("f", a=1, c=3)])
    assert [difference.argument for difference in found] == wrong


def test_a_name_that_only_looks_like_a_clause_is_a_name():
    name = 'SPAN: ask with {"cut off'
    assert differences([name], []) == [("missing_action", name, None, None, None, None)]


@pytest.mark.parametrize("text", ["{cut off", "[1, 2]", "[" * 5000, '{"a": "\\ud800"}', ""])
def test_any_text_can_stand_as_arguments(text):
    assert isinstance(json.loads(comparable_arguments(text).encode()), dict)
