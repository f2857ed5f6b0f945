import random

import pytest

from tests.ingest.readers.conversations.conversation_samples import (
    USER,
    call,
    lines,
    outline,
    read,
    reply,
    say,
    tools,
)


def only_session(messages):
    result = read({"messages": messages})
    assert result.problems == []
    return result.sessions[0]


def test_openai_calls_share_their_turn_and_replies_pair_by_id():
    batch = call(("a", "find", '{"q": 1}'), ("b", "find", "not json"), model="m1")
    session = only_session(
        [USER, batch, reply("b", "Error: bad"), reply("a"), call(("a", "pay")), reply("a"), say()]
    )
    assert outline(session) == [
        *("LLM m1 1", "TOOL find 1", "TOOL find 1!"),
        *("LLM assistant 2", "TOOL pay 2", "LLM assistant 3"),
    ]
    assert [span.arguments for span in tools(session)] == ['{"q": 1}', "not json", "{}"]
    assert [span.parent_span_id for span in session.spans] == [None] + ["0"] * 6
    assert session.spans[0].kind == "AGENT"


def test_a_reused_id_pairs_with_the_latest_call_not_an_unanswered_older_one():
    session = only_session([call(("a", "x")), call(("a", "x")), reply("a", "Error")])
    assert [span.is_error for span in tools(session)] == [False, True]


def test_legacy_function_calls_pair_by_name():
    asked = say(None, function_call={"name": "find", "arguments": "{}"}, tool_calls=None)
    answered = {"role": "function", "name": "find", "content": "Error: " + "x" * 3000}
    (span,) = tools(only_session([USER, asked, answered]))
    assert (span.name, span.is_error, len(span.error_message)) == ("find", True, 2000)


def test_anthropic_blocks_flags_server_tools_and_cached_tokens():
    blocks = [
        {"type": "thinking", "thinking": "Hm"},
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
        {
            "type": "web_search_tool_result",
            "tool_use_id": "s",
            "content": {"type": "web_search_tool_result_error", "error_code": "unavailable"},
        },
        {"type": "tool_use", "id": "a", "name": "open", "input": {"city": "Łódź"}},
        {"type": "tool_use", "id": "b", "name": "open", "input": {}},
    ]
    denied = [{"type": "text", "text": "Denied"}]
    results = [
        {"type": "tool_result", "tool_use_id": "a", "content": denied, "is_error": True},
        {"type": "tool_result", "tool_use_id": "b", "content": "No Error", "is_error": False},
    ]
    usage = {"input_tokens": 4, "cache_read_input_tokens": 90, "output_tokens": 6}
    session = only_session([USER, say(blocks, usage=usage), {"role": "user", "content": results}])
    assert outline(session) == [
        *("LLM assistant 1", "TOOL web_search 1!", "TOOL open 1!", "TOOL open 1")
    ]
    llm, search, opened, _ = session.spans[1:]
    assert (llm.input_tokens, llm.output_tokens, llm.total_tokens) == (94, 6, 100)
    assert (search.error_type, opened.error_message) == ("unavailable", "Denied")
    assert opened.arguments == '{"city": "Łódź"}'


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"prompt_tokens": 10, "cache_read_input_tokens": 8, "completion_tokens": 1}, (10, 11)),
        ({"input_tokens": 10, "input_tokens_cache_read": 8, "total_tokens": 10}, (10, 10)),
        ({"input_tokens": 2, "input_tokens_cache_read": 8, "total_tokens": 10}, (10, 10)),
        ({}, (None, None)),
    ],
)
def test_cached_tokens_count_once(usage, expected):
    span = only_session([say(usage=usage)]).spans[1]
    assert (span.input_tokens, span.total_tokens) == expected


def test_responses_items_between_inputs_are_one_turn():
    session = only_session(
        [
            USER,
            {"type": "reasoning", "summary": []},
            say([{"type": "output_text", "text": "Looking"}], type="message"),
            {"type": "function_call", "id": "f", "call_id": "a", "name": "x", "arguments": "{}"},
            {"type": "custom_tool_call", "call_id": "b", "name": "sh", "input": "ls"},
            {"type": "function_call_output", "call_id": "a", "output": "Error: no"},
            {"type": "custom_tool_call_output", "call_id": "b", "output": "ok"},
            {"type": "web_search_call", "id": "w", "status": "failed", "action": {"query": "q"}},
            say(type="message"),
        ]
    )
    assert outline(session) == [
        *("LLM assistant 1", "TOOL x 1!", "TOOL sh 1", "LLM assistant 2", "TOOL web_search 2!")
    ]


def test_a_reply_split_over_transcript_lines_counts_once():
    def line(block):
        message = say([block], id="m1", model="m", usage={"input_tokens": 7, "output_tokens": 1})
        return {"type": "assistant", "sessionId": "s", "message": message}

    use = {"type": "tool_use", "id": "a", "name": "Read", "input": {}}
    closing = {"type": "assistant", "message": {"content": "Bye"}}
    text = lines({"type": "summary"}, line({"type": "text", "text": "Hi"}), line(use), closing)
    result = read(text, "t.jsonl")
    (session,) = result.sessions
    assert outline(session) == ["LLM m 1", "TOOL Read 1", "LLM assistant 2"]
    assert sum(span.total_tokens or 0 for span in session.spans) == 8
    assert [problem.severity for problem in result.problems] == ["info"]


def test_langchain_calls_listed_twice_count_once():
    block = {"type": "tool_use", "id": "a", "name": "x", "input": {}}
    asked = {"type": "ai", "content": [block], "tool_calls": [{"id": "a", "name": "x", "args": {}}]}
    failed = {"type": "tool", "tool_call_id": "a", "content": "no", "status": "error"}
    session = only_session([{"type": "ai", "data": asked}, failed])
    assert outline(session) == ["LLM assistant 1", "TOOL x 1!"]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (reply("nobody"), "answers no earlier call"),
        ({"role": "narrator", "content": "x"}, "no known role"),
        (7, "no known role"),
        (call(("a", None)), "no name or an unknown form"),
        (say([{"tool_use_v9": {"name": "x"}}]), "no name or an unknown form"),
        (say('<tool_call>{"name": "x"}</tool_call>'), "no name or an unknown form"),
    ],
)
def test_what_is_not_understood_is_reported(message, cause):
    result = read(lines({"messages": [say()]}, {"messages": [USER, say(), message]}), "c.jsonl")
    (problem,) = result.problems
    assert (problem.line, problem.severity) == (2, "error")
    assert cause in problem.message
    assert len(result.sessions) == 2


@pytest.mark.parametrize("seed", range(20))
def test_dialects_agree_on_random_conversations(seed):
    rng = random.Random(seed)
    openai, anthropic, responses, expected = [USER], [USER], [USER], []
    for turn in range(1, rng.randint(2, 8)):
        calls = [(f"c{i}", rng.choice("xyz"), rng.random() < 0.4) for i in range(rng.randint(1, 4))]
        expected += [f"LLM assistant {turn}"]
        expected += [f"TOOL {name} {turn}{'!' if fails else ''}" for _, name, fails in calls]
        openai.append(call(*((id, name) for id, name, _ in calls)))
        anthropic.append(say([{"type": "tool_use", "id": id, "name": n} for id, n, _ in calls]))
        responses += [{"type": "function_call", "call_id": id, "name": n} for id, n, _ in calls]
        for id, _, fails in rng.sample(calls, len(calls)):
            text = "Error" if fails else "ok"
            openai.append(reply(id, text))
            result = {"type": "tool_result", "tool_use_id": id, "is_error": fails}
            anthropic.append({"role": "user", "content": [result]})
            responses.append({"type": "function_call_output", "call_id": id, "output": text})
    for messages in (openai, anthropic, responses):
        session = only_session(messages)
        assert outline(session) == expected
        assert len({span.span_id for span in session.spans}) == len(session.spans)
