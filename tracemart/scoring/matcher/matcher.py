"""Score paths against a reference: `Matcher`, `match_trajectory` and `assert_trajectory`."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Literal

from ..reference import Call, InvalidReference, Reference, compile_document
from ..reference.errors import describe, suggest
from ..reference.steps import split_label
from .alignment import Alignment
from .automaton import Automaton
from .bags import Block, as_block
from .budget import DEFAULT_LIMITS, Budget, MatchTooHard, SearchLimits
from .closest import closest_variant
from .in_order import earliest_positions, longest_in_order
from .outlines import Unlistable
from .path import IndexedPath, PathIndexer
from .plan import UNBOUNDED, Plan
from .result import AlignedStep, RawMatch, RawStep, TrajectoryMatch
from .shortlist import Shortlist
from .unordered import best_scores

MAX_PATH_LENGTH = 200_000

_MAX_KEPT_STATES = 30_000
# Short loops always count their rounds, so that most references need one automaton.
_LEAST_HORIZON = 8
_FAILURES = {
    "exact": "The path is not exactly a variant of the reference.",
    "in_order": "The path doesn't hold the reference's steps in order.",
    "any_order": "The path doesn't hold all of the reference's steps.",
}

ReferenceLike = Sequence[object] | Mapping[str, object]


@lru_cache(maxsize=4096)
def _label_of(step: str) -> str:
    return "{}: {}".format(*split_label(step))


class Matcher:
    """A reference, prepared once for matching any number of paths."""

    def __init__(self, reference: Reference, limits: SearchLimits = DEFAULT_LIMITS) -> None:
        self.reference = reference
        self._limits = limits
        self._plan = Plan(reference.tree)
        self._indexer = PathIndexer(self._plan)
        self._labels = [steps[0].label for steps in self._plan.slots]
        self._choice_slots = {slot for slot, steps in enumerate(self._plan.slots) if steps[1:]}
        self._horizons = sorted(self._plan.loop_maximums | {UNBOUNDED})
        self._automata: dict[int, Automaton] = {}

    def match(self, path: Sequence[str | Call]) -> TrajectoryMatch:
        """Score a path against its best variant. Raise MatchTooHard rather than approximate."""
        raw = self.match_raw(path)
        return TrajectoryMatch(*raw[:-1], tuple(map(AlignedStep._make, raw.alignment)))

    def match_raw(self, path: Sequence[str | Call]) -> RawMatch:
        """Return what `match` does as plain tuples, for a caller that only passes it on."""
        if len(path) > MAX_PATH_LENGTH:
            raise MatchTooHard(
                f"The path has {len(path):,} steps, and the most is {MAX_PATH_LENGTH:,}. "
                "List fewer kinds in 'extract_types'."
            )
        budget = Budget(self._limits.work_per_path + self._limits.work_per_call * len(path))
        labels = [_label_of(call if isinstance(call, str) else call.step) for call in path]
        fits = self._indexer.fits(labels, path, budget)
        alignment = self._from_shortlist(fits) or self._search(fits, budget)

        variant = self._variant(alignment, path)
        calls, steps = len(path), len(variant)
        matched = steps - alignment.taken.count(None)
        any_order = matched == steps
        in_order = any_order and not alignment.displaced
        exact = in_order and steps == calls
        precision = matched / calls if calls else float(not steps)
        recall = matched / steps if steps else 1.0
        f1 = 2 * matched / (calls + steps) if calls or steps else 1.0
        rows = self._diff(alignment, variant, labels, path, fits)
        return RawMatch(exact, in_order, any_order, precision, recall, f1, matched, variant, rows)

    def _from_shortlist(self, fits: list[int]) -> Alignment | None:
        try:
            return self._shortlist.best(fits) if self._shortlist else None
        except Unlistable:
            return None

    def _search(self, fits: list[int], budget: Budget) -> Alignment:
        budget.spend(sum(map(int.bit_count, fits)) // 4)
        path = IndexedPath(fits, len(self._plan.slots))
        slots = longest_in_order(self._automaton(len(fits)), path, budget)
        if slots is not None:
            return Alignment(slots, earliest_positions(slots, path))
        optimum = best_scores(self._block, path, budget)
        return closest_variant(self._automaton(optimum.length), path, optimum, budget, self._limits)

    @cached_property
    def _shortlist(self) -> Shortlist | None:
        try:
            return Shortlist(self._plan) if self._limits.use_shortlist else None
        except Unlistable:
            return None

    @cached_property
    def _block(self) -> Block:
        return as_block(self._plan.root)

    def _automaton(self, length: int) -> Automaton:
        horizon = self._horizons[bisect_left(self._horizons, max(length, _LEAST_HORIZON))]
        automaton = self._automata.get(horizon)
        if automaton is None or len(automaton) > _MAX_KEPT_STATES:
            automaton = self._automata[horizon] = Automaton(self._plan.root, horizon)
        return automaton

    def _variant(self, alignment: Alignment, path: Sequence[str | Call]) -> tuple[str, ...]:
        """Return the variant's labels. A slot for a choice gives its first step that fits."""
        labels = list(map(self._labels.__getitem__, alignment.slots))
        if self._choice_slots:
            for index, (slot, position) in enumerate(zip(*alignment[:2], strict=True)):
                if slot in self._choice_slots and position is not None:
                    labels[index] = self._indexer.first_step(slot, path[position]).label
        return tuple(labels)

    def _diff(
        self,
        alignment: Alignment,
        variant: tuple[str, ...],
        labels: list[str],
        path: Sequence[str | Call],
        fits: list[int],
    ) -> list[RawStep]:
        """Return the diff in the path's order. A missing step follows the match before it."""
        slots, taken, displaced = alignment
        displaced_at = {taken[index]: index for index in displaced}
        rows: list[RawStep] = []

        def add_calls(start: int, end: int) -> None:
            for position in range(start, end):
                actual, step = labels[position], displaced_at.get(position)
                if step is None:
                    rows.append(("extra", position, None, None, actual, None))
                else:
                    rows.append(("out_of_order", position, step, variant[step], actual, True))

        shown = 0
        called: dict[int, bool] = {}
        for index, position in enumerate(taken):
            if position is None:
                slot = slots[index]
                if slot not in called:
                    called[slot] = self._is_called(slot, path, fits)
                rows.append(("missing", None, index, variant[index], None, called[slot]))
            elif index not in displaced:
                if shown < position:
                    add_calls(shown, position)
                rows.append(("matched", position, index, variant[index], labels[position], True))
                shown = position + 1
        if shown < len(labels):
            add_calls(shown, len(labels))
        return rows

    def _is_called(self, slot: int, path: Sequence[str | Call], fits: list[int]) -> bool:
        mask = 1 << slot
        if slot not in self._choice_slots:
            return any(map(mask.__and__, fits))
        step = self._plan.slots[slot][0]
        return any(step.matches(call) for call, sort in zip(path, fits, strict=True) if sort & mask)


def match_trajectory(path: Sequence[str | Call], reference: ReferenceLike) -> TrajectoryMatch:
    """Score a path of steps such as "Tool: search".

    The reference is a list in the structured form, or the mapping that a reference file holds. A
    mapping's `extract_types` filter the path too. Raises TracemartError for a reference that is
    invalid, or too hard to match exactly.
    """
    if isinstance(path, str):
        raise TypeError("The path must be a list of steps, such as ['Tool: search'].")
    kinds = [_kind_of(call) for call in path]
    if not isinstance(reference, Mapping):
        return Matcher(Reference.from_list(reference)).match(path)
    document = compile_document(reference)
    if document.default is None:
        message = "There are only 'tasks' here. Pass one task's list as the reference."
        raise InvalidReference((), message)
    kept = [call for call, kind in zip(path, kinds, strict=True) if kind in document.extract_types]
    return Matcher(document.default).match(kept)


def assert_trajectory(
    path: Sequence[str | Call],
    reference: ReferenceLike,
    mode: Literal["exact", "in_order", "any_order"] = "exact",
) -> None:
    """Raise an AssertionError that holds the diff, unless the path matches in this mode."""
    __tracebackhide__ = True  # pytest then points at the caller
    if mode not in _FAILURES:
        raise ValueError(f"Unknown mode {describe(mode)}. {suggest(mode, _FAILURES)}")
    match = match_trajectory(path, reference)
    if not getattr(match, f"{mode}_match"):
        raise AssertionError(f"{_FAILURES[mode]}\n{match.explain()}")


def _kind_of(call: object) -> str:
    text = call.step if isinstance(call, Call) else call
    if not isinstance(text, str) or ":" not in text:
        raise ValueError(
            f"The path holds {describe(text)}, which is not a step. Write its kind and its name, "
            "as in 'Tool: search' or Call('Tool: search', {'query': 'Oslo'})."
        )
    return split_label(text)[0]
