"""Give each model a colour that differs clearly from those beside it."""

from collections import Counter, defaultdict
from itertools import pairwise

from tracemart.warehouse.reader import Row

# They suit both themes, and leave out red and orange, which mark errors.
PALETTE = (
    *("#2b7bd6", "#2e9e4f", "#d644a8", "#b59a00", "#12a5b8"),
    *("#7b3fe0", "#8c6239", "#c08fe0", "#7fb800", "#6b7686"),
)

# A model, and which of its runs within one group this is.
_Owner = tuple[str, int]


def colours_of(runs: list[Row]) -> dict[str, str]:
    """Return each run's colour. Earlier runs choose first, so new ones take no colour from them.

    A model has one colour in every group, and its further runs in a group have their own. Once the
    palette is used up, a colour comes again, but not next to itself in a ranking or a list by name.
    """
    owners: dict[str, _Owner] = {}
    groups: defaultdict[_Owner, set[str]] = defaultdict(set)
    repeats: Counter[tuple[str, str]] = Counter()
    for row in runs:
        repeats[row["group"], row["model"]] += 1
        owners[row["run"]] = owner = row["model"], repeats[row["group"], row["model"]]
        groups[owner].add(row["group"])
    neighbours = defaultdict(set)
    for key in ("place", "model", "run"):
        ordered = sorted(runs, key=lambda row: (row["group"], row.get(key) or 0, row["run"]))
        for above, below in pairwise(owners[row["run"]] for row in ordered):
            neighbours[above].add(below)
            neighbours[below].add(above)
    chosen: dict[_Owner, str] = {}
    uses: Counter[tuple[str | None, str]] = Counter()
    for owner, own_groups in groups.items():
        beside = {chosen.get(neighbour) for neighbour in neighbours[owner]}
        chosen[owner] = colour = min(
            PALETTE, key=lambda c: (c in beside, sum(uses[g, c] for g in own_groups), uses[None, c])
        )
        uses.update((group, colour) for group in (None, *own_groups))
    return {run: chosen[owner] for run, owner in owners.items()}
