"""Choose short labels for runs, of which no two are the same."""

from collections import Counter
from collections.abc import Mapping, Sequence
from os.path import commonprefix

from .tables import Row
from .text import without_middle


def run_labels(runs: Sequence[Row]) -> dict[str, str]:
    """Return a label for each of these runs: its model if no other has that, and else its name."""
    models = Counter(row["model"] for row in runs)
    labels = {row["run"]: row["model" if models[row["model"]] == 1 else "run"] for row in runs}
    # One run's model may be another's name.
    return labels if len(set(labels.values())) == len(labels) else {run: run for run in labels}


def short_labels(labels: Mapping[str, str], width: int = 44) -> dict[str, str]:
    """Shorten long labels by cutting their middles or shared start, and keep them distinct."""
    if all(len(label) <= width for label in labels.values()):
        return dict(labels)
    head = width // 3
    short = {key: without_middle(label, head, width) for key, label in labels.items()}
    uses = Counter(short.values())
    for shared in (label for label, count in uses.items() if count > 1):
        alike = {key: labels[key] for key, label in short.items() if label == shared}
        start = max(len(commonprefix(list(alike.values()))) - head, 0)  # noqa: RUF071
        ends = {key: f"…{label[start:]}" if start else label for key, label in alike.items()}
        shorter = {key: without_middle(end, 2 * head, width) for key, end in ends.items()}
        short |= shorter if len(set(shorter.values())) == len(ends) else ends
    return short if len(set(short.values())) == len(short) else dict(labels)
