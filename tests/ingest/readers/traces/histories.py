"""Random conversations whose calls don't simply repeat the history, in each way of writing it."""

import copy
import json

from tests.ingest.readers.traces.talking import asks, result, root, said, timed

LONG = "The same long start. " * 60
TEXTS = ("yes", "Done.", " spaced", "", f"{LONG}a", f"{LONG}b", "café ]}", '{"a": 1}', "[1, 2]")
RESULTS = (
    *("ok", "", "Error: no", '{"rows": [{"text": "caf\\u00e9"}]}', "{'a': 1}", '"{\\"a\\": 1}"'),
    *('{"error": "late"}', '{"exit_code": 2}', '{"metadata": {"exit_code": 1}}', '{"text": "a"}'),
    *('{"type": "error-text", "value": "x"}', '{"result": "Error: x"}', '{"status": "error"}'),
    json.dumps({"messages": [said("user", LONG), said("assistant", "a"), said("user", "b")]}),
)
ODD_ENTRIES = (
    *({"user": "hi"}, {"message": said("user", "hi")}, json.dumps(said("user", "hi")), {}, 1),
    said("tool", '[{"function": {"name": "f", "arguments": "{}"}, "id": "k"}]'),
    said("assistant", '{"id": "k", "name": "f", "args": {}}'),
    said("system", {"type": "function", "name": "f"}),
    {"role": "user"},
)


def random_reply(rng):
    choice = rng.random()
    if choice < 0.5:
        ids = ("c1", "c2", None)
        return asks(
            *(
                (rng.choice(ids), rng.choice("fg"), {"n": n})
                for n in range(1, 3)[: rng.randint(1, 2)]
            )
        )
    if choice < 0.65:
        return said("assistant", [{"a": rng.choice([1, True, 1.0]), "b": "x"}])
    return said("assistant", rng.choice(TEXTS))


def respelled(value, rng):
    """An equal value that JSON writes differently."""
    if isinstance(value, dict):
        return {key: respelled(value[key], rng) for key in rng.sample(list(value), len(value))}
    if isinstance(value, list):
        return [respelled(item, rng) for item in value]
    return rng.choice([1, True, 1.0]) if value == 1 else value


def disturbed(history, earlier, rng):
    history, place = copy.deepcopy(history), rng.randrange(len(history))
    match rng.choice(["edit", "cut", "slide", "fork", "reorder", "respell", "odd", *["keep"] * 8]):
        case "edit" if isinstance(history[place], dict):
            history[place]["content"] = f"{history[place].get('content')}."
        case "cut":
            del history[place + 1 :]
        case "slide":
            del history[:place]
        case "fork" if earlier:
            history = [*rng.choice(earlier), said("user", rng.choice(TEXTS))]
        case "reorder":
            rng.shuffle(history)
        case "respell":
            history = respelled(history, rng)
        case "odd":
            history.insert(place + 1, rng.choice(ODD_ENTRIES))
    return history


def random_calls(rng):
    """Each call's history and reply."""
    history, calls = [said("system", LONG), said("user", "yes")], []
    for _ in range(rng.randint(2, 7)):
        calls.append((history, reply := random_reply(rng)))
        answers = [result(call["id"], rng.choice(RESULTS)) for call in reply.get("tool_calls", [])]
        history = [*history, reply, *(answers or [said("user", rng.choice(TEXTS))])]
        history = disturbed(history, [earlier for earlier, _ in calls], rng)
    return calls


def json_writer(rng):
    """A function that writes a history as a request's text."""
    style = rng.choice([{}, {"separators": (",", ":")}, {"indent": 1}, {"ensure_ascii": False}])
    frames = (
        lambda history: history,
        lambda history: [history],
        lambda history: {"messages": history},
        lambda history: {"model": "m", "contents": history, "tools": [{"name": "f"}]},
        lambda history: {"messages": history, "system": rng.choice(["a", "a", "b"])},
        lambda history: {"first": history[:2], "messages": history, "last": history[:2]},
        lambda history: json.dumps(history),
    )
    frame = rng.choice(frames)
    return lambda history: json.dumps(frame(history), **style)


def flat(value, prefix):
    if not isinstance(value, dict | list):
        return {prefix: value}
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for name, member in members for k, v in flat(member, f"{prefix}.{name}").items()}


def openinference(message):
    if isinstance(message, dict) and "tool_calls" in message:
        message = message | {"tool_calls": [{"tool_call": call} for call in message["tool_calls"]]}
    return {"message": message}


def random_spans(rng):
    as_json = json_writer(rng)
    write = rng.choice([
        lambda history, reply: {"input.value": as_json(history), "output.value": json.dumps(reply)},
        lambda history, reply: flat(history, "gen_ai.prompt") | flat([reply], "gen_ai.completion"),
        lambda history, reply: flat(list(map(openinference, history)), "llm.input_messages")
        | flat([openinference(reply)], "llm.output_messages"),
    ])  # fmt: skip
    spans = [root()]
    for history, reply in random_calls(rng):
        spans.append(timed(len(spans) + 1, 1, "LLM", write(history, reply), name="chat"))
        for call in reply.get("tool_calls", []) if rng.random() < 0.7 else []:
            name, arguments = call["function"].values()
            values = {"input.value": arguments, "output.value": rng.choice(RESULTS)}
            spans.append(timed(len(spans) + 1, 1, "TOOL", values, name=name))
    return spans
