"""Synthetic sessions that are hard to read: long, nested, escaped, crashed or right to left."""

import json

from tests.cases.agent_cases import trajectory
from tests.cases.cause_cases import SOURCE, chat, report
from tests.cases.counting_cases import span, trace
from tests.cases.finding_cases import LOOK, book, results, simulation
from tests.ingest.readers.agents import agent_logs as logs

HEBREW = "שלום עולם, מה נשמע?"
KEY = "sk-proj-" + "a1B2" * 6
FILLER = "".join(f"line {n} of the log\n" for n in range(2000))
CRASH = "KilnError: the door is open"


def _shop():
    """Task 1 fails with 0 bags. Of its two successes, the second is nearer."""
    wanted, pay = [book()], ("pay", {"sum": 5})
    detour = [("find_shop", {}), ("find_town", {}), ("find_road", {}), book()]
    first = [
        simulation("1", [LOOK, book(bags=0), pay], 0, wanted),
        simulation("1", detour, 1, wanted, trial=1),
    ]
    second = [simulation("1", [LOOK, (*book(bags=0), "Error: full"), book(), pay], 1, wanted)]
    # The same id with other expected writes is another task, however like its calls are.
    edited = [simulation("1", [LOOK, book(bags=0), pay], 1, [book(bags=0)])]
    runs = {"first": first, "second": second, "edited": edited}
    return {f"shop/{name}.json": results("shop", run, name) for name, run in runs.items()}


def _coding():
    commands = ("cat kiln/timer.py", 0), ("# Try it.\npytest -x", 2), ("grep -n heat a.py", 1)
    task = "clay__kiln-1"
    return {
        f"coding/trajs/{task}/{task}.traj.json": trajectory(task, *commands, patch=SOURCE),
        f"coding/logs/{task}/report.json": {task: report(SOURCE, 2, 1)},
    }


def _chats():
    looks = [("look", {"page": n}, "nothing") for n in range(70)]
    nested = json.dumps({"town": "Ærøskøbing"})
    steps = [
        ("read", {"path": "C:\\users\\u0041nn"}, f"{FILLER}a beyond-the-cut hit\n{FILLER[:900]}"),
        ("read", {"path": "b"}, f"{FILLER[:9000]}a deep-down hit\n{FILLER[:5000]}"),
        ("write", {"path": "c", "text": f"{FILLER[:9000]}an in-the-call hit"}, "ok"),
        ("post", {"body": nested}, f"Status 200: {json.dumps({'town': '京都 🏯'})}"),
        ("env", {}, 'Found: {"a": "\\u0073' + KEY[1:] + '"}'),
        *looks,
        ("look", {"page": "last"}, "a later-page hit"),
    ]
    hebrew = {"task_id": "hebrew", "messages": [{"role": "user", "content": HEBREW}]}
    hebrew["messages"].append({"role": "assistant", "content": "Hello."})
    return {
        "chats/run.jsonl": [
            chat("long", *steps),
            chat("crashed", error=f"{CRASH}\nClose it."),
            {"task_id": "unstarted", "messages": [], "error": CRASH},
            hebrew,
        ]
    }


def _subagents():
    task = {"type": "tool_use", "id": "c", "name": "Task", "input": {"prompt": "Count the pots."}}
    aside = {"isSidechain": True, "agentId": "k"}
    claude = logs.claude(
        logs.asks("Take stock."),
        logs.says([task]),
        (logs.asks("Count the pots.")[0], aside),
        logs.says("Nine pots.", 5, "n", **aside),
        logs.answers("c", toolUseResult={"agentId": "k"}),
        logs.says("All counted.", 5, "o"),
    )

    def asked(number, parent, text):
        said = {"role": "user", "content": text}
        fields = {f"llm.input_messages.0.message.{key}": value for key, value in said.items()}
        return span(number, parent, "LLM", number, number + 0.5, **fields)

    # The outer agent only wraps the lead, who hands a part of the work to a scout.
    nested = trace(
        "nested",
        span(1, None, "AGENT", name="graph", error=CRASH),
        span(2, 1, "AGENT", 2, 50, name="lead"),
        asked(3, 2, "Find clay."),
        span(4, 2, "AGENT", 4, 40, name="scout"),
        asked(5, 4, "Search the valley."),
        span(6, 4, "RETRIEVER", 6, 7, **{"output.value": f"{FILLER}an in-a-span hit"}),
    )
    child = logs.rollout(
        logs.item("message", role="user", content="Weigh the clay."),
        logs.item("message", role="assistant", content="Ten."),
        id="kid",
        parent_thread_id="top",
    )
    parent = logs.rollout(
        logs.item("message", role="user", content="Plan a firing."),
        logs.item("message", role="assistant", content="I will ask."),
    )
    return {
        "claude/s.jsonl": claude,
        "traced/spans.jsonl": nested,
        "codex/a.jsonl": parent,
        "codex/b.jsonl": child,
    }


def files():
    never_ran = trajectory("clay__kiln-2", patch="", status="ValueError")
    unfair = {"unfair/clay__kiln-2/clay__kiln-2.traj.json": never_ran}
    return _shop() | _coding() | _chats() | _subagents() | unfair
