"""What was said in chats and benchmark logs, in the source's own order and tied to its spans."""

import pytest

from tests.ingest.readers.conversations.conversation_samples import USER, call, read, reply, say
from tests.ingest.readers.conversations.inspect_samples import (
    HEADER,
    begin,
    deflated,
    event,
    log,
    sample,
)
from tests.ingest.readers.conversations.tau_samples import results, simulation, trial

ARGUMENTS = '{"q": 1}'
# In each dialect, the model thinks, speaks and calls a tool, and the tool answers.
DIALECTS = {
    "OpenAI": [
        call(("a", "find", ARGUMENTS), reasoning_content="Hm") | {"content": "Wait"},
        reply("a", "found"),
    ],
    "Anthropic": [
        say(
            [
                {"type": "thinking", "thinking": "Hm", "signature": "x"},
                {"type": "text", "text": "Wait"},
                {"type": "tool_use", "id": "a", "name": "find", "input": {"q": 1}},
            ]
        ),
        USER | {"content": [{"type": "tool_result", "tool_use_id": "a", "content": "found"}]},
    ],
    "Gemini": [
        {
            "role": "model",
            "parts": [
                {"text": "Hm", "thought": True},
                {"text": "Wait"},
                {"function_call": {"name": "find", "args": {"q": 1}}},
            ],
        },
        {"role": "user", "parts": [{"function_response": {"name": "find", "response": "found"}}]},
    ],
    "Bedrock": [
        say(
            [
                {"reasoningContent": {"reasoningText": {"text": "Hm"}}},
                {"text": "Wait"},
                {"toolUse": {"toolUseId": "a", "name": "find", "input": {"q": 1}}},
            ]
        ),
        USER | {"content": [{"toolResult": {"toolUseId": "a", "content": [{"text": "found"}]}}]},
    ],
    "Vercel": [
        say(
            [
                {"type": "reasoning", "text": "Hm"},
                {"type": "text", "text": "Wait"},
                {"type": "tool-call", "toolCallId": "a", "toolName": "find", "input": {"q": 1}},
            ]
        ),
        {
            "role": "tool",
            "content": [
                {
                    "type": "tool-result",
                    "toolCallId": "a",
                    "output": {"type": "text", "value": "found"},
                }
            ],
        },
    ],
    "OpenTelemetry": [
        {
            "role": "assistant",
            "parts": [
                {"type": "reasoning", "content": "Hm"},
                {"type": "text", "content": "Wait"},
                {"type": "tool_call", "id": "a", "name": "find", "arguments": {"q": 1}},
            ],
        },
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "a", "response": "found"}]},
    ],
    "LangChain": [
        {
            "type": "ai",
            "content": "Wait",
            "additional_kwargs": {"reasoning_content": "Hm"},
            "tool_calls": [{"id": "a", "name": "find", "args": {"q": 1}}],
        },
        {"type": "tool", "content": "found", "tool_call_id": "a"},
    ],
}


def outline(session):
    """Each message's index, role, span, and its text or else its calls."""
    spans = {span.span_id: f"{span.kind} {span.span_id}" for span in session.spans}
    return [
        (row.message_index, row.role, spans.get(row.span_id), row.content or row.tool_calls)
        for row in session.messages
    ]


def chat(*messages, **more):
    return read({"messages": list(messages), **more}).sessions[0]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_the_same_messages(dialect):
    result = read({"messages": [USER, *DIALECTS[dialect], say()]})
    [session] = result.sessions
    assert result.problems == []
    assert outline(session) == [
        (0, "user", None, "Hello"),
        (1, "assistant", "LLM 1", "<reasoning>\nHm\n</reasoning>\nWait"),
        (2, "tool", "TOOL 2", "found"),
        (3, "assistant", "LLM 3", "Done."),
    ]
    assert session.messages[1].tool_calls == 'find({"q": 1})'
    assert session.messages[2].tool_name == "find"


def test_the_items_of_one_response_share_its_span():
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm"}]}
    asked = {"type": "function_call", "call_id": "a", "name": "find", "arguments": "{\n  }"}
    answered = {"type": "function_call_output", "call_id": "a", "output": "found"}
    assert outline(chat(USER, thought, asked, answered, say()))[1:4] == [
        (1, "assistant", "LLM 1", "<reasoning>\nHm\n</reasoning>"),
        (2, "assistant", "LLM 1", "find({ })"),
        (3, "tool", "TOOL 2", "found"),
    ]


def test_the_index_is_the_place_in_the_list_whatever_stands_there():
    blocks = [{"type": "tool_result", "tool_use_id": id, "content": id} for id in "ba"]
    both = USER | {"content": [*blocks, {"type": "text", "text": "Hurry"}]}
    session = chat({"type": "summary"}, call(("a", "x"), ("b", "y")), both, say(), system="Help")
    assert outline(session) == [
        *((0, "system", None, "Help"), (1, "assistant", "LLM 1", "x({})\ny({})")),
        *((2, "tool", "TOOL 3", "b"), (2, "tool", "TOOL 2", "a"), (2, "user", None, "Hurry")),
        (3, "assistant", "LLM 4", "Done."),
    ]


@pytest.mark.parametrize(
    ("block", "note"),
    [
        ({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}, "[image]"),
        ({"type": "image_url", "image_url": {"url": "http://a.test"}}, "[image: http://a.test]"),
        (
            {"type": "image", "source": {"media_type": "image/png", "data": "A"}},
            "[image: image/png]",
        ),
        ({"type": "blob", "mime_type": "audio/wav", "content": "AAAA"}, "[blob: audio/wav]"),
    ],
)
def test_media_become_a_note(block, note):
    session = chat(USER | {"content": [{"type": "text", "text": "See"}, block]}, say())
    assert session.messages[0].content == f"See\n{note}"


def test_tau_s_react_replies_are_tool_results_in_their_own_place():
    action = 'Action:\n{"name": "get_order_details", "arguments": {}}'
    traj = [USER, say(action), USER | {"content": "API output: shipped"}, say()]
    assert outline(read([trial(traj=traj)]).sessions[0])[1:] == [
        *((1, "assistant", "LLM 1", action), (2, "tool", "TOOL 2", "shipped")),
        (3, "assistant", "LLM 3", "Done."),
    ]


def test_tau2_has_the_user_s_own_calls_and_the_provider_s_details():
    details = {
        "prompt_tokens_details": {"cached_tokens": 6},
        "completion_tokens_details": {"reasoning_tokens": 2},
    }
    raw = {"choices": [{"message": {"reasoning_content": "Hm"}}], "usage": details}
    messages = [
        say("Reboot.", raw_data=raw, usage={"prompt_tokens": 9, "completion_tokens": 3}),
        {"role": "user", "tool_calls": [{"id": "1", "name": "reboot", "arguments": {}}]},
        {"role": "tool", "id": "1", "content": "ok"},
    ]
    [session] = read(results(simulation(messages=messages))).sessions
    assert outline(session) == [
        (0, "assistant", "LLM 1", "<reasoning>\nHm\n</reasoning>\nReboot."),
        *((1, "user", None, "reboot({})"), (2, "tool", "TOOL 3", "ok")),
    ]
    span = session.spans[1]
    assert (span.input_tokens, span.cached_input_tokens, span.reasoning_tokens) == (9, 6, 2)


def test_tau2_s_voice_ticks_join_into_messages():
    def tick(user=None, agent=None, **more):
        return {"user_chunk": {"content": user}, "agent_chunk": {"content": agent}, **more}

    ticks = [
        *(tick("No sig"), tick("nal."), tick(agent="One ")),
        tick(agent="moment.", agent_tool_calls=[{"id": "1", "name": "reset", "arguments": {}}]),
        *(tick(agent_tool_results=[{"id": "1", "content": "ok"}]), tick("Thanks.")),
    ]
    [session] = read(results(simulation(messages=None, ticks=ticks))).sessions
    assert outline(session) == [
        *((0, "user", None, "No signal."), (1, "assistant", None, "One moment.")),
        *((2, "assistant", "LLM 1", "reset({})"), (3, "tool", "TOOL 2", "ok")),
        (4, "user", None, "Thanks."),
    ]


ASKED = say("", id="m2", tool_calls=[{"id": "c", "function": "ask", "arguments": {}}])
OWN = [
    {"id": "m0", "role": "system", "content": "attachment://0"},
    USER | {"id": "m1"},
    ASKED,
    reply("c", "Blue", id="m3", function="ask"),
    say("It is blue.", id="m4"),
]
AIDES = [USER | {"id": "m5", "content": "Which colour?"}]
EXPECTED = [
    *((0, "system", None, "Help"), (1, "user", None, "Hello")),
    *((2, "assistant", "LLM 1", "ask({})"), (3, "tool", "TOOL 2", "Blue")),
    (4, "assistant", "LLM 5", "It is blue."),
    *((5, "user", None, "Which colour?"), (6, "assistant", "LLM 4", "Blue")),
]


def events(*inputs):
    """The agent asks a sub-agent through a tool, and a grader judges the outcome."""

    def model(second, span_id, given, message):
        return event("model", second, span_id, output={"choices": [{"message": message}]}, **given)

    return [
        model(1, None, inputs[0], ASKED),
        begin("t", "tool", "ask", 2),
        event("tool", 2, id="c", function="ask", result="Blue"),
        begin("a", "agent", "aide", 3, "t"),
        model(4, "a", inputs[1], say("Blue", id="m6")),
        model(5, None, inputs[2], OWN[4]),
        begin("g", "scorer", "graded", 6),
        model(7, "g", {"input": [USER | {"id": "m7"}]}, say("GRADE: C", id="m8")),
    ]


INLINE = events({"input": OWN[:2]}, {"input": AIDES}, {"input": OWN[:4]})
POOL = [*OWN[:2], *AIDES, *OWN[2:]]
POOLED = events(*({"input_refs": refs} for refs in ([[0, 2]], [[2, 3]], [[0, 2], [3, 5]])))


@pytest.mark.parametrize(
    "fields", [{"events": INLINE}, {"events": POOLED, "events_data": {"messages": POOL}}]
)
def test_inspect_s_own_list_comes_first_and_then_its_sub_agents(fields):
    [session] = read(log(sample(messages=OWN, attachments={"0": "Help"}, **fields))).sessions
    assert outline(session) == EXPECTED


def test_a_chunked_sample_has_its_own_list_as_ranges():
    folder, shell = "samples/1_epoch_1", sample(messages=None, message_refs=[[0, 2], [3, 6]])
    data = deflated(
        *(("header.json", HEADER), (f"{folder}/sample.json", shell)),
        *((f"{folder}/messages/4.json", POOL[4:]), (f"{folder}/messages/0.json", POOL[:4])),
        *((f"{folder}/events/0.json", POOLED), (f"{folder}/attachments/0.json", ["Help"])),
    )
    assert outline(read(data, "a.eval").sessions[0]) == EXPECTED


def test_inspect_s_examples_are_said_but_have_no_span():
    messages = [say("Like this.", source="input"), USER, say()]
    assert outline(read(log(sample(messages=messages))).sessions[0]) == [
        *((0, "assistant", None, "Like this."), (1, "user", None, "Hello")),
        (2, "assistant", "LLM 1", "Done."),
    ]
