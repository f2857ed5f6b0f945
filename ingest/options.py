"""The settings that change how files are read. docs/settings.md describes each."""

from dataclasses import Field, dataclass, field, fields, replace
from fnmatch import fnmatchcase
from typing import Any, ClassVar, get_origin

from .normalising.patterns import user_pattern


class Strict:
    """The base of a section of tracemart.yml. pydantic validates it, and is imported only then."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    __pydantic_config__: ClassVar[dict[str, object]] = {
        "extra": "forbid",
        "coerce_numbers_to_str": True,
    }

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        schema = handler(source)
        # A section that stands in several places is found by its ref, which must include this step.
        ref = schema.pop("ref", None)
        return core_schema.no_info_before_validator_function(
            cls._normalise_section, schema, ref=ref
        )

    @classmethod
    def _normalise_section(cls, section: Any) -> Any:
        """Return the section without its valueless keys, and with lists for single values."""
        if not isinstance(section, dict):
            return section
        known = cls.__dataclass_fields__
        tidied = {}
        for key, value in section.items():
            if key not in known:
                # pydantic's error holds the value, so this lets the message list the valid keys.
                tidied[key] = [item.name for item in fields(cls)]
            elif value is not None:
                is_one_item = get_origin(known[key].type) is tuple and not isinstance(value, list)
                tidied[key] = [value] if is_one_item else value
        return tidied


@dataclass(frozen=True)
class Replacement(Strict):
    pattern: str
    replace: str = ""


@dataclass(frozen=True)
class AnswerKeys(Strict):
    """Which column of a table holds what. `a.b` is nested, and `none` says that no column does."""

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
    scores: tuple[str, ...] = ()
    verdict: str | None = None
    seconds: str | None = None
    milliseconds: str | None = None
    input_tokens: str | None = None
    output_tokens: str | None = None
    total_tokens: str | None = None
    cost_usd: str | None = None
    variant: str | None = None
    attributes: tuple[str, ...] = ()
    rows: str | None = None

    @property
    def by_field(self) -> dict[str, str]:
        """Return the single columns that are set, by field."""
        named = ((name, key) for name, key in vars(self).items() if key and name != "rows")
        return {name: key for name, key in named if isinstance(key, str)}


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

    def in_path(self, path: str, label: str) -> str | None:
        found = user_pattern(self.path, f"traces.{label}.path").search(path) if self.path else None
        return found[min(found.re.groups, 1)] if found else None


@dataclass(frozen=True)
class TraceLookups(Strict):
    project: Lookup | None = None
    model: Lookup | None = None
    task_id: Lookup | None = None
    trial: Lookup | None = None
    answer: Lookup | None = None
    verdict: Lookup | None = None
    session: Lookup | None = None

    @property
    def verdict_score(self) -> str | None:
        """Return the name of the score that is the verdict, if the setting points at one."""
        attribute = (self.verdict and self.verdict.attribute) or ""
        return attribute.removeprefix("scores.") if attribute.startswith("scores.") else None


@dataclass(frozen=True)
class BenchmarkOptions(Strict):
    match_arguments: bool = False
    scorer: str | None = None
    pass_score: float | None = None


@dataclass(frozen=True)
class RunRule(Strict):
    """Relabels the runs whose name fits the glob `match`. Runs given one `name` are pooled.

    In `name`, `{1}` is the text of the first `*`, and `{model}` or `{agent}` is the run's own.
    """

    match: str
    name: str | None = None
    project: str | None = None
    model: str | None = None
    split_by: str | None = None


@dataclass(frozen=True)
class ReadOptions(Strict):
    truth: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    encoding: str | None = None
    keys: AnswerKeys = AnswerKeys()
    tables: dict[str, AnswerKeys] = field(default_factory=dict)
    runs: tuple[RunRule, ...] = ()
    success: SuccessRule = SuccessRule()
    projects: dict[str, ProjectOptions] = field(default_factory=dict)
    markers: Markers = Markers()
    name_rules: tuple[Replacement, ...] = ()
    traces: TraceLookups = TraceLookups()
    benchmarks: BenchmarkOptions = BenchmarkOptions()
    content: bool = True
    mask_secrets: bool = True

    def keys_of(self, path: str) -> AnswerKeys:
        """Return a file's keys: `keys`, and over them each entry of `tables` that fits its path."""
        keys = self.keys
        for glob, own in self.tables.items():
            if glob == path or fnmatchcase(path, glob):
                keys = replace(keys, **{name: key for name, key in vars(own).items() if key})
        return keys

    def success_rule(self, project: str) -> SuccessRule:
        return self.projects.get(project, ProjectOptions()).success or self.success
