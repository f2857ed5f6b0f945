"""The metrics by their definition: list every variant, score each. Shares no code with the matcher.

Here a step is (name pattern, arguments, mode) and a call is (name, arguments); all are tools.
"""

import json
from fnmatch import fnmatchcase
from fractions import Fraction
from functools import cache, lru_cache
from itertools import permutations, product


class TooMany(Exception):
    """The reference has too many variants to list in a quick test."""


def variants(item, extra_rounds, limit=400):
    """An unbounded repeat gets `extra_rounds` beyond its minimum."""

    def capped(found):
        if len(found) > limit:
            raise TooMany
        return found

    def joined(sets):
        found = {()}
        for options in sets:
            found = capped({head + tail for head in found for tail in options})
        return found

    def union(sets):
        found = set()
        for options in sets:
            found = capped(found | options)
        return found

    def expand(item):
        if isinstance(item, str):
            return {((item.removeprefix("Tool: "), "{}", "subset"),)}
        if isinstance(item, list):
            return joined(map(expand, item))
        if "step" in item:
            name = item["step"].removeprefix("Tool: ")
            return {((name, json.dumps(item["args"]), item.get("match", "subset")),)}
        if "optional" in item:
            return expand(item["optional"]) | {()}
        if "one_of" in item:
            return union(map(expand, item["one_of"]))
        if "repeat" in item:
            least = item.get("min", 1)
            body = expand(item["repeat"])
            rounds = range(least, item.get("max", least + extra_rounds) + 1)
            return union(joined([body] * count) for count in rounds)
        if "any_order" in item:
            members = [expand(member) for member in item["any_order"]]
            gaps = item.get("gaps", [item.get("between", [])] * (len(members) - 1))
            between = [*map(expand, gaps), {()}]
            return union(
                joined(part for pair in zip(order, between, strict=False) for part in pair)
                for order in permutations(members)
            )
        call, turn = expand(item["batch"]), expand(item["turn"])
        groupings = item.get("groupings") or compositions(item["count"])
        return union(
            joined(part for size in sizes for part in [turn, *[call] * size]) for sizes in groupings
        )

    return expand(item)


def compositions(total):
    return [
        sizes
        for count in range(1, total + 1)
        for sizes in product(range(1, total + 1), repeat=count)
        if sum(sizes) == total
    ]


@cache
def fits(step, call):
    pattern, expected, mode = step
    if not fnmatchcase(call[0], pattern):
        return False
    wanted, passed = json.loads(expected).items(), json.loads(call[1]).items()
    return {"subset": wanted <= passed, "exact": wanted == passed, "superset": wanted >= passed}[
        mode
    ]


@lru_cache(maxsize=1000)
def maximum_matching(variant, path):
    owner = {}

    def place(index, tried):
        for position, call in enumerate(path):
            if position not in tried and fits(variant[index], call):
                tried.add(position)
                if position not in owner or place(owner[position], tried):
                    owner[position] = index
                    return True
        return False

    return sum(place(index, set()) for index in range(len(variant)))


def common_subsequence(variant, path):
    row = [0] * (len(path) + 1)
    for step in variant:
        above, row = row, [0]
        for position, call in enumerate(path):
            diagonal = above[position] + fits(step, call)
            row.append(max(diagonal, above[position + 1], row[-1]))
    return row[-1]


def score(variant, path):
    """(exact, in order, any order, F1, recall, precision); the best variant has the greatest."""
    if not variant and not path:
        return (True, True, True, 1, 1, 1)
    # Order has no bearing on it, and many variants differ only in order.
    matched = maximum_matching(tuple(sorted(variant)), tuple(path))
    calls = iter(path)
    return (
        len(variant) == len(path) and all(map(fits, variant, path)),
        all(any(fits(step, call) for call in calls) for step in variant),
        matched == len(variant),
        Fraction(2 * matched, len(path) + len(variant)),
        Fraction(matched, len(variant)) if variant else 1,
        Fraction(matched, len(path)) if path else 0,
    )
