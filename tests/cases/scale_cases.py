"""Synthetic inputs for the `scales` warehouse: scores of each direction, on each kind of scale."""

from tests.cases.score_cases import chat
from tests.cases.worked_cases import HOSTILE

SETTINGS = {
    "scores": {
        "made_up": {"better": "lower"},
        HOSTILE: {"better": "lower"},
        "stars": {"min": 1, "max": 5},
        "percent": {"min": 0, "max": 100},
        "cosine": {"min": -1},
        "outgrown": {"min": 0, "max": 5},
        "misspelt": {"better": "lower"},
        "harm": {"better": "lower"},
    },
    "datasets": {
        "capped": {"verdict": {"score": "toxicity", "max": 0.2}},
        "floored": {"verdict": {"score": "toxicity", "min": 0.2}},
        "banded": {"verdict": {"score": "toxicity", "min": 0.1, "max": 0.2}},
        "harmful": {"verdict": {"score": "harm", "min": 0.5}},
    },
}
RIGHT_TO_LEFT = "نموذج"
LOW = [0.1, 0.15, 0.2] * 4
HIGH = [0.6, 0.9, 0.7, 0.8] * 3
# With three values, Student's interval reaches well beyond each of these scales.
WIDE = {
    "share": ([1, 0.9, 0.2], [0, 0.1, 0.6]),
    "stars": ([5, 5, 2], [1, 1, 4]),
    "percent": ([100, 90, 20], [0, 10, 60]),
    "cosine": ([1, 0.9, 0.2], [0, 0.1, 0.6]),
    "outgrown": ([9, 5, 2], [1, 1, 4]),
    "unstated": ([5, 5, 2], [0, 0.1, 0.6]),
}
TOKENS = [10, 20, 900], [800, 30, 10]


def scored(name, values):
    return [chat(f"t{n}", scores={name: value}, half=f"h{n % 2}") for n, value in enumerate(values)]


def files():
    found = {"tracemart.yml": SETTINGS}
    names = {"lies": "made_up", "odd": HOSTILE, "vague": "hallucination", "harmful": "harm"}
    for project, name in (
        names | dict.fromkeys(("capped", "floored", "banded"), "toxicity")
    ).items():
        found[f"{project}/low.jsonl"] = scored(name, LOW)
        found[f"{project}/high.jsonl"] = scored(name, HIGH)
    for run, values in (("low", LOW), ("high", HIGH)):
        found[f"paid/{run}.jsonl"] = [chat(f"t{n}", reward=5 * v) for n, v in enumerate(values)]
    found[f"{RIGHT_TO_LEFT}/run.jsonl"] = [chat("t0", success=True)]
    for side, run in enumerate("ab"):
        rows = [
            chat(f"t{n}", tokens, scores={name: WIDE[name][side][n] for name in WIDE})
            for n, tokens in enumerate(TOKENS[side])
        ]
        found[f"wide/{run}.jsonl"] = [row | {"kind": "few"} for row in rows] + [
            chat(f"u{n}", kind="other") | {"messages": [{"role": "assistant", "content": "No."}]}
            for n in range(3)
        ]
        found[f"loose/{run}.jsonl"] = [row | {"task_id": None} for row in rows]
    return found
