"""Synthetic runs of a tool-using agent, with texts of the lengths that real logs have."""

import json
from datetime import datetime, timedelta
from functools import cache
from itertools import count
from random import Random
from typing import Any, NamedTuple

MODEL = "kestrel-v1"
TOOLS = ("search_flights", "price_hotel", "check_visa", "read_reviews")
_WORDS = "the of a flight hotel booking price refund customer policy may not before café day to"

Message = dict[str, Any]


class Step(NamedTuple):
    """`message` is the reply or the tool's result, and `history` is all that was said before."""

    span_id: str
    start: datetime
    end: datetime
    history: list[Message]
    message: Message
    tokens: tuple[int, int]


class AgentRun(NamedTuple):
    trace_id: str
    root_id: str
    task_id: str
    trial: int
    steps: list[Step]


def agent_run(number: int) -> AgentRun:
    """Three to seven model calls with a tool call between each two. It depends only on `number`."""
    random = Random(number)
    said = [{"role": "system", "content": _prose()[:3000]}]
    said.append({"role": "user", "content": _text(random, 400)})
    for turn in range(random.randint(2, 6)):
        name, call_id = random.choice(TOOLS), f"call_{number}_{turn}"
        function = {"name": name, "arguments": json.dumps({"query": _text(random, 80)})}
        call = {"id": call_id, "type": "function", "function": function}
        said.append({"role": "assistant", "content": _text(random, 300), "tool_calls": [call]})
        found = [{"id": place, "text": _text(random, 500)} for place in range(random.randint(1, 7))]
        result = "Error: no reply" if random.random() < 0.05 else json.dumps({"results": found})
        said.append({"role": "tool", "content": result, "tool_call_id": call_id, "name": name})
    said.append({"role": "assistant", "content": _text(random, 1000)})

    clock = (datetime(2026, 1, 1) + timedelta(seconds=number + tick) for tick in count())
    steps = [
        Step(_id(random, 16), next(clock), next(clock), said[:place], said[place], tokens)
        for place in range(2, len(said))
        for tokens in [(500 * place, random.randint(30, 700))]
    ]
    return AgentRun(_id(random, 32), _id(random, 16), f"task-{number % 500}", number // 500, steps)


def _id(random: Random, digits: int) -> str:
    return f"{random.getrandbits(4 * digits):0{digits}x}"


def _text(random: Random, usual_length: int) -> str:
    start = random.randrange(len(_prose()) - 2 * usual_length)
    return _prose()[start : start + int(usual_length * random.uniform(0.5, 1.5))]


@cache
def _prose() -> str:
    random, words = Random(0), _WORDS.split()
    lines = (" ".join(random.choices(words, k=random.randint(5, 40))) for _ in range(20_000))
    return ".\n".join(lines)
