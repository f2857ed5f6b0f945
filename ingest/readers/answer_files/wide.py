"""Turn a table with columns for each model, such as `gpt4_answer`, into a row for each model."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import lru_cache

from ...decode.column_names import (
    Rank,
    has_role,
    is_of_a_judge,
    is_qualifier,
    key_of,
    names_a_model,
    parts_of,
    ranks_of,
    words_of,
)
from ...decode.dataframes import with_cells
from ...decode.record import Record
from ...decode.values import as_float
from ..toolkit.fields import Object
from ..toolkit.placeholders import is_blank
from ..toolkit.verdicts import stated_verdict
from .columns.repeats import GROUP
from .columns.survey import flatten_row, is_mostly

# Each model's columns, by what they are called without the model's name.
Models = dict[str, dict[str, str]]

_ROWS_SAMPLED = 50
_WORD_BREAK = re.compile(r"[_ :-]+|\.(?!\d)")
_FIGURES = ("verdict", "success", "score", "duration", "total_tokens", "cost_usd")
_MARKS = ("em", "exact_match", "f1", "scores", "success")


def models_in(records: list[Record]) -> Models:
    """Return the models that have columns of their own, or none if there aren't several."""
    names: dict[str, str] = {}
    rows = [flatten_row(row, names) for _, row in records[:_ROWS_SAMPLED] if isinstance(row, dict)]
    outer = {key.rpartition(".")[0] for key in names}
    columns = tuple(name for key, name in names.items() if key not in outer)
    return _models_in_names(columns) or _models_as_names(columns, rows)


def unpivot(records: list[Record], models: Models) -> list[Record]:
    own = {key_of(column) for columns in models.values() for column in columns.values()}
    own |= {key.partition(".")[0] for key in own}
    long = []
    for line, row in records:
        if not isinstance(row, dict):
            long.append(Record(line, row))
            continue
        flat = flatten_row(row, {})
        shared = {name: value for name, value in row.items() if key_of(name) not in own}
        label = GROUP if "model" in map(key_of, shared) else "model"
        for model, columns in models.items():
            cells = {name: flat.get(key_of(column)) for name, column in columns.items()}
            long.append(Record(line, with_cells(row, shared | {label: model} | cells)))
    return long


@lru_cache(maxsize=256)
def _models_in_names(columns: tuple[str, ...]) -> Models:
    """Find the models whose names stand before or after that of an outcome."""
    plain = [name for name in columns if len(parts_of(name)) == 1 and not names_a_model(name)]
    if any(has_role(name, "answer", "verdict", at_least=Rank.USUAL) for name in plain):
        return {}
    has_reply = any(has_role(name, "answer", at_least=Rank.BARE_REPLY) for name in plain)
    outcomes = defaultdict(set)
    for column in columns:
        cuts = [cut for cut in _cuts(column) if _is_outcome_of_a_model(column, *cut, has_reply)]
        if cuts:
            model, outcome = max(cuts, key=lambda cut: len(cut[1]))
            outcomes[model].add(outcome)
    found = _columns_of(outcomes, columns)

    def are_peers(one: str, other: str) -> bool:
        shared = outcomes[one] & outcomes[other]
        if names_a_model(one) or names_a_model(other):
            return bool(shared)
        has_answer = any(has_role(name, "answer", "either") for name in shared - {"result"})
        has_answer |= sum(name.startswith("scores.") for name in shared) > 1
        common = found[one].keys() & found[other].keys()
        has_figure = any(has_role(name, *_FIGURES) for name in common)
        return has_answer and has_figure and not (ranks_of(one) or ranks_of(other))

    peers = [one for one in found if any(one != other and are_peers(one, other) for other in found)]
    return {parts_of(model)[-1]: own for model, own in _columns_of(peers, columns).items()}


def _columns_of(models: Container[str], columns: tuple[str, ...]) -> Models:
    """Give each column to the longest name that fits: `gpt4_mini_score` is not `gpt4`'s."""
    found: Models = defaultdict(dict)
    for column in columns:
        if cuts := [cut for cut in _cuts(column) if cut[0] in models]:
            model, rest = max(cuts, key=lambda cut: len(cut[0]))
            found[model][rest] = column
    return found


def _cuts(column: str) -> Iterator[tuple[str, str]]:
    """Yield each way to read a column as a model's name before or after another name."""
    for gap in _WORD_BREAK.finditer(column):
        start, end = column[: gap.start()], column[gap.end() :]
        if start and end:
            yield start, end
            yield end, start


def _is_outcome_of_a_model(column: str, model: str, name: str, has_reply: bool) -> bool:
    if (
        is_of_a_judge(f"{model}.{name}")
        or is_qualifier(words_of(model))
        or has_role(model, "truth", "score", "verdict", "either")
    ):
        return False
    is_nested = parts_of(column) == [model, name]
    if (
        has_role(name, "answer", "either", at_least=Rank.ANY if is_nested else Rank.BARE_REPLY)
        or name == "answers"
    ):
        return True
    # Beside one reply, marks with the names of models are those of judges.
    return not has_reply and (
        has_role(name, "verdict", at_least=Rank.CLEAR) or words_of(parts_of(name)[0]) in _MARKS
    )


def _models_as_names(columns: tuple[str, ...], rows: list[Object]) -> Models:
    """Find the models that have one column each, which is called by the model's name alone."""
    named = [
        name
        for name in columns
        if names_a_model(parts_of(name)[-1]) and not is_of_a_judge(name)
        if not has_role(name, "count", "not_score", "answer", "model")
    ]
    if len(named) < 2 or any(
        has_role(name, "answer", at_least=Rank.BARE_REPLY) for name in columns
    ):
        return {}
    values = [row[key] for row in rows for key in map(key_of, named) if not is_blank(row.get(key))]
    if any(has_role(name, "truth", "either") for name in columns):
        field = "prediction"
    elif all(stated_verdict(value) is not None for value in values):
        field = "correct"
    else:
        field = (
            "score" if is_mostly(as_float(value) is not None for value in values) else "response"
        )
    return {parts_of(name)[-1]: {field: name} for name in named}
