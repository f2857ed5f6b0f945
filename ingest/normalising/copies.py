"""Give sessions the digests, and files the plain names, by which the models find copies."""

import hashlib
import marshal
import re
from collections.abc import Iterable
from typing import Any

from ..readers.agents.instances import SWE_BENCH
from ..readers.results_tree.columnar_tree import ColumnarSession
from ..readers.toolkit.ids import TRACE_KEY
from ..rows import Row, Session

# What file managers, browsers and people add to the name of a copy.
_COPY_MARK = re.compile(
    r"(?:^|(?<=/))Copy of |(?:(?: -)? copy(?: \(?\d+\)?)?| ?\((?:\d+|copy)\)"
    r"|[._-](?:copy|backup|bak)\d*)(?=[./#]|$)",
    re.IGNORECASE,
)
# A text is compared by its length and by this much of each end.
_CHARACTERS_COMPARED = 100


def without_copy_marks(path: str) -> str:
    """Return the path as it would be for the original: `a/b.json` for `a copy/b (1).json`."""
    return _COPY_MARK.sub("", path) if _may_have_mark(path) else path


def copy_mark_of(path: str) -> str:
    found = _may_have_mark(path) and _COPY_MARK.search(path.rpartition("/")[2])
    return found[0] if found else ""


def _may_have_mark(path: str) -> bool:
    # This is much quicker than the pattern, and rules out nearly every path.
    return "(" in path or "copy" in (lower := path.lower()) or "bak" in lower or "backup" in lower


def set_digests(path: str, rows: Iterable[Row]) -> None:
    """Set each session's `content_digest`. Traces need none, since their copies share an id."""
    marks = _COPY_MARK.findall(path) if _may_have_mark(path) else []
    for session in rows:
        if not isinstance(session, Session) or session.key.startswith(TRACE_KEY):
            continue
        if session.summary_kind == "predictions":  # the models take at most one for a task
            continue
        start = session.started_at or (session.spans[0].started_at if session.spans else None)
        session.has_clock = start is not None
        name, task = _name_of(session, path), session.task_id or ""
        for mark in marks:
            name, task = name.replace(mark, ""), task.replace(mark, "")
        # Labels that come from a folder, or from a file above it, are lost to a copy elsewhere.
        labels = _labels_of(session) if session.key.startswith(f"{path}#") else None
        facts = (
            *(name, task, session.trial, labels, str(start), session.answer),
            *(session.verdict, session.score, session.report_count),
            *(session.is_report, session.summary_kind),
            _figures_of(session),
            [
                (text[:_CHARACTERS_COMPARED], text[-_CHARACTERS_COMPARED:], len(text))
                for message in session.messages
                for text in (message.content, message.tool_calls)
                if text
            ],
        )
        # From version 3 on, marshal's bytes depend on whether equal objects are the same one.
        session.content_digest = hashlib.sha256(marshal.dumps(facts, 2)).hexdigest()[:20]


def _figures_of(session: Session) -> list[float | str]:
    if isinstance(session, ColumnarSession) and session.tree:
        return session.tree.figures()
    return [span.total_tokens or span.duration_ms or span.name for span in session.spans]


def _labels_of(session: Session) -> tuple[Any, ...]:
    """Return the labels and scores of a record. Two that differ in any of them are two trials."""
    # This project follows from the form of the task's id, which a copy's file name may spoil.
    project = None if session.project == SWE_BENCH else session.project
    return (
        *(project, session.model, session.variant, sorted(session.attributes.items())),
        *(session.question, session.goal_digest, session.end_reason, session.end_detail),
        [(score.name, score.value and float(score.value), score.label) for score in session.scores],
        [float(span.cost_usd) for span in session.spans if span.cost_usd],
    )


def _name_of(session: Session, path: str) -> str:
    """Return what tells the session from others that are alike in all else."""
    is_keyed_by_file = session.key.startswith(f"{path}#")
    if is_keyed_by_file and session.trial is not None:
        return ""
    if session.has_clock and session.session in path.rpartition("/")[2]:
        return ""  # The name is only that of its file.
    # A file may hold the same exchange on a task twice, as unnumbered trials with own keys.
    may_be_trial = is_keyed_by_file and session.task_id
    return session.key.removeprefix(path) if may_be_trial else session.session
