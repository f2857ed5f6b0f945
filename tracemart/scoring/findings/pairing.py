"""Pair a session's calls with the expected ones, to find missing, unexpected and wrong calls."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ..reference.arguments import split_clause
from ..reference.steps import fits
from .arguments import WrongValue, as_json, comparable, wrong_values

# With more unequal pairs of one tool than this, they are paired in order, to keep the cost linear.
_MOST_PAIRS = 2500
_LONGEST_SHOWN = 500


@dataclass
class Difference:
    """A missing action, an unexpected action or a wrong argument.

    `action_number` counts the session's calls from 1. For a missing action it is the call that the
    session moved on to, if there is one.
    """

    cause: str
    step: str
    argument: str | None
    expected: str | None
    actual: str | None
    action_number: int | None


class _Action(NamedTuple):
    """A parsed label. `arguments` is None if it has none. `keys` may limit which count."""

    step: str
    arguments: dict[str, Any] | None = None
    keys: frozenset[str] | None = None
    may_omit: bool = False


def pair_actions(expected_labels: Sequence[str], actual_labels: Sequence[str]) -> list[Difference]:
    """Return how two lists of labels, such as `TOOL: book with {"nights": 2}`, differ."""
    expected, actual = list(map(_action, expected_labels)), list(map(_action, actual_labels))
    partners = _partners(expected, actual)
    differences = [
        Difference("wrong_argument", actual[j].step, value.argument, *_shown_pair(value), j + 1)
        for i, j in sorted(partners.items())
        for value in _wrong_arguments(expected[i], actual[j])
    ]
    wildcards = {action.step for action in expected if "*" in action.step}
    paired = set(partners.values())
    differences += (
        Difference("unexpected_action", action.step, None, None, _shown(action.arguments), j + 1)
        for j, action in enumerate(actual)
        if j not in paired and not any(fits(pattern, action.step) for pattern in wildcards)
    )
    # Going backwards, `following` is the earliest call that a later expected step is paired with.
    missing, following = [], None
    for i, action in reversed(list(enumerate(expected))):
        if i in partners:
            following = min(following or len(actual), partners[i] + 1)
        else:
            wanted = _shown(action.arguments)
            missing.append(Difference("missing_action", action.step, None, wanted, None, following))
    return differences + missing[::-1]


def _partners(expected: list[_Action], actual: list[_Action]) -> dict[int, int]:
    """Map the index of each expected step to that of its call. Equal ones are paired first."""
    equal: dict[tuple[str, str], deque[int]] = defaultdict(deque)
    for j, action in enumerate(actual):
        equal[action.step, as_json(action.arguments)].append(j)
    partners, wanted = {}, defaultdict(list)
    for i, action in enumerate(expected):
        if calls := equal.get((action.step, as_json(action.arguments))):
            partners[i] = calls.popleft()
        else:
            wanted[action.step].append(i)
    free: dict[str, set[int]] = defaultdict(set)
    for (step, _), calls in equal.items():
        free[step].update(calls)
    for step in sorted(wanted, key=lambda step: "*" in step):
        names = [name for name in free if fits(step, name)] if "*" in step else [step]
        left = sorted(j for name in names for j in free[name])
        for i, j in _most_similar_pairs(wanted[step], left, expected, actual):
            partners[i] = j
            free[actual[j].step].remove(j)
    return partners


def _most_similar_pairs(
    steps: list[int], calls: list[int], expected: list[_Action], actual: list[_Action]
) -> Iterator[tuple[int, int]]:
    """Yield pairs by fewest wrong values, and among those the most demanding step first."""
    if not 1 < len(steps) * len(calls) <= _MOST_PAIRS:
        yield from zip(steps, calls, strict=False)
        return
    pairs = sorted(
        (len(_wrong_arguments(expected[i], actual[j])), -len(expected[i].arguments or ()), i, j)
        for i in steps
        for j in calls
    )
    open_steps, open_calls = set(steps), set(calls)
    for *_, i, j in pairs:
        if i in open_steps and j in open_calls:
            open_steps.remove(i)
            open_calls.remove(j)
            yield i, j


def _wrong_arguments(step: _Action, call: _Action) -> list[WrongValue]:
    if step.arguments is None or call.arguments is None:
        return []
    given = {k: v for k, v in call.arguments.items() if step.keys is None or k in step.keys}
    wanted = {k: v for k, v in step.arguments.items() if k in given or not step.may_omit}
    return list(wrong_values(wanted, given))


@lru_cache(maxsize=10_000)
def _action(label: str) -> _Action:
    try:
        step, clause = split_clause(label)
    except ValueError:  # the words are part of a span's name
        return _Action(label)
    if clause is None:
        return _Action(label)
    keys = None if clause.keys is None else frozenset(clause.keys)
    if keys is None and clause.mode == "subset":
        keys = frozenset(clause.values)
    arguments = comparable({k: v for k, v in clause.values.items() if keys is None or k in keys})
    return _Action(step, arguments, keys, may_omit=clause.mode == "superset")


def _shown_pair(value: WrongValue) -> tuple[str | None, str | None]:
    """Format the expected and actual values. Text is quoted only if nothing else differs."""
    sides = value.expected, value.actual
    expected, actual = (_shown(side, quoted=False) for side in sides)
    return (_shown(sides[0]), _shown(sides[1])) if expected == actual else (expected, actual)


def _shown(value: Any, *, quoted: bool = True) -> str | None:
    if value is None or value == {}:
        return None
    text = value if isinstance(value, str) and value and not quoted else as_json(value)
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
