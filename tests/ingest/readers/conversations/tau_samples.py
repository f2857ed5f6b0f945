"""Builders of small tau-bench and tau2-bench results."""

from tests.ingest.readers.conversations.conversation_samples import USER, say


def trial(task_id=1, number=0, reward=1.0, actions=(), traj=(USER,)):
    info = {"task": {"instruction": "Be a customer.", "actions": list(actions)}}
    return {"task_id": task_id, "trial": number, "reward": reward, "info": info, "traj": list(traj)}


RESET = {"name": "reset", "arguments": {"line": 1, "why": "x"}, "compare_args": ["line"]}
REBOOT = {"name": "reboot", "arguments": {}, "compare_args": None, "requestor": "user"}


def simulation(task_id="a", actions=(RESET, REBOOT), **more):
    checks = [{"action": action} for action in actions]
    return {
        "id": f"sim-{task_id}",
        "task_id": task_id,
        "trial": 0,
        "termination_reason": "user_stop",
        "reward_info": {"reward": 1.0, "action_checks": checks},
        "messages": [USER, say()],
    } | more


def results(*simulations, **more):
    task = {
        "user_scenario": {"instructions": {"reason_for_call": "No signal."}},
        "evaluation_criteria": {"actions": [RESET, REBOOT]},
    }
    info = {"agent_info": {"llm": "m"}, "environment_info": {"domain_name": "telecom"}}
    tasks = [task | {"id": name} for name in "abc"]
    return {"info": info, "tasks": tasks, "simulations": list(simulations)} | more
