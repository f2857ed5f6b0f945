"""Fill the raw tables for a workspace: its files, its settings and its history."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from tracemart.errors import TracemartError
from tracemart.ingest import Changes, Input, discover, load, replace_rows
from tracemart.progress import progress_bar
from tracemart.project.layout import UserProject
from tracemart.reference_files import REFERENCE_FORMAT
from tracemart.settings import Settings
from tracemart.workspace import DBT_PROJECT, PACKAGE_FOLDER, Workspace

from .history import load_history

CONTEXT_TABLES = ("settings", "dataset_rules", "prices", "history")

_LOOKED_FOR = """\
Looked for:
  answers   JSONL, JSON, CSV, Excel or Parquet with a task_id (or question) and a model_answer
  sessions  <Model>/<Project>/test_results/<session>/execution_path.md
  traces    OpenTelemetry, Jaeger, Phoenix and Langfuse exports
  logs      chat messages, tau-bench results and Inspect logs
If your answers use other key names, set 'keys' in tracemart.yml."""


class NoResults(TracemartError):
    """The workspace holds no answers or sessions."""


@dataclass(frozen=True)
class _ModelSettings:
    built_at: datetime
    code_fingerprint: str
    deleted_characters: str
    replacements: str
    counted_attempt: str
    correct_by: str
    near_miss_similarity: float
    control_flow_errors: list[str]
    loop_calls: int
    loop_streak: int
    all_pairs_up_to: int
    baselines: list[str]


@dataclass(frozen=True)
class _DatasetRule:
    dataset: str
    correct_by: str


@dataclass(frozen=True)
class _Price:
    model: str
    input: float
    output: float


def find_inputs(workspace: Workspace) -> list[Input]:
    inputs = discover(workspace.root, workspace.settings.read_options())
    if project := UserProject.find(workspace.root):
        inputs = [found for found in inputs if not project.owns(found)]
    for found in inputs:
        if found.declared_as and found.file and not Path(found.file).is_file():
            raise missing_file(found)
    return inputs


def missing_file(declared: Input) -> TracemartError:
    return TracemartError(
        f"The {declared.declared_as} file {declared.file} does not exist. Check its path; "
        "paths in tracemart.yml start from the folder of inputs."
    )


def ingest(
    connection: duckdb.DuckDBPyConnection, workspace: Workspace, inputs: list[Input]
) -> Changes:
    """All or nothing: after an error the raw tables are as they were."""
    bar = progress_bar("Reading")

    def show_progress(more: int, total: int) -> None:
        bar.total = total
        bar.update(more)

    connection.begin()
    try:
        changes = load(
            connection,
            inputs,
            workspace.settings.read_options(),
            reader_version=code_fingerprint(),
            reference_format=REFERENCE_FORMAT,
            on_progress=show_progress,
        )
        require_results(lambda query: connection.execute(query).fetchall(), "raw", workspace.root)
        load_context(connection, workspace)
    except BaseException:
        with suppress(duckdb.Error):  # after a fatal error there is nothing to roll back
            connection.rollback()
        raise
    finally:
        bar.close()
    connection.commit()
    return changes


@cache
def code_fingerprint() -> str:
    """Changes with any of tracemart's code, so that nothing made by other code is reused."""
    folders = {
        PACKAGE_FOLDER,
        *(DBT_PROJECT / name for name in ("ingest", "models", "dbt_project")),
    }
    files = {file for folder in folders for file in folder.rglob("*.*")}
    digest = hashlib.sha256()
    for file in sorted(file for file in files if file.suffix in (".py", ".sql", ".yml", ".md")):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def require_results(fetch: Callable[[str], Sequence[Any]], raw: str, place: object) -> None:
    """`fetch` runs a query on either engine, and `raw` is the raw tables' schema there."""
    if any(fetch(f"select 1 from {raw}.{table} limit 1") for table in ("answers", "sessions")):
        return
    seen = fetch(f"""
        select path || coalesce(':' || line, '') || ': ' || message from {raw}.problems
        union all
        select path || ': ' || coalesce(format, 'not recognised') from {raw}.files
        where path not in (select path from {raw}.problems)
        limit 10
    """)
    found = "\nFound:" + "".join(f"\n  {line}" for (line,) in seen) if seen else ""
    raise NoResults(f"No answers or sessions in {place}.\n{_LOOKED_FOR}{found}")


def load_context(connection: duckdb.DuckDBPyConnection, workspace: Workspace) -> None:
    """Fill CONTEXT_TABLES: the raw tables that don't come from the inputs."""
    _load_settings(connection, workspace.settings)
    load_history(connection, workspace.history_file)


def _load_settings(connection: duckdb.DuckDBPyConnection, settings: Settings) -> None:
    """Settings reach the models as data, so that no text of the user's is ever SQL or Jinja."""
    answers = settings.answers
    regression_baselines = (check.no_regression_against for check in settings.checks)
    row = _ModelSettings(
        built_at=datetime.now(UTC).replace(tzinfo=None),
        code_fingerprint=code_fingerprint(),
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
    )
    rules = [_DatasetRule(name, rule.correct_by) for name, rule in settings.datasets.items()]
    prices = [_Price(name, price.input, price.output) for name, price in settings.prices.items()]
    replace_rows(connection, "settings", _ModelSettings, [row])
    replace_rows(connection, "dataset_rules", _DatasetRule, rules)
    replace_rows(connection, "prices", _Price, prices)
