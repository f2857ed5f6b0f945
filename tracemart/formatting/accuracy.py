"""Describe a run's accuracy, for `score`, `build` and `GroundTruth.summary`."""

from .numbers import decimal, interval, percent, share
from .tables import Row
from .text import one_line, plural


def describe_accuracy(figures: Row, run: str | None = None) -> str:
    """Return the lines on a row of `answer_accuracy`, which also has the `counted_attempt`."""
    scored = figures["scored"]
    verdicts = {"GAIA accuracy": share(figures["gaia_matches"], scored)}
    rule = figures["correct_by"]
    title = "GAIA accuracy" if rule == "gaia_correct" else f"Accuracy by {rule}"
    verdicts[title] = share(figures["correct"], scored, figures["accuracy"])
    lines = [
        f"Exact matches: {share(figures['exact_matches'], scored)}",
        f"Average similarity: {decimal(figures['avg_similarity'])}",
        f"Contains correct answer: {share(figures['contains_matches'], scored)}",
        *(f"{title}: {text}" for title, text in verdicts.items()),
    ]
    if figures.get("accuracy_low") is not None:
        lines[-1] += f", 95% interval {interval(figures['accuracy_low'], figures['accuracy_high'])}"
    if scored and figures["tasks_scored"] < figures["tasks"]:
        lines.append(
            f"Over all {figures['tasks']} tasks: {percent(figures['accuracy_over_all_tasks'])}, "
            f"with {figures['tasks'] - figures['tasks_scored']} unanswered"
        )
    if figures["unscored"]:
        # Only an answer that has a truth has a similarity.
        is_prose = not scored and figures["avg_similarity"] is not None
        reason = "that matching cannot judge" if is_prose else "with no ground truth"
        lines.append(f"Unscored: {plural(figures['unscored'], 'answer')} {reason}")
    if figures["uncounted_attempts"]:
        lines.append(describe_repeats(figures["counted_attempt"], figures["uncounted_attempts"]))
    if unapplied := figures.get("unapplied_settings"):
        lines.append(
            f"Not applied: {', '.join(unapplied)} in tracemart.yml. Only `tracemart build` applies "
            f"{'that' if len(unapplied) == 1 else 'those'}, so its accuracy may differ"
        )
    heading = "Ground Truth Comparison:" + (f" {one_line(run)}" if run else "")
    return "\n  ".join([heading, *lines])


def describe_repeats(counted_attempt: str, left_out: int) -> str:
    others = plural(left_out, "other")
    return f"Repeats: only the {counted_attempt} answer to a task counts; {others} left out"
