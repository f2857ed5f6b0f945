"""A tool's result means the same in a conversation and in a trace."""

import json

import pytest

from tests.ingest.readers.conversations import conversation_samples as chat
from tests.ingest.readers.traces.reading import only_span

FAILURES = [
    {"isError": True, "content": [{"type": "text", "text": "no such page"}]},
    {"is_error": True},
    {"error": "no such page"},
    {"error": {"message": "no such page"}},
    {"success": False},
    {"ok": False},
    {"status": "error"},
    {"exit_code": 2, "stdout": ""},
    {"returncode": -9},
    {"output": "", "metadata": {"exit_code": 1}},
    "<returncode>1</returncode>",
    "Exit code: 127\nno such command",
    "Error: no such page",
    "<tool_use_error>no such page</tool_use_error>",
    "Traceback (most recent call last):\nKeyError: 1",
]
LOOKALIKES = [
    *({"error": none} for none in (None, "", " ", False, 0, "none", "N/A", "No error", [], {})),
    {"error": 0.03, "estimate": 4},
    {"errors": 0},
    {"isError": False, "content": [{"type": "text", "text": "Error: is its first word"}]},
    {"success": True, "error": "one row was skipped"},
    {"exit_code": 0, "error": "warning: unused variable"},
    {"order": 4, "status": "failed"},
    "<returncode>0</returncode>",
    "Errors: 0",
    "Error: none",
    "Error rate: 0.1%",
    "Error handling in Go",
    "The log has no Error: all is well",
]


def in_chat(result):
    messages = [chat.call(("a", "f")), chat.reply("a", result)]
    return chat.tools(chat.read(messages).sessions[0])[0].is_error


def in_trace(result):
    return only_span({"openinference.span.kind": "TOOL", "output.value": result}).is_error


@pytest.mark.parametrize("result", FAILURES + LOOKALIKES, ids=str)
def test_a_result_as_an_object_as_json_and_as_a_repr(result):
    forms = [result] if isinstance(result, str) else [json.dumps(result), repr(result)]
    found = [in_chat(result), *(read(form) for form in forms for read in (in_chat, in_trace))]
    assert set(found) == {any(result is failure for failure in FAILURES)}


@pytest.mark.parametrize(
    "message",
    [
        chat.call(("a", "f", '{"city": "Par')),
        chat.say("", invalid_tool_calls=[{"id": "a", "name": "f", "args": "{", "error": "bad"}]),
        chat.say("", tool_calls=[{"id": "a", "function": "f", "parse_error": "bad"}]),
    ],
)
def test_a_malformed_call_is_a_failed_call(message):
    [span] = chat.tools(chat.read([chat.USER, message]).sessions[0])
    assert (span.name, span.error_type) == ("f", "MalformedCall")
