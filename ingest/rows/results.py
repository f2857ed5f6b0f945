"""The rows of an evaluation's tasks, answers, scores, stated totals and references."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Measure = Literal[
    "sessions", "success_rate", "mean_score", "total_tokens", "cost_usd",
    "answers", "correct", "accuracy", "successes", "llm_calls",
]  # fmt: skip
# What a table's answers are, which tells the models whether a rule of matching can judge them: a
# submission for a scorer, a final answer, a whole reply, not logged, or in an unknown column.
AnswerKind = Literal["submission", "final", "reply", "absent", "unsure"]
# What a row shows of its verdict's column: the settings chose it, it judges the answer, it is a
# flag of success that does or that may only say that the task ran, or it is graded or has a rival.
VerdictKind = Literal["chosen", "judged", "flagged", "ran", "unsure"]


@dataclass(slots=True)
class Score:
    """A judgement of a session or an answer, as a number, a label or both.

    `criterion` is what was checked, and `score_id` is the source's own id. A score that stands in
    another file than its session names that session's `session_key`, or else one of its spans.
    """

    name: str
    value: float | None = None
    label: str | None = None
    explanation: str | None = None
    source: str | None = None
    criterion: str | None = None
    span_id: str | None = None
    score_id: str | None = None
    session_key: str | None = None
    scored_at: datetime | None = None
    line: int | None = None


@dataclass(slots=True)
class Judgement(Score):
    """A score from a file of scores, which names its subject as the file's author knows it.

    That is by `session_key`, by a session's id or name, or by a task, each perhaps with a run.
    """

    run: str | None = None
    session: str | None = None
    task_id: str | None = None
    trial: int | None = None
    attempt: int | None = None


@dataclass(slots=True)
class Task:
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
    attributes: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True)
class RunMember:
    """The fields that answers and sessions share as members of a run.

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
    scores: list[Score] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    # Set by the loader: the run and its source, should each task prove to have its own folder.
    wider_run: str | None = field(default=None, compare=False)
    wider_source: str | None = field(default=None, compare=False)
    is_named_by_task: bool = field(default=False, compare=False)
    # The value that this run is split by, or empty if that attribute is absent. Other packages'
    # readers know it by this name, and the models call it `split_value`.
    variant: str | None = field(default=None, compare=False)


@dataclass(slots=True, kw_only=True)
class Answer(RunMember):
    """A run's answer to one task.

    `trace_id` is as written, and `trace_key` the key that such a trace's Session has. `answer_key`
    and `truth_key` are the keys that the file's answers and truths came from.
    """

    row_index: int
    line: int | None = None
    truth: str | None = None
    level: str | None = None
    trace_id: str | None = None
    trace_key: str | None = None
    answer_key: str | None = None
    truth_key: str | None = None
    stated_verdict: bool | None = None
    # The row's seed or sample. Rows of one task that differ in it are trials, and not attempts.
    sample: str | None = None
    # The failure of a model's provider that left the row without an answer.
    outage: str | None = None
    # The row is a task of its own, even if another row has the same question.
    is_own_task: bool = False
    answer_kind: AnswerKind = "submission"
    verdict_kind: VerdictKind = "judged"
    duration_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    cost_usd: float | None = None


@dataclass(slots=True)
class TableReading:
    """How a table was understood. `columns` says which column became what.

    Only the workspace shows what some tables are. One that `may_be_scores` is a file of scores if
    another file has its tasks, and one that `needs_truth` is a run only if a truth file bears it
    out. The files of one `run_source` share that decision.
    """

    columns: str
    run_source: str
    may_be_run: bool = True
    may_be_scores: bool = False
    needs_truth: bool = False


@dataclass(slots=True)
class Total:
    """A figure that a file states for all of its sessions or answers, to be checked against ours.

    `tolerance` allows for rounding, and `reason` says why the two would differ, if that is known.
    With a `run_source`, the figure is for the sessions of that folder instead. With a `part`, it is
    for the answers of that model or variant. `score_name` says which score a mean is of.
    """

    measure: Measure
    stated: float
    tolerance: float = 0.0
    reason: str | None = None
    run_source: str | None = None
    is_partial: bool = False
    part: str | None = None
    score_name: str | None = None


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
