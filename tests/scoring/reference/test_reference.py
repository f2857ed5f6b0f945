import json

import pytest

from tracemart.scoring.reference import InvalidReference, Reference

A, B, C = "Tool: a", "Tool: b", "Tool: c"


@pytest.mark.parametrize(
    ("items", "count"),
    [
        ([], 1),
        ([{"optional": A}, {"one_of": [A, B, [B, C], A]}], 6),
        ([{"optional": A}, {"optional": A}], 4),
        ([{"repeat": {"one_of": [A, B]}, "max": 3}], 2 + 4 + 8),
        ([{"repeat": A}], None),
        ([{"repeat": []}], 1),
        ([{"any_order": [A, A, B], "between": {"optional": C}}], 3 * 4),
        ([{"batch": A, "count": 4, "turn": B}], 8),
        ([{"batch": A, "count": 4, "turn": B, "groupings": [[1, 3], [4]]}], 2),
    ],
)
def test_variant_count(items, count):
    assert Reference.from_list(items).variant_count == count


def test_json_is_canonical():
    one = Reference.from_list([[{"tool": "a"}], {"repeat": [B], "min": 0, "max": 1}])
    other = Reference.from_json('["Tool:a", {"optional": "TOOL: b"}]')
    assert one.to_json() == other.to_json() == '["TOOL: a",{"optional":"TOOL: b"}]'


def test_steps_are_distinct_and_arguments_are_noticed():
    plain = Reference.from_list([B, {"one_of": [A, {"step": B, "args": {}}]}])
    assert [step.label for step in plain.steps] == ["TOOL: b", "TOOL: a"]
    assert not plain.uses_arguments
    assert Reference.from_list([{"step": A, "args": {"x": 1}}]).uses_arguments


@pytest.mark.parametrize(
    ("item", "location", "message"),
    [
        ("search", (), "'search' is not a step"),
        (None, (), "but found nothing"),
        ({}, (), "empty mapping"),
        ({"LLM": None}, ("LLM",), "Expected a name"),
        ({"optinal": "LLM: *"}, ("optinal",), "Did you mean 'optional'"),
        ({"min": 1, "repeats": A}, ("repeats",), "Did you mean 'repeat'"),
        ({"repeat": A, "maxx": 2}, ("maxx",), "Did you mean 'max'"),
        ({"repeat": A, "min": 3, "max": 2}, ("max",), "below 'min'"),
        ({"repeat": A, "min": True}, ("min",), "whole number"),
        ({"repeat": A, "optional": B}, ("optional",), "stand in one item"),
        ({"one_of": []}, ("one_of",), "nothing to choose"),
        ({"one_of": A}, ("one_of",), "Expected a list"),
        ({"one_of": [A, [B, 7]]}, ("one_of", 1, 1), "found 7"),
        ({"any_order": [A, B], "gaps": []}, ("gaps",), "need 1 gaps"),
        ({"batch": A}, (), "needs 'count'"),
        ({"batch": A, "count": 3, "groupings": [[3], [1, 1]]}, ("groupings", 1), "hold 2 calls"),
        ({"Tool": "a", "args": {}}, (), "other keys beside it"),
        ({"step": A, "args": {}, "match": "exactly"}, ("match",), "Did you mean 'exact'"),
        ({"step": A, "match": "exact"}, (), "need 'args'"),
        ({"step": A, "args": {"x": float("nan")}}, ("args",), "finite numbers"),
        ('Tool: a with {"x": }', (), "not valid JSON"),
    ],
)
def test_an_error_has_its_place_and_cause(item, location, message):
    with pytest.raises(InvalidReference, match=message) as caught:
        Reference.from_list([A, item])
    assert caught.value.location == (1, *location)


def nested(wrap, times):
    item = A
    for _ in range(times):
        item = wrap(item)
    return item


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ({"repeat": A, "min": 10**30}, "20,000 parts"),
        ({"batch": A, "count": 10**30, "turn": B}, "20,000 parts"),
        ({"batch": A, "count": 10**30, "groupings": [[10**30]]}, "20,000 parts"),
        (nested(lambda item: {"repeat": item, "min": 10}, 5), "20,000 parts"),
        (nested(lambda item: [item, item], 60), "20,000 parts"),
        (nested(lambda item: {"batch": item, "count": 2, "turn": B}, 30), "20,000 parts"),
        (nested(lambda item: {"optional": item}, 33), "32 levels"),
        (nested(lambda item: [item], 5000), "32 levels"),
        ({"any_order": [f"Tool: {n}" for n in range(201)]}, "201 items"),
        ({"any_order": [f"Tool: *{n}*" for n in range(17)]}, "17 items"),
        ({"repeat": {"one_of": [A, B]}, "max": 10**30}, r"10\^4000 variants"),
    ],
)
def test_limits(item, message):
    with pytest.raises(InvalidReference, match=f"beyond the limits.*{message}"):
        Reference.from_list([item])


@pytest.mark.parametrize("text", ["[", "[" * 100_000, json.dumps({"a": 1})], ids=len)
def test_json_that_is_no_reference(text):
    with pytest.raises(InvalidReference):
        Reference.from_json(text)
