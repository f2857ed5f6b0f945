"""Choose each run's label on screen, and its model's colour."""

import colorsys
import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from os.path import commonprefix

from tracemart.formatting import without_middle
from tracemart.warehouse.reader import Row

# Runs are ranked and shown together only within a dataset, or without one, within a project.
GROUP = "coalesce(dataset, project)"


@dataclass(frozen=True)
class Run:
    name: str
    model: str
    group: str
    shares_model: bool
    answers: int
    sessions: int
    short_name: str
    short_model: str

    @property
    def label(self) -> str:
        """The shortest name that is unambiguous within the group."""
        return self.name if self.shares_model else self.model

    @property
    def colour(self) -> str:
        """The model's colour, from a hash of its name, so that no other run can change it.

        The hues leave out red and orange, which mark errors, and suit both themes.
        """
        digest = hashlib.sha256(self.model.encode(errors="replace")).digest()
        hue = 0.11 + 0.82 * int.from_bytes(digest[2:4]) / 0xFFFF
        lightness = 0.36 + 0.14 * digest[0] / 0xFF + (0.15 if hue > 0.58 else 0)
        return "#" + bytes(int(255 * x) for x in colorsys.hls_to_rgb(hue, lightness, 0.6)).hex()


def describe_runs(rows: list[Row]) -> dict[str, Run]:
    places = {row["run"]: (row["dataset"] or row["project"], row["model"]) for row in rows}
    uses = Counter(places.values())
    names = short_labels({run: run for run in places}, 56)
    models = short_labels({model: model for _, model in uses})
    runs = {}
    for row in sorted(rows, key=lambda row: row["run"]):
        run, (group, model) = row["run"], places[row["run"]]
        counts = row.get("answers", 0), row.get("sessions", 0)
        runs[run] = Run(
            run, model, group, uses[group, model] > 1, *counts, names[run], models[model]
        )
    return runs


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
