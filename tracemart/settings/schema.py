"""The schema of tracemart.yml: each setting's type, default and bounds. See docs/settings.md.

pydantic reads the bounds `ge` and `le` from a field's metadata, so this module need not import it.
"""

from dataclasses import dataclass, field, fields
from typing import Literal

from tracemart.ingest import ReadOptions, Replacement, Strict

CorrectBy = Literal["gaia_correct", "exact_match", "contains_answer"]
MOST_SLICES = 1000


@dataclass(frozen=True)
class AnswerRules(Strict):
    deleted_characters: str = ".,;:!?\"'"
    replacements: tuple[Replacement, ...] = ()
    counted_attempt: Literal["last", "first"] = "last"
    correct_by: CorrectBy | None = None
    near_miss_similarity: float = field(default=0.8, metadata={"ge": 0, "le": 1})


@dataclass(frozen=True)
class VerdictRule(Strict):
    """A rule for success: this score is within the bounds, or has one of the labels."""

    score: str
    min: float | None = None
    max: float | None = None
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class ScoreScale(Strict):
    """Which way a score is better, and the least and the most that it can be."""

    better: Literal["higher", "lower"] | None = None
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class DatasetRules(Strict):
    correct_by: CorrectBy | None = None
    verdict: VerdictRule | None = None
    tasks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Price(Strict):
    """A model's prices, in dollars per million tokens."""

    input: float = field(metadata={"ge": 0})
    output: float = field(metadata={"ge": 0})
    cached_input: float | None = field(default=None, metadata={"ge": 0})
    cache_write: float | None = field(default=None, metadata={"ge": 0})


@dataclass(frozen=True)
class LoopRules(Strict):
    same_arguments: int = field(default=3, metadata={"ge": 2})
    streak: int = field(default=5, metadata={"ge": 2})


@dataclass(frozen=True)
class ToolClasses(Strict):
    """The names of the tools that read and of those that write. `*` is any text."""

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()


@dataclass(frozen=True)
class ComparisonRules(Strict):
    all_pairs_up_to: int = 40
    baselines: tuple[str, ...] = ()
    most_slices: int = field(default=30, metadata={"ge": 1, "le": MOST_SLICES})
    slices: tuple[str, ...] = ()


@dataclass(frozen=True)
class CheckRule(Strict):
    """A check: `metric` with `min` or `max`, or `min_coverage`, or `no_regression_against`."""

    name: str | None = None
    run: str | None = None
    metric: str | None = None
    where: dict[str, bool | int | float | str] = field(default_factory=dict)
    min: float | None = None
    max: float | None = None
    min_coverage: float | None = field(default=None, metadata={"ge": 0, "le": 1})
    no_regression_against: str | None = None
    score: str | None = None
    max_drop: float | None = field(default=None, metadata={"ge": 0})
    max_increase: float | None = field(default=None, metadata={"ge": 0})
    newest_recording: bool = True

    @property
    def has_limit(self) -> bool:
        """Return whether the observed change decides the check, significant or not."""
        return self.max_drop is not None or self.max_increase is not None


@dataclass(frozen=True)
class PhoenixOptions(Strict):
    """The settings for Phoenix. The API key is never one: it comes from PHOENIX_API_KEY."""

    endpoint: str | None = None
    prefix: str = ""
    experiments: bool = True
    content: bool = False


@dataclass(frozen=True)
class SessionDetail(Strict):
    """The choice of which sessions a Spark build copies into the local warehouse."""

    projects: tuple[str, ...] = ()
    sessions_per_run: int = field(default=1000, metadata={"ge": 0, "le": 2**31 - 1})


@dataclass(frozen=True)
class SparkOptions(Strict):
    master: str | None = None
    inputs: str | None = None
    output: str | None = None
    scratch: str | None = None
    detail: SessionDetail = SessionDetail()
    config: dict[str, bool | int | float | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings(ReadOptions):
    warehouse_dir: str | None = None
    workspace: str | None = None
    memory_limit: str = "1GB"
    answers: AnswerRules = AnswerRules()
    datasets: dict[str, DatasetRules] = field(default_factory=dict)
    control_flow_errors: tuple[str, ...] = ("ParentCommand", "GraphInterrupt")
    prices: dict[str, Price] = field(default_factory=dict)
    loops: LoopRules = LoopRules()
    comparisons: ComparisonRules = ComparisonRules()
    checks: tuple[CheckRule, ...] = ()
    phoenix: PhoenixOptions = PhoenixOptions()
    engine: Literal["duckdb", "spark"] = "duckdb"
    spark: SparkOptions = SparkOptions()
    list_prices: bool = False
    infrastructure_errors: tuple[str, ...] = ()
    tools: ToolClasses = ToolClasses()
    verdict: VerdictRule | None = None
    scores: dict[str, ScoreScale] = field(default_factory=dict)

    def read_options(self) -> ReadOptions:
        """Return the settings that change how files are read, so no other forces a re-read."""
        return ReadOptions(**{item.name: getattr(self, item.name) for item in fields(ReadOptions)})
