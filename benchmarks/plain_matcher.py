"""The obvious way to score a path, with nothing of tracemart: list the variants and try each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import permutations, product

from .workload import CHECKS, PRICING, SEARCH, TURN

# exact, in order, any order, F1, recall, precision
Scores = tuple[bool, bool, bool, float, float, float]

LLM = "LLM: *"
GROUPINGS = [
    *([1, 1, 1], [1, 2], [2, 1], [3]),
    *([1, 1, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 2], [3, 1], [1, 3], [4]),
]


def variants() -> list[list[str]]:
    """The 528 variants of `workload.REFERENCE`."""
    return [
        [
            *("SPAN: plan_trip", "SPAN: scouting", "Chain: LangGraph"),
            *(step for size in sizes for step in [*TURN, *[SEARCH] * size]),
            *("AGENT: scout", LLM, "SPAN: pricing", "Chain: Crew_*.kickoff", "AGENT: pricer"),
            *(LLM, first, LLM, second, LLM, "SPAN: checking", "AGENT: checker", LLM, *checks, LLM),
        ]
        for sizes, (first, second), checks in product(GROUPINGS, permutations(PRICING), _checks())
    ]


def _checks() -> Iterator[list[str]]:
    for first, second, third in permutations(CHECKS):
        for early, late in product([[], [LLM]], repeat=2):
            yield [first, *early, second, *late, third]


class PlainMatcher:
    """Right only where no call fits two different steps, as in the workload."""

    def __init__(self, variants: Sequence[Sequence[str]]) -> None:
        self._variants = [(list(variant), Counter(variant)) for variant in variants]
        self._patterns = sorted({step for variant in variants for step in variant if "*" in step})

    def as_steps(self, path: Sequence[str]) -> list[str]:
        """The path with each call that fits a wildcard replaced by it, so equality is enough."""
        return [
            next((pattern for pattern in self._patterns if fnmatchcase(call, pattern)), call)
            for call in path
        ]

    def best(self, path: Sequence[str]) -> Scores:
        steps = self.as_steps(path)
        counts = Counter(steps)
        best: Scores = (False, False, False, 0.0, 0.0, 0.0)
        for variant, wanted in self._variants:
            matched = (wanted & counts).total()
            any_order = matched == len(variant)
            rest = iter(steps)
            scores = (
                variant == steps,
                any_order and all(step in rest for step in variant),
                any_order,
                2 * matched / (len(steps) + len(variant)),
                matched / len(variant),
                matched / len(steps) if steps else 0.0,
            )
            best = max(best, scores)
        return best
