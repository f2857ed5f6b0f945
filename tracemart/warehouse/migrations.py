"""Migrate a warehouse of an earlier format as it is opened. No other code knows of old formats.

The file is never changed. A temporary view hides the stored table of its name, for one connection.
A column that the file lacks is NULL, and a mart that it lacks is empty, unless a migration has SQL
for it.
"""

from pathlib import Path
from typing import NamedTuple

import duckdb

from tracemart.errors import TracemartError

from .catalog import BUILD_INFO, Mart, declared_marts, stored_marts
from .quoting import quote_name, quote_text


class Migration(NamedTuple):
    """The SQL that derives a format's new columns, by mart, and its new marts from older ones."""

    columns: dict[str, dict[str, str]]
    marts: dict[str, str]


_TO_FORMAT_2 = Migration(
    # Format 1 didn't tell crashes apart, so only the sessions that have a verdict count.
    columns={
        "fct_sessions": {"counted_success": "is_success", "estimated_calls": "0"},
        "run_costs": {"estimated_calls": "0"},
        "success_rates": {
            "sessions_counted": "sessions_scored",
            "success_rate_over_all_sessions": "success_rate",
            "success_rate_over_all_sessions_low": "success_rate_low",
            "success_rate_over_all_sessions_high": "success_rate_high",
            "coverage": "sessions_scored / sessions",
        },
    },
    marts={},
)
_TO_FORMAT_3 = Migration(
    columns={
        # Format 2 didn't say which of the user's models keep rows between builds, so all may.
        "build_info": {"build_flags": "[]", "original_relations": "relations"},
        "ingest_problems": {
            "named_run": """
                (select min(run) from dim_runs where contains(message, '''' || run || ''''))
            """
        },
        # Format 2 put the highest mean first, and knew nothing of a score's scale or direction.
        "run_rankings": {
            "tasks_judged": """
                coalesce(
                    (
                        select nullif(count(*), 0) from task_outcomes
                        where run = run_rankings.run and run_rankings.basis != 'score'
                    ),
                    attempts
                )
            """,
            "better": "if(basis != 'score', 'higher', null)",
        },
        "score_summaries": {
            "scale_min": "if(is_measure, 0, null)",
            "scale_max": "if(is_measure and name = 'f1', 1, null)",
            "better": "if(is_measure, if(name = 'f1', 'higher', 'lower'), null)",
        },
    },
    marts={
        # Format 2 kept no digest of a session's question or expected actions.
        "comparison_inputs": """
            select
                task_outcomes.*, question_digest, goal_digest, false as is_doubtful, user_model,
                coalesce(crashes, 0) as unplaced_crashes,
                trials as fair_trials, successes as fair_successes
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
    stored = stored_marts(connection)
    derivations = {mart: query for migration in pending for mart, query in migration.marts.items()}
    missing: list[Mart] = []
    # Derived marts come last, since they read the others.
    for mart in sorted([BUILD_INFO, *declared_marts()], key=lambda mart: mart.name in derivations):
        name, declared = mart.name, [column.name for column in mart.columns]
        present = [column.name for column in stored[name].columns] if name in stored else []
        if present != declared[: len(present)]:
            missing.append(mart)  # A model of the user's had the name first, and stays readable.
        elif present and present != declared:
            values = {column: quote_name(column) for column in present}
            for migration in pending:
                values |= migration.columns.get(name, {})
            source = f"from {quote_name(database)}.main.{name}"
            _create(connection, "view", mart, f"{_select(mart, values)} {source}")
        elif not present and name in derivations:
            # The derivation must not read a model of the user's that has a mart's name.
            hidden = [f"{other.name} as ({_select(other, {})} limit 0)" for other in missing]
            tables = ", ".join([*hidden, f"derived as ({derivations[name]})"])
            values = {column: quote_name(column) for column in declared}
            _create(connection, "view", mart, f"with {tables} {_select(mart, values)} from derived")
        elif not present:
            missing.append(mart)
            _create(connection, "table", mart, f"{_select(mart, {})} limit 0")
    connection.execute("set variable missing_marts = ?::string[]", [[m.name for m in missing]])


def missing_marts(connection: duckdb.DuckDBPyConnection) -> list[str]:
    """Return the marts that the stored file never had, and that are therefore empty."""
    [(names,)] = connection.execute("select getvariable('missing_marts')").fetchall()
    return list(names or ())


def _select(mart: Mart, values: dict[str, str]) -> str:
    """Return a select clause with the mart's columns. Those that have no value are NULL."""
    return "select " + ", ".join(
        f"cast({values.get(name, 'null')} as {type}) as {quote_name(name)}"
        for name, type, _ in mart.columns
    )


def _create(connection: duckdb.DuckDBPyConnection, kind: str, mart: Mart, query: str) -> None:
    """Create a temporary table or view, with the mart's descriptions."""
    statements = [
        f"create temp {kind} {mart.name} as {query}",
        f"comment on {kind} temp.{mart.name} is {quote_text(mart.description)}",
    ]
    statements += [
        f"comment on column temp.{mart.name}.{quote_name(name)} is {quote_text(meaning)}"
        for name, _, meaning in mart.columns
    ]
    connection.execute(";".join(statements))
