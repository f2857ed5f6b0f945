"""Let the user choose the runs that a page shows: those of one dataset or project, or of all."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

import streamlit as st

from tracemart.formatting.labels import short_labels

from . import selection
from .layout import notice
from .marts import Marts
from .runs import searchable

ALL = "*"


@dataclass(frozen=True)
class Scope:
    """The runs that a page shows. `chosen` is empty if those are all of the group's runs."""

    group: str
    runs: list[str]
    chosen: list[str]

    @property
    def parameters(self) -> dict[str, object]:
        return {"runs": self.runs}

    @property
    def selection(self) -> dict[str, object]:
        """The URL parameters that select the same runs on another page."""
        return {"group": self.group, "run": self.chosen}


def choose_scope(
    marts: Marts,
    candidates: Iterable[str],
    lacking: str,
    *,
    prefer: Container[str] = (),
    default: str | None = None,
) -> Scope | None:
    """Show the pickers, and return the choice among the runs in `candidates`.

    It is None if there are no such runs. `lacking` says what other runs lack, such as answers. The
    default group is that of the largest run, preferring the runs in `prefer`.
    """
    names = sorted(candidates, key=lambda run: (run not in prefer, -marts.runs[run].size, run))
    if not names:
        return None
    groups = sorted({marts.runs[run].group for run in names})
    linked = {marts.runs[run].group for run in st.query_params.get_all("run") if run in names}
    default = default or marts.runs[names[0]].group
    default = ALL if len(linked) > 1 else next(iter(linked), default)
    short = short_labels({group: group for group in groups})
    labels = {ALL: "All"} | {group: searchable(label, group) for group, label in short.items()}
    asked = _asked_group(marts, list(labels), lacking)
    group = selection.choose(
        "Dataset or project",
        "group",
        list(labels),
        describe=labels.__getitem__,
        default=default,
        resets=["run", "of"],
        asked=asked,
    )
    selection.pin("group", group)
    marts.shows_all_groups = group == ALL and len(groups) > 1
    in_group = sorted(run for run in names if group in (ALL, marts.runs[run].group))
    members = marts.options(marts.labels(in_group))
    chosen = selection.choose_several("Runs", "run", list(members), members.__getitem__, ["of"])
    return Scope(group, chosen or list(members), chosen)


def choose_totals() -> bool:
    """Show a switch, and return whether a table is to add up the runs."""
    return (
        selection.switch("Rows for", "per", {"run": "Each run", "all": "All runs together"})
        == "all"
    )


def _asked_group(marts: Marts, options: list[str], lacking: str) -> list[str] | None:
    asked = st.query_params.get("group")
    if asked not in options and any(run.group == asked for run in marts.runs.values()):
        notice(f"“{asked}” has no {lacking}, so this shows others.")
        return []
    return None
