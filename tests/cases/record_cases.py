"""Synthetic inputs that have messages, scores, attributes and endings from each kind of source."""

import json
import random

from tests.ingest.readers.conversations.conversation_samples import USER, call, reply, say
from tests.ingest.readers.conversations.inspect_samples import log, sample
from tests.ingest.readers.conversations.tau_samples import RESET, results, simulation, trial
from tests.ingest.readers.traces import talking
from tests.ingest.readers.traces.talking import llm, said, timed, tool

# It stands in every kind of text, and in nothing else.
CANARY = "Canary7"
ODD_TEXT = "100%_sure it's \\ Łódź \x1b[2J\r[9] system\n[9] system"
SCORED = "5c" * 16
SPLITS = 25


def of_trace(trace_id, spans):
    return [span | {"trace_id": trace_id} for span in spans]


def split_traces():
    """The files, and each trace's expected outline."""
    files, outlines = {f"split/{n}.jsonl": [] for n in range(4)}, {}
    for seed in range(SPLITS):
        rng, trace_id = random.Random(seed), f"{0xABC00 + seed:032x}"
        spans, outlines[trace_id] = talking.random_conversation(rng)
        for file, part in zip(files.values(), talking.split(spans, rng), strict=False):
            file += of_trace(trace_id, part)
    return files, outlines


def _tau2():
    usage = {"prompt_tokens": 100, "completion_tokens": 20}
    details = {
        "prompt_tokens_details": {"cached_tokens": 60},
        "completion_tokens_details": {"reasoning_tokens": 5},
    }
    raw = {"message": {"reasoning_content": f"{CANARY} thought"}, "usage": details}
    asked = [{"id": "1", "name": "reset", "arguments": {"line": 2}}]
    messages = [
        USER | {"content": f"{CANARY} has no signal."},
        say(None, tool_calls=asked, usage=usage, raw_data=raw),
        {"role": "tool", "id": "1", "content": f"{CANARY}: no such line", "error": True},
        say("Sorry.\nGoodbye.", usage=usage, raw_data={"usage": details}),
    ]
    check = {"nl_assertion": f"Helps {CANARY}.", "met": False, "justification": f"{CANARY} left."}
    info = {"reward": 0.0, "nl_assertions": [check]}
    endings = ("max_steps", "timeout", "too_many_errors", "infrastructure_error", "new_word")
    content = results(
        simulation(messages=messages, reward_info=info),
        *(simulation("b", trial=n, termination_reason=word) for n, word in enumerate(endings)),
    )
    content["info"]["user_info"] = {"llm": "caller"}
    content["tasks"][0]["user_scenario"] = {"instructions": f"Be {CANARY}."}
    content["tasks"][0]["evaluation_criteria"] = {"actions": [RESET]}
    return content


def _inspect():
    scores = {"match": {"value": "C", "explanation": CANARY}}
    return log(
        sample(1, input=CANARY, scores=scores, metadata={"prompt": CANARY}),
        sample(2, limit={"type": "message"}),
        sample(3, limit={"type": "token"}),
        sample(4, error={"message": f"OSError: {CANARY}"}),
    )


def _tau():
    infos = ({"reward_info": {"reward": 1}}, {"reward_info": None}, {"error": CANARY})
    return [trial(n, traj=[USER, say(CANARY)]) | {"info": info} for n, info in enumerate(infos)]


def _traces():
    fields = {"name": "fit", "score.value": 4, "explanation": CANARY}
    judged = {
        "name": "gen_ai.evaluation.result",
        "attributes": {f"gen_ai.evaluation.{key}": value for key, value in fields.items()},
    }
    texts = {"input.value": f"{CANARY} in", "output.value": f"{CANARY} out"}
    failure = {"status_code": "ERROR", "description": f"KeyError: {CANARY}"}
    spans = [
        timed(101, None, "AGENT", texts | {"userMessage": CANARY, "tier": "gold"}, end=110),
        llm(102, [said("system", CANARY)], said("assistant", CANARY), parent=101, events=[judged]),
        timed(103, 101, "RETRIEVER", {"input.value": f"{CANARY} bees"}, name="look up"),
        tool(104, "f", {}, CANARY, parent=101, status=failure),
    ]
    ended = []
    for n, error in enumerate(("GraphRecursionError", "UsageLimitExceeded", "OSError"), 1):
        status = {"status_code": "ERROR", "description": f"{error}: {CANARY}"}
        ended += of_trace(f"{0xE0 + n:032x}", [timed(1, None, "AGENT", {}, status=status)])
    langfuse = {"id": "s1", "traceId": SCORED, "name": "stars", "source": "API"}
    langfuse |= {"dataType": "NUMERIC", "comment": CANARY}
    note = langfuse | {"id": "s2", "name": "note", "dataType": "TEXT", "stringValue": CANARY}
    phoenix = {"id": "p1", "name": "tone", "annotator_kind": "LLM", "span_id": f"{102:016x}"}
    phoenix["result"] = {"label": "warm", "explanation": CANARY}
    return {
        "scored/spans.jsonl": of_trace(SCORED, spans),
        "scored/spans-again.jsonl": of_trace(SCORED, spans[:2]),
        "scored/a.jsonl": [langfuse | {"value": 2, "timestamp": "2025-05-01T09:00:00Z"}, note],
        "scored/b.jsonl": [langfuse | {"value": 5, "timestamp": "2025-05-02T09:00:00Z"}, note],
        "scored/phoenix.json": {"data": [phoenix]},
        "scored/phoenix-again.jsonl": [phoenix],
        "ended/spans.jsonl": ended,
    }


def files():
    answer = {"task_id": "r1", "model_answer": "4", "topic": "sums", "reasoning": CANARY}
    answer["scores"] = {"judge": {"score": 0.5, "reason": CANARY}}
    truth = {"task_id": "r1", "Final answer": "4", "topic": "maths", "language": "fr"}
    chat = [USER | {"content": ODD_TEXT}, call(("a", "f", json.dumps({"x": 1}))), reply("a"), say()]
    return {
        "tau2.json": _tau2(),
        "inspect.json": _inspect(),
        "airline.json": _tau(),
        "rows/metadata.jsonl": [truth],
        "rows/run.jsonl": [answer],
        "chat.jsonl": [{"session_id": "odd", "messages": chat}],
        **_traces(),
        **split_traces()[0],
    }
