"""Index a path by the slots of the plan that each call fits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from operator import or_

from ..reference import Call, Step
from ..reference.arguments import read_arguments
from ..reference.steps import split_label
from .budget import Budget
from .plan import Plan


@lru_cache(maxsize=1024)
def bit_indexes(mask: int) -> tuple[int, ...]:
    return tuple(_bit_indexes(mask))


def _bit_indexes(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


_CACHED_LABELS = 4096


class IndexedPath:
    """An indexed path. `fits[i]` is the mask of slots that call i fits, also called its sort."""

    def __init__(self, fits: list[int], slot_count: int) -> None:
        self.fits = fits
        self.slot_count = slot_count
        # ahead[i] is the mask of slots that call i or a later one fits.
        self.ahead = list(accumulate(reversed(fits), or_, initial=0))[::-1]
        self.positions: list[list[int]] = [[] for _ in range(slot_count)]
        for position, sort in enumerate(fits):
            for slot in bit_indexes(sort):
                self.positions[slot].append(position)

    @cached_property
    def sorts(self) -> Counter[int]:
        return Counter(self.fits)

    @cached_property
    def positions_by_sort(self) -> dict[int, int]:
        masks = dict.fromkeys(self.fits, 0)
        for position, sort in enumerate(self.fits):
            masks[sort] |= 1 << position
        return masks

    @cached_property
    def position_masks(self) -> list[int]:
        """Return, for each slot, the mask of positions whose call fits it."""
        masks = [0] * self.slot_count
        for sort, mask in self.positions_by_sort.items():
            for slot in bit_indexes(sort):
                masks[slot] |= mask
        return masks

    def first_fit(self, slots: int, start: int) -> int:
        """Return the first position from `start` whose call fits one of the slots. One must."""
        while not self.fits[start] & slots:
            start += 1
        return start


class PathIndexer:
    def __init__(self, plan: Plan) -> None:
        self._slots = plan.slots
        self._slots_of: dict[Step, int] = {}
        for slot in bit_indexes(plan.root.bounds.possible):
            for step in plan.slots[slot]:
                self._slots_of[step] = self._slots_of.get(step, 0) | 1 << slot
        self._patterns = [step for step in self._slots_of if step.has_wildcard]
        self._named: dict[tuple[str, str], list[Step]] = {}
        for step in self._slots_of:
            if not step.has_wildcard:
                self._named.setdefault((step.kind, step.name), []).append(step)
        self._reads_arguments = any(step.rule for step in self._slots_of)
        self._look_up = lru_cache(_CACHED_LABELS)(self._candidates)
        self._slots_by_name = lru_cache(_CACHED_LABELS)(lambda label: self._look_up(label)[0])

    def fits(self, labels: list[str], calls: Sequence[str | Call], budget: Budget) -> list[int]:
        """Return, for each call, the mask of slots that it fits."""
        budget.spend(len(set(labels)) * len(self._patterns))
        fits = list(map(self._slots_by_name, labels))
        if self._reads_arguments:
            for position, label in enumerate(labels):
                if constrained := self._look_up(label)[1]:
                    budget.spend(len(constrained))
                    fits[position] |= self._allowing(constrained, calls[position])
        return fits

    def _allowing(self, steps: list[Step], call: str | Call) -> int:
        arguments = read_arguments(call.arguments if isinstance(call, Call) else None)
        slots = 0
        for step in steps:
            if step.rule and step.rule.allows(arguments):
                slots |= self._slots_of[step]
        return slots

    def first_step(self, slot: int, call: str | Call) -> Step:
        """Return the first of a slot's steps that a call fits, given that one does."""
        _, _, named = self._look_up(call if isinstance(call, str) else call.step)
        steps = [step for step in named if self._slots_of[step] >> slot & 1]
        if len(steps) > 1:
            steps.sort(key=self._slots[slot].index)
        return next(step for step in steps if step.rule is None or step.matches(call))

    def _candidates(self, label: str) -> tuple[int, list[Step], list[Step]]:
        """Return the slots that the name alone fits, its steps with a rule, and all its steps."""
        kind, name = split_label(label)
        steps = self._named.get((kind, name), []) + [
            step for step in self._patterns if step.matches_name(kind, name)
        ]
        slots = 0
        for step in steps:
            if step.rule is None:
                slots |= self._slots_of[step]
        return slots, [step for step in steps if step.rule], steps
