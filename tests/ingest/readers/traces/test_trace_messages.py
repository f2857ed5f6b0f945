"""A trace's messages: found in each convention, tied to their spans, and each kept once."""

import json
import random
from pathlib import Path

import pytest

from tests.ingest.readers.traces.reading import read
from tests.ingest.readers.traces.talking import (
    asks,
    llm,
    outline,
    random_conversation,
    result,
    root,
    said,
    split,
    timed,
    tool,
)
from tracemart.build.udfs.session_merging import MessageCopy, place_messages

RECORDINGS = sorted((Path(__file__).parent / "recordings").glob("*.json.gz"))
# These libraries record no reasoning, or record it as plain text.
NO_REASONING = ("langfuse-sdk", "langsmith", "openai-agents", "openai-traceloop-old")
HI, BYE = said("user", "Hi"), said("assistant", "Bye")


def messages_of(*spans):
    return outline(read(list(spans)).session.messages)


def merged(files):
    """As the models do it: each file is read alone, and then their messages are placed."""
    rows = [message for file in files for message in read(file).session.messages]
    copies = (
        MessageCopy(number, row.message_index, row.part, row.said_at, row.fingerprints)
        for number, row in enumerate(rows)
    )
    return outline(rows[place.copy_number] for place in place_messages(copies))


def stored_size(spans):
    session = read(spans).session
    texts = [text for span in session.spans for text in (span.input, span.output)]
    texts += [text for row in session.messages for text in (row.content, row.tool_calls)]
    return sum(map(len, filter(None, texts)))


@pytest.mark.parametrize("file", RECORDINGS, ids=lambda file: file.name)
def test_a_recording_gives_the_conversation_that_took_place(file):
    library = file.name.removesuffix(".json.gz")
    session = read(file.read_bytes(), f"runs/{file.name}").session
    rows, kinds = session.messages, {span.span_id: span.kind for span in session.spans}
    tool_kind = None if library == "openai-traceloop-old" else "TOOL"  # it traces no tools
    assert [(row.message_index, row.role, kinds.get(row.span_id)) for row in rows] == [
        *((0, "system", None), (1, "user", None), (2, "assistant", "LLM"), (3, "tool", tool_kind)),
        *((4, "assistant", "LLM"), (5, "tool", tool_kind), (6, "assistant", "LLM")),
    ]
    assert len({row.span_id for row in rows[2::2]}) == 3
    added = (
        '\n\nYou are an agent. Your internal name is "weather_agent".' if "adk" in library else ""
    )
    assert [row.content for row in rows[:2]] == [
        f"You are a weather assistant. Use the tool.{added}",
        "What is the weather in Paris and in Atlantis?",
    ]
    assert [row.tool_calls.replace(" ", "") for row in rows[2::2]] == [
        *('get_weather({"city":"Paris"})', 'get_weather({"city":"Atlantis"})', "")
    ]
    assert [row.tool_name for row in rows[3::2]] == ["get_weather", "get_weather"]
    assert "18C and sunny" in rows[3].content
    # OpenAI's Agents SDK doesn't tell the model the cause.
    failure = "An error occurred" if library == "openai-agents" else "unknown city: Atlantis"
    assert failure in rows[5].content
    thought = "<reasoning>\nTime to answer.\n</reasoning>\n"
    thought = {"google-adk-content": "Time to answer.\n"}.get(library, thought)
    thought = "" if library in NO_REASONING else thought
    assert rows[6].content == f"{thought}Paris is 18C and sunny. Atlantis is unknown."


def only_call(attributes, **fields):
    return messages_of(timed(1, None, "LLM", attributes, **fields))


def test_monocle_keeps_them_on_events():
    call = {"tool_id": "a", "tool_name": "f", "tool_arguments": "{}"}
    events = [
        {"name": "data.input", "attributes": {"input": ['{"system": "Help"}', '{"user": "Hi"}']}},
        {"name": "data.output", "attributes": {"response": json.dumps({"tools": [call]})}},
    ]
    assert only_call({}, events=events) == [
        *(("system", None, "Help"), ("user", None, "Hi"), ("assistant", 1, "f({})"))
    ]


def test_a_plain_prompt_and_completion():
    assert only_call({"input.value": "2+2?", "output.value": "4"}) == [
        *(("user", None, "2+2?"), ("assistant", 1, "4"))
    ]


@pytest.mark.parametrize(
    ("listed", "texts"),
    [
        (["It", " is", " very", " very", " warm", "."], ["It is very very warm."]),
        (["Yes", "No", "Maybe"], ["Yes", "No", "Maybe"]),
    ],
)
def test_streamed_chunks_are_one_message_and_choices_are_not(listed, texts):
    attributes = {
        f"llm.output_messages.{number}.message.{key}": value
        for number, text in enumerate(listed)
        for key, value in said("assistant", text).items()
    }
    assert only_call(attributes) == [("assistant", 1, text) for text in texts]


def test_koog_lists_its_calls_again_as_tool_messages():
    call = '[{"function":{"name":"f","arguments":"{}"},"id":"a","type":"function"}]'

    def koog(number, history, reply):
        lists = {"prompt": history, "completion": [said("assistant", reply)]}
        attributes = {
            f"gen_ai.{side}.{place}.{key}": value
            for side, entries in lists.items()
            for place, entry in enumerate(entries)
            for key, value in entry.items()
        }
        return timed(number, 1, "LLM", attributes)

    second = koog(4, [HI, said("tool", call), said("tool", "ok")], "Bye")
    assert messages_of(root(), koog(2, [HI], call), tool(3, "f", {}, "ok"), second) == [
        *(("user", None, "Hi"), ("assistant", 2, "f({})"), ("tool", 3, "ok")),
        ("assistant", 4, "Bye"),
    ]


def test_parallel_calls_of_one_tool_that_are_separate_items_are_all_kept():
    items = [
        {"type": "function_call", "call_id": f"c{n}", "name": "f", "arguments": f'{{"n": {n}}}'}
        for n in (1, 2)
    ]
    outputs = [
        {"type": "function_call_output", "call_id": f"c{n}", "output": f"got {n}"} for n in (1, 2)
    ]
    tools = [tool(3, "f", {"n": 2}, None), tool(4, "f", {"n": 1}, None)]
    last = llm(5, [HI, *items, *outputs], BYE)
    assert messages_of(root(), llm(2, [HI], *items), *tools, last)[1:] == [
        *(("assistant", 2, 'f({"n": 1})'), ("assistant", 2, 'f({"n": 2})')),
        *(("tool", 3, "got 2"), ("tool", 4, "got 1"), ("assistant", 5, "Bye")),
    ]


def test_results_from_before_the_trace_are_not_taken_for_a_later_span_s():
    call = asks((None, "f", {}))
    before = [call, said("tool", "old") | {"name": "f"}, HI]
    after = [*before, call, said("tool", "new") | {"name": "f"}]
    assert messages_of(
        root(), llm(2, before, call), tool(3, "f", {}, "new"), llm(4, after, BYE)
    ) == [
        *(("assistant", None, "f({})"), ("tool", None, "old"), ("user", None, "Hi")),
        *(("assistant", 2, "f({})"), ("tool", 3, "new"), ("assistant", 4, "Bye")),
    ]


def test_a_span_that_is_closed_late_stands_where_its_result_was_used():
    call, late = asks(("a", "f", {})), tool(3, "f", {}, "ok", "a", end=9)
    assert messages_of(
        root(), llm(2, [HI], call), late, llm(4, [HI, call, result("a", "ok")], BYE)
    )[2:] == [("tool", 3, "ok"), ("assistant", 4, "Bye")]


def test_a_call_that_is_made_again_has_its_own_reply_and_no_second_history():
    assert messages_of(root(), llm(2, [HI], BYE), llm(3, [HI], BYE)) == [
        *(("user", None, "Hi"), ("assistant", 2, "Bye"), ("assistant", 3, "Bye"))
    ]


def test_the_root_s_state_serves_where_no_llm_span_has_messages():
    state = {"messages": [HI, asks(("a", "f", {})), result("a", "ok"), BYE]}
    spans = [root({"output.value": json.dumps(state)}), tool(2, "f", {}, "ok")]
    expected = [
        *(("user", None, "Hi"), ("assistant", None, "f({})"), ("tool", 2, "ok")),
        ("assistant", None, "Bye"),
    ]
    assert messages_of(*spans) == merged([spans[:1], spans[1:]]) == expected


def test_a_sliding_window_keeps_each_yes():
    history, spans, expected = [], [root()], []
    for number in range(2, 8):
        history.append(said("user", "yes"))
        spans.append(llm(number, history[-3:], said("assistant", f"Step {number}?")))
        history.append(said("assistant", f"Step {number}?"))
        expected += [("user", None, "yes"), ("assistant", number, f"Step {number}?")]
    assert messages_of(*spans) == merged([spans[::2], spans[1::2]]) == expected


def test_a_sliding_window_keeps_each_result_that_has_no_id_and_no_span():
    history, spans = [], [root()]
    for number in range(2, 6):
        spans.append(llm(number, [HI, *history[-2:]], asks((None, "f", {}))))
        history += [asks((None, "f", {})), said("tool", f"page {number}") | {"name": "f"}]
    results = [text for role, _, text in messages_of(*spans) if role == "tool"]
    assert results == ["page 2", "page 3", "page 4"]


TURNS = [said(("user", "assistant")[n % 2], f"Turn {n:03}. " + "word " * 98) for n in range(120)]
TURN_SIZE = 500


def test_llm_spans_store_the_conversation_once():
    spans = [llm(n + 2, TURNS[: n + 1], TURNS[n + 1]) for n in range(0, 120, 2)]
    assert stored_size([root(), *spans]) == 120 * TURN_SIZE


def test_chain_spans_that_carry_the_state_store_only_its_latest_message():
    steps = [
        timed(n + 2, 1, "CHAIN", {"input.value": json.dumps({"messages": TURNS[:n], "step": n})})
        for n in range(3, 120)
    ]
    assert stored_size([root(), *steps]) < 120 * (TURN_SIZE + 100)
    assert json.loads(read([root(), *steps]).spans[-1].input) == {
        "messages": ["[118 earlier messages]", TURNS[118]],
        "step": 119,
    }


def test_one_growing_prompt_stores_only_what_is_new():
    def prompt(turns):
        return [said("user", "".join(turn["content"] for turn in TURNS[:turns]) + "Thought:")]

    spans = [root(), *(llm(n + 1, prompt(n), said("assistant", "Hm")) for n in range(1, 121))]
    assert stored_size(spans) < 120 * (TURN_SIZE + 100)
    # "Thought:" and "Turn" share their first letter.
    note, rest = "[the first 501 characters repeat the last user message]", TURNS[1]["content"][1:]
    assert messages_of(*spans)[2] == ("user", None, f"{note}{rest}Thought:")


def test_other_spans_keep_their_input_and_output():
    search = timed(2, 1, "RETRIEVER", {"input.value": "bees", "output.value": '["a", "b"]'})
    found = read([root(), search]).spans[1]
    assert (found.input, found.output) == ("bees", '["a", "b"]')


def test_a_trace_split_over_files_in_any_way_gives_the_conversation():
    for seed in range(500):
        rng = random.Random(seed)
        spans, expected = random_conversation(rng)
        assert messages_of(*spans) == expected, seed
        assert merged(split(spans, rng)) == expected, seed


def test_a_span_and_its_wrapper_give_one_message_even_from_two_files():
    call = asks(("a", "f", {}))
    outer = [root(), llm(2, [HI], call, end=4), tool(4, "f", {}, "ok", end=6)]
    inner = [llm(3, [HI], call, parent=2), tool(5, "f", {}, "ok", parent=4)]
    expected = [("user", None, "Hi"), ("assistant", 2, "f({})"), ("tool", 4, "ok")]
    assert messages_of(*outer, *inner) == merged([inner, outer]) == expected


def test_a_part_of_a_trace_gives_no_tool_another_call_s_result():
    first, second = asks(("a", "f", {"n": 1})), asks(("b", "f", {"n": 2}))
    history = [HI, first, result("a", "one"), second, result("b", "Error: no")]
    failed = tool(5, "f", {"n": 2}, None, status={"status_code": "ERROR", "description": "no"})
    assert ("tool", 5, "no") in messages_of(llm(2, [HI], first), failed, llm(6, history, BYE))
