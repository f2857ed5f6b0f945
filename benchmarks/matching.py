"""The trajectory matcher beside a plain loop, other tools, and itself on a far wider reference.

As in a build, one new Matcher scores a stream of paths, none of them twice. Slower tools get an
evenly spaced sample of the stream, and are compared with our time on just those paths.
"""

import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from math import factorial
from pathlib import Path
from random import Random
from statistics import fmean
from time import process_time
from typing import Any, NamedTuple, TypeVar

from tracemart.scoring.matcher import Matcher, TrajectoryMatch
from tracemart.scoring.reference import compile_document

from . import workload
from .figures import Figure
from .plain_matcher import PlainMatcher, Scores, variants

PATHS = 20_000
# Contenders take turns this many paths at a time, so that a busy moment slows them alike.
TURN = 200
SAMPLES = {"plain": 1_000, "google_adk": 1_000, "agentevals": 100, "rapidfuzz": 4_000}
WORK = "All trajectory scores for a path, 528 variants"

MORE_CHECKS = [f"Tool: check_{name}" for name in ("bags", "car", "meals", "rail", "seats", "tax")]
WIDE_CHECKS = [*workload.CHECKS, *MORE_CHECKS]
WIDE_VARIANTS = 11 * 2 * factorial(len(WIDE_CHECKS)) * 2 ** (len(WIDE_CHECKS) - 1)

Steps = list[str]
Result = TypeVar("Result")


class Outcome(NamedTuple):
    """What the checks need of a match. Keeping whole ones would burden the garbage collector."""

    scores: Scores
    variant: tuple[str, ...]
    in_order: int
    seconds: float


def measure(peers_python: Path | None) -> Iterator[Figure]:
    """Without the peers' interpreter, their figures are left out."""
    paths = _distinct_paths()
    random = Random(1)
    wide_paths = [_widened(path, random) for path in paths]
    matcher = _matcher(workload.REFERENCE, 528)
    wide_matcher = _matcher(_wide_reference(), WIDE_VARIANTS)
    plain = PlainMatcher(variants())

    ours: list[Outcome] = []
    wide: list[Outcome] = []
    theirs: list[tuple[Scores, float]] = []
    stride = PATHS // SAMPLES["plain"]
    for start in range(0, PATHS, TURN):
        turn = slice(start, start + TURN)
        ours += [_outcome(matcher, path) for path in paths[turn]]
        theirs += [_timed(plain.best, path) for path in paths[turn][::stride]]
        wide += [_outcome(wide_matcher, path) for path in wide_paths[turn]]

    sample = ours[::stride]
    _check("the plain loop", [each.scores for each in sample], [scores for scores, _ in theirs])
    yield _figure(WORK, "a plain loop over the variants", sample, [t for _, t in theirs], 1 / 30)
    if peers_python:
        yield from _beside_peers(peers_python, [plain.as_steps(path) for path in paths], ours)
    _check_wide(wide_paths[::stride], wide[::stride])
    work = f"The same, {WIDE_VARIANTS:,} variants and longer paths"
    yield _figure(work, "our time at 528", wide, [each.seconds for each in ours], 3)


def _beside_peers(python: Path, paths: list[Steps], ours: list[Outcome]) -> Iterator[Figure]:
    """No peer has wildcards, so they get paths in which those are already resolved."""
    listed = variants()

    def run(peer: str) -> tuple[list[Steps], list[Outcome], list[Any], list[float]]:
        stride = PATHS // SAMPLES[peer]
        request = json.dumps({"peer": peer, "variants": listed, "paths": paths[::stride]})
        command = [str(python), "-I", str(Path(__file__).with_name("peers.py"))]
        done = subprocess.run(command, input=request, stdout=subprocess.PIPE, text=True, check=True)
        reply = json.loads(done.stdout)
        return paths[::stride], ours[::stride], reply["results"], reply["seconds"]

    _, sample, results, seconds = run("google_adk")
    _check("Google ADK", [each.scores[1] for each in sample], results)
    yield _figure(WORK, "Google ADK's in-order check", sample, seconds, 1 / 100)

    _, sample, results, seconds = run("agentevals")
    _check("agentevals", [each.scores[2] for each in sample], results)
    yield _figure(WORK, "agentevals' superset check", sample, seconds, 1 / 1000)

    sampled, sample, results, seconds = run("rapidfuzz")
    numbers = {_folded(variant): number for number, variant in enumerate(listed)}
    derived = []
    for path, each, common in zip(sampled, sample, results, strict=True):
        held = [len(v) for v, length in zip(listed, common, strict=True) if length == len(v)]
        derived.append((len(path) in held, bool(held), common[numbers[_folded(each.variant)]]))
    _check("rapidfuzz", [(*each.scores[:2], each.in_order) for each in sample], derived)
    yield _figure(WORK, "rapidfuzz's LCS alone, in C++", sample, seconds, None)


def _distinct_paths() -> list[Steps]:
    random = Random(0)
    paths: dict[tuple[str, ...], Steps] = {}
    while len(paths) < PATHS:
        path = workload.random_path(random, random.choice(workload.MODELS))
        paths[tuple(path)] = path
    return list(paths.values())


def _wide_reference() -> dict[str, object]:
    """The workload's reference with nine checks in any order, where it has three."""
    lists = {
        f"reference_trajectory_{searches}x": [
            *workload.listed(searches)[:-1],
            *MORE_CHECKS,
            "LLM: *",
        ]
        for searches in (3, 4)
    }
    groups = {"pricing": workload.PRICING, "checks": WIDE_CHECKS}
    return {**workload.REFERENCE, **lists, "permutable_tool_groups": groups}


def _widened(path: Steps, random: Random) -> Steps:
    """The path, slips and all, with the further checks shuffled in among its own."""
    llm = next(step for step in path if step.startswith("LLM"))
    steps = path.copy()
    for check in MORE_CHECKS:
        places = [at for at, step in enumerate(steps) if step in WIDE_CHECKS] or [len(steps) - 1]
        at = random.choice([*places, places[-1] + 1])
        added = [check, llm] if random.random() < 0.4 else [check]
        steps[at:at] = added if at in places else added[::-1]
    return steps


def _check_wide(paths: list[Steps], outcomes: list[Outcome]) -> None:
    """These variants can't be listed, so only check that the scores are the chosen variant's."""
    rescored = [
        PlainMatcher([_folded(each.variant)]).best(_folded(path))
        for path, each in zip(paths, outcomes, strict=True)
    ]
    _check("the plain loop over the chosen variant", [each.scores for each in outcomes], rescored)


def _matcher(document: dict[str, Any], variant_count: int) -> Matcher:
    reference = compile_document(document).default
    if reference is None or reference.variant_count != variant_count:
        raise RuntimeError(f"The reference doesn't have {variant_count:,} variants.")
    return Matcher(reference)


def _timed(score: Callable[[Steps], Result], path: Steps) -> tuple[Result, float]:
    start = process_time()
    result = score(path)
    return result, process_time() - start


def _outcome(matcher: Matcher, path: Steps) -> Outcome:
    match, seconds = _timed(matcher.match, path)
    in_order = sum(row.status == "matched" for row in match.alignment)
    return Outcome(_scores(match), match.variant, in_order, seconds)


def _scores(match: TrajectoryMatch) -> Scores:
    verdicts = match.exact_match, match.in_order_match, match.any_order_match
    return (*verdicts, match.f1, match.recall, match.precision)


def _folded(steps: Sequence[str]) -> tuple[str, ...]:
    """Stored variants have their kinds in upper case."""
    return tuple(step.lower() for step in steps)


def _check(peer: str, ours: Sequence[object], theirs: Sequence[object]) -> None:
    for number, (one, other) in enumerate(zip(ours, theirs, strict=True)):
        if one != other:
            raise RuntimeError(
                f"On sampled path {number}, {peer} gives {other}, and we give {one}."
            )


def _figure(
    work: str, beside: str, ours: list[Outcome], theirs: list[float], at_most: float | None
) -> Figure:
    mean = fmean(each.seconds for each in ours)
    return Figure(work, beside, 1000 * mean, 1000 * fmean(theirs), "ms", at_most)
