"""The demo's library help desk: conversations with a checked outcome, in tau2-bench's format."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

Json = dict[str, Any]

_BOOKS = ("The Salt Road", "Winter Bees", "A Map of Rain", "Small Engines", "The Ninth Lock")
_BRANCHES = ("Harbour", "Hillside", "Old Town")
_TASKS, _TRIALS, _MOST_LOOKUPS = 10, 2, 6


class MistakeRates(NamedTuple):
    wrong_branch: float
    forgets_fee: float
    hands_over: float
    loops: float


_MODELS = {
    "kestrel-v2": MistakeRates(0.1, 0.05, 0.0, 0.0),
    "wren-mini": MistakeRates(0.25, 0.15, 0.15, 0.1),
}


class _Task(NamedTuple):
    number: int
    member: str
    book: str
    branch: str
    fee: int

    @property
    def request(self) -> str:
        return f"I am member {self.member}. Please hold '{self.book}' for me at {self.branch}."

    def action(self, branch: str | None = None) -> Json:
        arguments = {"member": self.member, "book": self.book, "branch": branch or self.branch}
        return {"name": "place_hold", "arguments": arguments}


def files(random: Random) -> Iterator[tuple[str, str]]:
    tasks = [
        _Task(
            n, f"M-{random.randint(100, 999)}", random.choice(_BOOKS), _BRANCHES[n % 3], n % 4 + 1
        )
        for n in range(1, _TASKS + 1)
    ]
    for model, rates in _MODELS.items():
        results = {
            "info": {
                "agent_info": {"llm": model},
                "user_info": {"llm": "heron"},
                "environment_info": {"domain_name": "help-desk"},
            },
            "tasks": [
                {
                    "id": task.number,
                    "ticket": task.request,
                    "evaluation_criteria": {"actions": [task.action()]},
                }
                for task in tasks
            ],
            "simulations": [
                _Conversation(random, task).run(rates) | {"trial": trial}
                for trial in range(_TRIALS)
                for task in tasks
            ],
        }
        yield f"help-desk/{model}.json", json.dumps(results, separators=(",", ":")) + "\n"


class _Conversation:
    def __init__(self, random: Random, task: _Task) -> None:
        self._random, self._task = random, task
        self._messages: list[Json] = [{"role": "user", "content": task.request}]

    def run(self, rates: MistakeRates) -> Json:
        task = self._task
        member = {"member": task.member, "home_branch": _BRANCHES[(task.number + 1) % 3]}
        self._call("get_member", {"member": task.member}, json.dumps(member))
        if self._happens(rates.loops):
            for _ in range(_MOST_LOOKUPS):
                self._call("find_book", {"title": task.book.upper()}, "[]")
            return self._outcome("max_steps", {"reward": 0.0})
        self._call("find_book", {"title": task.book}, json.dumps({"copies": 2, "fee": task.fee}))
        if self._happens(rates.hands_over):
            self._call("transfer_to_human", {"summary": "Wants a hold."}, "Transferred.")
            return self._outcome("agent_stop", self._checks(is_held=False, is_fee_told=False))
        is_held = not self._happens(rates.wrong_branch)
        branch = task.branch if is_held else member["home_branch"]
        thought = f"They asked for {branch}." if is_held else f"Their home branch is {branch}."
        self._call(**task.action(branch), result="Held.", thought=thought)
        is_fee_told = not self._happens(rates.forgets_fee)
        fee = f" The fee is ${task.fee}." if is_fee_told else ""
        self._say({"content": f"'{task.book}' is on hold for you.{fee}"})
        self._messages.append({"role": "user", "content": "Thank you."})
        return self._outcome("user_stop", self._checks(is_held=is_held, is_fee_told=is_fee_told))

    def _checks(self, *, is_held: bool, is_fee_told: bool) -> Json:
        reason = f"The agent {'named' if is_fee_told else 'never named'} the fee."
        told = {"info": f"${self._task.fee}", "met": is_fee_told, "justification": reason}
        return {
            "reward": float(is_held and is_fee_told),
            "reward_breakdown": {"DB": float(is_held), "COMMUNICATE": float(is_fee_told)},
            "action_checks": [{"action": self._task.action(), "action_match": is_held}],
            "communicate_checks": [told],
        }

    def _outcome(self, ending: str, checks: Json) -> Json:
        outcome = {"termination_reason": ending, "reward_info": checks, "messages": self._messages}
        return {"task_id": self._task.number} | outcome

    def _call(self, name: str, arguments: Json, result: str, thought: str | None = None) -> None:
        call_id = f"call-{len(self._messages)}"
        reply: Json = {"tool_calls": [{"id": call_id, "name": name, "arguments": arguments}]}
        if thought:
            reply["raw_data"] = {"message": {"reasoning_content": thought}}
        self._say(reply)
        self._messages.append({"role": "tool", "id": call_id, "content": result})

    def _say(self, reply: Json) -> None:
        sent, received = 400 + 60 * len(self._messages), self._random.randint(20, 90)
        usage = {"prompt_tokens": sent, "completion_tokens": received}
        self._messages.append({"role": "assistant"} | reply | {"usage": usage})

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance
