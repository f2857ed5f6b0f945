"""Two spellings of one text or id, in the models and in the scorer that needs no dbt."""

import pytest

from tests.workspaces import write
from tracemart import GroundTruth

COMPOSED, DECOMPOSED = "Z\u00fcrich", "Zu\u0308rich"
TRUTHS = [
    {"task_id": "a", "Final answer": COMPOSED},
    {"task_id": "b", "Final answer": DECOMPOSED},
    {"task_id": "b", "Final answer": COMPOSED},
    {"task_id": COMPOSED, "Final answer": "x"},
    {"task_id": "c", "Question": f"{COMPOSED}?", "Final answer": "x"},
    *({"task_id": task, "Final answer": task} for task in ("17", "3.0", "3.1", "3.10")),
]
# An answer, then its task, exact_match and gaia_correct.
CASES = [
    ({"task_id": "a", "answer": DECOMPOSED}, ("a", True, False)),
    ({"task_id": "b", "answer": COMPOSED}, ("b", True, False)),
    ({"task_id": DECOMPOSED, "answer": "x"}, (COMPOSED, True, True)),
    ({"question": f"{DECOMPOSED}?", "answer": "x"}, ("c", True, True)),
    ({"task_id": "17.0", "answer": "17"}, ("17", True, True)),
    ({"task_id": 3.0, "answer": "3.0"}, ("3.0", True, True)),
    ({"task_id": "3.10", "answer": "3.10"}, ("3.10", True, True)),
    ({"task_id": "3.100", "answer": "3.1"}, ("3.100", None, None)),
]


@pytest.fixture(scope="module")
def built(build_once):
    files = {"metadata.jsonl": TRUTHS, "run.jsonl": [answer for answer, _ in CASES]}
    return build_once("spellings", lambda root: write(root, files))


def test_the_models(built):
    rows = built.tuples("select task_id, exact_match, gaia_correct from fct_answers order by line")
    assert rows == [scores for _, scores in CASES]
    warned = built.tuples("select path, line from ingest_problems where message like '%(NFD)%'")
    assert sorted(warned) == [("metadata.jsonl", 2), ("run.jsonl", 1)]


def test_the_api(built):
    with pytest.warns(UserWarning, match="NFD"):
        truth = GroundTruth.load(built.root / "metadata.jsonl")
    for given, scores in CASES:
        row = truth.compare(given.get("task_id"), given["answer"], question=given.get("question"))
        assert (row.task_id, row.exact_match, row.gaia_correct) == scores
