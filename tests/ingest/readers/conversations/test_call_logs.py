"""A log of API calls gives each conversation once, with every call's tokens."""

import pytest

from tests.ingest.readers.conversations.conversation_samples import (
    USER,
    call,
    lines,
    outline,
    read,
    reply,
    say,
)

OPENAI = [USER, call(("a", "find")), reply("a"), call(("b", "cancel")), reply("b"), say()]
USAGE = {"input_tokens": 10, "output_tokens": 1}


def logged(request, answer, **more):
    response = {"choices": [{"message": answer}], "usage": USAGE}
    return {"request": {"model": "m", "messages": request}, "response": response} | more


def calls(**more):
    return [logged(OPENAI[:n], OPENAI[n], **more) for n in (1, 3, 5)]


def anthropic():
    def use(id):
        return say([{"type": "tool_use", "id": id, "name": id, "input": {}}])

    def result(id):
        return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id}]}

    said = [USER, use("a"), result("a"), use("b"), result("b"), say()]
    return [
        {"request": {"messages": said[:n]}, "response": said[n], "usage": USAGE} for n in (1, 3, 5)
    ]


def responses():
    """Each request has only what is new, as with previous_response_id."""
    asked = [{"type": "function_call", "call_id": id, "name": id} for id in "ab"]
    given = [{"type": "function_call_output", "call_id": id, "output": "ok"} for id in "ab"]
    pairs = zip([USER, *given], [*asked, say() | {"type": "message"}], strict=True)
    return [{"thread_id": "c", "input": [a], "output": [b], "usage": USAGE} for a, b in pairs]


def counts(*records):
    """Each session's model calls, tool calls and tokens. No record may be a problem."""
    result = read(lines(*records), "calls.jsonl")
    assert result.problems == []
    return [
        (
            *(sum(span.kind == kind for span in session.spans) for kind in ("LLM", "TOOL")),
            sum(span.total_tokens or 0 for span in session.spans),
        )
        for session in result.sessions
    ]


LOGS = {
    "with an id": calls(conversation_id="c"),
    "without one": calls(),
    "newest first": calls(conversation_id="c")[::-1],
    "with a verdict on each": calls(conversation_id="c", success=True),
    "with a cut history": [
        *calls(session_id="c")[:2],
        logged([USER, *OPENAI[3:5]], say(), session_id="c"),
    ],
    "anthropic": anthropic(),
    "responses": responses(),
}


@pytest.mark.parametrize("name", LOGS)
def test_the_calls_of_a_conversation_are_one_session(name):
    assert counts(*LOGS[name]) == [(3, 2, 33)]


@pytest.mark.parametrize("key", ["conversation_id", "task_id", "note"])
def test_two_conversations_that_take_turns_stay_two(key):
    pairs = zip(calls(**{key: "c"}), calls(**{key: "d"}), strict=True)
    assert counts(*(record for pair in pairs for record in pair)) == [(3, 2, 33)] * 2


def test_snapshots_of_a_conversation_count_once():
    snapshots = ({"conversation_id": "c", "messages": OPENAI[:n]} for n in (2, 4, 6))
    assert counts(*snapshots) == [(3, 2, 0)]


def test_calls_that_were_judged_apart_stay_apart():
    asked = [logged([USER], say(text), session_id="s", success=True) for text in "ab"]
    assert counts(*asked) == [(1, 0, 11)] * 2


@pytest.mark.parametrize("more", [{}, {"conversation_id": "c"}])
def test_a_refused_call_is_a_failed_model_call(more):
    first, second, _ = calls(**more)
    refused = second | {"response": {"error": {"message": "Busy."}}}
    [session] = read(lines(first, refused, second), "calls.jsonl").sessions
    assert outline(session) == ["LLM m 1", "TOOL find 1", "LLM m 2!", "LLM m 3", "TOOL cancel 3"]
    assert [message.role for message in session.messages].count("tool") == 1


def test_one_conversation_id_in_two_projects_is_two_conversations():
    records = [*calls(thread_id="1", project="pots"), *calls(thread_id="1", project="pans")]
    assert counts(*records) == [(3, 2, 33)] * 2
