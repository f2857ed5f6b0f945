"""Make rows of an object that is keyed by task, or that has a list for each column."""

import re
from itertools import islice
from typing import Any

from ...decode.column_names import Rank, has_role, names_a_model
from ...decode.dataframes import labelled_row
from ..toolkit.fields import Object, as_object, objects_in
from ..toolkit.verdicts import stated_verdict
from .columns.survey import is_mostly

ROWS_SAMPLED = 20
# An object with more keys is a map of data, and a sample of them shows what it is.
MOST_FIELDS = 200
_NAMED_AS_TRUTH = re.compile(r"truth|gold|expected|reference|answer_?key|solutions|metadata")
_NAMED_AS_ANSWERS = re.compile(r"answer|pred|response|submission")
_NAMED_AS_MARKS = re.compile(r"result|score|eval|verdict|grade|judg")


def rows_of(value: object) -> list[Any]:
    """Return a list, or the rows of an object from each task to its row or to its trials."""
    if isinstance(value, list):
        return value
    rows = []
    for key, member in as_object(value).items():
        numbered = [row | {"sample": n} for n, row in enumerate(objects_in(member), 1)]
        for row in numbered or [member]:
            rows.append(
                labelled_row(key, row.items(), is_key=True) if isinstance(row, dict) else row
            )
    return rows


def rows_of_lists(holder: Object) -> list[Any]:
    """Return the rows of an object's longest lists of plain values, if several are that long."""
    lists = {key: v for key, v in holder.items() if isinstance(v, list) and not objects_in(v)}
    longest = max(map(len, lists.values()), default=0)
    columns = {key: cells for key, cells in lists.items() if len(cells) == longest}
    if len(columns) < 2 or longest < 3:
        return []
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def look_like_tasks(keyed: Object) -> bool:
    """Return whether an object's keys are ids or questions, and not fields or models."""
    return is_mostly(
        (re.search(r"\d", key) is not None or key.count(" ") > 1)
        and (key.count(" ") > 1 or not (names_a_model(key) or has_role(key, "metric", "verdict")))
        for key in islice(keyed, ROWS_SAMPLED)
    )


def rows_of_values(values: Object, name: str, is_truth: bool) -> list[Any]:
    """Return the rows of an object from task to one value. Its name says what the values are."""
    if not values or any(isinstance(v, dict) or objects_in(v) for v in values.values()):
        return []
    is_a_record = any(
        has_role(key, "task_id", "count", "score", at_least=Rank.CLEAR)
        for key in islice(values, MOST_FIELDS)
    )
    if not look_like_tasks(values) and (is_a_record or not _NAMED_AS_ANSWERS.search(name)):
        return []
    are_marks = all(
        type(v) in (bool, int, float) or stated_verdict(v) is not None for v in values.values()
    )
    if is_truth or _NAMED_AS_TRUTH.search(name):
        column = "ground_truth"
    elif _NAMED_AS_ANSWERS.search(name):
        column = "answer"
    else:
        column = "score" if are_marks and _NAMED_AS_MARKS.search(name) else "output"
    return [labelled_row(key, [(column, value)], is_key=True) for key, value in values.items()]
