"""Record in the working file which models are up to date, for dbt runs that build only some."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime

from tracemart.warehouse.reader import Connection


@dataclass
class BuildState:
    """What was built from the raw tables as they are. An ingest voids it, until it is saved again.

    `inputs` is the fingerprint of what the raw tables hold. `current` names the relations that are
    up to date. `scorers` has, for each model of ours, the user's relations that it was built from.
    `selected` names what the last run set out to build, which `dbt retry` goes on with.
    """

    inputs: str = ""
    current: set[str] = field(default_factory=set)
    selected: set[str] = field(default_factory=set)
    failed_tests: set[str] = field(default_factory=set)
    scorers: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, connection: Connection) -> "BuildState":
        if "raw.build_state" not in stored_tables(connection):
            return cls()
        [(text, ingested_at)] = connection.execute("from raw.build_state").fetchall()
        if ingested_at != _ingested_at(connection):
            return cls()
        saved = json.loads(text)
        sets = {name: set(saved[name]) for name in ("current", "selected", "failed_tests")}
        return cls(**saved | sets)

    def save(self, connection: Connection) -> None:
        connection.execute(
            "create or replace table raw.build_state as select ? as state, ? as ingested_at",
            [json.dumps(asdict(self), default=sorted), _ingested_at(connection)],
        )


def stored_tables(connection: Connection) -> set[str]:
    """Return each table of the database in use, as `schema.name`."""
    rows = connection.execute("""
        select schema_name || '.' || table_name from duckdb_tables()
        where database_name = current_database()
    """)
    return {name for (name,) in rows.fetchall()}


def _ingested_at(connection: Connection) -> datetime:
    [(time,)] = connection.execute("select built_at from raw.settings").fetchall()
    assert isinstance(time, datetime)
    return time
