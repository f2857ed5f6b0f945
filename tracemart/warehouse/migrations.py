"""Migrate a warehouse of an earlier format as it is opened. No other code knows of old formats.

The file is never changed. A temporary view hides the stored table of its name, for one connection.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb

from tracemart.errors import TracemartError

from .catalog import declared_mart
from .quoting import quote_name, quote_text


@dataclass(frozen=True)
class Migration:
    """What one format added to the format before it.

    `new_columns` has, for each mart, the SQL that gives each of its new columns. `new_marts` has
    the query that derives each from the older marts, or None for a mart that stays empty.
    """

    new_columns: Mapping[str, Mapping[str, str]]
    new_marts: Mapping[str, str | None]


def _unknown(*columns: str) -> dict[str, str]:
    return dict.fromkeys(columns, "null")


_TO_FORMAT_2 = Migration(
    # Format 1 didn't tell crashes apart, so only the sessions that have a verdict count.
    new_columns={
        "fct_loops": _unknown("program"),
        "fct_sessions": {
            **_unknown("end_reason", "end_detail", "cached_input_tokens", "reasoning_tokens"),
            "counted_success": "is_success",
            "estimated_calls": "0",
        },
        "fct_spans": _unknown(
            *("cached_input_tokens", "cache_write_tokens", "reasoning_tokens", "cost_basis"),
            *("program", "input", "output"),
        ),
        "flipped_tasks": _unknown("caveat"),
        "run_comparisons": _unknown("caveat"),
        "run_costs": {"estimated_calls": "0"},
        "success_rates": {
            "crashed": "null",
            "sessions_counted": "sessions_scored",
            "success_rate_over_all_sessions": "success_rate",
            "success_rate_over_all_sessions_low": "success_rate_low",
            "success_rate_over_all_sessions_high": "success_rate_high",
            "coverage": "sessions_scored / sessions",
            "task_coverage": "null",
        },
    },
    new_marts=dict.fromkeys(
        (
            *(
                "cause_rates",
                "failure_causes",
                "fct_attributes",
                "fct_explanations",
                "fct_findings",
            ),
            *("fct_measures", "fct_messages", "fct_scores", "fct_slices", "muted_findings"),
            *("program_stats", "run_rankings", "score_comparisons", "score_summaries"),
            *("scoring_inputs", "slice_rates", "source_totals", "tool_classes"),
        )
    ),
)
_TO_FORMAT_3 = Migration(
    new_columns={
        # Format 2 didn't say which of the user's models keep rows between builds, so all may.
        "build_info": {"build_flags": "[]", "original_relations": "relations"},
        "ingest_problems": {
            "named_run": """
                (select min(run) from dim_runs where contains(message, '''' || run || ''''))
            """
        },
        "input_files": _unknown("masked_secrets"),
    },
    new_marts={
        # Format 2 kept no digest of a session's question or expected actions.
        "comparison_inputs": """
            select
                task_outcomes.*, question_digest, goal_digest, false as is_doubtful, user_model,
                coalesce(crashes, 0) as unplaced_crashes
            from task_outcomes
            left join (
                select
                    run, dataset, task_id, min(md5(actual_answer)) as goal_digest,
                    min(md5(trim(regexp_replace(question, '\\s+', ' ', 'g')))) as question_digest
                from fct_answers where is_counted group by all
            ) using (run, dataset, task_id)
            left join (
                select run, string_agg(user_model, ', ' order by user_model) as user_model
                from (
                    select distinct run, split_part(value, '/', -1) as user_model
                    from fct_attributes where name = 'user_model'
                )
                group by run
            ) using (run)
            left join (
                select run, count(*) as crashes from fct_sessions
                where task_id is null and is_success is null and not counted_success group by run
            ) using (run)
        """
    },
)
MIGRATIONS = (_TO_FORMAT_2, _TO_FORMAT_3)
FORMAT_VERSION = len(MIGRATIONS) + 1


def stored_format(connection: duckdb.DuckDBPyConnection, file: Path) -> int:
    """Return the format of the database in use, and raise if a later tracemart wrote it."""
    [(version,)] = connection.execute("select format_version from build_info").fetchall()
    if version > FORMAT_VERSION:
        raise TracemartError(
            f"{file} has format {version}, and this tracemart knows formats up to "
            f"{FORMAT_VERSION}. It was left untouched. Upgrade tracemart."
        )
    return int(version)


def migrate(connection: duckdb.DuckDBPyConnection, file: Path) -> None:
    """Give the database in use all of today's marts and columns, for this connection."""
    if not (pending := MIGRATIONS[stored_format(connection, file) - 1 :]):
        return
    [(database,)] = connection.execute("select current_database()").fetchall()
    stored = f"{quote_name(database)}.main"
    tables = connection.execute(f"show tables from {stored}").fetchall()
    queries = {name: f"from {stored}.{quote_name(name)}" for (name,) in tables}
    missing: set[str] = set()
    views: dict[str, str] = {}
    for migration in pending:
        for mart, values in migration.new_columns.items():
            if mart in queries.keys() - missing:
                queries[mart] = views[mart] = _with_columns(mart, queries[mart], values)
        for mart, derivation in migration.new_marts.items():
            if mart in queries:  # A model of the user's had the name first, and stays readable.
                missing.add(mart)
            elif derivation is None:
                missing.add(mart)
                queries[mart] = views[mart] = _as_declared(mart)
            else:
                queries[mart] = views[mart] = _as_declared(mart, _ignoring(missing, derivation))
    for mart, query in views.items():
        connection.execute(_create(mart, "table" if mart in missing else "view", query))
    connection.execute("set variable missing_marts = ?::string[]", [sorted(missing)])


def missing_marts(connection: duckdb.DuckDBPyConnection) -> list[str]:
    """Return the marts that the stored file never had, and that are therefore empty."""
    [(names,)] = connection.execute("select getvariable('missing_marts')").fetchall()
    return list(names or ())


def _with_columns(mart: str, query: str, values: Mapping[str, str]) -> str:
    types = {column.name: column.type for column in declared_mart(mart).columns}
    added = (f"cast({sql} as {types[name]}) as {quote_name(name)}" for name, sql in values.items())
    return f"select *, {', '.join(added)} from ({query})"


def _as_declared(mart: str, derivation: str | None = None) -> str:
    """Return a query with the mart's columns, and with the derivation's rows or with none."""
    columns = ", ".join(
        f"cast({quote_name(name) if derivation else 'null'} as {type}) as {quote_name(name)}"
        for name, type, _ in declared_mart(mart).columns
    )
    return f"select {columns} from ({derivation})" if derivation else f"select {columns} limit 0"


def _ignoring(marts: set[str], query: str) -> str:
    """Return the query with these marts empty, even where a model of the user's has the name."""
    empty = ", ".join(f"{mart} as ({_as_declared(mart)})" for mart in sorted(marts))
    return f"with {empty} {query}" if marts else query


def _create(name: str, kind: str, query: str) -> str:
    """Return the SQL for a temporary table or view, with the mart's descriptions."""
    mart = declared_mart(name)
    comments = [f"comment on {kind} temp.{name} is {quote_text(mart.description)}"]
    comments += [
        f"comment on column temp.{name}.{quote_name(column.name)} is {quote_text(column.meaning)}"
        for column in mart.columns
    ]
    return ";".join([f"create temp {kind} {name} as {query}", *comments])
