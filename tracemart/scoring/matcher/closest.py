"""Among the variants with the best scores, find one that keeps most calls in order.

The scores are settled by now. This only picks the variant to show, so a search that would be
long is given up for a simpler one.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache

from .alignment import Alignment, complete_alignment
from .automaton import Automaton, Edge, Run, State
from .budget import Budget, MatchTooHard, SearchLimits
from .path import IndexedPath, bit_indexes
from .subsequence import START, Trace, combine, extend, trace_of, tracing_cost, unwind
from .unordered import Optimum

# Takes the slot counts so far over an edge; None rules the edge out.
Counting = Callable[[int, Run, State], int | None]

_EXHAUSTIVE_BUDGET = 40_000


def closest_variant(
    automaton: Automaton, path: IndexedPath, optimum: Optimum, budget: Budget, limits: SearchLimits
) -> Alignment:
    masks = path.position_masks
    best: Alignment | None = None
    most_in_order = -1

    def consider(trace: Trace, spending: Budget) -> None:
        nonlocal best, most_in_order
        if _common_length(trace) > most_in_order:
            tied = complete_alignment(*unwind(trace, masks), path, optimum.matched, spending)
            if tied and optimum.matched - len(tied.displaced) > most_in_order:
                best, most_in_order = tied, optimum.matched - len(tied.displaced)

    def search(counting: Counting | None, units: int, most_items: int) -> int | None:
        """Search, and return the longest common subsequence's length, or None on giving up."""
        spending = Budget(units)
        try:
            traces = _search(automaton, path, optimum.length, counting, most_items, spending)
            for trace in traces:
                consider(trace, spending)
        except MatchTooHard:
            return None
        return max(map(_common_length, traces), default=None)

    # Nearly always, the closest of all variants of the right length is one of the best.
    units = min(100_000 + 1_000 * len(path.fits), limits.work_per_tie_break)
    most_items = limits.items_tried_in_every_order
    ceiling = search(None, units, most_items)
    if ceiling is None:
        most_items = 0
        ceiling = search(None, units, most_items)
    if best and most_in_order == ceiling:
        return best

    slots = optimum.variant(path, budget)
    if ceiling is not None:
        width = optimum.length.bit_length()
        search(_counting_towards(slots, width), units, most_items)
        if most_in_order < ceiling:
            search(_counting_all(width), _EXHAUSTIVE_BUDGET, most_items)
    if best is None:
        budget.spend(tracing_cost(len(slots), len(path.fits)))
        consider(trace_of(slots, masks), budget)
    assert best is not None
    return best


def _common_length(trace: Trace) -> int:
    return trace[0].bit_count()


def _counting_all(width: int) -> Counting:
    """Return a counter that keeps variants apart by their slot counts, `width` bits to a slot."""
    return lambda counts, run, _: counts + sum(1 << slot * width for slot in run)


def _counting_towards(slots: list[int], width: int) -> Counting:
    """Return a counter that allows only variants with the same slots as this one."""
    wanted = Counter(slots)
    field = (1 << width) - 1
    goal = sum(count << slot * width for slot, count in wanted.items())
    fields_of = cache(lambda mask: sum(field << slot * width for slot in bit_indexes(mask)))

    def count(counts: int, run: Run, target: State) -> int | None:
        for slot in run:
            if counts >> slot * width & field == wanted[slot]:
                return None
            counts += 1 << slot * width
        return None if (counts ^ goal) & ~fields_of(target.bounds.possible) else counts

    return count


def _search(
    automaton: Automaton,
    path: IndexedPath,
    length: int,
    counting: Counting | None,
    most_items: int,
    budget: Budget,
) -> list[Trace]:
    """Return the traces of this length's variants, closest first. Walks that meet are combined."""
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
            if state.shuffle and len(state.shuffle.items) > most_items:
                edges = _likely_edges(edges, trace[0], path)
            for run, target, _ in edges:
                rest = to_come - len(run)
                if not target.bounds.shortest <= rest <= target.bounds.longest:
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
    return sorted(ended, key=_common_length, reverse=True)


def _likely_edges(edges: list[Edge], row: int, path: IndexedPath) -> list[Edge]:
    """Narrow a large shuffle's items to the one the path calls next, and one that it doesn't."""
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
    """Return where the variant so far ends in the path, ignoring stray matches beyond the items."""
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
