"""The similarity of answers and their truths, beside difflib's."""

import difflib
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import process_time

from tracemart import GroundTruth
from tracemart.ground_truth.answer_key import normalize
from tracemart.ingest import Answer, ReadOptions, discover, read_input
from tracemart.scoring.answers import similarity
from tracemart.settings import AnswerRules

from .answers import TRUTH_FILE, real_gaia_folder, write_answers
from .figures import Figure, require_equal

ROUNDS = 15

Pair = tuple[str, str]


def measure() -> Iterator[Figure]:
    real = real_gaia_folder()
    with tempfile.TemporaryDirectory() as temporary:
        if not real:
            write_answers(Path(temporary), 165)
        pairs = list(_pairs(real or Path(temporary)))
    require_equal(
        "The similarities", [similarity(*pair) for pair in pairs], [_ratio(*pair) for pair in pairs]
    )
    rounds = [(_seconds(similarity, pairs), _seconds(_ratio, pairs)) for _ in range(ROUNDS)]
    ours, theirs = (1000 * min(times) for times in zip(*rounds, strict=True))
    work = f"Similarity of {len(pairs):,} {'real GAIA' if real else 'synthetic'} answers"
    yield Figure(work, "`difflib`, with identical values", ours, theirs, "ms", 1 / 4)


def _pairs(folder: Path) -> Iterator[Pair]:
    truth, options = GroundTruth.load(folder / TRUTH_FILE), ReadOptions()
    for found in discover(folder, options):
        for row in read_input(found, options, None).rows:
            if isinstance(row, Answer) and row.answer:
                compared = truth.compare(row.task_id, row.answer, question=row.question)
                if compared.actual_answer:
                    yield normalize(row.answer, compared.actual_answer, AnswerRules())


def _ratio(answer: str, truth: str) -> float:
    return difflib.SequenceMatcher(None, answer, truth).ratio()


def _seconds(score: Callable[[str, str], float], pairs: list[Pair]) -> float:
    start = process_time()
    for answer, truth in pairs:
        score(answer, truth)
    return process_time() - start
