"""The settings that change how files are read. docs/settings.md describes each."""

import re
from dataclasses import dataclass, field
from typing import ClassVar


class Strict:
    """Makes the settings validator refuse unknown keys, and take `2024` where text belongs."""

    __pydantic_config__: ClassVar[dict[str, object]] = {
        "extra": "forbid",
        "coerce_numbers_to_str": True,
    }


@dataclass(frozen=True)
class Replacement(Strict):
    pattern: str
    replace: str = ""


@dataclass(frozen=True)
class AnswerKeys(Strict):
    """Keys of answer and truth files, where the usual names don't apply. `a.b` is nested."""

    task_id: str | None = None
    question: str | None = None
    answer: str | None = None
    truth: str | None = None
    level: str | None = None
    trial: str | None = None
    model: str | None = None
    project: str | None = None
    trace_id: str | None = None
    started_at: str | None = None


@dataclass(frozen=True)
class SuccessRule(Strict):
    folder: str = "reports"
    pattern: str = "*.md"
    min_files: int = 2


@dataclass(frozen=True)
class ProjectOptions(Strict):
    success: SuccessRule | None = None


@dataclass(frozen=True)
class Markers(Strict):
    """Regular expressions for the marks in execution_path.md."""

    error: tuple[str, ...] = ("❌\ufe0f?", r"\[ERROR(?![A-Za-z])", r"\[[Ee]rror(?=[:\]])")
    retry: tuple[str, ...] = (
        r"(?i:\[(?:BUSINESS[-_ ])?RETRY[ :#_-]*(\d+)?\])",
        r"(?i:\(retry[ :#]*(\d+)\))",
    )


@dataclass(frozen=True)
class Lookup(Strict):
    """Where to find a value: a span attribute, or the first group of a pattern on the path."""

    attribute: str | None = None
    path: str | None = None

    def in_path(self, path: str) -> str | None:
        found = re.search(self.path, path) if self.path else None
        return found[min(found.re.groups, 1)] if found else None


@dataclass(frozen=True)
class TraceLookups(Strict):
    project: Lookup | None = None
    model: Lookup | None = None
    task_id: Lookup | None = None
    trial: Lookup | None = None
    answer: Lookup | None = None
    verdict: Lookup | None = None


@dataclass(frozen=True)
class BenchmarkOptions(Strict):
    match_arguments: bool = False
    scorer: str | None = None
    pass_score: float = 1.0


@dataclass(frozen=True)
class RunRule(Strict):
    """Relabels the runs whose name fits the glob `match`. Runs given one `name` are pooled."""

    match: str
    name: str | None = None
    project: str | None = None
    model: str | None = None


@dataclass(frozen=True)
class ReadOptions(Strict):
    truth: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    keys: AnswerKeys = AnswerKeys()
    runs: tuple[RunRule, ...] = ()
    success: SuccessRule = SuccessRule()
    projects: dict[str, ProjectOptions] = field(default_factory=dict)
    markers: Markers = Markers()
    name_rules: tuple[Replacement, ...] = ()
    traces: TraceLookups = TraceLookups()
    benchmarks: BenchmarkOptions = BenchmarkOptions()

    def success_rule(self, project: str) -> SuccessRule:
        return self.projects.get(project, ProjectOptions()).success or self.success
