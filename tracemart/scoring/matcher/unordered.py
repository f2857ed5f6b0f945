"""Find the best scores when no variant is in order, so that only counts of slots matter.

With m steps matched and d missing, a path of n calls has F1 = 2m / (n + m + d). The search makes
the plan's choices one after another. It settles a slot into m and d as soon as no later choice
can affect it, and of two partial scores with equal unsettled counts drops one that is better in
neither.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .bags import Block, Fork, Rounds, decided_parts, write_variant
from .budget import Budget
from .overlaps import Overlaps
from .pairing import Pairing
from .path import IndexedPath

Decisions = tuple[int, "Decisions"] | None


class PartialScore(NamedTuple):
    missing: int
    matched: int
    counts: tuple[int, ...]
    decisions: Decisions


Scores = list[PartialScore]
# For each state of the counts, the best (missing, matched) so far, rising in both.
Records = dict[tuple[int, ...], list[tuple[int, int]]]


@dataclass(frozen=True)
class Optimum:
    matched: int
    length: int
    _block: Block
    _decisions: Decisions

    def variant(self, path: IndexedPath, budget: Budget) -> list[int]:
        """Return one variant with these scores, in the order the reference is written."""
        required: Counter[int] = Counter()
        offered: Counter[int] = Counter()
        for part in decided_parts(self._block, self._replay()):
            for slot, count, spare in part.bag:
                required[slot] += count
                offered[slot] += spare
        pairing = Pairing(path.sorts, budget)
        for slot, count in required.items():
            pairing.add(slot, count)
        spares = Counter({slot: pairing.add(slot, count) for slot, count in offered.items()})
        return list(write_variant(self._block, self._replay(), spares))

    def _replay(self) -> Iterator[int]:
        made = []
        decisions = self._decisions
        while decisions:
            decision, decisions = decisions
            made.append(decision)
        return reversed(made)


def best_scores(block: Block, path: IndexedPath, budget: Budget) -> Optimum:
    start = PartialScore(0, 0, (0,) * (2 * path.slot_count), None)
    search = _Search(path, budget)
    best, *others = search.keep_best(search.block(block, [start], block.slots, 0), {})
    # Fewest missing comes first. With none it wins outright; on equal F1 it has the best recall.
    calls = len(path.fits)
    if best.missing:
        for score in others:
            if score.matched * (calls + best.missing) > best.matched * (calls + score.missing):
                best = score
    return Optimum(best.matched, best.matched + best.missing, block, best.decisions)


class _Search:
    """The search. `before` masks the slots that may come from here on, `after` those beyond."""

    def __init__(self, path: IndexedPath, budget: Budget) -> None:
        self._overlaps = Overlaps(path, budget)
        self._budget = budget
        self._copying_cost = 2 + path.slot_count // 16

    def block(
        self, block: Block, scores: Scores, before: int, after: int, decision: int | None = None
    ) -> Scores:
        ahead = block.slots_from
        scores = self._advance(scores, block, before, ahead[0] | after, decision)
        for index, choice in enumerate(block.choices):
            masks = ahead[index] | after, ahead[index + 1] | after
            if isinstance(choice, Fork):
                scores = self._fork(choice, scores, *masks)
            else:
                scores = self._rounds(choice, scores, *masks)
            scores = self.keep_best(scores, {})
        return scores

    def _fork(self, fork: Fork, scores: Scores, before: int, after: int) -> Scores:
        return [
            score
            for index, option in enumerate(fork.options)
            for score in self.block(option, scores, before, after, index)
        ]

    def _rounds(self, rounds: Rounds, scores: Scores, before: int, after: int) -> Scores:
        for _ in range(rounds.least):
            scores = self.block(rounds.body, scores, before, before, 1)
        # Counts stop at the calls that fit, so in the end a further round improves on nothing.
        records: Records = {}
        finished = scores = self.keep_best(scores, records)
        for _ in range(rounds.most - rounds.least):
            scores = self.keep_best(self.block(rounds.body, scores, before, before, 1), records)
            if not scores:
                break
            finished += scores
        return self._advance(finished, _NO_SLOTS, before, after, 0)

    def _advance(
        self, scores: Scores, block: Block, before: int, after: int, decision: int | None
    ) -> Scores:
        ready = self._overlaps.ready(before, after) if before != after else []
        cost = self._copying_cost + (len(block.bag) + len(ready)) // 2
        self._budget.spend(2 + len(scores) * cost)
        advanced = []
        for missing, matched, frozen, decisions in scores:
            counts = list(frozen)
            missing += self._overlaps.add(counts, block.bag)
            lost, found = self._overlaps.settle(counts, ready)
            made = decisions if decision is None else (decision, decisions)
            advanced.append(PartialScore(missing + lost, matched + found, tuple(counts), made))
        return advanced

    def keep_best(self, scores: Scores, records: Records) -> Scores:
        """Return the scores that no other one, and nothing on record, is at least as good as."""
        self._budget.spend(len(scores) * self._copying_cost)
        kept = []
        for score in sorted(scores, key=lambda score: (score[0], -score[1])):
            missing, matched, counts, _ = score
            rivals = records.setdefault(counts, [])
            start = end = bisect_left(rivals, (missing + 1, 0))
            if start and rivals[start - 1][1] >= matched:
                continue
            while end < len(rivals) and rivals[end][1] <= matched:
                end += 1
            rivals[start:end] = [(missing, matched)]
            kept.append(score)
        return kept


_NO_SLOTS = Block(())
