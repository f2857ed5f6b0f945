"""Longest common subsequences of variants and a path, one bit per call.

A row describes a variant so far. Bit i is set when the first i + 1 calls have a longer common
subsequence with it than the first i calls do. The update is Allison and Dix's bit-string one.
"""

from collections.abc import Sequence

from .automaton import Run

# A row with its origin: a run that extends one trace, or the better parts of two traces.
Trace = tuple[int, Run, "Trace | None", "Trace | None"]
START: Trace = (0, (), None, None)

# Rows are kept only between runs, which bounds the memory for a long variant.
_RUN_LENGTH = 256


def extend(trace: Trace, run: Run, position_masks: Sequence[int]) -> Trace:
    row = trace[0]
    for slot in run:
        either = row | position_masks[slot]
        row = either & ((either - (row << 1 | 1)) ^ either)
    return (row, run, trace, None)


def combine(first: Trace, second: Trace) -> Trace:
    """Return the trace that is, for every start of the path, the better of the two."""
    one, other = first[0], second[0]
    row = one & other
    differing = one ^ other
    lead = 0
    while differing:
        bit = differing & -differing
        differing ^= bit
        step = 1 if bit & one else -1
        if lead * step >= 0:
            row |= bit
        lead += step
    if row == one:
        return first
    return second if row == other else (row, (), first, second)


def trace_of(slots: Sequence[int], position_masks: Sequence[int]) -> Trace:
    trace = START
    for start in range(0, len(slots), _RUN_LENGTH):
        trace = extend(trace, tuple(slots[start : start + _RUN_LENGTH]), position_masks)
    return trace


def tracing_cost(slots: int, calls: int) -> int:
    return slots * (1 + calls // 4000)


def unwind(trace: Trace, position_masks: Sequence[int]) -> tuple[list[int], list[int | None]]:
    """Return a variant with the trace's longest common subsequence, and each slot's call in it."""
    slots: list[int] = []
    taken: list[int | None] = []
    # The calls still to explain, and how many of them are in the subsequence.
    window = (1 << trace[0].bit_length()) - 1
    common = trace[0].bit_count()
    while True:
        _, run, first, second = trace
        if first is None:
            return slots[::-1], taken[::-1]
        if second is not None:
            trace = first if (first[0] & window).bit_count() == common else second
            continue
        row = first[0]
        rows = []
        for slot in run:
            rows.append(row)
            either = row | position_masks[slot]
            row = either & ((either - (row << 1 | 1)) ^ either)
        for previous in reversed(rows):
            if (previous & window).bit_count() == common:
                taken.append(None)
            else:
                position = (row & window).bit_length() - 1
                taken.append(position)
                window = (1 << position) - 1
                common -= 1
            row = previous
        slots += reversed(run)
        trace = first
