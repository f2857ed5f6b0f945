"""Sync Phoenix's span annotations with a trace's evaluations, sending only what differs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from . import evaluations
from .connection import Connection
from .evaluations import Evaluation, is_ours
from .marts import Subject
from .spans import TargetSpan
from .values import Json, batches, digest

_BATCH = 500


@dataclass
class AnnotationCounts:
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0


def answer_identifier(trace_id: str, task_id: str | None, number: int = 1) -> str:
    """Return the identifier of an answer's annotations.

    The logger and a push give the same one, so the later replaces the earlier. It includes the
    trace because Phoenix finds and deletes by identifier across a whole project.
    """
    return _identifier(trace_id, task_id, number)


def _identifier(*parts: object) -> str:
    return "tracemart-" + digest(*parts, length=20)


def annotation(span_id: str, identifier: str, evaluation: Evaluation) -> Json:
    return {
        "span_id": span_id,
        "name": evaluation.name,
        "identifier": identifier,
        "annotator_kind": "CODE",
        "result": evaluation.result,
        "metadata": evaluation.metadata,
    }


def send(phoenix: Connection, annotations: Sequence[Any]) -> None:
    # Without `sync`, Phoenix accepts annotations of spans that it lacks, and may drop them.
    for batch in batches(annotations, _BATCH):
        phoenix.client.spans.log_span_annotations(span_annotations=batch, sync=True)


def remove(phoenix: Connection, project_id: str, stored: Iterable[Json]) -> None:
    for row in stored:
        path = f"projects/{project_id}/span_annotations"
        phoenix.delete(path, name=row["name"], identifier=row["identifier"], delete_all=True)


def reconcile(
    phoenix: Connection,
    traces: dict[TargetSpan, list[Subject]],
    runs: Iterable[str],
    counts: AnnotationCounts,
) -> None:
    """Add, update and remove annotations on one project's traces. Remove only those of `runs`."""
    project_id, known_runs = next(iter(traces)).project_id, set(runs)
    wanted = {
        (identifier, evaluation.name): (target, evaluation)
        for target, subjects in traces.items()
        for identifier, evaluation in _with_identifiers(target.trace_id, subjects)
    }
    path = f"projects/{project_id}/span_annotations"
    # The logger may have chosen another span of the trace than its root.
    rows = [
        *phoenix.by_ids(path, "identifier", sorted({identifier for identifier, _ in wanted})),
        *phoenix.by_ids(path, "span_ids", [target.span_id for target in traces]),
    ]
    stored = {(row["identifier"], row["name"]): row for row in rows if is_ours(row)}
    changes = []
    for key, (target, evaluation) in wanted.items():
        old = stored.pop(key, None)
        if old is not None and _is_up_to_date(old, evaluation):
            counts.unchanged += 1
            continue
        counts.new += old is None
        counts.updated += old is not None
        changes.append(annotation(old["span_id"] if old else target.span_id, key[0], evaluation))
    send(phoenix, changes)
    outdated = [row for row in stored.values() if row["metadata"].get("run") in known_runs]
    remove(phoenix, project_id, outdated)
    counts.removed += len(outdated)


def _with_identifiers(trace_id: str, subjects: list[Subject]) -> Iterator[tuple[str, Evaluation]]:
    repeats: Counter[str] = Counter()
    for subject in subjects:
        identifier = _identifier(trace_id)
        yield from ((identifier, evaluation) for evaluation in subject.session_evaluations)
        if subject.finding:
            yield identifier, evaluations.of_finding(subject.finding)
    answers = [answer for subject in subjects for answer in subject.answers]
    for answer in sorted(answers, key=lambda answer: not answer["is_counted"]):
        repeats[answer["task_id"]] += 1
        identifier = answer_identifier(trace_id, answer["task_id"], repeats[answer["task_id"]])
        yield from ((identifier, evaluation) for evaluation in evaluations.of_answer(answer))


def _is_up_to_date(old: Json, evaluation: Evaluation) -> bool:
    result = old["result"] or {}
    # A workspace that lacks the truth must not wipe a score that someone else logged.
    is_foreign = old["metadata"].get("run") != evaluation.metadata.get("run")
    if is_foreign and evaluation.score is None and result.get("score") is not None:
        return True
    return evaluation.equals(result, old["metadata"])
