"""Apply one rule of `tracemart check` to a built warehouse."""

from tracemart.checks.rules import check_rule
from tracemart.settings import CheckRule
from tracemart.warehouse.reader import Warehouse


def checked(built, **rule):
    with Warehouse(built.warehouse).connect() as connection:
        return {outcome.run: outcome for outcome in check_rule(connection, CheckRule(**rule))}
