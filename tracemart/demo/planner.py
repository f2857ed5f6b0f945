"""The demo's trip planner: a results tree of execution paths, and its reference trajectory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

_REFERENCE = """\
# Synthetic. The three searches may come in any batches, the three checks in any order, and an
# LLM call may stand between two checks.
project_name: trip-planner
extract_types: [SPAN, Chain, AGENT, LLM, Tool]
target_tools: [search_flights, check_visa, check_weather, check_budget, book_trip]
permutable_tool_groups:
  checks: [check_visa, check_weather, check_budget]
reference_trajectory:
  - "SPAN: plan_trip"
  - "Chain: LangGraph"
  - "AGENT: scout"
  - "LLM: *"
  - "Chain: tools"
  - "Tool: search_flights"
  - "Tool: search_flights"
  - "Tool: search_flights"
  - "AGENT: scout"
  - "LLM: *"
  - "AGENT: booker"
  - "LLM: *"
  - "Tool: check_visa"
  - "Tool: check_weather"
  - "Tool: check_budget"
  - "LLM: *"
  - "Tool: book_trip"
  - "LLM: *"
"""


class MistakeRates(NamedTuple):
    fails_a_call: float
    skips_visa: float
    wanders: float
    crashes: float


_MODELS = {
    "kestrel-v1": MistakeRates(0.06, 0.2, 0.15, 0.0),
    "kestrel-v2": MistakeRates(0.03, 0.05, 0.05, 0.0),
    "wren-mini": MistakeRates(0.12, 0.45, 0.35, 0.12),
}
# Each with the seconds that it takes.
_ERRORS = (("TimeoutError: no reply in 10s", 10), ("RateLimitError: 429, slow down", 0.3))


@dataclass
class _Node:
    label: str
    seconds: float = 0.0
    children: list["_Node"] = field(default_factory=list)
    error: str | None = None

    def total_seconds(self) -> float:
        return self.seconds + sum(child.total_seconds() for child in self.children)

    def draw(self, branch: str = "", rail: str = "") -> Iterator[str]:
        label = f"❌ {self.label} [ERROR: {self.error}]" if self.error else self.label
        yield f"{branch}{label} [{self.total_seconds():.2f}s]"
        for child in self.children:
            is_last = child is self.children[-1]
            yield from child.draw(
                rail + ("└─ " if is_last else "├─ "), rail + ("   " if is_last else "│  ")
            )


def files(random: Random, sessions: int) -> Iterator[tuple[str, str]]:
    yield "trips/reference_trajectory.yaml", _REFERENCE
    for model, rates in _MODELS.items():
        for number in range(1, sessions + 1):
            folder = f"trips/{model}/trip-planner/test_results/session_{number:02}"
            if random.random() < rates.crashes:
                yield f"{folder}/crash.log", "Synthetic: the process ran out of memory.\n"
                continue
            trip = _Trip(random, model, rates)
            tree = "\n".join(trip.plan().draw())
            yield f"{folder}/execution_path.md", f"## Execution Path Tree\n\n```\n{tree}\n```\n"
            for report in ["itinerary", "booking"] if trip.is_booked else ["itinerary"]:
                yield f"{folder}/reports/{report}.md", f"A synthetic {report} report.\n"


class _Trip:
    def __init__(self, random: Random, model: str, rates: MistakeRates) -> None:
        self._random, self._model, self._rates = random, model, rates
        self.is_booked = False

    def plan(self) -> _Node:
        stages = [
            _Node("[Chain] LangGraph", 0.1, self._search()),
            _Node("[AGENT] booker", 0.1, self._book()),
        ]
        return _Node("[SPAN] plan_trip", 0.2, stages)

    def _search(self) -> list[_Node]:
        batches = self._random.choices([[3], [1, 2], [2, 1], [1, 1, 1]], [5, 1, 2, 2])[0]
        if self._happens(self._rates.wanders / 2):
            batches = [1] * self._random.randint(5, 7)
        nodes = []
        for size in batches:
            calls = [node for _ in range(size) for node in self._tool("search_flights")]
            nodes += [_Node("[AGENT] scout", 0.05, [self._llm()]), _Node("[Chain] tools", 0, calls)]
        return [*nodes, _Node("[AGENT] scout", 0.05, [self._llm()])]

    def _book(self) -> list[_Node]:
        skips_visa = self._happens(self._rates.skips_visa)
        checks = ["check_weather", "check_budget", *([] if skips_visa else ["check_visa"])]
        if self._happens(self._rates.wanders):
            checks.append("convert_currency")
        if self._happens(0.5):
            self._random.shuffle(checks)
        nodes = [self._llm()]
        for check in checks:
            nodes += self._tool(check)
            if check == checks[-1] or self._happens(0.2):
                nodes.append(self._llm())
        if skips_visa and self._happens(0.85):
            booking = [_Node("[Tool] book_trip", 0.8, error="BookingError: a visa is required")]
        else:
            booking = self._tool("book_trip")
        self.is_booked = booking[-1].error is None
        return [*nodes, *booking, self._llm()]

    def _tool(self, name: str) -> list[_Node]:
        attempts: list[_Node] = []
        for attempt in range(3):
            label = f"[Tool] {name}" + (f" [RETRY{attempt}]" if attempt else "")
            if not self._happens(0.35 if attempt else self._rates.fails_a_call):
                return [*attempts, _Node(label, self._random.uniform(0.2, 2.5))]
            error, seconds = self._random.choice(_ERRORS)
            attempts.append(_Node(label, seconds, error=error))
        return attempts

    def _llm(self) -> _Node:
        sent, received = self._random.randint(500, 3200), self._random.randint(40, 420)
        label = f"[LLM] {self._model} ({sent}→{received}, total: {sent + received})"
        return _Node(label, self._random.uniform(0.7, 4))

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance
