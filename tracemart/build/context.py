"""Load the settings and the history into raw tables, so that the models can read them as data."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from tracemart.ingest import replace_rows
from tracemart.scoring.list_prices import list_prices_version
from tracemart.settings import VerdictRule
from tracemart.settings.user_state import mask_key
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.reader import Connection

from .fingerprints import code_fingerprint, session_fingerprint
from .history import load_history
from .incremental_publishing import completed_builds

CONTEXT_TABLES = ("settings", "dataset_rules", "verdict_rules", "score_scales", "prices", "history")


@dataclass(frozen=True)
class _ModelSettings:
    built_at: datetime
    build_number: int
    code_fingerprint: str
    session_settings: str
    deleted_characters: str
    replacements: str
    counted_attempt: str
    correct_by: str | None
    near_miss_similarity: float
    control_flow_errors: list[str]
    loop_calls: int
    loop_streak: int
    all_pairs_up_to: int
    baselines: list[str]
    infrastructure_errors: list[str]
    list_prices_version: str | None
    verdict_score: str | None
    pass_score: float | None
    most_slices: int
    slices: list[str]
    read_tools: list[str]
    write_tools: list[str]
    mask_key: str
    build_flags: list[str]
    history_takes: str


@dataclass(frozen=True)
class _DatasetRule:
    dataset: str
    correct_by: str | None
    tasks: list[str]


@dataclass(frozen=True)
class _VerdictRule:
    """A row of raw.verdict_rules.

    The row without a `dataset` applies to every dataset that has the score and no rule of its own.
    """

    dataset: str | None
    score: str
    lowest: float | None
    highest: float | None
    labels: list[str]


@dataclass(frozen=True)
class _ScoreScale:
    name: str
    better: str | None
    scale_min: float | None
    scale_max: float | None


@dataclass(frozen=True)
class _Price:
    model: str
    input: float
    output: float
    cached_input: float | None
    cache_write: float | None


def load_context(connection: Connection, workspace: Workspace) -> None:
    """Fill CONTEXT_TABLES: the raw tables that don't come from the inputs."""
    _load_settings(connection, workspace)
    load_history(connection, workspace.history_file)


def _load_settings(connection: Connection, workspace: Workspace) -> None:
    """Store the settings as rows, so that no text of the user's ever becomes SQL or Jinja."""
    settings = workspace.settings
    answers = settings.answers
    regression_baselines = (check.no_regression_against for check in settings.checks)
    row = _ModelSettings(
        built_at=datetime.now(UTC).replace(tzinfo=None),
        build_number=completed_builds(connection) + 1,
        code_fingerprint=code_fingerprint(),
        session_settings=session_fingerprint(settings),
        deleted_characters=answers.deleted_characters,
        replacements=json.dumps([(rule.pattern, rule.replace) for rule in answers.replacements]),
        counted_attempt=answers.counted_attempt,
        correct_by=answers.correct_by,
        near_miss_similarity=answers.near_miss_similarity,
        control_flow_errors=list(settings.control_flow_errors),
        loop_calls=settings.loops.same_arguments,
        loop_streak=settings.loops.streak,
        all_pairs_up_to=settings.comparisons.all_pairs_up_to,
        baselines=[*settings.comparisons.baselines, *filter(None, regression_baselines)],
        infrastructure_errors=list(settings.infrastructure_errors),
        list_prices_version=list_prices_version() if settings.list_prices else None,
        verdict_score=settings.traces.verdict_score,
        pass_score=settings.benchmarks.pass_score,
        most_slices=settings.comparisons.most_slices,
        slices=list(settings.comparisons.slices),
        read_tools=list(settings.tools.reads),
        write_tools=list(settings.tools.writes),
        mask_key=mask_key().hex(),
        build_flags=list(workspace.flags),
        history_takes=workspace.history_takes,
    )
    datasets = settings.datasets.items()
    rules = [_DatasetRule(name, rule.correct_by, list(rule.tasks)) for name, rule in datasets]
    verdicts = [(None, settings.verdict), *((name, rule.verdict) for name, rule in datasets)]
    verdict_rules = [_verdict_rule(name, rule) for name, rule in verdicts if rule]
    scales = [
        _ScoreScale(name, scale.better, scale.min, scale.max)
        for name, scale in settings.scores.items()
    ]
    prices = [_Price(name, **asdict(price)) for name, price in settings.prices.items()]
    replace_rows(connection, "settings", _ModelSettings, [row])
    replace_rows(connection, "dataset_rules", _DatasetRule, rules)
    replace_rows(connection, "verdict_rules", _VerdictRule, verdict_rules)
    replace_rows(connection, "score_scales", _ScoreScale, scales)
    replace_rows(connection, "prices", _Price, prices)


def _verdict_rule(dataset: str | None, rule: VerdictRule) -> _VerdictRule:
    is_plain = rule.min is None and rule.max is None and not rule.labels
    labels = [label.lower() for label in rule.labels]
    return _VerdictRule(dataset, rule.score, 1 if is_plain else rule.min, rule.max, labels)
