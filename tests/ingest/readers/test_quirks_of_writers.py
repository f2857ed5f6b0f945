"""Counts and steps that some versions of a tool write against their own conventions."""

import pytest

from tests.ingest.helpers import read_folder
from tests.ingest.readers.conversations import conversation_samples as chat
from tests.ingest.readers.conversations import inspect_samples as inspect
from tests.ingest.readers.traces.reading import read, span
from tracemart.ingest.readers.toolkit.usage_objects import usage_in_object


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        # The prompt has the 70 cached tokens, and lacks the 20 that were written.
        ({"prompt_tokens": 74, "cache_read_input_tokens": 70}, (94, 10)),
        ({"input_tokens": 74, "cache_read_input_tokens": 70}, (164, 10)),
        ({"prompt_tokens": 94, "cache_read_input_tokens": 70}, (94, 10)),
    ],
)
def test_cache_writes_are_added_to_a_prompt_that_cannot_hold_them(usage, expected):
    rest = {"cache_creation_input_tokens": 20, "output_tokens": 10}
    found = usage_in_object(usage | rest, pytest.fail)
    assert (found.input, found.output) == expected


@pytest.mark.parametrize(("reasoning", "total", "output"), [(203, 210, 200), (203, 413, 403)])
def test_the_total_decides_on_reasoning_just_above_the_output(reasoning, total, output):
    usage = {"input_tokens": 10, "output_tokens": 200, "reasoning_tokens": reasoning}
    assert usage_in_object(usage | {"total_tokens": total}, pytest.fail).output == output


USED = {"role": "assistant", "content": "Done.", "usage": {"input_tokens": 5, "output_tokens": 1}}
TAU2_GREETING = {"role": "assistant", "content": "Hi! How can I help you today?", "cost": 0.0}


@pytest.mark.parametrize(
    ("messages", "tokens"),
    [
        ([chat.say(), chat.USER, USED], [6]),
        ([{"role": "system", "content": "Help."}, chat.say(), chat.USER, USED], [6]),
        ([TAU2_GREETING, chat.USER, chat.say()], [None]),
        ([chat.say(), chat.USER, chat.say()], [None, None]),
        ([chat.USER, chat.say(), chat.USER, USED], [None, 6]),
        ([USED, chat.USER, USED], [6, 6]),
    ],
)
def test_a_scripted_greeting_is_a_message_and_no_model_call(messages, tokens):
    [session] = chat.read(messages).sessions
    assert [s.total_tokens for s in session.spans if s.kind == "LLM"] == tokens
    assert [row.role for row in session.messages] == [message["role"] for message in messages]


def test_a_model_event_that_inspect_left_pending_has_failed():
    events = [inspect.model(1, pending=True, output={}), inspect.model(3)]
    [session] = chat.read(inspect.log(inspect.sample(events=events))).sessions
    assert [s.is_error for s in session.spans if s.kind == "LLM"] == [True, False]


def test_building_a_workflow_is_no_session():
    assert read([span(1, None, {"workflow.id": "w"}, name="workflow.build")]).sessions == []


def test_an_openhands_conversation_is_named_by_its_own_folder(tmp_path):
    event = {"kind": "MessageEvent", "id": "e", "timestamp": "2026-01-01", "source": "user"}
    files = {
        "all/first/event_service/base_state.json": {"agent_status": "idle"},
        "all/first/event_service/events/event-0.json": event,
    }
    [reading] = read_folder(tmp_path, files).values()
    [session] = reading.rows
    assert (session.run, session.session, session.end_reason) == ("all", "first", None)
