"""A run's accuracy."""

from collections.abc import Mapping
from typing import Any

from tracemart.terminal import decimal, interval, one_line, percent, plural, share


def describe_accuracy(figures: Mapping[str, Any], run: str | None = None) -> str:
    """`figures` is a row of `answer_accuracy`, with the `counted_attempt` setting."""
    scored = figures["scored"]
    verdicts = {"GAIA accuracy": figures["gaia_matches"]}
    if figures["correct_by"] != "gaia_correct":
        verdicts[f"Accuracy by {figures['correct_by']}"] = figures["correct"]
    lines = [
        f"Exact matches: {share(figures['exact_matches'], scored)}",
        f"Average similarity: {decimal(figures['avg_similarity'])}",
        f"Contains correct answer: {share(figures['contains_matches'], scored)}",
        *(f"{title}: {share(count, scored)}" for title, count in verdicts.items()),
    ]
    if figures.get("accuracy_low") is not None:
        lines[-1] += f", 95% interval {interval(figures['accuracy_low'], figures['accuracy_high'])}"
    if scored and figures["tasks_scored"] < figures["tasks"]:
        lines.append(
            f"Over all {figures['tasks']} tasks: {percent(figures['accuracy_over_all_tasks'])}, "
            f"with {figures['tasks'] - figures['tasks_scored']} unanswered"
        )
    if figures["unscored"]:
        lines.append(f"Unscored: {plural(figures['unscored'], 'answer')} with no ground truth")
    if figures["uncounted_attempts"]:
        lines.append(
            f"Repeats: only the {figures['counted_attempt']} answer to a task counts; "
            f"{plural(figures['uncounted_attempts'], 'other')} left out"
        )
    heading = "Ground Truth Comparison:" + (f" {one_line(run)}" if run else "")
    return "\n  ".join([heading, *lines])
