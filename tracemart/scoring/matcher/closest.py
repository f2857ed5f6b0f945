"""Among the variants with the best scores, find one that keeps most calls in order.

The scores are settled by now. This only picks the variant to show, so a search that would be
long is given up for a simpler one.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache

from .alignment import Alignment, complete
from .automaton import Automaton, Edge, Run, State
from .budget import Budget, MatchTooHard
from .path import IndexedPath, members
from .subsequence import START, Trace, combine, extend, trace_of, unwind
from .unordered import Optimum

# Takes the slot counts so far over an edge; None rules the edge out.
Counting = Callable[[int, Run, State], int | None]

MAX_ITEMS_TRIED_IN_EVERY_ORDER = 6
_SEARCH_BUDGET = 400_000
_EXHAUSTIVE_BUDGET = 40_000


def closest_variant(
    automaton: Automaton, path: IndexedPath, optimum: Optimum, budget: Budget
) -> Alignment:
    masks = path.position_masks

    def first_tied(traces: list[Trace], spending: Budget) -> Alignment | None:
        for trace in traces:
            alignment = complete(*unwind(trace, masks), path, optimum.matched, spending)
            if alignment:
                return alignment
        return None

    def search(counting: Counting | None, units: int) -> tuple[list[Trace], Alignment | None]:
        spending = Budget(units)
        try:
            traces = _search(automaton, path, optimum.length, counting, spending)
            return traces, first_tied(traces, spending)
        except MatchTooHard:
            return [], None

    # Nearly always, the closest of all variants of the right length is one of the best.
    closest, found = search(None, _SEARCH_BUDGET)
    if found:
        return found

    slots = optimum.variant(path, budget)
    width = optimum.length.bit_length()
    traces, found = search(_counting_towards(slots, width), _SEARCH_BUDGET)
    if found and closest and _common(traces[0]) == _common(closest[0]):
        return found
    _, exhaustive = search(_counting_all(width), _EXHAUSTIVE_BUDGET)
    if best := exhaustive or found:
        return best
    budget.spend(len(slots) * (1 + len(path.fits) // 4000))
    as_written = first_tied([trace_of(slots, masks)], budget)
    assert as_written is not None
    return as_written


def _common(trace: Trace) -> int:
    return trace[0].bit_count()


def _counting_all(width: int) -> Counting:
    """Keep variants apart by their count of each slot, packed `width` bits to a slot."""
    return lambda counts, run, _: counts + sum(1 << slot * width for slot in run)


def _counting_towards(slots: list[int], width: int) -> Counting:
    """Allow only variants that hold the same slots as this one."""
    wanted = Counter(slots)
    field = (1 << width) - 1
    goal = sum(count << slot * width for slot, count in wanted.items())
    fields_of = cache(lambda mask: sum(field << slot * width for slot in members(mask)))

    def count(counts: int, run: Run, target: State) -> int | None:
        for slot in run:
            if counts >> slot * width & field == wanted[slot]:
                return None
            counts += 1 << slot * width
        return None if (counts ^ goal) & ~fields_of(target.outlook.possible) else counts

    return count


def _search(
    automaton: Automaton, path: IndexedPath, length: int, counting: Counting | None, budget: Budget
) -> list[Trace]:
    """The traces of the variants of this length, closest first. Walks that meet are combined."""
    masks = path.position_masks
    row_cost = 1 + len(path.fits) // 2000
    if counting:
        row_cost += path.slot_count // 100
    # By the number of steps still to come.
    waiting: dict[int, dict[tuple[State, int], Trace]] = {length: {(automaton.start, 0): START}}
    traces: dict[tuple[State, int], Trace] = {}
    while waiting:
        to_come = max(waiting)
        traces = waiting[to_come]
        queue = list(traces)
        for key in queue:
            state, counts = key
            trace = traces[key]
            edges = state.edges or automaton.expand(state)
            work = 1 + len(edges)
            if state.shuffle and len(state.shuffle.items) > MAX_ITEMS_TRIED_IN_EVERY_ORDER:
                edges = _likely(edges, trace[0], path)
            for run, target, _ in edges:
                rest = to_come - len(run)
                if not target.outlook.shortest <= rest <= target.outlook.longest:
                    continue
                counted = counting(counts, run, target) if counting else 0
                if counted is None:
                    continue
                arrived = extend(trace, run, masks) if run else trace
                there = waiting.setdefault(rest, {})
                place = (target, counted)
                work += 2 + len(run) // 4
                if known := there.get(place):
                    work += (known[0] ^ arrived[0]).bit_count() // 2
                    arrived = combine(known, arrived)
                if arrived is not known:
                    there[place] = arrived
                    if not run:
                        queue.append(place)
            budget.spend(work * row_cost)
        del waiting[to_come]
    ended = [trace for (state, _), trace in traces.items() if state is automaton.end]
    return sorted(ended, key=_common, reverse=True)


def _likely(edges: list[Edge], row: int, path: IndexedPath) -> list[Edge]:
    """Of a large shuffle's items: the one that the path calls next, and one that it doesn't."""
    marks = 0
    for edge in edges:
        marks |= edge.marks
    start = _resume_at(row, marks, path)
    ahead = path.ahead[start]
    called = path.fits[path.first_fit(marks, start)] if marks & ahead else 0
    passed = [edge for edge in edges if edge.marks and not edge.marks & ahead]
    uncalled = max(passed, key=lambda edge: bool(edge.marks & path.ahead[0]), default=None)
    return [edge for edge in edges if edge is uncalled or edge.marks & called or not edge.marks]


def _resume_at(row: int, marks: int, path: IndexedPath) -> int:
    """Where the variant so far ends in the path, ignoring stray matches beyond the items."""
    best = row.bit_length()
    most = (marks & path.ahead[best]).bit_count()
    given_up = 0
    while row and (marks & path.ahead[0]).bit_count() - given_up > most:
        row ^= 1 << row.bit_length() - 1
        given_up += 1
        gained = (marks & path.ahead[row.bit_length()]).bit_count() - given_up
        if gained >= most:
            best, most = row.bit_length(), gained
    return best
