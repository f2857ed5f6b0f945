"""Answers to benchmark with: real ones where the outside data is present, else synthetic."""

import json
import os
from pathlib import Path
from random import Random

from .workload import MODELS

TRUTH_FILE = "metadata.jsonl"

_WORDS = "the canal from Fenmarsh reached Dunhollow in 1920 so I think answer is about 301 km"


def real_gaia_folder() -> Path | None:
    root = os.environ.get("TRACEMART_TEST_DATA")
    return Path(root, "data", "gaia") if root else None


def write_answers(root: Path, tasks: int) -> None:
    """A truth file, and an answers file for each model. One wrong answer in five rambles."""
    random = Random(0)

    def phrase(length: int) -> str:
        return " ".join(random.choices(_WORDS.split(), k=length))

    def answer(truth: str) -> str:
        return truth if random.random() < 0.4 else phrase(random.choice([1, 1, 2, 3, 60]))

    def write(name: str, rows: list[dict[str, object]]) -> None:
        lines = (json.dumps({"task_id": f"task-{n}", **row}) for n, row in enumerate(rows))
        (root / name).write_text("\n".join(lines) + "\n")

    root.mkdir(parents=True, exist_ok=True)
    truths = [phrase(random.randint(1, 4)) for _ in range(tasks)]
    write(
        TRUTH_FILE,
        [
            {"Question": f"{phrase(12)} ({n})?", "Level": n % 3 + 1, "Final answer": truth}
            for n, truth in enumerate(truths)
        ],
    )
    for model in MODELS:
        write(f"{model}.jsonl", [{"model_answer": answer(truth)} for truth in truths])
