"""Synthetic sessions whose findings can be worked out by hand, a project for each subject."""

from tests.cases import worked_cases
from tests.ingest.readers.conversations.conversation_samples import USER, say

TOOLS = {"reads": ["sync_*"], "writes": ["get_lock", "sync_all"]}
LOOK = ("get_order", {"id": 1})
CANCEL = ("cancel_order", {"id": 1})
HOSTILE = "\x1b[2J{{ x }}'"


def book(bags=3, age=4):
    return "book", {"bags": bags, "guests": [{"name": "A", "age": 30}, {"name": "B", "age": age}]}


def simulation(task, calls, reward=0, expected=None, *, trial=0, ending="user_stop", **checks):
    """The nth call, from 0, stands in message 2n + 1. One with a third item fails with it."""
    messages = [USER]
    for number, (name, arguments, *error) in enumerate(calls):
        asked = {"id": str(number), "name": name, "arguments": arguments}
        result = {"id": str(number), "content": error[0] if error else "ok", "error": bool(error)}
        messages += [say(None, tool_calls=[asked]), {"role": "tool", **result}]
    info = {"reward": reward, **checks}
    if expected:
        info["action_checks"] = [
            {"action": {"name": name, "arguments": arguments}, "tool_type": (kind or [None])[0]}
            for name, arguments, *kind in expected
        ]
    elif expected is not None:
        info["info"] = {"action": {"note": "No actions to evaluate"}}
    return {
        "id": f"{task}-{trial}",
        "task_id": task,
        "trial": trial,
        "termination_reason": ending,
        "reward_info": info,
        "messages": [*messages, say()],
    }


def results(project, simulations, model="m"):
    """A tau2-bench file."""
    info = {"agent_info": {"llm": model}, "environment_info": {"domain_name": project}}
    return {"info": info, "tasks": [], "simulations": simulations}


def _shop():
    refund = {"id": 1, "items": ["a", "b"], "note": "Too small."}
    same_refund = {"note": "It did not fit.", "items": ["b", "a"], "id": 1.0, "coupon": None}
    unsaid = [{"info": "23553", "met": False}, {"info": "4", "met": True}]
    broken = [{"env_assertion": {"func_name": "is_paid", "arguments": {}}, "met": False}]
    return [
        simulation("right", [("refund", same_refund)], 1, [LOOK, ("refund", refund)]),
        simulation("recovered", [(*CANCEL, "Error: busy"), CANCEL], 1, [CANCEL]),
        simulation("lucky", [("pay", {"sum": 5})], 1, [("pay", {"sum": 6})]),
        simulation("unjudged", [("send", {"to": HOSTILE})], None, [("send", {"to": "b"})]),
        simulation("nested", [LOOK, book(bags=0, age=5)], 0, [book()]),
        simulation("handover", [LOOK, ("transfer_to_human", {})], 0, [CANCEL]),
        simulation("moved-on", [LOOK, book(), LOOK], 0, [CANCEL, book()]),
        simulation("extra", [("delete_user", {"id": 7}), book(bags=2)], 0, [book()]),
        simulation("stuck", [(*LOOK, "Error: gone")], 0, []),
        simulation("silent", [], 0, [], communicate_checks=unsaid),
        simulation("asserted", [], 0, [], env_assertions=broken),
        simulation("looped", [LOOK] * 4, 0, [], ending="max_steps"),
        simulation("crashed", [], 0, [], ending="agent_error"),
        simulation("mystery", [CANCEL], 0, [CANCEL]),
    ]


def _phone():
    """Successes at two tasks toggle the radio unasked. Only one task's success resets the modem."""
    toggle, reset, fix = ("toggle_radio", {}), ("reset_modem", {}), ("enable_data", {})
    return [
        simulation("1", [toggle, fix], 1, [fix]),
        simulation("2", [toggle, fix], 1, [fix]),
        simulation("3", [toggle], 0, [fix]),
        simulation("4", [reset, fix], 1, [fix]),
        simulation("4", [reset, fix], 0, [fix], trial=1),
        simulation("5", [toggle, fix], 0, [fix]),
    ]


def _classed():
    names = ("getUserName", "list_and_delete", "mcp__update__search_code", "frobnicate", "weather")
    calls = [(name, {}) for name in (*names, "sync_mail", "sync_all", "get_lock", "place_pin")]
    return [simulation("1", calls, 1, [("place_pin", {}, "read"), ("get_lock", {}, "read")])]


def _trees():
    """Both successes search. Only one checks the weather, so leaving that out is no fault."""
    steps = {
        "a": (["search", "weather", "write_report"], 2),
        "b": (["search", "write_report", "send_mail"], 2),
        "lazy": (["write_report"], 1),
    }
    files = {}
    for name, (tools, reports) in steps.items():
        files |= worked_cases.session(
            f"tree/M/Desk/test_results/{name}", worked_cases.tools(*tools), reports
        )
    return files


def _written_reference():
    steps = ["Tool: search", {"step": "Tool: book", "args": {"nights": 2, "note": "x" * 80}}]
    reference = {"project_name": "inn", "extract_types": ["Tool"], "reference_trajectory": steps}
    asked = [("book", {"nights": 3, "view": True, "note": "x" * 80})]
    return {
        "inn/reference_trajectory.yaml": reference,
        "inn/run.json": results("inn", [simulation("1", asked)]),
    }


def files():
    near = [simulation("1", [book()], 1), simulation("1", [book(bags=1), CANCEL], 1, trial=1)]
    failing = [simulation("1", [LOOK, book(age=9)]), simulation("2", [book()])]
    said = [USER, say("FINAL ANSWER: 17 km")]
    return {
        "shop.json": results("shop", _shop()),
        "phone.json": results("phone", _phone()),
        "classed.json": results("classed", _classed()),
        "hotel/good.json": results("hotel", near, "good"),
        "hotel/bad.json": results("hotel", failing, "bad"),
        "asked/metadata.jsonl": worked_cases.truth(far="17"),
        "asked/chat.jsonl": [{"task_id": "far", "messages": said}],
        "own-ids.jsonl": [
            {"project": project, "task_id": 1, "success": project == "one", "messages": [say()]}
            for project in ("one", "two")
        ],
        **_trees(),
        **_written_reference(),
    }
