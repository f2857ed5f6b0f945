"""Find the longest variant that is a subsequence of the path.

When there is one, it is the best variant: an exact match is the case where it is as long as the
path, and among in-order variants F1 grows with length.

A walk gives each slot the next call that fits it. Walks are continued in the order of the calls
they have reached, so one that comes to a state later must be longer to be worth continuing.
"""

from bisect import bisect_left
from heapq import heappop, heappush
from itertools import count

from .automaton import Automaton, Edge, Run, State
from .budget import Budget
from .path import IndexedPath

Trail = tuple[Run, "Trail"] | None

# Building an edge costs more than taking it. Charged whether or not it is already built, so that
# the outcome doesn't depend on earlier paths.
_BUILDING_COST = 20


def longest_in_order(automaton: Automaton, path: IndexedPath, budget: Budget) -> list[int] | None:
    fits, ahead, positions = path.fits, path.ahead, path.positions
    if automaton.start.bounds.required & ~ahead[0]:
        return None
    longest: dict[State, int] = {}
    best_length = -1
    best: Trail = None
    arrivals = count(1)
    queue: list[tuple[int, int, int, State, Trail]] = [(0, 0, 0, automaton.start, None)]
    while queue:
        start, negated_length, _, state, trail = heappop(queue)
        length = -negated_length
        if state.shuffle:
            state = automaton.without_hopeless_items(state, ahead[start])
        known = longest.get(state, -1)
        if length <= known or length + state.bounds.longest <= best_length:
            continue
        longest[state] = length
        if state is automaton.end:
            best_length, best = length, trail
        edges = state.edges or automaton.expand(state)
        work = 1 + len(edges) * (_BUILDING_COST if known < 0 else 1)
        if state.shuffle and state.shuffle.only_slots:
            edges = _earliest(edges, path, start)
        elif state.optional_slot and start < len(fits):
            # Passing over a call that nothing later could take gains nothing.
            call = fits[start]
            if call & state.optional_slot and not call & edges[1].target.bounds.possible:
                edges = edges[:1]
        for run, target, _ in edges:
            position = start
            for slot in run:
                fitting = positions[slot]
                rank = bisect_left(fitting, position)
                if rank == len(fitting):
                    break
                position = fitting[rank] + 1
            else:
                if not target.bounds.required & ~ahead[position]:
                    arrival = (position, -length - len(run), next(arrivals), target, (run, trail))
                    heappush(queue, arrival)
                    work += 1
            work += len(run) >> 2
        budget.spend(work)
    return None if best_length < 0 else _unwind(best)


def _earliest(edges: list[Edge], path: IndexedPath, start: int) -> list[Edge]:
    """Keep the edges of the first call that fits. Among single steps with no gaps, that is safe."""
    firsts = {}
    for run, _, marks in edges:
        if marks & path.ahead[start]:
            fitting = path.positions[run[0]]
            firsts[marks] = fitting[bisect_left(fitting, start)]
    first = min(firsts.values(), default=-1)
    return [edge for edge in edges if not edge.marks or firsts.get(edge.marks) == first]


def _unwind(trail: Trail) -> list[int]:
    runs = []
    while trail:
        run, trail = trail
        runs.append(run)
    return [slot for run in reversed(runs) for slot in run]


def earliest_positions(slots: list[int], path: IndexedPath) -> list[int | None]:
    """Return the position of the call that each slot of an in-order variant takes."""
    taken: list[int | None] = []
    position = -1
    for slot in slots:
        fitting = path.positions[slot]
        position = fitting[bisect_left(fitting, position + 1)]
        taken.append(position)
    return taken
