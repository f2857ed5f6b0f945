"""Read tau-bench results: an array of trials, each with its task, reward and messages."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...decode.values import as_float, as_label, as_text
from ...rows import EndReason, Problem, Row, Score, Session, Task
from ...source import Format, Source
from ..toolkit.content import text_of
from ..toolkit.dialogue import Dialogue
from ..toolkit.endings import set_crash
from ..toolkit.errors import Failure, last_exception
from ..toolkit.fields import Object, as_list, as_object, dig, find, objects_in
from ..toolkit.metadata import attributes_in
from ..toolkit.scores import scores_of
from ..toolkit.session_file import SessionFile

# Words in the names of one domain's tools and of none of the other's.
_DOMAIN_TOOLS = {
    "airline": re.compile("reservation|flight|airports|send_certificate"),
    "retail": re.compile("_order|_product|find_user_id|modify_user_address"),
}
_SPEECH = "respond"
_REACT_RESULT = "API output: "


def recognises(source: Source) -> bool:
    return not source.is_declared and any(
        {"task_id", "reward", "traj"} <= record.keys() for record in source.sample()
    )


def read(source: Source) -> Iterator[Row]:
    file = SessionFile(source)
    sessions: list[Session] = []
    questions: dict[str, str | None] = {}
    tools: Counter[str] = Counter()
    for line, record in source.records:
        task_id = as_label(as_object(record).get("task_id"))
        if task_id is None:
            yield Problem("The trial has no task_id, so it was skipped. Add one.", line)
            continue
        session = _session(file, record, task_id, line)
        sessions.append(session)
        task_id = session.task_id or task_id
        questions[task_id] = questions.get(task_id) or session.question
        tools.update(span.name for span in session.spans if span.kind == "TOOL")
        tools.update(str(action.get("name")) for action in _actions(record))

    domain = _domain(tools, source.path)
    dataset = f"tau-{domain}" if domain else source.path_without_suffix
    if not domain:
        yield Problem(
            "Neither the tools nor the path show the domain, so this run is compared with no "
            "other. Put 'airline' or 'retail' in the file's name.",
            severity="warning",
        )
    yield from (Task(dataset, task_id, question) for task_id, question in questions.items())
    for session in sessions:
        session.project, session.dataset = session.project or domain, dataset
        yield session
    yield from file.problems()


def _session(file: SessionFile, record: Object, task_id: str, line: int) -> Session:
    session = file.trial(task_id, record.get("trial"), line)
    session.model = as_label(record.get("model"))
    session.question = as_label(dig(record, "info.task.instruction"))
    Dialogue(file, session, _with_react_calls(as_list(record.get("traj"))))
    session.scores = list(_scores(record))
    session.end_reason = _end_reason(as_object(record.get("info")))
    if error := dig(record, "info.error"):
        raised = last_exception(as_text(dig(record, "info.traceback")))
        set_crash(session, Failure(as_text(error) or "", raised))
    session.attributes = attributes_in(record, ("taskid", "trial", "reward", "model", "info"))
    file.set_score(session, as_float(record.get("reward")), "reward")
    if session.verdict is None:
        file.note(session, "The reward is not a number, so the trial is unscored. Add one.")
        session.evidence["ungraded"] = "The trial has no reward."
    if not session.spans:
        message = "The trial has no messages, as after a crash. Its reward counts. See info.error."
        file.note(session, message)
    if isinstance(dig(record, "info.task.actions"), list):
        file.set_expected_steps(session, _actions(record), _argument_rule)
    file.apply_settings(session, record)
    return session


def _scores(record: Object) -> Iterator[Score]:
    yield from scores_of("reward", record.get("reward"), FORMAT.name)
    parts = as_object(dig(record, "info.reward_info.info"))
    for key in ("r_actions", "r_outputs"):
        yield from scores_of(key, parts.get(key), FORMAT.name)
    for output, was_said in as_object(parts.get("outputs")).items():
        yield from scores_of("communicate_check", was_said, FORMAT.name, criterion=output)


def _end_reason(info: Object) -> EndReason | None:
    if "reward_info" not in info:
        return None
    # The benchmark works out a reward only when the conversation ends within its step limit.
    return "completed" if info["reward_info"] else "step_limit"


def _actions(record: Object) -> list[Object]:
    actions = objects_in(dig(record, "info.task.actions"))
    return [action for action in actions if action.get("name") != _SPEECH]


def _argument_rule(action: Object) -> Object:
    return {"args": as_object(find(action, "kwargs", "arguments")), "match": "exact"}


def _with_react_calls(messages: list[Any]) -> Iterator[object]:
    """Rewrite `act` and `react` messages, which have calls as text and results as the user's."""
    skip = False
    for message, following in zip(messages, [*messages[1:], None], strict=False):
        if skip:
            skip = False
            continue
        reply = text_of(find(following, "content")) if find(following, "role") == "user" else ""
        if reply.startswith(_REACT_RESULT) and (call := _written_call(as_object(message))):
            yield {**message, "tool_calls": [call]}
            yield {"role": "tool", "content": reply.removeprefix(_REACT_RESULT)}
            skip = True
        else:
            yield message


def _written_call(message: Object) -> Object:
    if message.get("role") != "assistant" or message.get("tool_calls"):
        return {}
    written = text_of(message.get("content")).rpartition("Action:")[2]
    try:
        return as_object(json.loads(written)) or {"name": None}
    except (ValueError, RecursionError):
        return {"name": None}  # the reply proves a call, so have it reported as unread


def _domain(tools: Counter[str], path: str) -> str | None:
    votes = {
        domain: sum(count for name, count in tools.items() if pattern.search(name))
        for domain, pattern in _DOMAIN_TOOLS.items()
    }
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    named = re.findall("|".join(_DOMAIN_TOOLS), path.lower())
    return named[-1] if named else None


FORMAT = Format("tau-bench", recognises, read)
