"""`Table`, a file's rows, and how the lists of rows in one document are joined into it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...decode.column_names import Rank, has_role, key_of, names_a_model, words_of
from ...decode.dataframes import with_cells
from ...decode.record import Record
from ...decode.values import squash
from ..toolkit.fields import Object, fields_of, objects_in
from .columns.repeats import GROUP
from .columns.survey import is_mostly

ENVELOPE_KEYS = ("answers", "results", "predictions", "data", "tasks", "records", "items")
_SETTINGS = re.compile(r"config\w*|meta\w*|settings|args|param\w*|info|run_\w+|summary")
_INHERITED_ROLES = ("question", "truth", "variant", "category", "sample")


class Table(NamedTuple):
    """A file's rows as they were written."""

    records: list[Record]
    is_one_task: bool = False
    # The objects that may sum the rows up, each with the model or variant that it is about.
    summaries: Sequence[tuple[str | None, Object]] = ()
    # The file has columns for each model, which were turned into rows.
    is_wide: bool = False


class Group(NamedTuple):
    """Rows that stand together, with the keys that lead to them and the objects on that way."""

    rows: list[Any]
    line: int
    path: tuple[str, ...]
    holders: tuple[Object, ...]


def join_groups(groups: list[Group]) -> Table:
    """Return the groups as one table. A row gains what the objects around it say of it."""
    longest = max(len(group.path) for group in groups)
    paths = [group.path for group in groups if len(group.rows) > 1 or len(group.path) == longest]
    shared_keys = set.intersection(*map(set, paths))
    groups_held = Counter(id(holder) for group in groups for holder in group.holders)
    common = [holder for holder in groups[0].holders if groups_held[id(holder)] == len(groups)]
    summaries: list[tuple[str | None, Object]] = [(None, holder) for holder in common]
    names = [_name_of(group, shared_keys) for group in groups]
    are_models = is_mostly(map(names_a_model, names))
    records = []
    for group, name in zip(groups, names, strict=True):
        context: Object = {}
        for place, holder in enumerate(group.holders):
            context |= _context(holder, is_common=place < len(common))
        if name:
            stated = [*context, *(key for row in objects_in(group.rows[:1]) for key in row)]
            has_model = any(key_of(key) in ("model", "modelname", "modelid") for key in stated)
            context["model" if are_models and not has_model else GROUP] = name
        records += [Record(group.line, _with(context, row)) for row in group.rows]
        holders = (h for h in group.holders[len(common) :] if groups_held[id(h)] == 1)
        if runs := [str(context[key]) for key in (GROUP, "model") if key in context]:
            summaries += [(run, holder) for holder in holders for run in runs]
    # Where a run has a list for each subject, each list's figures are only a part of the run's.
    times = Counter(run for run, _ in summaries)
    return Table(records, summaries=[s for s in summaries if s[0] is None or times[s[0]] == 1])


def _name_of(group: Group, shared_keys: set[str]) -> str:
    own = [key for key in group.path if key not in shared_keys]
    return "/".join([key for key in own if key not in ENVELOPE_KEYS] or own)


def _context(holder: Object, is_common: bool) -> Object:
    """Return an object's fields that hold for the rows in it.

    One that holds all the rows gives only the model, since its `id` or `prompt` is the whole run's.
    """
    context: Object = {}
    sections = [value for key, value in holder.items() if _SETTINGS.fullmatch(words_of(key))]
    for fields in map(fields_of, (*sections, holder)):
        if isinstance(model := fields.get("model") or fields.get("modelname"), str):
            context["model"] = model
    if is_common and not any(has_role(name, "question", at_least=Rank.USUAL) for name in holder):
        return context
    return context | {
        name: value
        for name, value in holder.items()
        if has_role(name, *_INHERITED_ROLES) or has_role(name, "task_id", at_least=Rank.LIKELY)
        if not isinstance(value, dict) and not objects_in(value)
    }


def _with(context: Object, row: Any) -> Any:
    if not context or not isinstance(row, dict):
        return row
    own = {squash(name).removesuffix("name") for name in row}
    return with_cells(row, row | {n: value for n, value in context.items() if squash(n) not in own})
