"""SQL and Python both read the notation of an action, and must cut it at the same place."""

import duckdb
import pytest
from jinja2 import Environment

from tests.paths import REPOSITORY
from tracemart.scoring.reference.arguments import MODES, ArgumentRule, split_clause


class DuckDBDialect:
    @staticmethod
    def replace_matches(text, pattern, replacement):
        return f"regexp_replace({text}, '{pattern}', '{replacement}', 'g')"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("step", ["TOOL: book", "CHAIN: Chat with {model}", "TOOL: deal with it"])
@pytest.mark.parametrize("arguments", [{}, {"nights": "2"}, {"note": '"go with {} now"'}])
def test_the_step_of_an_action(step, mode, arguments):
    action = f"{step} {ArgumentRule(frozenset(arguments.items()), mode, None)}"
    macros = (REPOSITORY / "dbt_project/macros/actions.sql").read_text(encoding="utf-8")
    step_of = Environment().from_string(macros, {"tracemart": DuckDBDialect}).module.step_of
    [(in_sql,)] = duckdb.execute(f"select {step_of('?')}", [action]).fetchall()
    assert in_sql == split_clause(action)[0] == step
