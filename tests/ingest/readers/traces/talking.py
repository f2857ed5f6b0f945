"""Synthetic traces of a conversation, and the messages that they must give."""

import json
from datetime import datetime, timedelta

from tests.ingest.readers.traces.reading import span

START = datetime(2025, 5, 1, 8)


def said(role, text):
    return {"role": role, "content": text}


def asks(*calls):
    """A reply that calls tools, from (id, name, arguments)."""
    listed = [{"id": id, "function": {"name": name, "arguments": json.dumps(arguments)}}
              for id, name, arguments in calls]  # fmt: skip
    return {"role": "assistant", "tool_calls": listed}


def result(call_id, text):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def timed(number, parent, kind, attributes, start=None, end=None, **fields):
    """By default, each span ends in the instant that the next one starts."""
    start = number if start is None else start
    times = {"start_time": start, "end_time": start + 1 if end is None else end}
    fields |= {key: f"{START + timedelta(seconds=at):%FT%T}Z" for key, at in times.items()}
    return span(number, parent, {"openinference.span.kind": kind, **attributes}, **fields)


def root(attributes=None):
    return timed(1, None, "AGENT", attributes or {}, 0, 9999, name="helper")


def llm(number, history, *replies, parent=1, **fields):
    values = {"input.value": json.dumps({"messages": history}), "output.value": json.dumps(replies)}
    return timed(number, parent, "LLM", values, **{"name": "chat"} | fields)


def tool(number, name, arguments, output, call_id=None, parent=1, **fields):
    values = {"input.value": json.dumps(arguments), "output.value": output, "tool.id": call_id}
    return timed(number, parent, "TOOL", values, name=name, **fields)


def outline(messages):
    """Each message's role, the number of its span, and its text or else its calls."""
    return [(m.role, m.span_id and int(m.span_id, 16), m.content or m.tool_calls) for m in messages]


def random_conversation(rng):
    """Spans and their outline. Texts, tools, arguments and even ids repeat."""
    has_tool_spans, spans_have_ids, is_reworded = (rng.random() < 0.6 for _ in range(3))
    ids = rng.choice(["unique", "reused", "none"])
    history = [said("system", "Be brief."), said("user", "yes")]
    expected = [("system", None, "Be brief."), ("user", None, "yes")]
    spans = []
    for _ in range(rng.randint(1, 6)):
        number = len(spans) + 2
        if rng.random() < 0.4:
            reply = said("assistant", rng.choice(["Sure?", "Go on?"]))
            spans.append(llm(number, history, reply))
            history = [*history, reply, said("user", "yes")]
            expected += [("assistant", number, reply["content"]), ("user", None, "yes")]
            continue
        names = {"unique": f"c{number}-{{}}", "reused": "call_{}", "none": ""}[ids]
        calls = [
            (names.format(n) or None, rng.choice("fg"), {"n": rng.randint(1, 2)})
            for n in range(rng.randint(1, 3))
        ]
        spans.append(llm(number, history, asks(*calls)))
        history = [*history, asks(*calls)]
        written = "\n".join(f"{name}({json.dumps(arguments)})" for _, name, arguments in calls)
        expected.append(("assistant", number, written))
        for call_id, name, arguments in calls:
            text, number = rng.choice(["ok", "none", "3"]), len(spans) + 2
            if has_tool_spans:
                spans.append(
                    tool(number, name, arguments, text, (spans_have_ids and call_id) or None)
                )
            told = f"Result: {text}" if is_reworded and has_tool_spans else text
            history.append(result(call_id, told) | ({} if call_id else {"name": name}))
            expected.append(("tool", number if has_tool_spans else None, text))
    number = len(spans) + 2
    spans.append(llm(number, history, said("assistant", "Done.")))
    state = {"output.value": json.dumps({"messages": [*history, said("assistant", "Done.")]})}
    return [root(state), *spans], [*expected, ("assistant", number, "Done.")]


def split(spans, rng):
    """Into up to four files, which may overlap."""
    files = [[] for _ in range(rng.randint(2, 4))]
    for one in spans:
        for file in rng.sample(files, rng.choice([1, 1, 1, 2])):
            file.append(one)
    return [rng.sample(file, len(file)) for file in files if file]
