"""The plan as an automaton whose walks are its variants, built only as far as searches go."""

from collections.abc import Hashable
from itertools import accumulate
from typing import NamedTuple

from .plan import NOTHING, UNBOUNDED, Bounds, Choice, Loop, Part, Shuffle, Slot, parts_of, total

Run = tuple[int, ...]


class Edge(NamedTuple):
    run: Run
    target: "State"
    # For an edge that places an item of a shuffle, that item's marks.
    marks: int = 0


class State:
    """A point where variants branch or join.

    In a loop, `done` counts the rounds so far. In a shuffle it counts the places filled, and
    `left` lists the items still to place. `after` is where the part leads.
    """

    __slots__ = ("after", "bounds", "done", "edges", "left", "optional_slot", "part", "shuffle")

    def __init__(
        self, part: Part, after: "State | None", bounds: Bounds, done: int = 0, left: Run = ()
    ) -> None:
        self.part = part
        self.shuffle = part if isinstance(part, Shuffle) else None
        # Where one more of a single slot may come, its mask; the edges take it, then pass it.
        is_optional = isinstance(part, Loop) and isinstance(part.body, Slot) and done >= part.least
        self.optional_slot = part.bounds.possible if is_optional else 0
        self.after = after
        self.bounds = bounds
        self.done = done
        self.left = left
        self.edges: list[Edge] | None = None


class Automaton:
    """The states for variants of up to `horizon` steps. A loop that long is taken as unbounded."""

    def __init__(self, root: Part, horizon: int) -> None:
        self._horizon = horizon
        self._states: dict[Hashable, State] = {}
        self.end = State(NOTHING, None, Bounds())
        self.end.edges = []
        self.start = self._join(self._enter(root, self.end), root.bounds)

    def __len__(self) -> int:
        return len(self._states)

    def expand(self, state: State) -> list[Edge]:
        part, after = state.part, state.after
        if state.edges is None:
            assert after is not None
            if isinstance(part, Choice):
                state.edges = [self._enter(option, after) for option in part.options]
            elif isinstance(part, Loop):
                state.edges = self._loop_edges(part, state.done, after)
            else:
                assert isinstance(part, Shuffle)
                state.edges = self._shuffle_edges(part, state, after)
        return state.edges

    def without_hopeless_items(self, state: State, slots_ahead: int) -> State:
        """Forget omittable items that no later call fits, so that more walks meet."""
        shuffle, after = state.shuffle, state.after
        assert shuffle is not None and after is not None
        items = shuffle.items
        left = tuple(
            index
            for index in state.left
            if not items[index].omittable or items[index].part.bounds.possible & slots_ahead
        )
        if left == state.left:
            return state
        bounds = self._shuffle_tail(shuffle, state.done, after)
        for index in left:
            bounds = bounds.then(_item_bounds(shuffle, index))
        return self._state(shuffle, after, bounds, state.done, left)

    def _state(
        self, part: Part, after: State, bounds: Bounds, done: int = 0, left: Run = ()
    ) -> State:
        key = (part, after, done, left)
        return self._states.get(key) or self._states.setdefault(
            key, State(part, after, bounds, done, left)
        )

    def _join(self, edge: Edge, bounds: Bounds) -> State:
        """Return a state where walks meet before they take `edge`."""
        if not edge.run:
            return edge.target
        state = State(NOTHING, None, bounds)
        state.edges = [edge]
        return self._states.setdefault(edge, state)

    def _enter(self, whole: Part, after: State) -> Edge:
        run: list[int] = []
        bounds = after.bounds
        for part in reversed(parts_of(whole)):
            if isinstance(part, Slot):
                run.append(part.index)
                bounds = part.bounds.then(bounds)
                continue
            after = self._join(Edge(tuple(reversed(run)), after), bounds)
            run = []
            bounds = part.bounds.then(bounds)
            left = tuple(range(len(part.items))) if isinstance(part, Shuffle) else ()
            after = self._state(part, after, bounds, 0, left)
        return Edge(tuple(reversed(run)), after)

    def _loop_edges(self, loop: Loop, done: int, after: State) -> list[Edge]:
        following = after
        if done + 1 < loop.most:
            counted = min(done + 1, loop.least) if loop.most >= self._horizon else done + 1
            most = UNBOUNDED if loop.most >= self._horizon else loop.most - counted
            rest = loop.body.bounds.times(max(loop.least - counted, 0), most)
            following = self._state(loop, after, rest.then(after.bounds), counted)
        again = self._enter(loop.body, following)
        return [again, Edge((), after)] if done >= loop.least else [again]

    def _shuffle_edges(self, shuffle: Shuffle, state: State, after: State) -> list[Edge]:
        left = state.left
        # Without gaps a blank place leaves no trace, so places need no counting.
        done = state.done + 1 if shuffle.gaps else 0
        gap = shuffle.gaps[state.done] if shuffle.gaps else NOTHING
        required = sum(not shuffle.items[index].omittable for index in left)
        has_room = not shuffle.gaps or len(shuffle.gaps) - state.done > required

        def onward(remaining: Run, bounds: Bounds) -> State:
            if done == len(shuffle.gaps) if shuffle.gaps else not remaining:
                return after
            following = self._state(shuffle, after, bounds, done, remaining)
            return self._join(self._enter(gap, following), gap.bounds.then(bounds))

        item_bounds = [_item_bounds(shuffle, index) for index in left]
        tail = self._shuffle_tail(shuffle, done, after)
        before = list(accumulate(item_bounds, Bounds.then, initial=tail))
        behind = list(accumulate(reversed(item_bounds), Bounds.then, initial=Bounds()))[::-1]
        edges = []
        placed = set()
        for rank, index in enumerate(left):
            item = shuffle.items[index]
            if item in placed or (item.omittable and not has_room):
                continue
            placed.add(item)
            target = onward(left[:rank] + left[rank + 1 :], before[rank].then(behind[rank + 1]))
            run, target, _ = self._enter(item.part, target)
            edges.append(Edge(run, target, item.marks))
        if shuffle.gaps and has_room:
            edges.append(Edge((), onward(left, before[-1])))
        elif not shuffle.gaps and not required:
            edges.append(Edge((), after))
        return edges

    @staticmethod
    def _shuffle_tail(shuffle: Shuffle, done: int, after: State) -> Bounds:
        return total(shuffle.gaps[done:]).then(after.bounds)


def _item_bounds(shuffle: Shuffle, index: int) -> Bounds:
    item = shuffle.items[index]
    return item.part.bounds.times(0, 1) if item.omittable else item.part.bounds
