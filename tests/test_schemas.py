"""The JSON Schemas agree with the code that reads settings and references."""

import json
import re
import runpy

import pytest
import yaml
from jsonschema import Draft7Validator

from tests.paths import REPOSITORY
from tests.workspaces import write
from tracemart import TracemartError
from tracemart.project.starter import missing_files
from tracemart.scoring.reference import InvalidReference, compile_document
from tracemart.settings import load_settings

SCHEMAS = REPOSITORY / "tracemart" / "project" / "schemas"
EXAMPLES = REPOSITORY / "examples"


def complaints(schema, data):
    validator = Draft7Validator(json.loads((SCHEMAS / f"{schema}.json").read_text("utf-8")))
    return [error.message for error in validator.iter_errors(data)]


def examples_in(page):
    blocks = re.findall(r"^```yaml\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [yaml.safe_load(block) for block in blocks]


def test_the_schemas_are_current_and_valid():
    written = runpy.run_path(str(REPOSITORY / "docs" / "write_schemas.py"))["schema_files"]()
    assert written == {file.name: file.read_text("utf-8") for file in SCHEMAS.glob("*.json")}
    for text in written.values():
        Draft7Validator.check_schema(json.loads(text))


def test_every_example_of_settings_is_accepted():
    others = ("references.md", "extending.md", "dbt.md")
    pages = [page for page in (REPOSITORY / "docs").glob("*.md") if page.name not in others]
    examples = [example for page in pages for example in examples_in(page)]
    examples += [yaml.safe_load(file.read_bytes()) for file in EXAMPLES.rglob("tracemart.yml")]
    assert len(examples) > 7
    assert [found for example in examples for found in complaints("settings", example)] == []


def test_the_starter_settings_are_valid_with_and_without_their_comment_marks(tmp_path):
    text = missing_files(tmp_path)["tracemart.yml"]
    enabled, count = re.subn(r"^# (?=\w+: )", "", text, flags=re.MULTILINE)
    assert count == 6
    for version in (text, enabled):
        assert complaints("settings", yaml.safe_load(version)) == []
        load_settings(write(tmp_path, {"tracemart.yml": version}))


def test_every_example_of_a_reference_is_accepted():
    examples = [
        {"reference_trajectory": example} if isinstance(example, list) else example
        for example in examples_in(REPOSITORY / "docs" / "references.md")
    ]
    examples += [yaml.safe_load(file.read_bytes()) for file in EXAMPLES.rglob("reference_t*.yaml")]
    assert len(examples) > 6
    assert [found for example in examples for found in complaints("reference", example)] == []


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("truth: one.jsonl", True),
        ("answers:", True),
        ("runs: {match: 2024}", True),
        ("checks: [{metric: a.b, min: 1, where: {k: 3}}]", True),
        ("truht: one.jsonl", False),
        ("answers: {correct_by: exact}", False),
        ("answers: [exact_match]", False),
        ("prices: {m: {input: 1}}", False),
        ("prices: {m: {input: cheap, output: 1}}", False),
        ("runs: [{name: pooled}]", False),
        ("success: {min_files: 1.5}", False),
        ("loops: {streak: 1}", False),
        ("checks: [{min_coverage: 95}]", False),
        ("traces: {task_id: {atribute: id}}", False),
    ],
)
def test_the_schema_judges_settings_as_tracemart_does(tmp_path, text, is_valid):
    assert (complaints("settings", yaml.safe_load(text)) == []) == is_valid
    write(tmp_path, {"tracemart.yml": text})
    if is_valid:
        load_settings(tmp_path)
    else:
        with pytest.raises(TracemartError):
            load_settings(tmp_path)


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("reference_trajectory_b: [{Tool: search}, '*', ['LLM: *']]", True),
        ("tasks: {a: [{batch: 'Tool: x', count: 4, groupings: [[1, 3]]}]}", True),
        ("tasks: {a: [{one_of: [{repeat: 'Tool: x', min: 0}, {optional: {Tool: y}}]}]}", True),
        ("{tasks: {a: [{Memory: load}]}, extract_types: Memory, dynamic_matching: false}", True),
        ("reference_trajectory: [search]", False),
        ("reference_trajectory: 'Tool: search'", False),
        ("reference_trajectory: [{optinal: 'Tool: x'}]", False),
        ("reference_trajectory: [{optional: search}]", False),
        ("reference_trajectory: [{batch: 'Tool: x'}]", False),
        ("reference_trajectory: [{repeat: 'Tool: x', max: many}]", False),
        ("reference_trajectory: [{step: 'Tool: x', args: {}, match: same}]", False),
        ("{reference_trajectory: [], project: travel}", False),
        ("{reference_trajectory: [], retries: drop}", False),
        ("{reference_trajectory: [], dynamic_matching: {batching: true}}", False),
    ],
)
def test_the_schema_judges_references_as_tracemart_does(text, is_valid):
    data = yaml.safe_load(text)
    assert (complaints("reference", data) == []) == is_valid
    if is_valid:
        compile_document(data)
    else:
        with pytest.raises(InvalidReference):
            compile_document(data)
