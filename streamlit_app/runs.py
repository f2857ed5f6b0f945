"""Choose each run's label on screen."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from os.path import commonprefix

from tracemart.formatting import without_middle
from tracemart.warehouse.reader import Row

from .colours import colours_of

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
    colour: str
    # The score whose mean ranks a run that has no verdicts.
    ranking_score: str | None

    @property
    def size(self) -> int:
        return self.answers + self.sessions

    @property
    def label(self) -> str:
        """The shortest name that is unambiguous within the group."""
        return self.name if self.shares_model else self.model


def describe_runs(rows: list[Row]) -> dict[str, Run]:
    """Describe rows of dim_runs, which come in the order in which builds first saw them."""
    places = {row["run"]: (row["dataset"] or row["project"], row["model"]) for row in rows}
    colours = colours_of([row | {"group": places[row["run"]][0]} for row in rows])
    uses = Counter(places.values())
    names = short_labels({run: run for run in places}, 56)
    models = short_labels({model: model for _, model in uses})
    runs = {}
    for row in sorted(rows, key=lambda row: row["run"]):
        run, (group, model) = row["run"], places[row["run"]]
        runs[run] = Run(
            name=run,
            model=model,
            group=group,
            shares_model=uses[group, model] > 1,
            answers=row.get("answers", 0),
            sessions=row.get("sessions", 0),
            short_name=names[run],
            short_model=models[model],
            colour=colours[run],
            ranking_score=row.get("ranking_score"),
        )
    return runs


def searchable(label: str, *names: str) -> str:
    """Return a picker's option: the label, and then any name that it hides, for typing to find."""
    for name in names:
        if name not in label:
            label += f" · {name}"
    return label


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
