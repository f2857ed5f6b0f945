"""Apply one rule of `tracemart check` to a built warehouse."""

import duckdb

from tracemart.checks.rules import run_checks
from tracemart.settings import CheckRule


def checked(built, **rule):
    with duckdb.connect(built.warehouse, read_only=True) as connection:
        return {outcome.run: outcome for outcome in run_checks(connection, [CheckRule(**rule)])}
