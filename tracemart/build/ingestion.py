"""Fill the raw tables for a workspace."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from tracemart.errors import TracemartError
from tracemart.formatting.progress import progress_bar
from tracemart.ingest import Answer, Changes, Input, Session, discover, load, read_input
from tracemart.project.layout import UserProject
from tracemart.scoring.reference.files import REFERENCE_FORMAT
from tracemart.settings.user_state import mask_key
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.reader import Connection

from .context import load_context
from .final_replies import drop_unscored_replies, keeps_all_replies, outdate_files_now_scored
from .fingerprints import code_fingerprint

_LOOKED_FOR = """\
Looked for:
  answers   JSONL, JSON, CSV, Excel or Parquet with an answer, a verdict or scores for each task
  sessions  <Model>/<Project>/test_results/<session>/execution_path.md
  traces    OpenTelemetry, Jaeger, Phoenix, Langfuse, LangSmith and MLflow exports
  logs      chat messages, and the results of benchmarks, coding agents and evaluation harnesses
If your answers use other key names, set 'keys' in tracemart.yml."""


class NoResults(TracemartError):
    """The workspace holds no answers or sessions."""


def list_inputs(workspace: Workspace) -> list[Input]:
    inputs = discover(workspace.root, workspace.settings.read_options(), in_workers=True)
    project = UserProject.find(workspace.root)
    return [found for found in inputs if not (project and project.owns(found))]


def find_inputs(workspace: Workspace) -> list[Input]:
    """Return the workspace's inputs, and raise if a declared file is missing or off limits."""
    workspace.require_allowed_inputs()
    inputs = list_inputs(workspace)
    for found in inputs:
        if found.declared_as and found.file and not Path(found.file).is_file():
            raise missing_file(found)
    return inputs


def has_results(workspace: Workspace, inputs: list[Input]) -> bool:
    """Return whether any input holds an answer or a session, without writing anything."""
    options = workspace.settings.read_options()
    readings = (read_input(found, options, None) for found in inputs if not found.declared_as)
    return any(isinstance(row, Answer | Session) for reading in readings for row in reading.rows)


def missing_file(declared: Input) -> TracemartError:
    return TracemartError(
        f"The {declared.declared_as} file {declared.file} does not exist. Check its path; "
        "paths in tracemart.yml start from the folder of inputs."
    )


def ingest(
    connection: Connection, workspace: Workspace, inputs: list[Input], *, may_be_empty: bool = False
) -> Changes:
    """Update the raw tables in one transaction, and return what changed."""
    bar = progress_bar("Reading")

    def show_progress(more: int, total: int) -> None:
        bar.total = total
        bar.update(more)

    load_changed = partial(
        load,
        connection,
        inputs,
        workspace.settings.read_options(),
        reader_version=code_fingerprint(),
        reference_format=REFERENCE_FORMAT,
        mask_key=mask_key(),
        on_progress=show_progress,
    )
    connection.begin()
    try:
        changes = load_changed()
        if not workspace.settings.content:
            keeps_all = keeps_all_replies(workspace)
            if was_read_again := outdate_files_now_scored(connection, keeps_all):
                load_changed()
            if (not keeps_all and drop_unscored_replies(connection)) or was_read_again:
                changes = replace(changes, has_deleted_rows=True)
        if not may_be_empty:
            require_results(
                lambda query: connection.execute(query).fetchall(), "raw", workspace.root
            )
        load_context(connection, workspace)
    except BaseException:
        with suppress(duckdb.Error):  # after a fatal error there is nothing to roll back
            connection.rollback()
        raise
    finally:
        bar.close()
    connection.commit()
    return changes


def require_results(fetch: Callable[[str], Sequence[Any]], raw: str, place: object) -> None:
    """Raise NoResults if the raw tables have no answer and no session.

    `fetch` runs a query on either engine, and `raw` is the raw tables' schema there.
    """
    # Without any truth, no table that needs one can prove to be a run.
    unproven = f"""
        select path from {raw}.table_readings
        where needs_truth and not exists (select 1 from {raw}.tasks)
    """
    answers = f"select 1 from {raw}.answers where path not in ({unproven}) limit 1"
    if fetch(answers) or fetch(f"select 1 from {raw}.sessions limit 1"):
        return
    seen = fetch(f"""
        select path || coalesce(':' || line, '') || ': ' || message from {raw}.problems
        union all
        select path || ': ' || coalesce(nullif(format, 'answers'), 'not recognised')
        from {raw}.files
        where path not in (select path from {raw}.problems)
        limit 10
    """)
    found = "\nFound:" + "".join(f"\n  {line}" for (line,) in seen) if seen else ""
    raise NoResults(f"No answers or sessions in {place}.\n{_LOOKED_FOR}{found}")
