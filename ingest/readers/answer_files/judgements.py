"""Read files of scores, such as a judge's or a person's, for other files' answers and sessions."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import asdict, replace

from ...decode.column_names import LABEL_KEYS, Rank, has_role
from ...decode.values import as_float_or_infinity, as_int, as_label, as_text, squash
from ...rows import Judgement, Problem, Row, Score
from ...source import RECORD_SUFFIXES, Format, Source
from ..toolkit.fields import Object, as_object, fields_of, first
from ..toolkit.ids import trace_key_of
from ..toolkit.placeholders import is_blank
from ..toolkit.scores import EXPLANATION_KEYS, names_failure_kind, scores_in_row, scores_of
from ..toolkit.verdicts import verdict_word
from . import answers
from .columns.figures import USAGE_FIELDS
from .layout import layout_of, table_of
from .side_files import is_log_of_events, is_named_as_side_file

_RUN_KEYS = ("run", "runname", "runid")
_SESSION_KEYS = ("sessionid", "session", "subjectid")
_TASK_KEYS = (*map(squash, LABEL_KEYS["task_id"]), "instanceid", "task")
_SCORE_NAME_KEYS = ("name", "scorename", "metric", "scorer")
_NOT_SCORES = frozenset(
    map(squash, (*(key for keys in LABEL_KEYS.values() for key in keys), "answer", "", "index"))
).union(_RUN_KEYS, _SESSION_KEYS, _TASK_KEYS, EXPLANATION_KEYS, ["attempt"])
_NAMED_AS_LABELS = re.compile("label|judg|annotat", re.IGNORECASE)
_NAMED_AS_SCORES = re.compile(f"{_NAMED_AS_LABELS.pattern}|grade|rating|score", re.IGNORECASE)
_COMMA_OR_FRACTION = re.compile(r"-?\d+[,/]\d+")
_SOURCE = "file"


def recognises(source: Source) -> bool:
    rows = [as_object(row) for _, row in table_of(source).records[:50] if not source.is_declared]
    keys = {squash(key) for row in rows for key in row}
    if not rows or (not _is_plainly_scores(source, keys) and _is_plainly_a_run(source)):
        return False
    # Any number in a log or an index would pass for a score.
    is_side_file = is_named_as_side_file(source) or is_log_of_events(source)
    is_of_people = "taskid" not in keys and any(has_role(key, "person") for key in rows[0])
    if (is_side_file or is_of_people) and not _is_named_as_scores(source):
        return False
    return any(_subject(source, row) and any(_scores(source, row)) for row in rows)


def _is_plainly_scores(source: Source, keys: Container[str]) -> bool:
    return "run" in keys and _NAMED_AS_LABELS.search(source.path.rpartition("/")[2]) is not None


def _is_plainly_a_run(source: Source) -> bool:
    """Return whether the rows hold what only a run's own log does, such as answers or tokens."""
    columns = layout_of(source).columns
    has_answer = columns.has_usual_answers or columns.rank("answer") <= Rank.BARE_REPLY
    has_truth = bool(columns.keys["truth"]) and columns.rank("truth") != Rank.WEAK
    if (has_answer or has_truth) and columns.contents != "other":
        return True
    has_usage = any(columns.keys[field] for field in USAGE_FIELDS)
    is_own_log = has_usage and not _is_named_as_scores(source)
    return columns.contents == "run" and (is_own_log or "verdict" in columns.chosen)


def read(source: Source) -> Iterator[Row]:
    """Yield the scores. Where the rows could be a run too, yield both, for the models to choose."""
    yield from _judgements(source)
    layout = layout_of(source)
    keys = set(layout.columns.names)
    is_long = not keys.isdisjoint(_SCORE_NAME_KEYS[1:]) or {"name", "value"} <= keys
    if is_long or _is_plainly_scores(source, keys) or keys & {"traceid", *_SESSION_KEYS}:
        return
    is_run = layout.columns.contents == "run"
    if is_run:
        yield from (
            row
            for row in answers.read_rows(source, layout)
            if not isinstance(row, Problem) or row.severity != "error"
        )
    if is_run or not (_is_named_as_scores(source) or keys.intersection(_RUN_KEYS)):
        yield replace(answers.reading_of(source, layout), may_be_run=is_run, may_be_scores=True)


def _judgements(source: Source) -> Iterator[Row]:
    records = table_of(source).records
    columns = _columns_of_marks([as_object(row) for _, row in records])
    for line, written in records:
        row = as_object(written)
        if not (subject := _subject(source, row)):
            message = "The row names no task, trace or session, so it was skipped. Add a task_id."
            yield Problem(message, line)
        elif (trial := as_label(subject["trial"])) and as_int(trial) is None:
            yield answers.odd_trial(trial, line)
        else:
            scores = _scores(source, row, columns)
            attempt = as_int(fields_of(row).get("attempt"))
            place = subject | {"trial": as_int(trial), "attempt": attempt, "line": line}
            yield from (Judgement(**asdict(score) | place) for score in scores)


def _subject(source: Source, row: Object) -> Object:
    fields = fields_of(row)
    named = {field: squash(key) for field, key in source.keys.by_field.items()}

    def value_of(field: str, *keys: str) -> object:
        return first(fields, *filter(None, [named.get(field)]), *keys)

    ids = {
        "session_key": trace_key_of(value_of("trace_id", "traceid")),
        "session": as_label(first(fields, *_SESSION_KEYS)),
        "task_id": as_label(value_of("task_id", *_TASK_KEYS)),
    }
    run = first(fields, *_RUN_KEYS) or value_of("model", *map(squash, LABEL_KEYS["model"]))
    context = {"run": as_label(run), "trial": value_of("trial", *LABEL_KEYS["trial"])}
    return ids | context if any(ids.values()) else {}


def _scores(source: Source, row: Object, columns: Container[str] = ()) -> list[Score]:
    """Return a row's scores. It is one named score, or has a column for each of several."""
    fields = fields_of(row)
    explanation = as_text(first(fields, *EXPLANATION_KEYS))
    name, value = as_label(first(fields, *_SCORE_NAME_KEYS)), first(fields, "value", "score")
    details = {"label": first(fields, "label"), "explanation": explanation}
    if name and (value is not None or details["label"] is not None):
        written = details.pop("label") if value is None else value
        return list(scores_of(name, written, _SOURCE, **details))
    named = [*source.keys.scores, *filter(names_failure_kind, row)]
    if _is_only_a_label(fields):
        named.append("label")
    if _is_named_as_scores(source) or not fields.keys().isdisjoint(_RUN_KEYS):
        ids = set(map(squash, source.keys.by_field.values()))
        marks = (key for key in row if key in columns or _is_a_mark(key, row[key]))
        named += [key for key in marks if squash(key) not in ids]
    scores = list(scores_in_row(row, named))
    for score in scores:
        score.source, score.explanation = _SOURCE, score.explanation or explanation
    return scores


def _is_only_a_label(fields: Object) -> bool:
    # Beside other columns, such as a text, a `label` is more likely a dataset's truth.
    return fields.keys() - _NOT_SCORES == {"label"} and "question" not in fields


def _columns_of_marks(rows: list[Object]) -> set[str]:
    """Return the columns that mostly hold marks. Their other cells are kept, to be warned about."""
    balance: Counter[str] = Counter()
    for key, value in (cell for row in rows for cell in row.items() if not is_blank(cell[1])):
        balance[key] += 1 if _is_a_mark(key, value) else -1
    return {key for key, lead in balance.items() if lead > 0}


def _is_a_mark(key: str, value: object) -> bool:
    is_number = (
        as_float_or_infinity(value) is not None
        or _COMMA_OR_FRACTION.fullmatch(str(value)) is not None
    )
    is_number_or_verdict = is_number or verdict_word(value) is not None
    is_text = squash(key).endswith(("answer", "truth", "prediction", "id"))
    is_label = squash(key).endswith(("label", "category", "classification"))
    return squash(key) not in _NOT_SCORES and not is_text and (is_number_or_verdict or is_label)


def _is_named_as_scores(source: Source) -> bool:
    return _NAMED_AS_SCORES.search("/".join(source.path.split("/")[-2:])) is not None


FORMAT = Format("scores", recognises, read, RECORD_SUFFIXES)
