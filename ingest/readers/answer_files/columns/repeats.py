"""Find why a task has several rows in a table, so that each counts as its script meant."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

from ....decode.column_names import Rank, has_role
from ....decode.values import as_int, as_label, as_start_time, as_text
from ...toolkit.fields import Object
from ...toolkit.placeholders import is_blank
from .choice import Choice, Repeats
from .survey import is_mostly

# The column that holds the key under which a document keeps each of several lists of rows.
GROUP = "group"
_MOST_VARIANTS = 50
# A balanced dataset has the same few classes in each of its categories.
_MOST_CLASSES = 10


def tell_repeats_apart(choice: Choice) -> None:
    """Take the columns of variants, and those within which ids restart, and judge what is left."""
    columns, keys, survey = choice.columns, choice.columns.keys, choice.survey
    if not columns.has_task or _repeats(choice):
        few = [
            key
            for key in (*choice.free, *keys["level"])
            if 1 < survey.distinct(key) <= _MOST_VARIANTS and key not in columns.scores
        ]
        (_take_differences if columns.has_task else _take_variant_by_truths)(choice, few)
    if columns.has_task:
        columns.repeats = _meaning_of_repeats(choice)


def _take_variant_by_truths(choice: Choice, few: list[str]) -> None:
    for key in [key for key in few if key == GROUP or _has_all_truths(choice, key)][:1]:
        _add(choice, "variant", key)


def _take_differences(choice: Choice, few: list[str]) -> None:
    columns, keys = choice.columns, choice.columns.keys
    texts = (*keys["question"], *keys["truth"])
    for role, field in (("variant", "variant"), ("category", "id_prefix")):
        for key in few:
            if has_role(columns.names[key], role) and _tells_apart(choice, key):
                _add(choice, field, key)
    for key in few:
        if not _is_a_grid(choice, key):
            continue
        is_an_id = has_role(columns.names[key], "task_id", at_least=Rank.LIKELY)
        if is_an_id or _varies(_repeats(choice), texts):
            _add(choice, "id_prefix", key)
        else:
            _add(choice, "sample" if _counts_up(choice, key) else "variant", key)
    repeats = _repeats(choice)
    is_an_id = columns.rank("task_id") <= Rank.CLEAR and not _covers(choice, repeats, 0.5)
    if _varies(repeats, texts) and not is_an_id and "task_id" not in columns.chosen:
        keys["task_id"] = keys["id_prefix"] = ()  # It numbers something else, such as a passage.


def _meaning_of_repeats(choice: Choice) -> Repeats:
    columns, keys, repeats = choice.columns, choice.columns.keys, _repeats(choice)
    # Many tasks may ask "Which of these is true?"
    if not keys["task_id"] and any(_varies([rows], keys["truth"]) for rows in repeats):
        return "tasks"
    if not (keys["verdict"] or columns.scores):
        return "attempts"
    if len(set(map(len, repeats))) == 1 and _covers(choice, repeats, 0.9):
        is_doubled = all(row == rows[0] for rows in repeats for row in rows)
        is_numbered = any("attempt" in key and _varies(repeats, [key]) for key in columns.names)
        is_daily = is_mostly(len(_days_of(rows, columns.key("started_at"))) > 1 for rows in repeats)
        return "attempts" if is_doubled or is_numbered or is_daily else "trials"
    # Datasets hold some questions twice, and a script that numbers none counts each row.
    is_submitted = columns.rank("answer") == Rank.USUAL and not keys["truth"]
    return "attempts" if keys["task_id"] or keys["sample"] or is_submitted else "tasks"


def _days_of(rows: list[Object], key: str | None) -> set[date]:
    return {time.date() for row in rows if (time := as_start_time(row.get(key or "")))}


def _add(choice: Choice, field: str, key: str) -> None:
    keys = choice.columns.keys
    if field not in choice.columns.chosen and (field != "id_prefix" or keys["task_id"]):
        keys[field] += (key,)


def _repeats(choice: Choice) -> list[list[Object]]:
    """Return the groups of sampled rows that the columns chosen so far don't tell apart."""
    keys = choice.columns.keys
    fields = ("model", "project", "trial", "sample", "variant", "id_prefix")
    task = keys["task_id"] or keys["question"]
    columns = [*task, *(key for field in fields for key in keys[field])]
    groups = defaultdict(list)
    for row in choice.survey.rows:
        if any(row.get(key) is not None for key in task):
            groups[tuple(as_text(row.get(key)) for key in columns)].append(row)
    return [rows for rows in groups.values() if len(rows) > 1]


def _varies(repeats: list[list[Object]], keys: Iterable[str]) -> bool:
    return any(
        is_mostly(len({as_text(row.get(key)) for row in rows} - {None, ""}) > 1 for rows in repeats)
        for key in keys
    )


def _tells_apart(choice: Choice, key: str) -> bool:
    """Return whether repeated rows differ in a column, which a script may have gained later on."""
    repeats, verdict = _repeats(choice), choice.columns.key("verdict") or ""
    judged = [[row for row in rows if not is_blank(row.get(verdict))] for rows in repeats]
    return _varies(repeats, [key]) or is_mostly(
        len({as_label(row.get(key)) for row in rows}) > 1 for rows in judged
    )


def _covers(choice: Choice, repeats: list[list[Object]], share: float) -> bool:
    return len(repeats) > 1 and sum(map(len, repeats)) >= share * len(choice.survey.sample)


def _counts_up(choice: Choice, key: str) -> bool:
    """Return whether a column numbers repeats, from 0 or 1 and without a gap."""
    numbers = set(map(as_int, choice.survey.values(key)))
    return any(numbers == set(range(first, first + len(numbers))) for first in (0, 1))


def _has_all_truths(choice: Choice, key: str) -> bool:
    """Return whether the rows of each of a column's values have the same, varied truths."""
    truths = defaultdict(list)
    for value, truth in choice.survey.pairs(key, choice.columns.key("truth") or ""):
        truths[value].append(truth)
    first, *others = [sorted(own) for own in truths.values()] or [[]]
    return len(set(first)) > _MOST_CLASSES and all(own == first for own in others)


def _is_a_grid(choice: Choice, key: str) -> bool:
    """Return whether most tasks have as many rows for each of a column's values."""
    survey, repeats = choice.survey, _repeats(choice)
    if key == GROUP:
        return _varies(repeats, [key])

    def is_balanced(rows: list[Object]) -> bool:
        counts = Counter(as_text(row.get(key)) for row in rows)
        return len(counts) == survey.distinct(key) and len(set(counts.values())) == 1

    is_an_outcome = has_role(survey.names[key], "attempt", "sample", "error", "answer", "success")
    return (
        not is_an_outcome
        and _covers(choice, repeats, 0.5)
        and all(is_balanced(rows) for rows in repeats)
    )
