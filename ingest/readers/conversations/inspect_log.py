"""Inspect AI logs, as `.eval` archives or as JSON: a session for each sample and epoch."""

from collections.abc import Iterable, Iterator

from ...rows import Problem, Row, Session, Task
from ...source import Format, Source
from ...values import as_int, as_label, as_text, as_time
from .fields import Object, as_list, as_object, dig, first, objects_in, text_of
from .inspect_archive import Archive
from .inspect_events import Transcript, after, resolve
from .inspect_scores import ScoreChoice, as_score
from .sessions import SessionFile
from .spans import mark_error, set_times


def recognises(source: Source) -> bool:
    if source.suffix == ".eval":
        return source.data.startswith(b"PK")
    return not source.is_declared and any(map(_is_log, source.sample()))


def _is_log(record: object) -> bool:
    return {"task", "model", "created"} <= as_object(as_object(record).get("eval")).keys()


def read(source: Source) -> Iterator[Row]:
    file = SessionFile(source)
    if source.suffix == ".eval":
        archive = Archive(source.data)
        yield from _read_log(file, archive.header(), archive.samples(), None)
    else:
        for line, log in source.records:
            if _is_log(log):
                yield from _read_log(file, log, as_list(log.get("samples")), line)
            else:
                yield Problem("The record is not an Inspect log. Remove it.", line)
    yield from file.problems()


def _read_log(
    file: SessionFile, header: Object, samples: Iterable[object], line: int | None
) -> Iterator[Row]:
    task = as_label(dig(header, "eval.task"))
    dataset = task or file.source.path_without_suffix
    scores = ScoreChoice(header, file.source.options.benchmarks.scorer)
    questions: dict[str, str | None] = {}
    count = 0
    for count, sample in enumerate(samples, 1):
        if isinstance(sample, Problem):
            yield sample
            continue
        sample = as_object(sample)
        if (task_id := as_label(sample.get("id"))) is None:
            yield Problem(f"Sample {count} has no id, so it was skipped. Add one.", line)
            continue
        session = file.trial(task_id, sample.get("epoch"), line)
        session.project, session.dataset = task, dataset
        session.model = as_label(dig(header, "eval.model"))
        session.question = _question(sample)
        _add_spans(file, session, sample)
        session.started_at = session.started_at or as_time(dig(header, "eval.created"))
        _add_verdict(file, session, sample, scores.value_of(sample))
        file.apply_settings(session, header | sample)
        questions.setdefault(session.task_id or task_id, session.question)
        yield session
    yield from (Task(dataset, task_id, question) for task_id, question in questions.items())
    yield from scores.problems()
    yield from _gaps(header, count, line)


def _question(sample: Object) -> str | None:
    given = sample.get("input")
    asked = [message for message in objects_in(given) if message.get("role") == "user"]
    # Earlier user messages are few-shot examples.
    return as_label(text_of(resolve(asked[-1].get("content") if asked else given, sample)))


def _add_spans(file: SessionFile, session: Session, sample: Object) -> None:
    transcript = Transcript(sample)
    if any(span.kind != "AGENT" for span in transcript.spans):
        session.spans = transcript.spans
        for fault in transcript.faults:
            file.note(session, fault, "error")
    else:
        messages = as_list(resolve(sample.get("messages"), sample))
        made = [message for message in messages if first(message, "source") != "input"]
        dialogue = file.add_spans(session, [{"role": "user"}, *made] if messages else [])
        if usage := as_object(dig(sample, "model_usage")).get(session.model or ""):
            file.add_total_usage(session, dialogue, as_object(usage))
    session.started_at = as_time(sample.get("started_at")) or transcript.started_at
    if session.spans:
        root = session.spans[0]
        end = as_time(sample.get("completed_at"))
        set_times(
            root, session.started_at, end or after(session.started_at, sample.get("total_time"))
        )
        if error := sample.get("error"):
            mark_error(root, as_text(resolve(first(error, "message") or error, sample)))


def _add_verdict(file: SessionFile, session: Session, sample: Object, value: object) -> None:
    file.set_score(session, as_score(value), "score")
    if sample.get("invalidation"):
        message = "The sample is marked invalid, and still counts. Run it again with eval-retry."
        file.note(session, message)
    if session.verdict is not None:
        return
    if sample.get("error"):
        message = "The sample ended in an error and is unscored, as in Inspect. Run it again."
    elif as_text(value) is None:
        message = "The sample has no score, so it is unscored. `inspect score` adds scores."
    else:
        message = (
            "The score is not a number, a boolean or C, I, P or N, so the sample is unscored. "
            "Set benchmarks.scorer to another."
        )
    file.note(session, message)


def _gaps(header: Object, count: int, line: int | None) -> Iterator[Problem]:
    status = as_label(header.get("status"))
    planned = as_int(first(header, "results.total_samples", "total_samples"))
    if planned is None and (ids := as_list(dig(header, "eval.dataset.sample_ids"))):
        planned = len(ids) * (as_int(dig(header, "eval.config.epochs")) or 1)
    held = f"{count:,} samples" if planned is None else f"{count:,} of {planned:,} samples"
    if status not in ("success", None):
        message = f"The log's status is '{status}', and rates cover the {held} that it holds."
        yield Problem(f"{message} `inspect eval-retry` finishes it.", line, "warning")
    elif not count or count < (planned or 0):
        message = f"The log holds {held}, and rates cover only those."
        yield Problem(f"{message} Write it with log_samples on, to keep all.", line, "warning")


FORMAT = Format("Inspect AI", recognises, read, frozenset({".eval", ".json"}))
