"""Choose each run's label on screen."""

from dataclasses import dataclass

from tracemart.formatting.labels import run_labels, short_labels
from tracemart.warehouse.reader import Row

from .colours import colours_of

# Runs are ranked and shown together only within a dataset, or without one, within a project.
GROUP = "coalesce(dataset, project)"


@dataclass(frozen=True)
class Run:
    name: str
    model: str
    group: str
    # The model, or the name where the model is ambiguous within the group.
    label: str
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


def describe_runs(rows: list[Row]) -> dict[str, Run]:
    """Describe rows of dim_runs, which come in the order in which builds first saw them."""
    places = {row["run"]: (row["dataset"] or row["project"], row["model"]) for row in rows}
    colours = colours_of([row | {"group": places[row["run"]][0]} for row in rows])
    labels: dict[str, str] = {}
    for group in {group for group, _ in places.values()}:
        labels |= run_labels([row for row in rows if places[row["run"]][0] == group])
    names = short_labels({run: run for run in places}, 56)
    models = short_labels({model: model for _, model in places.values()})
    runs = {}
    for row in sorted(rows, key=lambda row: row["run"]):
        run, (group, model) = row["run"], places[row["run"]]
        runs[run] = Run(
            name=run,
            model=model,
            group=group,
            label=labels[run],
            answers=row["answers"],
            sessions=row["sessions"],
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
