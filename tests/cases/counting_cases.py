"""Synthetic inputs whose sessions, calls, tokens or runs are easy to miscount."""

import json
from datetime import datetime, timedelta

from tests.cases.worked_cases import answers, truth
from tests.ingest.readers.conversations.conversation_samples import USER, call, reply, say
from tests.ingest.readers.conversations.inspect_samples import log, sample
from tests.ingest.readers.conversations.tau_samples import RESET, results, simulation

SETTINGS = """\
infrastructure_errors: [RateLimitError]
list_prices: true
prices:
  cached: {input: 10, output: 20, cached_input: 1, cache_write: 12.5}
  plain: {input: 10, output: 20}
runs:
  - {match: "mixed/*/run", name: mixed}
"""
_START = datetime(2025, 6, 1)


def span(number, parent, kind, start=0.0, end=60.0, error=None, name=None, **attributes):
    """Times are seconds."""
    return {
        "span_id": f"{number:016x}",
        "parent_span_id": parent and f"{parent:016x}",
        "name": name or kind.lower(),
        "start_time": f"{_START + timedelta(seconds=start):%FT%T.%f}Z",
        "end_time": f"{_START + timedelta(seconds=end):%FT%T.%f}Z",
        "status": {"status_code": "ERROR" if error else "OK", "description": error},
        "attributes": {"openinference.span.kind": kind, **attributes},
    }


def used(sent, received, model="plain", cost=None, **details):
    counts = {"llm.token_count.prompt": sent, "llm.token_count.completion": received}
    counts |= {f"llm.token_count.prompt_details.{key}": n for key, n in details.items()}
    return counts | {"llm.model_name": model, "llm.cost.total": cost}


def trace(name, *spans, project=None):
    labels = {"service.name": project} if project else {}
    return [s | {"trace_id": name, "attributes": s["attributes"] | labels} for s in spans]


def run_of(run, project, endings, *, has_tasks=True):
    """An ending is a verdict, an error, or None for a process that was killed."""
    rows = []
    for number, ending in enumerate(endings):
        labels = {"task_id": f"t{number}"} if has_tasks else {}
        spans = [span(2, 1, "LLM", 1, 2, **used(10, 1))]
        if isinstance(ending, bool):
            spans.append(span(1, None, "AGENT", is_correct=ending, **labels))
        elif ending:
            spans.append(span(1, None, "AGENT", error=f"{ending}: no", **labels))
        rows += trace(f"{run}-{number}", *spans, project=project)
    return {f"{run}/spans.jsonl": rows}


def _answering(run, given):
    rows = []
    for number, answer in enumerate(given):
        root = span(1, None, "AGENT", error=None if answer else "OSError: no", task_id=f"q{number}")
        root["attributes"]["output.value"] = answer
        rows += trace(f"{run}-{number}", root, project="answering")
    return {f"answering/{run}/spans.jsonl": rows}


def _ended_oddly():
    """One is judged, one's root never ends, one's last root fails, and one is just unjudged."""
    first = span(1, None, "AGENT", 0, 1)
    return [
        *trace("odd 1", span(1, None, "AGENT", is_correct=True)),
        *trace("odd 2", span(1, None, "AGENT") | {"end_time": None}),
        *trace("odd 3", first, span(2, None, "LLM", 2, 3, error="OSError: no")),
        *trace("odd 4", first, span(2, None, "LLM", 2, 3)),
    ]


def crashes():
    steady = [True] * 20
    said = {"messages": [USER, say()]}
    return {
        "odd-endings/spans.jsonl": _ended_oddly(),
        "chats.jsonl": [
            *(said | {"success": True, "error": None}, said | {"error": "OSError: no"}),
            *(said | {"status": "error"}, {"id": 4, "error": "OSError: no"}),
        ],
        **run_of("crash/steady", "crash", steady),
        **run_of("crash/crashing", "crash", [True] * 8 + ["ValueError"] * 12),
        **run_of("crash/killed", "crash", [True] * 8 + [None] * 12),
        **run_of("crash/looping", "crash", [True] * 8 + ["GraphRecursionError"] * 12),
        **run_of("crash/throttled", "crash", [True] * 8 + ["RateLimitError"] * 12),
        **run_of("crash/dead", "crash", ["ValueError"] * 20),
        **run_of("taskless/steady", "taskless", steady, has_tasks=False),
        **run_of("taskless/crashing", "taskless", [True] * 8 + ["OSError"] * 12, has_tasks=False),
        **run_of("unjudged", "unjudged", ["ValueError"] * 2),
        "answering/metadata.jsonl": truth(**{f"q{n}": "yes" for n in range(10)}),
        **_answering("sound", ["yes"] * 10),
        **_answering("shaky", ["yes"] * 3 + [None] * 7),
        **_answering("broken", [None] * 10),
    }


def _calls():
    root = span(1, None, "AGENT")
    outer = {"name": "openai.chat", "gen_ai.response.id": "r1"}
    sessions = {
        "nested": [
            *(root, span(2, 1, "LLM", 1, 3, name="outer", **used(100, 10, cost=0.5))),
            span(3, 2, "LLM", 1.1, 2.9, **used(100, 10)),
        ],
        "siblings": [
            *(root, span(2, 1, "LLM", 1, 3, **outer, **used(100, 10))),
            span(3, 1, "LLM", 1.001, 2.999, name="ChatCompletion", **used(100, 10)),
        ],
        "parallel": [root, *(span(n, 1, "LLM", 1 + n / 1000, 3, **used(100, 10)) for n in (2, 3))],
        "outer-tokens": [
            span(1, None, "AGENT", **used(300, 30)),
            *(span(n, 1, "LLM", n, n + 1) for n in (2, 4)),
        ],
        "outer-repeats": [
            span(1, None, "AGENT", **used(300, 30)),
            *(span(n, 1, "LLM", n, n + 1, **used(50 * n, 5 * n)) for n in (2, 4)),
        ],
        "outer-cost": [
            span(1, None, "AGENT", **{"llm.cost.total": 0.9}),
            *(span(n, 1, "LLM", n, n + 1, **used(50 * n, 5 * n, "unlisted")) for n in (2, 4)),
        ],
        "outer-differs": [
            span(1, None, "AGENT", **used(900, 99)),
            span(2, 1, "LLM", 1, 2, **used(100, 10)),
        ],
        "cached": [
            span(1, None, "LLM", **used(1000, 10, "cached", cache_read=800, cache_write=100))
        ],
        "cache-unpriced": [span(1, None, "LLM", **used(1000, 10, cache_read=800))],
        "listed": [span(1, None, "LLM", **used(1000, 100, "openai/gpt-4o", cache_read=400))],
        "unlisted": [span(1, None, "LLM", **used(1000, 100, "unlisted"))],
    }
    return {
        f"calls/{name}/spans.jsonl": trace(f"call {number}", *spans)
        for number, (name, spans) in enumerate(sessions.items())
    }


def _commands():
    def ran(command, code):
        arguments = json.dumps({"command": command})
        return [call(("c", "bash", arguments)), reply("c", json.dumps({"exit_code": code}))]

    steps = [*ran("pytest", 1), *ran("cat a.py", 0), *ran("make", 2), *ran("make", 0)]
    return {"commands.jsonl": [{"messages": [USER, *steps, say()]}]}


def _grouping():
    files = {"per-task/metadata.jsonl": truth(a1="1", a2="2", a3="3")}
    for task, answer in {"a1": "1", "a2": "2", "a3": "0"}.items():
        files[f"per-task/run/{task}/result.json"] = {"task_id": task, "model_answer": answer}
    for n in range(3):
        name = f"{0xFEED00 + n:032x}"
        files[f"per-trace/{name}/spans.jsonl"] = trace(name, span(1, None, "AGENT"))
        files[f"same-task/try-{n}/out.json"] = {"task_id": "s", "prediction": "1", "answer": "1"}
    for task in ("p1", "p2", "p3"):
        judged = span(1, None, "AGENT", task_id=task, is_correct=True)
        spans = [span(2, 1, "LLM"), *([] if task == "p3" else [judged])]
        files[f"one-killed/{task}/spans.jsonl"] = trace(f"killed {task}", *spans)
    for n in (1, 2):
        files[f"reused/{n}/spans.jsonl"] = trace("reused", span(1, None, "AGENT", n, task_id=n))
        files[f"mixed/{n}/metadata.jsonl"] = truth(m1=f"{n}", m2=f"{n}")
        files[f"mixed/{n}/run.jsonl"] = answers(m1=f"{n}", m2=f"{n}")
    for run, tasks in {"a": {"c1": 1, "c2": 2}, "b": {"c1": 1}, "c": {"c1": 1, "c2": 9}}.items():
        files[f"chain/{run}.jsonl"] = [
            {"task_id": task, "prediction": 1, "ground_truth": n} for task, n in tasks.items()
        ]
    return files | {"turns/spans.jsonl": turns()}


def turns():
    """Two conversations of two traces each. Only a conversation's last turn is judged."""
    rows = []
    for task, verdict in (("x", True), ("y", False)):
        for turn, judged in enumerate(({}, {"is_correct": verdict})):
            labels = {"session.id": f"talk-{task}", "talk": task, "task_id": task} | judged
            root = span(1, None, "AGENT", 10 * turn, 10 * turn + 5, **labels)
            asked = span(2, 1, "LLM", 10 * turn + 1, 10 * turn + 2, **used(100, 10))
            rows += trace(f"turn-{task}-{turn}", root, asked)
    return rows


def _statistics():
    trials = [("easy", True)] + [("hard", False)] * 9
    daily = [(1, "yes", "yes"), (2, "yes", "no"), (3, "no", "no")]
    return {
        "uneven.jsonl": [
            {"task_id": task, "trial": n, "success": success, "messages": [say()]}
            for n, (task, success) in enumerate(trials)
        ],
        "daily/metadata.jsonl": truth(d1="yes", d2="yes"),
        "daily/run.jsonl": [
            row | {"started_at": f"2025-06-0{day}T10:00:00Z"}
            for day, first, second in daily
            for row in answers(d1=first, d2=second)
        ],
    }


def _benchmarks():
    def tau2(user, reward, **more):
        rewarded = {"reward": reward, "action_checks": [{"action": RESET}]}
        content = results(*(simulation(task, reward_info=rewarded, **more) for task in "abc"))
        content["info"] |= {"user_info": {"llm": user}, "num_trials": 1}
        for task in content["tasks"]:
            task["evaluation_criteria"] = {"actions": [RESET]}
        return content

    def totals(accuracy, **more):
        score = {"name": "match", "scorer": "match", "metrics": {"accuracy": {"value": accuracy}}}
        return {"total_samples": 2, "scores": [score | more]}

    epochs = sample(1, "C", target="4"), sample(1, "I", epoch=2, target="4")
    rows = [{"task_id": f"e{n}", "prediction": n, "ground_truth": 1} for n in (1, 2, 3)]
    return {
        "users/first.json": tau2("gpt-4.1", 1.0),
        "users/dated.json": tau2("openai/gpt-4.1-2025-04-14", 0.0),
        "users/other.json": tau2("claude", 0.0, agent_cost=0.25, messages=[USER, say(cost=0.25)]),
        "logs/mean.json": log(*epochs, results=totals(0.5)),
        "logs/max.json": log(*epochs, results=totals(1.0, reducer="max")),
        "logs/retargeted.json": log(sample(1, "C", target="5")),
        "claims/right.json": {"accuracy": 33.3, "total": 3, "answers": rows},
        "claims/wrong.json": {"summary": {"correct": 2}, "answers": rows},
        "claims/rows.jsonl": [row | {"is_correct": True} for row in rows],
    }


def files():
    return crashes() | _calls() | _commands() | _grouping() | _statistics() | _benchmarks()
