import json
import re

import pytest
import yaml

from tests.paths import REPOSITORY
from tests.workspaces import DBT_TARGET, copy_tree, dbt


@pytest.fixture(scope="module")
def copy_of_demo(demo, tmp_path_factory):
    root = tmp_path_factory.mktemp("dbt")
    copy_tree(demo.root, root)
    (root / ".tracemart").mkdir()
    working_file = ".tracemart/tracemart.duckdb"
    (root / working_file).write_bytes((demo.root / working_file).read_bytes())
    return root


@pytest.mark.slow
def test_the_dbt_unit_tests_pass(copy_of_demo):
    done = dbt(copy_of_demo, "test", "--select", "test_type:unit", "--vars", "{unit_tests: true}")
    files = (REPOSITORY / "models").rglob("_unit_tests.yml")
    count = sum(len(yaml.safe_load(file.read_text())["unit_tests"]) for file in files)
    assert done.returncode == 0, done.stdout
    assert len(re.findall(r"\d+ of \d+ PASS ", done.stdout)) == count, done.stdout


@pytest.mark.release
def test_docs_generate_and_every_mart_has_a_contract_a_key_and_descriptions(copy_of_demo):
    done = dbt(copy_of_demo, "docs", "generate")
    assert done.returncode == 0, done.stdout
    # These two files are what the command is for, and dbt documents their form.
    nodes = json.loads((DBT_TARGET / "manifest.json").read_text())["nodes"]
    catalog = json.loads((DBT_TARGET / "catalog.json").read_text())["nodes"]
    marts = {key: node for key, node in nodes.items() if node["path"].startswith("marts")}
    assert len(marts) == len(list((REPOSITORY / "models" / "marts").rglob("*.sql")))
    for key, mart in marts.items():
        assert (mart["contract"]["enforced"], bool(mart["config"]["unique_key"])) == (True, True), (
            key
        )
        described = [name for name, column in mart["columns"].items() if column["description"]]
        assert described == list(catalog[key]["columns"])


def test_each_distinct_path_is_matched_once(demo):
    [(matches,)] = demo.working.tuples("select count(*) from main_internal.int_paths__matched")
    query = "select count(distinct (steps, variant)), count(*) from fct_trajectory_scores"
    [(distinct_paths, sessions)] = demo.tuples(query)
    assert matches == distinct_paths < sessions
