"""Whatever one value of a log turns into, readers give well-typed rows and never raise."""

import copy
import dataclasses
import random
import types
import typing

import pytest

from tests.ingest.readers.conversations.conversation_samples import (
    USER,
    call,
    format_of,
    reply,
    say,
    source_of,
)
from tests.ingest.readers.conversations.inspect_samples import begin, log, model, sample, tool
from tests.ingest.readers.conversations.tau_samples import results, simulation, trial

MESSAGES = [
    USER,
    call(("a", "find", "{}"), usage={"prompt_tokens": 1}, model="m", cost=0.1),
    reply("a", error={"type": "x", "message": "y"}),
    say([{"type": "tool_use", "id": "b", "name": "x", "input": {}}]),
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "b", "content": "z"}]},
    {"type": "web_search_call", "id": "c", "status": "failed"},
]
EVENTS = [begin("a", "agent", "x", 0), model(1, "a", ["t", "u"]), tool("t", 2, "a", result="r")]
LOGS = {
    "chat": [{"task_id": "a", "trial": 1, "reward": 1, "messages": MESSAGES}] * 2,
    "answers": [{"task_id": "a", "model_answer": "1", "messages": MESSAGES}] * 2,
    "messages": MESSAGES,
    "tau": [trial(actions=[{"name": "x", "kwargs": {}}], traj=MESSAGES), trial(2)],
    "tau2": results(simulation(messages=MESSAGES)),
    "inspect": log(sample(events=EVENTS, total_time=1), sample(2, messages=MESSAGES)),
}
JUNK = [None, True, 0, -1.5, 1e300, 10**30, float("nan"), "", "x", [], [None], [[]], {}, {"a": {}}]


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def assert_well_typed(row):
    for field in dataclasses.fields(row):
        value = getattr(row, field.name)
        if field.name == "spans":
            for span in value:
                assert_well_typed(span)
        elif field.name == "expected_actions":
            assert value is None or all(type(action) is str for action in value)
        elif isinstance(field.type, type | types.UnionType):
            assert type(value) in (typing.get_args(field.type) or [field.type]), field.name


@pytest.mark.parametrize("name", LOGS)
def test_any_one_value_may_be_junk(name):
    rng = random.Random(0)
    content = copy.deepcopy(LOGS[name])
    for holder, key in list(places(content)):
        kept = holder[key]
        for holder[key] in rng.sample(JUNK, 5):
            source = source_of(content, "log.json")
            if format := format_of(source):
                for row in format.read(source):
                    assert_well_typed(row)
        holder[key] = kept
