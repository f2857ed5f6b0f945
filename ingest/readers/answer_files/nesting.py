"""Find a table's rows in a JSON document: in lists at any depth, or in an object keyed by task."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ...decode.column_names import Rank, has_role, words_of
from ...decode.dataframes import FrameRow
from ...decode.values import as_label, squash
from ...rows import InputError
from ...source import Source, stem_of
from ..toolkit.fields import Object, as_object, dig, fields_of, objects_in
from .columns.survey import flatten_row, is_mostly
from .groups import ENVELOPE_KEYS, Group, Table, join_groups
from .keyed_rows import (
    MOST_FIELDS,
    ROWS_SAMPLED,
    look_like_tasks,
    rows_of,
    rows_of_lists,
    rows_of_values,
)

_DEEPEST = 5
_MOST_SETS = 10
# These lists describe the work on one task, and their items are no tasks.
_PARTS_OF_A_TASK = re.compile(
    r"(?:.+_)?(?:steps|trajectory|tool_calls|turns|messages|history|events|logs?|contexts|documents"
    r"|docs|sources|chunks|citations|choices|options|spans|few_shots?)"
)
_EXCERPT = re.compile(r"fail|error|incorrect|wrong|miss|example|sample|best|worst|top|bottom")


def find_table(source: Source) -> Table:
    records, sample = source.records, source.sample(ROWS_SAMPLED)
    plain = Table(records, source.is_one_object)
    if not source.part.is_whole or not sample:
        return plain
    line, only = records[0].line, sample[0] if len(records) == 1 else {}
    if source.keys.rows and (rows := rows_of(dig(only, source.keys.rows))):
        return join_groups([Group(rows, line, (), (only,))])
    if (own := source.options.tables.get(source.path)) and own.rows:
        raise InputError(
            f"The setting tables gives '{own.rows}' as the way to the rows, but the file has none "
            "there. Write the keys that lead to the list, with a point between them."
        )
    finder = _Finder(source)
    if any(map(finder.is_task, sample)):
        return plain
    if finder.holds_groups(sample, line, (), ()):
        found = (
            finder.groups_of_item(row, line, _path_of(row), ())
            for line, row in records
            if isinstance(row, dict)
        )
        return join_groups(finder.without_excerpts(list(chain.from_iterable(found))))
    members = fields_of(only)
    for key in ENVELOPE_KEYS:
        if objects_in(members.get(key)) and "taskid" not in members:
            return join_groups([Group(members[key], line, (), (only,))])
    if (rows := rows_of_lists(only)) and finder.has_outcomes(list(rows[0])):
        return join_groups([Group(rows, line, (), (only,))])
    named = ((key, members.get(key)) for key in ENVELOPE_KEYS)
    for name, values in (*named, (stem_of(source), only)):
        if rows := rows_of_values(as_object(values), name.lower(), source.is_declared):
            return join_groups([Group(rows, line, (), () if values is only else (only,))])
    return plain


class _Finder:
    """A search for rows. It goes by names alone, and counts those in the settings as known."""

    def __init__(self, source: Source) -> None:
        chosen = source.keys.by_field.items()
        self._chosen = {squash(column.partition(".")[0]): field for field, column in chosen}

    def is_task(self, row: Object) -> bool:
        """Return whether an object is itself the row of one task, and holds no others."""
        if len(row) > MOST_FIELDS:
            row = dict(islice(row.items(), MOST_FIELDS))
        names = [name for name, value in row.items() if not isinstance(value, dict | list)]
        if self._has(names, "answer", "either", at_least=Rank.LIKELY) or self._has(
            list(row), "answer", at_least=Rank.USUAL
        ):
            return True
        if self._has(names, "task_id", at_least=Rank.USUAL):
            return self._has(names, "answer", "truth", "verdict", "success", "score")
        return self._has(names, "question", at_least=Rank.CLEAR) and self._has(
            names, "answer", "verdict", "success", "grade"
        )

    def groups_in(
        self, holder: Object, line: int, path: tuple[str, ...], outer: tuple[Object, ...]
    ) -> Iterator[Group]:
        if len(outer) >= _DEEPEST:
            return
        if self._is_keyed_by_task(holder, outer):
            yield Group(rows_of(holder), line, path, outer)
            return
        holders = (*outer, holder)
        for key, member in holder.items():
            if not isinstance(member, dict | list) or self._is_work_on_a_task(key, member, holder):
                continue
            if isinstance(member, dict):
                yield from self.groups_in(member, line, (*path, key), holders)
            elif sample := objects_in(member[:ROWS_SAMPLED]):
                place = (line, (*path, key), holders)
                if self.holds_groups(sample, *place):
                    for row in objects_in(member):
                        yield from self.groups_of_item(row, *place)
                elif self._are_rows(sample, holders):
                    yield Group(member, *place)

    def groups_of_item(
        self, item: Object, line: int, path: tuple[str, ...], outer: tuple[Object, ...]
    ) -> list[Group]:
        """Return the groups in a list's item. A crashed task has none, and is one row."""
        groups = list(self.groups_in(item, line, path, outer))
        is_a_task = self._has(list(item), "question") or self._has(
            list(item), "task_id", at_least=Rank.USUAL
        )
        return groups or ([Group([item], line, path, outer)] if is_a_task else [])

    def holds_groups(
        self, sample: list[Object], line: int, path: tuple[str, ...], outer: tuple[Object, ...]
    ) -> bool:
        groups = (group for row in sample for group in self.groups_in(row, line, path, outer))
        return not any(map(self.is_task, sample)) and next(groups, None) is not None

    def without_excerpts(self, groups: list[Group]) -> list[Group]:
        """Leave out lists that only repeat some of the tasks, as `failures` or `questions` do."""
        # A group of one row may be a crashed task's, which has no outcome either.
        if any(self.has_outcomes(_names(group.rows)) for group in groups):
            groups = [g for g in groups if len(g.rows) == 1 or self.has_outcomes(_names(g.rows))]
        whole = [group for group in groups if not _EXCERPT.search("".join(group.path[-1:]).lower())]
        if not whole or len(whole) == len(groups):
            return groups
        tasks = {self._task_of(row) for group in whole for row in objects_in(group.rows)}

        def is_an_excerpt(group: Group) -> bool:
            # A list such as `best_of_5`, with other results for every task, is a run of its own.
            own = set(map(self._task_of, objects_in(group.rows)))
            return own < tasks or (own == tasks and any(group.rows == one.rows for one in whole))

        kept = set(map(id, whole))
        return [group for group in groups if id(group) in kept or not is_an_excerpt(group)]

    def _is_work_on_a_task(self, key: str, member: object, holder: Object) -> bool:
        if not _PARTS_OF_A_TASK.fullmatch(words_of(key)):
            return False
        has_tasks = any(map(self.is_task, objects_in(member)[:ROWS_SAMPLED]))
        return not has_tasks or self._names_task(list(holder))

    def _are_rows(self, sample: list[Object], holders: tuple[Object, ...]) -> bool:
        names = _names(sample)
        has_answer = self._has(names, "answer", "either", at_least=Rank.BARE_REPLY)
        is_judged = self._has(names, "verdict", "success", "score", "truth")
        if self._names_task(names):
            return (
                self.has_outcomes(names)
                or self._has(names, "grade", at_least=Rank.USUAL)
                or self._has(names, "truth", at_least=Rank.CLEAR)
            )
        if any(self._names_task(list(holder)) for holder in holders):
            has_model = not {"model", "modelname"}.isdisjoint(map(squash, names))
            return has_answer + is_judged + has_model > 1
        if self._has(names, "verdict", at_least=Rank.USUAL) and not self._has(names, "count"):
            return True
        may_name_task = self._has(names, "task_id") and not self._has(names, "count")
        return (has_answer and is_judged) or (may_name_task and self._has(names, "score"))

    def _is_keyed_by_task(self, holder: Object, outer: tuple[Object, ...]) -> bool:
        sample = list(islice(holder.values(), ROWS_SAMPLED))
        if len(sample) > 1 and all(map(objects_in, sample)):
            names = _names([row for trials in sample for row in trials[:1]])
            return (
                look_like_tasks(holder) and self.has_outcomes(names) and not self._names_task(names)
            )
        if len(sample) < 2 or not all(isinstance(row, dict) for row in sample):
            return False
        if any(
            self._has(list(around), "question", "truth", at_least=Rank.CLEAR) for around in outer
        ):
            return False  # in a task's row, the keys name models or criteria
        if is_mostly(map(self.is_task, sample)):
            return True
        names = [name for row in sample for name, v in row.items() if not isinstance(v, dict)]
        has_results = self.has_outcomes(names) or self._has(names, "truth", at_least=Rank.CLEAR)
        inner = [item for row in sample for value in row.values() for item in objects_in(value)[:1]]
        # A few numbered objects with counts or lists are levels or runs. Many are tasks with tests.
        is_of_sets = (inner or self._has(names, "count")) and len(holder) <= _MOST_SETS
        return (
            look_like_tasks(holder)
            and has_results
            and not (is_of_sets or self._names_task(_names(inner)))
        )

    def has_outcomes(self, names: list[str]) -> bool:
        if self._has(names, "answer", "either", at_least=Rank.BARE_REPLY):
            return True
        return self._has(names, "verdict", "success", "score")

    def _names_task(self, names: list[str]) -> bool:
        return self._has(names, "task_id", "question", at_least=Rank.LIKELY) or "task" in names

    def _task_of(self, row: Object) -> str | None:
        return next((as_label(row[name]) for name in row if self._names_task([name])), None)

    def _has(self, names: list[str], *roles: str, at_least: int = Rank.ANY) -> bool:
        return any(
            has_role(name, *roles, at_least=at_least) or self._chosen.get(squash(name)) in roles
            for name in names
        )


def _names(rows: list[Any]) -> list[str]:
    names: dict[str, str] = {}
    for row in objects_in(rows[:ROWS_SAMPLED]):
        flatten_row(row, names)
    return list(names.values())


def _path_of(row: Object) -> tuple[str, ...]:
    return (row.label,) if isinstance(row, FrameRow) and row.label else ()
