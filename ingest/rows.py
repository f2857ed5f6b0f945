"""What readers produce. Each class is a raw table, and each field of a plain type is a column."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Severity = Literal["error", "warning", "info"]


@dataclass(slots=True)
class Problem:
    """error: something was left out. warning: a figure may mislead. info: worth knowing."""

    message: str
    line: int | None = None
    severity: Severity = "error"


@dataclass(slots=True)
class Task:
    """A task of a truth file or of a benchmark."""

    dataset: str
    task_id: str
    question: str | None = None
    level: str | None = None
    answer: str | None = None
    file_name: str | None = None
    tools: list[str] = field(default_factory=list)
    is_truth: bool = False
    is_declared: bool = False
    line: int | None = None


@dataclass(slots=True, kw_only=True)
class RunMember:
    """Anything that belongs to a run.

    `run_source` is the file or folder that makes the run, and `run` is the name it asks for. The
    models settle clashes of names, and split a run whose members differ in project or model.
    """

    run: str
    run_source: str
    project: str | None = None
    model: str | None = None
    is_pooled: bool = False
    task_id: str | None = None
    trial: int | None = None
    question: str | None = None
    answer: str | None = None
    started_at: datetime | None = None


@dataclass(slots=True, kw_only=True)
class Answer(RunMember):
    """`trace_id` is as written, and `trace_key` the key that such a trace's Session has.

    `answer_key` and `truth_key` are the keys that the file's answers and truths came from.
    """

    row_index: int
    line: int | None = None
    truth: str | None = None
    level: str | None = None
    trace_id: str | None = None
    trace_key: str | None = None
    answer_key: str | None = None
    truth_key: str | None = None


@dataclass(slots=True)
class Span:
    """One node of a session's tree. Times are UTC without a zone.

    Siblings are ordered by `started_at`, then by their order in `Session.spans`. Formats without
    times can number `turn` instead: calls of one turn are parallel, so none retries another.
    """

    span_id: str
    parent_span_id: str | None
    kind: str
    name: str
    started_at: datetime | None = None
    ended_at: datetime | None = None
    duration_ms: float | None = None
    turn: int | None = None
    is_error: bool = False
    error_type: str | None = None
    error_message: str | None = None
    is_marked_retry: bool = False
    retry_attempt: int | None = None
    llm_model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    cost_usd: float | None = None
    arguments: str | None = None
    annotations: str | None = None
    line: int | None = None
    # The loader fills in the rest. Descendants hold the positions up to `last_position`.
    clean_name: str = ""
    position: int | None = None
    last_position: int | None = None
    depth: int | None = None
    agent: str | None = None
    location: str | None = None


@dataclass(slots=True, kw_only=True)
class Session(RunMember):
    """One execution, or the part of it that one file holds.

    Sessions with the same `key` are one session, whichever files they come from. `expected_steps`
    is the session's own reference over tools, as JSON in the structured form.
    """

    key: str
    session: str
    spans: list[Span] = field(default_factory=list)
    dataset: str | None = None
    verdict: bool | None = None
    verdict_basis: str | None = None
    score: float | None = None
    report_count: int | None = None
    min_reports: int | None = None
    has_retry_marks: bool = False
    expected_steps: str | None = None
    line: int | None = None


@dataclass(slots=True)
class Reference:
    """A compiled reference trajectory, for a project or for one task."""

    steps_json: str
    project: str | None
    task_id: str | None
    models: list[str]
    extract_types: list[str]
    target_tools: list[str]
    retries: str
    uses_arguments: bool
    is_declared: bool


Row = Problem | Task | Answer | Session | Reference


class InputError(Exception):
    """A file that can't be read at all. The message gives the cause and the remedy."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(message, line)
