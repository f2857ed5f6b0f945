"""Plain message lists, as OpenAI's and Anthropic's APIs take them, alone or beside answers."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from ...rows import Answer, Problem, Row, Session
from ...source import RECORD_SUFFIXES, Format, Source
from ...values import as_float, as_int, as_label, squash
from .. import answers, truth
from ..answer_layout import ANSWER_KEYS, layout_of
from .chat_layout import SESSION_KEYS, ChatLayout, Conversation, chat_layout
from .fields import Object, as_object, first, unpacked
from .messages import Dialogue, role_of, unwrap
from .sessions import ODD_TRIAL, SessionFile, answer_text

_TASK_KEYS = ("task_id", "instance_id", "question_id", "sample_id")
_START_KEYS = ("started_at", "start_time", "timestamp", "created_at", "created")
_VERDICT_KEYS = ("success", "is_success", "is_correct", "correct", "passed", "resolved")
_FINAL_ANSWER = re.compile(r"FINAL ANSWER\**:\**[ \t]*(.*)")


def recognises(source: Source) -> bool:
    has_assistant = any(
        role_of(unwrap(message)) == "assistant"
        for conversation in chat_layout(source).conversations
        for message in conversation.messages or []
    )
    return has_assistant and not source.is_declared and not truth.recognises(source)


def read(source: Source) -> Iterator[Row]:
    file = SessionFile(source)
    layout = chat_layout(source)
    answer_rows = list(answers.read(source)) if _has_answers(source, layout) else []
    answer_at = {row.row_index: row for row in answer_rows if isinstance(row, Answer)}
    if answer_rows and not _shares_records_with_answers(source, layout):
        answer_at = {}
        message = "The answers stand apart from the conversations, so the two aren't joined. "
        yield Problem(f"{message}Put each list of messages in its answer's row.", None, "warning")
    sessions = []
    previous = None
    for index, conversation in enumerate(layout.conversations):
        answer = answer_at.get(index)
        if conversation.messages is None and answer is None:
            message = "The record has no list of messages, so it was skipped. Add 'messages'."
            yield Problem(message, conversation.line)
            continue
        session = _session(file, layout, index, answer, bool(answer_rows))
        if previous and _continues(conversation, previous):
            file.note(
                session,
                "It starts with all of the conversation before it, so those turns count twice. "
                "In a log of API calls, keep only each conversation's last call.",
            )
        previous = conversation
        sessions.append(session)
    if any(session.answer is not None for session in sessions):
        for session in sessions:  # giving no answer must count against a run, not vanish from it
            if session.task_id and session.answer is None:
                session.answer = ""
    yield from sessions
    yield from answer_rows
    yield from file.problems()


def _has_answers(source: Source, layout: ChatLayout) -> bool:
    return layout.has_records and answers.recognises(source)


def _shares_records_with_answers(source: Source, layout: ChatLayout) -> bool:
    """One object can hold a list of answers and another of conversations, in any order."""
    rows = [as_object(row) for _, row in layout_of(source).records]
    return len(rows) == len(layout.conversations) and all(
        row.get(squash(key)) is value
        for row, conversation in zip(rows, layout.conversations, strict=True)
        for key, value in conversation.record.items()
        if isinstance(value, list)
    )


def _session(
    file: SessionFile, layout: ChatLayout, index: int, answer: Answer | None, has_answer_rows: bool
) -> Session:
    source, conversation = file.source, layout.conversations[index]
    record = conversation.record
    task_id = answer.task_id if answer else as_label(_field(record, *_TASK_KEYS))
    trial = answer.trial if answer else as_int(_field(record, "trial", "epoch"))
    name = conversation.name or as_label(first(record, *SESSION_KEYS)) or task_id
    name = name or as_label(record.get("id"))
    if name and trial is not None:
        name = f"{name}-trial-{trial}"
    stem = PurePosixPath(source.path_without_suffix).name
    name = name or (stem if layout.stands_alone else f"{stem}-{index + 1}")

    session = file.session(name, conversation.line)
    session.task_id, session.trial = task_id, trial
    if answer:
        for field in ("run", "run_source", "project", "model", "question", "started_at"):
            setattr(session, field, getattr(answer, field))
    else:
        if layout.stands_alone:
            session.run, session.run_source = source.folder or "conversations", source.folder
        _describe(file, session, record)

    dialogue = file.add_spans(session, conversation.messages or [])
    file.add_total_usage(session, dialogue, as_object(unpacked(record.get("usage"))))
    if not conversation.messages and answer is None:
        file.note(session, "It has no messages, and counts as a crash. Remove it if it is none.")
    file.apply_settings(session, record)
    given = file.answer_by_setting(record)
    if answer:
        answer.trace_id = session.key
        if given is None and answer.answer_key is None:
            given = _stated_answer(record, dialogue)
        answer.answer = answer.answer if given is None else given
        for field in ("project", "model", "task_id", "trial"):
            setattr(answer, field, getattr(session, field))
    elif session.task_id and not has_answer_rows:
        session.answer = _stated_answer(record, dialogue) if given is None else given
    return session


def _field(record: Object, *names: str) -> object:
    return first(record, *names, *(f"metadata.{name}" for name in names))


def _describe(file: SessionFile, session: Session, record: Object) -> None:
    model = _field(record, "model", "model_name", "request.model", "body.model")
    session.model = as_label(model) if isinstance(model, str) else None
    session.project = as_label(_field(record, "project", "project_name"))
    session.question = as_label(_field(record, "question"))
    file.set_start(session, _field(record, *_START_KEYS))
    if session.trial is None and as_label(_field(record, "trial", "epoch")):
        file.note(session, ODD_TRIAL)
    if as_label(verdict := _field(record, *_VERDICT_KEYS)):
        file.set_verdict(session, verdict)
    elif as_label(reward := _field(record, "reward")):
        file.set_score(session, as_float(reward), "reward")
        if session.verdict is None:
            file.note(session, "The reward is not a number, so it is unscored. Write one.")


def _stated_answer(record: Object, dialogue: Dialogue) -> str | None:
    """Only what is marked as the answer: a closing remark would be scored as a wrong one."""
    if (stated := first(record, *ANSWER_KEYS)) is not None:
        return answer_text(stated)
    if not dialogue.turns:
        return None
    last = dialogue.turns[-1]
    for call in last.calls:
        if call.name == "final_answer":
            return answer_text(first(unpacked(call.arguments), "answer"))
    marked = _FINAL_ANSWER.findall(last.text)
    return marked[-1].strip(" *") if marked else None


def _continues(conversation: Conversation, previous: Conversation) -> bool:
    def said(messages: list[object]) -> list[object]:
        return [(first(message, "role"), first(message, "content")) for message in messages]

    earlier, later = previous.messages or [], conversation.messages or []
    return (
        len(earlier) < len(later)
        and said(earlier) == said(later[: len(earlier)])
        and any(role_of(unwrap(message)) == "assistant" for message in earlier)
    )


FORMAT = Format("conversations", recognises, read, RECORD_SUFFIXES)
