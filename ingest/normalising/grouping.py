"""Assign answers and sessions to runs, by the `runs` setting and by their folders."""

import re
from collections.abc import Iterable

from ..decode.values import squash
from ..discovery.recordings import recording_of
from ..options import RunRule
from ..readers.toolkit.ids import TRACE_KEY
from ..rows import Answer, Row, RunMember, Session
from .pooling import names_labels, pool_name, wildcard_texts

_RANDOM_ID = re.compile(r"[0-9a-f]{16}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}", re.IGNORECASE)
# A folder that is numbered as one trace, such as `trace_007`, and one that may be.
_NUMBERED_TRACE = re.compile(
    r"(?:trace|session|conv(?:ersation)?|chat|episode|request|task|sample|case|query)"
    r"[-_ ]?[^\W_]*\d[\w.:-]*",
    re.IGNORECASE,
)
_NUMBER_OR_TIME = re.compile(r"(?:run[-_ ]?)?\d[\d_.:TZ -]*(?:[-_][0-9a-f]{4,})?|[0-9a-f]{8,}")


def subjects_of(rows: Iterable[Row]) -> set[str | None]:
    """Return the tasks, or else the sessions, that the rows are about."""
    members = (row for row in rows if isinstance(row, RunMember))
    return {member.task_id or getattr(member, "session", None) for member in members}


def assign_runs(
    path: str, rows: Iterable[Row], rules: tuple[RunRule, ...], *, is_whole: bool = True
) -> None:
    members = [row for row in rows if isinstance(row, RunMember)]
    has_one_subject = is_whole and len(subjects_of(members)) == 1
    for member in members:
        # A results tree and a benchmark's log fix their own run.
        if has_one_subject and not _has_fixed_run(member):
            _offer_wider_run(path, member)
        names = [member.wider_run, member.run] if member.is_named_by_task else [member.run]
        for rule in rules:
            for name in names:
                if (texts := wildcard_texts(rule.match, name or "")) is not None:
                    _apply(rule, texts, member)
                    break


def _apply(rule: RunRule, texts: tuple[str, ...], member: RunMember) -> None:
    member.project = rule.project or member.project
    member.model = rule.model or member.model
    if rule.split_by:
        values = {squash(name): value for name, value in member.attributes.items()}
        member.variant = values.get(squash(rule.split_by), "")
    if rule.name and (name := pool_name(rule.name, texts, member.attributes)):
        member.run, member.is_pooled = name, True
        # A task's folder that lacks a label takes it from the other folders of its run.
        if not names_labels(rule.name):
            member.wider_run = None


def _has_fixed_run(member: RunMember) -> bool:
    return isinstance(member, Session) and bool(member.dataset or member.min_reports)


def _offer_wider_run(path: str, member: RunMember) -> None:
    """Set `wider_run`, which the models use if sibling folders with other tasks have it too."""
    is_file = member.run_source == path
    sources, names = member.run_source.split("/"), member.run.split("/")
    if not member.run_source or len(names) != len(sources):
        return
    named = [place for place, name in enumerate(names) if _names_subject(path, name, member)]
    may_hold_one = member.task_id or (
        _may_be_one_of_many(path, member) and _NUMBER_OR_TIME.fullmatch(names[-1])
    )
    if not named and (is_file or not may_hold_one):
        return
    left_out = named or [len(names) - 1]
    names, sources = (
        [p for n, p in enumerate(parts) if n not in left_out] for parts in (names, sources)
    )
    is_trace = isinstance(member, Session) and member.key.startswith(TRACE_KEY)
    at_top = "answers" if isinstance(member, Answer) else "traces" if is_trace else "conversations"
    member.wider_run, member.wider_source = "/".join(names) or at_top, "/".join(sources)
    member.is_named_by_task = bool(named)


def _may_be_one_of_many(path: str, member: RunMember) -> bool:
    """Return whether this is a trace or a chat. A recording's or an agent's folder is its run."""
    is_loose = isinstance(member, Session) and member.key.startswith((TRACE_KEY, path))
    return is_loose and recording_of(path) is None


def _names_subject(path: str, name: str, member: RunMember) -> bool:
    if member.task_id and member.task_id in name:
        return bool(re.search(rf"(?<![^\W_]){re.escape(member.task_id)}(?![^\W_])", name))
    if not isinstance(member, Session):
        return False
    if not member.task_id and _NUMBERED_TRACE.fullmatch(name) and _may_be_one_of_many(path, member):
        return True
    is_own_name = len(name) >= 8 and (name in member.session or member.session in name)
    return (is_own_name and member.key.startswith(TRACE_KEY)) or (
        member.task_id is None and _RANDOM_ID.search(name) is not None
    )
