"""The trajectory matcher beside a plain loop, other tools, and itself on harder references.

As in a build, one new Matcher scores a stream of paths, none of them twice, and aligns each with
its variant. Slower contenders get an evenly spaced sample of the stream, and are compared with our
time on just those paths.
"""

import gc
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from math import factorial
from pathlib import Path
from random import Random
from statistics import fmean
from time import process_time
from typing import Any, NamedTuple

import pyarrow as pa

from tracemart.build.udfs.path_matching import match_paths
from tracemart.scoring.matcher import Matcher, RawMatch
from tracemart.scoring.reference import Reference, compile_document

from . import workload
from .figures import Figure
from .plain_matcher import PlainMatcher, Scores, variants

PATHS = 20_000
# Contenders take turns this many paths at a time, so that a busy moment slows them alike.
TURN = 200
# Each gets one path in so many. All divide TURN.
PLAIN_STRIDE = 20
PEER_STRIDES = {"google_adk": 20, "agentevals": 200, "rapidfuzz": 5}
WORK = "All trajectory scores for a path, 528 variants"

MORE_CHECKS = [f"Tool: check_{name}" for name in ("bags", "car", "meals", "rail", "seats", "tax")]
WIDE_CHECKS = [*workload.CHECKS, *MORE_CHECKS]
WIDE_VARIANTS = 11 * 2 * factorial(len(WIDE_CHECKS)) * 2 ** (len(WIDE_CHECKS) - 1)
# No path calls these, so they change no score. They do rule out the matcher's shortlist.
ENDLESS_REPEAT = {"repeat": ["Tool: poll", "Tool: wait"], "min": 0}

Steps = list[str]
# Gives each path's result and CPU seconds.
Scorer = Callable[[list[Steps]], list[tuple[Any, float]]]


class Outcome(NamedTuple):
    """What the checks need of a match. Keeping whole ones would burden the garbage collector."""

    scores: Scores
    variant: tuple[str, ...]
    in_order: int


@dataclass
class Contender:
    score: Scorer
    paths: list[Steps]
    stride: int = 1
    # Both by the path's number in the stream.
    results: dict[int, Any] = field(default_factory=dict)
    seconds: dict[int, float] = field(default_factory=dict)

    def take_turn(self, start: int) -> None:
        numbers = range(start + self.stride // 2, start + TURN, self.stride)
        timed = self.score([self.paths[number] for number in numbers])
        for number, (result, seconds) in zip(numbers, timed, strict=True):
            self.results[number], self.seconds[number] = result, seconds


def measure(peers_python: Path | None) -> Iterator[Figure]:
    """Without the peers' interpreter, their figures are left out."""
    paths = _distinct_paths()
    random = Random(1)
    wide_paths = [_widened(path, random) for path in paths]
    reference = _compiled(workload.REFERENCE, 528)
    wide_reference = _compiled(_wide_reference(), WIDE_VARIANTS)
    plain_matcher = PlainMatcher(variants())

    _clear_caches()
    ours = Contender(_matching(reference), paths)
    plain = Contender(_one_by_one(plain_matcher.best, tuple), paths, PLAIN_STRIDE)
    arrow = Contender(_through_arrow(reference), paths)
    wide = Contender(_matching(wide_reference), wide_paths)
    searched = Contender(_matching(_endless(reference)), paths, PLAIN_STRIDE)
    wide_searched = Contender(_matching(_endless(wide_reference)), wide_paths, PLAIN_STRIDE)
    peers: dict[str, Contender] = {}
    with ExitStack() as running:
        if peers_python:
            # No peer has wildcards, so they get paths in which those are already resolved.
            resolved = [plain_matcher.as_steps(path) for path in paths]
            for name, stride in PEER_STRIDES.items():
                peers[name] = Contender(
                    running.enter_context(_peer(peers_python, name)), resolved, stride
                )
        # Otherwise whoever sets off a full collection pays for walking every contender's input.
        gc.freeze()
        running.callback(gc.unfreeze)
        for start in range(0, PATHS, TURN):
            for contender in (ours, plain, arrow, wide, searched, wide_searched, *peers.values()):
                contender.take_turn(start)

    _check("the plain loop", plain, ours, lambda result, our: result == our.scores)
    yield _figure(WORK, "a plain loop over the variants", ours, plain, 1 / 30)
    if peers:
        yield from _beside_peers(ours, peers)
    _check("the search", wide_searched, wide, lambda result, our: result.scores == our.scores)
    work = f"The same, {WIDE_VARIANTS:,} variants and longer paths"
    yield _figure(work, "our time at 528", wide, ours, 3)

    _check("the search", searched, ours, lambda result, our: result.scores == our.scores)
    work = "The 528 variants and an unbounded repeat, which needs the general search"
    yield _figure(work, "our time at 528", searched, ours, None)
    work = f"The {WIDE_VARIANTS:,} variants and that repeat"
    yield _figure(work, "our time at 528", wide_searched, ours, None)
    _check("the SQL function", arrow, ours, lambda f1, our: f1 == our.scores[3])
    work = "The 528 variants from Arrow to Arrow, as dbt calls it"
    yield _figure(work, "our time at 528", arrow, ours, None)


def _beside_peers(ours: Contender, peers: dict[str, Contender]) -> Iterator[Figure]:
    adk, agentevals, rapidfuzz = (peers[name] for name in PEER_STRIDES)
    _check("Google ADK", adk, ours, lambda in_order, our: in_order == our.scores[1])
    yield _figure(WORK, "Google ADK's in-order check", ours, adk, 1 / 100)
    _check("agentevals", agentevals, ours, lambda superset, our: superset == our.scores[2])
    yield _figure(WORK, "agentevals' superset check", ours, agentevals, 1 / 1000)

    # Stored variants have their kinds in upper case.
    listed = [tuple(map(str.lower, variant)) for variant in variants()]
    numbers = {variant: number for number, variant in enumerate(listed)}

    def agrees(common: list[int], our: Outcome) -> bool:
        in_order = any(len(each) == length for each, length in zip(listed, common, strict=True))
        with_ours = common[numbers[tuple(map(str.lower, our.variant))]]
        return (in_order, with_ours) == (our.scores[1], our.in_order)

    _check("rapidfuzz", rapidfuzz, ours, agrees)
    yield _figure(WORK, "rapidfuzz's LCS alone, in C++", ours, rapidfuzz, None)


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


def _compiled(document: dict[str, Any], variant_count: int) -> Reference:
    reference = compile_document(document).default
    if reference is None or reference.variant_count != variant_count:
        raise RuntimeError(f"The reference doesn't have {variant_count:,} variants.")
    return reference


def _endless(reference: Reference) -> Reference:
    return Reference.from_list([*json.loads(reference.to_json()), ENDLESS_REPEAT])


def _clear_caches() -> None:
    """An earlier benchmark in this process may have filled them."""
    for name, module in list(sys.modules.items()):
        if name.startswith((Matcher.__module__.rpartition(".")[0], match_paths.__module__)):
            for member in vars(module).values():
                if hasattr(member, "cache_clear"):
                    member.cache_clear()


def _one_by_one(score: Callable[[Steps], Any], keep: Callable[[Any], Any]) -> Scorer:
    def timed(path: Steps) -> tuple[Any, float]:
        start = process_time()
        result = score(path)
        seconds = process_time() - start
        return keep(result), seconds

    return lambda paths: list(map(timed, paths))


def _matching(reference: Reference) -> Scorer:
    return _one_by_one(Matcher(reference).match_raw, _outcome)


def _outcome(match: RawMatch) -> Outcome:
    verdicts = match.exact_match, match.in_order_match, match.any_order_match
    in_order = sum(status == "matched" for status, *_ in match.alignment)
    return Outcome((*verdicts, match.f1, match.recall, match.precision), match.variant, in_order)


def _through_arrow(reference: Reference) -> Scorer:
    """A turn is too few rows for the function to hand them to workers."""
    text = reference.to_json()

    def score(paths: list[Steps]) -> list[tuple[Any, float]]:
        columns = [text] * len(paths), paths, [[""] * len(path) for path in paths]
        arrays = [pa.chunked_array([column]) for column in columns]
        start = process_time()
        matches = match_paths(*arrays)
        seconds = process_time() - start
        return [(f1, seconds / len(paths)) for f1 in matches.field("f1").to_pylist()]

    return score


@contextmanager
def _peer(python: Path, name: str) -> Iterator[Scorer]:
    command = [str(python), "-I", str(Path(__file__).with_name("peers.py")), name]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:

        def score(paths: list[Steps]) -> list[tuple[Any, float]]:
            assert peer.stdout
            print(json.dumps(paths), file=peer.stdin, flush=True)
            if not (reply := peer.stdout.readline()):
                raise RuntimeError(f"The {name} peer stopped. Its error is above.")
            return [(result, seconds) for result, seconds in json.loads(reply)]

        print(json.dumps(variants()), file=peer.stdin, flush=True)
        yield score


def _check(
    name: str, other: Contender, ours: Contender, agree: Callable[[Any, Outcome], bool]
) -> None:
    for number, result in other.results.items():
        if not agree(result, our := ours.results[number]):
            raise RuntimeError(f"On path {number}, {name} gives {result}, and we give {our}.")


def _figure(
    work: str, beside: str, ours: Contender, theirs: Contender, at_most: float | None
) -> Figure:
    both = ours.seconds.keys() & theirs.seconds.keys()
    our_ms, their_ms = (1000 * fmean(each.seconds[n] for n in both) for each in (ours, theirs))
    return Figure(work, beside, our_ms, their_ms, "ms", at_most)
