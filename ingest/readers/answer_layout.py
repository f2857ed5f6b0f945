"""Which key of an answers or truth file holds what, decided once for the whole file."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath
from typing import Any

from ..decode.record import Record
from ..rows import Problem
from ..source import Source
from ..values import as_answer, squash

ANSWER_KEYS = ("model_answer", "submitted_answer", "predicted_answer", "prediction")
TRUTH_KEYS = (
    *("ground_truth", "true_answer", "actual_answer", "correct_answer"),
    *("expected_answer", "gold_answer", "reference_answer"),
)
# `task` is left out on purpose: in widely copied GAIA harnesses it holds the level.
OTHER_KEYS = {
    "task_id": ("task_id", "question_id", "sample_id", "id"),
    "question": ("question", "task_question"),
    "level": ("level", "task_level"),
    "trial": ("trial", "epoch"),
    "model": ("model", "model_name", "model_id"),
    "project": ("project", "project_name"),
    "trace_id": ("trace_id",),
    "started_at": ("started_at", "start_time", "timestamp"),
}
ENVELOPE_KEYS = ("answers", "results", "predictions", "data", "tasks", "records", "items")

NAMES_NO_TASK = "The row has no task_id and no question, so it was skipped. Add one."


@dataclass(frozen=True)
class Layout:
    """A file's records with their keys flattened, and the keys to try for each field."""

    records: list[Record]
    keys: dict[str, tuple[str, ...]]
    is_truth: bool
    is_single_object: bool

    def get(self, row: Mapping[str, Any], field: str) -> Any:
        values = (row.get(key) for key in self.keys[field])
        return next((value for value in values if value is not None), None)

    def answer_text(self, row: Mapping[str, Any], field: str) -> str | None:
        return as_answer(self.get(row, field))

    def objects(self) -> Iterator[Record | Problem]:
        for record in self.records:
            if isinstance(record.value, dict):
                yield record
            else:
                message = 'The record is not an object like {"task_id": ...}. Mend or remove it.'
                yield Problem(message, record.line)


def layout_of(source: Source) -> Layout:
    records, is_single_object = _unwrap(source)
    records = [Record(line, _flatten(value)) for line, value in records]
    rows = [value for _, value in records if isinstance(value, dict)]
    present = dict.fromkeys(key for row in rows for key in row)
    chosen = {
        field: ".".join(map(squash, key.split(".")))
        for field, key in asdict(source.options.keys).items()
        if key
    }

    def find(field: str, names: tuple[str, ...], *, nested: bool = False) -> tuple[str, ...]:
        if chosen.get(field) in present:
            return (chosen[field],)
        for name in map(squash, names) if nested else ():
            # A nested `id` is as likely a message's or a call's as the task's.
            found = (key for key in present if key.endswith(f".{name}") and name != "id")
            if keys := (*([name] if name in present else []), *found):
                return keys
        return tuple(key for key in map(squash, names) if key in present)

    keys = {field: find(field, names, nested=True) for field, names in OTHER_KEYS.items()}
    keys["answer"], keys["truth"] = _assign_unclear_keys(
        source, rows, find("answer", ANSWER_KEYS), find("truth", TRUTH_KEYS)
    )
    if source.is_declared or _is_named_metadata(source):
        unclear = tuple(key for key in keys["answer"] if key in ("answer", "finalanswer"))
        keys["truth"] = keys["truth"] or (keys["answer"] if source.is_declared else unclear)
        is_truth = bool(keys["truth"])
    else:
        # A lone object with a truth and no answer is what a crashed task leaves behind.
        is_truth = bool(keys["truth"]) and not keys["answer"] and not is_single_object
    return Layout(records, keys, is_truth, is_single_object)


def _assign_unclear_keys(
    source: Source, rows: list[dict[str, Any]], answer: tuple[str, ...], truth: tuple[str, ...]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """`answer` and `final_answer` hold the truth beside a clearer answer key, else the answer.

    This is settled per file: per row, a crashed task's truth would pass for its answer.
    """
    for key in ("answer", "finalanswer"):
        rows_with_key = [row for row in rows if key in row]
        if not rows_with_key or key in answer + truth:
            continue
        is_beside_answer = any(other in row for row in rows_with_key for other in answer)
        if is_beside_answer or (key == "finalanswer" and _is_spelled_as_in_gaia(source)):
            truth = truth or (key,)
        else:
            answer = (*answer, key)
    return answer, truth


def _is_spelled_as_in_gaia(source: Source) -> bool:
    keys = {key.strip().casefold() for row in source.sample() for key in row}
    return "final answer" in keys or "annotatormetadata" in map(squash, keys)


def _is_named_metadata(source: Source) -> bool:
    return PurePosixPath(source.path).name.casefold().startswith("metadata")


def _unwrap(source: Source) -> tuple[list[Record], bool]:
    """The records, out of an envelope such as {"answers": [...]}, and whether one stands alone."""
    records = source.records
    if len(records) != 1 or not isinstance(records[0].value, dict):
        return records, False
    line, only = records[0]
    members = {squash(key): value for key, value in only.items()}
    if not members.keys() & {"taskid", "answer", *map(squash, ANSWER_KEYS)}:
        for items in (members.get(key) for key in ENVELOPE_KEYS):
            if isinstance(items, list) and any(isinstance(item, dict) for item in items):
                return [Record(line, item) for item in items], False
    return records, source.is_one_object


def _flatten(value: Any) -> Any:
    """Squash the keys, and add those one level down as `outer.inner`."""
    if not isinstance(value, dict):
        return value
    flat = {}
    for key, member in value.items():
        flat[squash(key)] = member
        if isinstance(member, dict):
            flat |= {f"{squash(key)}.{squash(inner)}": item for inner, item in member.items()}
    return flat
