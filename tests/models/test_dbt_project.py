import json

import duckdb
import pytest
import yaml

from tests.outside_data import REPOSITORY
from tests.workspaces import copy_tree, dbt
from tracemart.warehouse import path_matching, udfs


@pytest.fixture(scope="module")
def copy_of_demo(demo, tmp_path_factory):
    root = tmp_path_factory.mktemp("dbt")
    copy_tree(demo.root, root)
    copy_tree(demo.root / ".tracemart" / "target", root / ".tracemart" / "target")
    working_file = ".tracemart/tracemart.duckdb"
    (root / working_file).write_bytes((demo.root / working_file).read_bytes())
    return root


def test_the_dbt_unit_tests_pass(copy_of_demo):
    done = dbt(copy_of_demo, "test", "--select", "test_type:unit", "--vars", "{unit_tests: true}")
    files = (REPOSITORY / "models").rglob("_unit_tests.yml")
    count = sum(len(yaml.safe_load(file.read_text())["unit_tests"]) for file in files)
    results = json.loads((copy_of_demo / ".dbt" / "run_results.json").read_text())["results"]
    statuses = [row["status"] for row in results if row["unique_id"].startswith("unit_test")]
    assert statuses == ["pass"] * count, done.stdout


def test_docs_generate_and_every_mart_has_a_contract_a_key_and_descriptions(copy_of_demo):
    done = dbt(copy_of_demo, "docs", "generate")
    assert done.returncode == 0, done.stdout
    nodes = json.loads((copy_of_demo / ".dbt" / "manifest.json").read_text())["nodes"]
    catalog = json.loads((copy_of_demo / ".dbt" / "catalog.json").read_text())["nodes"]
    keyed = {node.get("attached_node") for node in nodes.values() if node["name"].endswith("_key")}
    marts = {key: node for key, node in nodes.items() if node["path"].startswith("marts")}
    assert len(marts) == len(list((REPOSITORY / "models" / "marts").rglob("*.sql")))
    for key, mart in marts.items():
        assert (mart["contract"]["enforced"], key in keyed) == (True, True), key
        described = [name for name, column in mart["columns"].items() if column["description"]]
        assert described == list(catalog[key]["columns"])


def test_the_matcher_runs_once_for_each_distinct_path(demo, copy_of_demo, monkeypatch):
    paths = []

    def counting(reference, steps, arguments):
        paths.append(tuple(steps))
        return real(reference, steps, arguments)

    real = path_matching.match_path
    monkeypatch.setattr(path_matching, "match_path", counting)
    model = next((demo.root / ".tracemart/target/compiled").rglob("int_paths__matched.sql"))
    with duckdb.connect(copy_of_demo / ".tracemart" / "tracemart.duckdb") as connection:
        udfs.register_functions(connection)
        connection.execute(model.read_text()).fetchall()
    scored = [tuple(steps) for (steps,) in demo.tuples("select steps from fct_trajectory_scores")]
    assert sorted(paths) == sorted(set(scored))
    assert len(paths) < len(scored)
