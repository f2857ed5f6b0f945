"""The workload's metrics in plain Python and pandas, with nothing of tracemart.

It knows the workload's one layout, keeps no span, and scores each distinct path once. Even so,
scoring takes minutes, so it scores an evenly spaced sample of the distinct paths and reports how
long the rest would take at that rate. Everything else covers every session.

Run as `python -m benchmarks.plain_pipeline WORKSPACE OUTPUT`.
"""

import pickle
import re
import sys
from collections import Counter
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from .plain_matcher import PlainMatcher, variants
from .workload import CHECKS, PRICING, SEARCH

SCORED_PATHS = 10_000

_NODE = re.compile(r"^([│├─ ]*)(❌ )?\[(\w+)\] (\S+)(.*)", re.MULTILINE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SCORES = ["exact_match", "in_order_match", "any_order_match", "f1", "recall", "precision"]
_TARGET_TOOLS = {SEARCH, *PRICING, *CHECKS}

# model, agent, kind
Errors = Counter[tuple[str, str, str]]


def main(workspace: Path, output: Path) -> None:
    errors: Errors = Counter()
    folders = workspace.glob("*/*/test_results/*")
    sessions = pd.DataFrame(_read_session(folder, errors) for folder in folders)
    sessions["path_id"], paths = pd.factorize(sessions.pop("path"))

    start = perf_counter()
    matcher = PlainMatcher(variants())
    sample = range(0, len(paths), -(-len(paths) // SCORED_PATHS))
    scores = pd.DataFrame([matcher.best(paths[n]) for n in sample], sample, _SCORES)
    seconds_saved = (perf_counter() - start) * (len(paths) / len(sample) - 1)

    scored = sessions.join(scores, on="path_id", how="inner")
    by_model = sessions.groupby("model")
    tables = {
        "success_rates": by_model.agg(success_rate=("is_success", "mean")),
        "retry_stats": by_model.agg(
            retry_rate=("retries", lambda counts: (counts > 0).mean()),
            retries=("retries", "sum"),
            max_retry_attempt=("max_retry_attempt", "max"),
            errors=("errors", "sum"),
        ),
        "errors_by_agent": pd.Series(errors)
        .rename_axis(["model", "agent", "kind"])
        .to_frame("errors"),
        "fct_trajectory_scores": scored.set_index("session")[[*_SCORES, "single_tool_use"]],
        "path_diversity": by_model["path_id"].apply(_diversity).unstack(),
    }
    output.write_bytes(pickle.dumps(tables))
    print(len(sample), len(paths), seconds_saved)


def _read_session(folder: Path, errors: Errors) -> dict[str, Any]:
    model = folder.parts[-4]
    text = _UUID.sub("*", (folder / "execution_path.md").read_text("utf-8"))
    steps = []
    agents = [(-1, "(no agent)")]
    attempts: dict[tuple[str, str], int] = {}
    error_count = retries = max_attempt = 0
    for branch, cross, kind, name, marks in _NODE.findall(text):
        step = sys.intern(f"{kind}: {name}")
        steps.append(step)
        while agents[-1][0] >= len(branch):
            agents.pop()
        if kind == "AGENT":
            agents.append((len(branch), name))
        agent = agents[-1][1]
        if cross:
            error_count += 1
            errors[model, agent, kind.upper()] += 1
        attempt = attempts.get((agent, step), 0) + 1 if "[RETRY]" in marks else 0
        attempts[agent, step] = attempt
        if attempt:
            retries += 1
            max_attempt = max(max_attempt, attempt)
    return {
        "model": model,
        "session": folder.name,
        "is_success": sum(file.suffix == ".md" for file in (folder / "reports").iterdir()) >= 2,
        "errors": error_count,
        "retries": retries,
        "max_retry_attempt": max_attempt,
        "single_tool_use": len(_TARGET_TOOLS.intersection(steps)) / len(_TARGET_TOOLS),
        "path": tuple(steps),
    }


def _diversity(path_ids: "pd.Series[int]") -> "pd.Series[float]":
    shares = path_ids.value_counts(normalize=True)
    entropy = -float(np.dot(shares, np.log2(shares)))
    return pd.Series(
        {
            "unique_path_ratio": len(shares) / len(path_ids),
            "path_entropy": entropy,
            "normalized_path_entropy": entropy / np.log2(len(path_ids)),
        }
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
