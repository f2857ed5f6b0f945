"""Time other tools on the listed variants. Runs in their environment, so it imports no tracemart.

The argument names the peer. Input is lines of JSON: the variants, then lists of paths. Each list is
answered with every path's result and CPU seconds. Inputs are converted to the peer's own types
outside the timing.
"""

import json
import os
import sys
from collections.abc import Callable
from importlib import import_module
from time import process_time
from typing import Any

Steps = list[str]
# Converts a path to the peer's form; then scores that against the variants.
Peer = tuple[Callable[[Steps], Any], Callable[[Any], Any]]

QUIET = {
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
}


def google_adk(variants: list[Steps]) -> Peer:
    """Whether any variant is in order, stopping at the first."""
    types = import_module("google.genai.types")
    cases = import_module("google.adk.evaluation.eval_case")
    metrics = import_module("google.adk.evaluation.eval_metrics")
    criterion = metrics.ToolTrajectoryCriterion
    evaluator = import_module("google.adk.evaluation.trajectory_evaluator").TrajectoryEvaluator(
        eval_metric=metrics.EvalMetric(
            metric_name="tool_trajectory_avg_score",
            criterion=criterion(threshold=1.0, match_type=criterion.MatchType.IN_ORDER),
        )
    )

    def convert(steps: Steps) -> Any:
        calls = [types.FunctionCall(name=step, args={}) for step in steps]
        data = cases.IntermediateData(tool_uses=calls)
        return [cases.Invocation(user_content=types.Content(), intermediate_data=data)]

    expected = [convert(variant) for variant in variants]
    return convert, lambda path: any(
        evaluator.evaluate_invocations(path, variant).overall_score == 1 for variant in expected
    )


def agentevals(variants: list[Steps]) -> Peer:
    """Whether the path is a superset of any variant, stopping at the first."""
    evaluator = import_module("agentevals.trajectory.match").create_trajectory_match_evaluator(
        trajectory_match_mode="superset", tool_args_match_mode="ignore"
    )

    def convert(steps: Steps) -> Any:
        # One message for all calls is its quickest input.
        calls = [{"function": {"name": step, "arguments": "{}"}} for step in steps]
        return [{"role": "assistant", "content": "", "tool_calls": calls}]

    expected = [convert(variant) for variant in variants]
    return convert, lambda path: any(
        evaluator(outputs=path, reference_outputs=variant)["score"] for variant in expected
    )


def rapidfuzz(variants: list[Steps]) -> Peer:
    """The longest common subsequence with every variant, on one core."""
    cdist = import_module("rapidfuzz.process").cdist
    scorer = import_module("rapidfuzz.distance").LCSseq.similarity
    letters: dict[str, str] = {}

    def convert(steps: Steps) -> str:
        # A letter for each step is its quickest input.
        return "".join(letters.setdefault(step, chr(len(letters))) for step in steps)

    expected = [convert(variant) for variant in variants]
    return convert, lambda path: cdist([path], expected, scorer=scorer, workers=1)[0]


PEERS = {peer.__name__: peer for peer in (google_adk, agentevals, rapidfuzz)}


def main() -> None:
    os.environ.update(QUIET)
    variants = json.loads(sys.stdin.readline())
    convert, score = PEERS[sys.argv[1]](variants)
    score(convert(variants[0]))  # lazy imports are not the work being timed
    for line in sys.stdin:
        timed = []
        for path in map(convert, json.loads(line)):
            start = process_time()
            result = score(path)
            seconds = process_time() - start
            timed.append((result if isinstance(result, bool) else result.tolist(), seconds))
        print(json.dumps(timed), flush=True)


if __name__ == "__main__":
    main()
