"""Apply one rule of `tracemart check` to a built warehouse."""

from tracemart.checks.rules import run_checks
from tracemart.settings import CheckRule
from tracemart.warehouse.reader import Warehouse


def checked(built, **rule):
    with Warehouse(built.warehouse).connect() as connection:
        return {outcome.run: outcome for outcome in run_checks(connection, [CheckRule(**rule)])}
