"""The models' layers depend on each other in one direction."""

import re

import pytest

from tests.paths import REPOSITORY

# A model may read those of its own layer and of the layers before it.
LAYERS = ["staging", "intermediate/per_session", "intermediate/across_sessions", "marts"]
MODELS = {
    file.stem: (layer, file.read_text("utf-8"))
    for layer in LAYERS
    for file in (REPOSITORY / "models" / layer).rglob("*.sql")
}
MACROS = {
    name: body
    for file in (REPOSITORY / "dbt_project" / "macros").glob("*.sql")
    for name, body in re.findall(r"macro (\w+)\((.*?)endmacro", file.read_text("utf-8"), re.DOTALL)
}


def with_macros(sql):
    """The SQL, and that of the macros which it calls, since those may read models too."""
    called = set()
    while new := MACROS.keys() & set(re.findall(r"(\w+)\(", sql)) - called:
        called |= new
        sql += "".join(MACROS[name] for name in new)
    return sql


def test_every_model_stands_in_a_layer():
    assert len(MODELS) == len(list((REPOSITORY / "models").rglob("*.sql")))


@pytest.mark.parametrize("name", MODELS)
def test_a_model_reads_only_what_its_layer_may(name):
    layer, sql = MODELS[name]
    whole = with_macros(sql)
    parents = re.findall(r"ref\('(\w+)'\)", whole) + re.findall(r"'(int_\w+__status)'", whole)
    assert parents or layer == "staging"
    assert ("source(" in sql) == (layer == "staging")
    assert [p for p in parents if LAYERS.index(MODELS[p][0]) > LAYERS.index(layer)] == []
    marts = [parent for parent in parents if MODELS[parent][0] == "marts"]
    facts = ("fct_", "dim_")
    assert [mart for mart in marts if name.startswith(facts) or not mart.startswith(facts)] == []


def test_per_session_models_know_nothing_of_runs(demo):
    names = [name for name, (layer, _) in MODELS.items() if layer == "intermediate/per_session"]
    query = """
        select table_name, list(column_name) from duckdb_columns()
        where list_contains(?, table_name) group by all
    """
    columns = dict(demo.working.tuples(query, names))
    assert sorted(columns) == sorted(names)
    for found in columns.values():
        assert ("session_id" in found, {"run", "project", "model"} & set(found)) == (True, set())
