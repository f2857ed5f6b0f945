"""The row classes that readers yield. Each is a raw table, with a column for each plain field."""

# mypy: implicit-reexport
# ruff: noqa: F401

from .problems import InputError, Problem, Recurrence, Severity, Warn
from .results import (
    Answer,
    AnswerKind,
    Judgement,
    Measure,
    Reference,
    RunMember,
    Score,
    TableReading,
    Task,
    Total,
    VerdictKind,
)
from .sessions import (
    AuditFlag,
    EndReason,
    GradedTest,
    Message,
    PatchFile,
    Session,
    Span,
    SummaryKind,
    TestGroup,
)

Row = Problem | Task | Answer | Session | Score | Judgement | Total | Reference | TableReading
