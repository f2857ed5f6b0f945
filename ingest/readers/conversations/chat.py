"""Read plain message lists, as OpenAI's and Anthropic's APIs take them, alone or with answers."""

import re
from collections.abc import Iterator, Sequence

from ...decode.column_names import ANSWER_KEYS
from ...decode.line_chunks import NotStreamable
from ...decode.values import as_float, as_int, as_label, squash
from ...rows import Answer, Message, Problem, Row, Session
from ...source import RECORD_SUFFIXES, Format, Source, stem_of
from ..answer_files import answers, truth
from ..answer_files.layout import layout_of
from ..toolkit.content import rendered
from ..toolkit.dialogue import Dialogue
from ..toolkit.endings import note_if_agent_never_ran, set_crash
from ..toolkit.errors import Failure, failure_in
from ..toolkit.fields import Object, as_object, find, unpacked
from ..toolkit.labels import answer_text
from ..toolkit.metadata import attributes_in
from ..toolkit.roles import role_of, unwrap
from ..toolkit.runs import folder_as_run, move_to
from ..toolkit.scores import scores_in_row, without_scores
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import ROOT_ID
from ..toolkit.usage import token_key_in, unread_tokens
from ..toolkit.usage_objects import usage_beside, usage_in_object
from .call_logs import joined_calls
from .chat_layout import (
    COST_KEYS,
    PROJECT_KEYS,
    SESSION_KEYS,
    START_KEYS,
    TASK_KEYS,
    TRIAL_KEYS,
    VERDICT_KEYS,
    ChatLayout,
    Conversation,
    chat_layout,
    field_of,
)
from .smolagents import STEPS, set_ending

_SYSTEM_KEYS = ("system", "instructions", "request.system", "request.instructions", "body.system")
_NOT_ATTRIBUTES = frozenset(
    map(
        squash,
        (
            *(*TASK_KEYS, *START_KEYS, *VERDICT_KEYS, *SESSION_KEYS, *TRIAL_KEYS, "id"),
            *("model", "model_name", *PROJECT_KEYS, "reward", "usage", "system"),
            *("request", "response", "body"),
        ),
    )
)
_FINAL_ANSWER = re.compile(r"FINAL\sANSWER\**:\**[^\S\n]*(.*)")
_TOKEN_TOTALS = (
    "input_tokens",
    "output_tokens",
    "prompt_tokens",
    "completion_tokens",
    "total_tokens",
)


def recognises(source: Source) -> bool:
    return has_assistant(source) and not source.is_declared and not truth.recognises(source)


def has_assistant(source: Source) -> bool:
    return any(
        role_of(unwrap(message)) == "assistant"
        for conversation in chat_layout(source).conversations
        for message in conversation.messages or []
    )


def read(source: Source) -> Iterator[Row]:
    file = SessionFile(source)
    layout = chat_layout(source)
    answer_rows, answer_at = _answers_of(source, layout)
    if answer_rows and not _shares_records_with_answers(source, layout):
        if not source.part.is_whole:
            raise NotStreamable("its answers stand apart from its conversations")
        answer_at = {}
        message = "The answers stand apart from the conversations, so the two aren't joined. "
        yield Problem(f"{message}Put each list of messages in its answer's row.", None, "warning")
    sessions = []
    previous_messages = source.part.previous_messages
    for index, conversation in _conversations(layout, answer_rows).items():
        answer = answer_at.get(index)
        if not _is_session(conversation, answer):
            message = "The record has no list of messages, so it was skipped. Add 'messages'."
            yield Problem(message, conversation.line)
            continue
        session = _session(file, conversation, index, answer, bool(answer_rows))
        if _continues(conversation.messages or [], previous_messages):
            file.note(
                session,
                "It starts with all of the conversation before it, so those turns count twice. "
                "If the two are one conversation, give them one conversation_id.",
            )
        previous_messages = conversation.messages or []
        sessions.append(session)
    if source.part.file_gives_answers or any(session.answer is not None for session in sessions):
        for session in sessions:  # giving no answer must count against a run, not vanish from it
            if session.task_id and session.answer is None:
                session.answer = ""
    yield from sessions
    yield from answer_rows
    yield from file.problems()


def last_messages(source: Source) -> list[object] | None:
    """Return the last session's messages, which the next part of a streamed file may continue."""
    layout = chat_layout(source)
    answer_at = _answers_of(source, layout)[1]
    for index, conversation in reversed(list(enumerate(layout.conversations))):
        if _is_session(conversation, answer_at.get(index)):
            return conversation.messages or []
    return None


def _conversations(layout: ChatLayout, answer_rows: list[Row]) -> dict[int, Conversation]:
    """Return the conversations by their places. A record with an answer is one by itself."""
    if answer_rows or not layout.has_records:
        return dict(enumerate(layout.conversations))
    return joined_calls(layout.conversations)


def _is_session(conversation: Conversation, answer: Answer | None) -> bool:
    return conversation.messages is not None or bool(answer or _crash_in(conversation.record))


def _answers_of(source: Source, layout: ChatLayout) -> tuple[list[Row], dict[int, Answer]]:
    """Return the file's rows as answers, and each answer by its record's place in the source."""
    has_answers = layout.has_records and answers.are_beside_messages(source)
    rows = list(answers.read_rows(source, layout_of(source))) if has_answers else []
    first = source.part.records_before
    return rows, {row.row_index - first: row for row in rows if isinstance(row, Answer)}


def _shares_records_with_answers(source: Source, layout: ChatLayout) -> bool:
    # One object can hold a list of answers and another of conversations, in any order.
    rows = [as_object(row) for _, row in layout_of(source).records]
    return len(rows) == len(layout.conversations) and all(
        row.get(squash(key)) is value
        for row, conversation in zip(rows, layout.conversations, strict=True)
        for key, value in conversation.record.items()
        if isinstance(value, list) and not (key == "messages" and STEPS in conversation.record)
    )


def _session(
    file: SessionFile,
    conversation: Conversation,
    index: int,
    answer: Answer | None,
    has_answer_rows: bool,
) -> Session:
    source, layout = file.source, chat_layout(file.source)
    record = conversation.record
    task_id = answer.task_id if answer else as_label(field_of(record, *TASK_KEYS))
    trial = answer.trial if answer else as_int(field_of(record, *TRIAL_KEYS))
    name = conversation.name or as_label(find(record, *SESSION_KEYS)) or task_id
    name = name or as_label(record.get("id"))
    if name and trial is not None:
        name = f"{name}-trial-{trial}"
    stem = stem_of(source)
    number = source.part.records_before + index + 1
    name = name or (stem if layout.stands_alone else f"{stem}-{number}")

    session = file.session(name, conversation.line)
    session.task_id, session.trial = task_id, trial
    if answer:
        for field in ("run", "run_source", "project", "model", "variant", "question", "started_at"):
            setattr(session, field, getattr(answer, field))
        session.attributes = answer.attributes  # a run that is split must keep the two together
    else:
        if layout.stands_alone:
            move_to(session, folder_as_run(source.folder, "conversations"))
        _describe(file, session, record)
        if layout.has_records:
            row, score_keys = conversation.written, source.keys.scores
            session.scores = list(scores_in_row(row, score_keys))
            session.attributes = attributes_in(without_scores(row, score_keys), _NOT_ATTRIBUTES)

    if STEPS in record and "task_id" in record:  # older scripts name the run here, not the model
        session.model = session.model or as_label(record.get("agent_name"))
    dialogue = Dialogue(file, session, conversation.messages or [])
    if system := rendered(find(record, *_SYSTEM_KEYS)):
        session.messages.insert(0, Message("system", system, given_to=ROOT_ID, message_index=0))
    if crash := _crash_in(record) if layout.has_records else None:
        set_crash(session, crash)
        # A gate on the user's own agent must not pass by losing trials, so an outage stays a crash.
        session.end_reason = "crashed"
        if session.spans:
            note_if_agent_never_ran(session)
    elif not (session.spans or answer):
        session.end_reason = "crashed"
    if layout.has_records:
        _add_totals(file, session, dialogue, record)
    if STEPS in record:
        set_ending(session, record)
    has_tokens = any(
        span.total_tokens is not None or span.input_tokens or span.output_tokens
        for span in session.spans
    )
    if not has_tokens and (key := token_key_in([record, *(conversation.messages or [])[:5]])):
        file.note(session, unread_tokens(key))
    if not conversation.messages and answer is None and not crash:
        file.note(session, "It has no messages, and counts as a crash. Remove it if it is none.")
    file.apply_settings(session, record)
    given = answer_text(file.labeller(session, record).look_up("answer"))
    if answer:
        answer.trace_id = session.key
        if given is None and answer.answer_key is None:
            given = _stated_answer(record, dialogue)
        if given is not None:
            answer.answer, answer.answer_kind = given, "submission"
        for field in ("project", "model", "task_id", "trial"):
            setattr(answer, field, getattr(session, field))
    elif session.task_id and not has_answer_rows:
        session.answer = _stated_answer(record, dialogue) if given is None else given
    return session


def _crash_in(record: Object) -> Failure | None:
    """Return the error that a harness logged for a run that raised one."""
    says_so = field_of(record, "status") in ("error", "crashed")
    failure = failure_in({"error": field_of(record, "error", "exception") or says_so}, None, "")
    is_a_run = field_of(record, *TASK_KEYS, *VERDICT_KEYS, "id", "messages") is not None
    return failure._replace(message=failure.message or "Error") if failure and is_a_run else None


def _add_totals(file: SessionFile, session: Session, dialogue: Dialogue, record: Object) -> None:
    """Keep the record's totals to check its turns against, and use them where those have none."""
    usage = usage_beside(record) or {key: record[key] for key in _TOKEN_TOTALS if key in record}
    if (cost := find(record, *COST_KEYS)) is not None:
        usage = {"cost": cost} | usage
    if not usage:
        return
    stated = usage_in_object(usage, file.warner(session))
    calls = [span for span in session.spans if span.kind == "LLM"]
    if any(call.total_tokens for call in calls):
        # A logged response's usage is that of its one reply.
        if stated.total and "choices" not in record and "output" not in record:
            session.stated_totals["total_tokens"] = stated.total
    else:
        dialogue.add_total_usage(usage)
    if stated.cost_usd and any(call.cost_usd for call in calls):
        session.stated_totals["cost_usd"] = stated.cost_usd
    elif stated.cost_usd and session.spans and not any(span.cost_usd for span in session.spans):
        session.spans[0].cost_usd = stated.cost_usd


def _describe(file: SessionFile, session: Session, record: Object) -> None:
    model = field_of(record, "model", "model_name", "request.model", "body.model")
    session.model = as_label(model) if isinstance(model, str) else None
    session.project = as_label(field_of(record, *PROJECT_KEYS))
    session.question = as_label(field_of(record, "question"))
    file.set_start(session, field_of(record, *START_KEYS))
    labeller = file.labeller(session, record)
    labeller.set("trial", field_of(record, *TRIAL_KEYS))
    if as_label(verdict := field_of(record, *VERDICT_KEYS)):
        labeller.set("verdict", verdict)
    elif as_label(reward := field_of(record, "reward")):
        file.set_score(session, as_float(reward), "reward")
        if session.verdict is None:
            file.note(session, "The reward is not a number, so it is unscored. Write one.")


def _stated_answer(record: Object, dialogue: Dialogue) -> str | None:
    """Return only what is marked as the answer: a closing remark would be scored as a wrong one."""
    if (stated := find(record, *ANSWER_KEYS)) is not None:
        return answer_text(stated)
    if not dialogue.turns:
        return None
    last = dialogue.turns[-1]
    for call in last.calls:
        if call.name == "final_answer":
            return answer_text(find(unpacked(call.arguments), "answer"))
    marked = _FINAL_ANSWER.findall(last.text)
    return marked[-1].strip(" *") if marked else None


def _continues(later: Sequence[object], earlier: Sequence[object]) -> bool:
    def said(messages: Sequence[object]) -> list[object]:
        return [(find(message, "role"), find(message, "content")) for message in messages]

    return (
        len(earlier) < len(later)
        and said(earlier) == said(later[: len(earlier)])
        and any(role_of(unwrap(message)) == "assistant" for message in earlier)
    )


FORMAT = Format("conversations", recognises, read, RECORD_SUFFIXES)
