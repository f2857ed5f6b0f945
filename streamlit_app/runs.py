"""What a run is called on screen, and its model's colour."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from tracemart.warehouse.reader import Row

# Okabe and Ito's palette. Black and yellow vanish on one theme, and vermilion is kept for errors.
PALETTE = ["#1f83c6", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#8a6fd1", "#999933", "#a0705a"]

# Runs are ranked and shown together only within a dataset, or without one, within a project.
GROUP = "coalesce(dataset, project)"


@dataclass(frozen=True)
class Run:
    name: str
    model: str
    group: str
    colour: str
    shares_model: bool

    @property
    def label(self) -> str:
        """The shortest name that is unambiguous within the group."""
        return self.name if self.shares_model else self.model

    @property
    def full_label(self) -> str:
        return self.name if self.model in self.name else f"{self.name} ({self.model})"


def describe_runs(rows: list[Row]) -> dict[str, Run]:
    places = {row["run"]: (row["dataset"] or row["project"], row["model"]) for row in rows}
    uses = Counter(places.values())
    colours = _colours(set(uses))
    return {
        run: Run(run, model, group, colours[model], shares_model=uses[group, model] > 1)
        for run, (group, model) in sorted(places.items())
    }


def _colours(places: set[tuple[str, str]]) -> dict[str, str]:
    """With more models than colours, those that are shown together are the last to share one."""
    groups = defaultdict(list)
    for group, model in places:
        groups[model].append(group)
    in_group: defaultdict[str, Counter[str]] = defaultdict(Counter)
    anywhere: Counter[str] = Counter()
    colours = {}
    for model in sorted(groups):
        beside = sum((in_group[group] for group in groups[model]), Counter[str]())
        colour = colours[model] = min(PALETTE, key=lambda c: (beside[c], anywhere[c]))
        anywhere[colour] += 1
        for group in groups[model]:
            in_group[group][colour] += 1
    return colours
