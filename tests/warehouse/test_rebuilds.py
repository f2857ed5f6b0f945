"""Marts are rebuilt whole from the raw tables, so equal raw tables give equal marts."""

import tempfile
from pathlib import Path

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workspaces import write
from tracemart import TracemartError
from tracemart.warehouse.ingestion import find_inputs, ingest
from tracemart.workspace import Workspace

ANSWERS = [{"task_id": "a", "model_answer": "1"}]
SESSION = "M/P/test_results/s"
CONTENTS = {
    "a.jsonl": [ANSWERS, [{"task_id": "a", "model_answer": "2"}], "{broken"],
    "b/a.jsonl": [ANSWERS, [{"task_id": "a", "output": "3"}]],
    "metadata.jsonl": [[{"task_id": "a", "answer": n}] for n in (1, 2)],
    f"{SESSION}/execution_path.md": ["[Tool] x1", "[Tool] x2 ❌", "nothing"],
    f"{SESSION}/reports/a.md": [""],
    f"{SESSION}/reports/b.md": [""],
    "reference_trajectory.yaml": [f"reference_trajectory: [{s}]" for s in ("Tool: x1", "oops")],
    "tracemart.yml": ["name_rules: [{pattern: '1'}]", "keys: {answer: output}", "exclude: b"],
}
NAMES = st.sampled_from(list(CONTENTS))
STEPS = st.tuples(st.sampled_from(["write", "write", "delete", "rename"]), NAMES, st.integers(0, 5))


def load(connection, root):
    workspace = Workspace.open(root)
    return ingest(connection, workspace, find_inputs(workspace))


def contents(connection):
    query = "select table_name from duckdb_tables() where table_name != 'settings'"
    tables = [name for (name,) in connection.execute(query).fetchall()]
    return {name: connection.execute(f"from raw.{name} order by all").fetchall() for name in tables}


@settings(max_examples=15)
@given(st.lists(st.lists(STEPS, min_size=1, max_size=4), min_size=2, max_size=4))
def test_any_edits_give_what_a_fresh_build_would(rounds):
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as kept:
        root = write(Path(folder), {"always.jsonl": ANSWERS})
        for steps in rounds:
            for action, name, choice in steps:
                if action == "write":
                    write(root, {name: CONTENTS[name][choice % len(CONTENTS[name])]})
                elif action == "delete":
                    (root / name).unlink(missing_ok=True)
                elif (root / name).exists():
                    (root / name).replace((root / name).with_stem(f"renamed{choice}"))
            load(kept, root)
        with duckdb.connect() as fresh:
            load(fresh, root)
            assert contents(kept) == contents(fresh)


def test_only_what_changed_is_read(tmp_path):
    connection = duckdb.connect()
    load(connection, write(tmp_path, dict.fromkeys(["a.jsonl", "b.jsonl", "c.jsonl"], ANSWERS)))
    (tmp_path / "c.jsonl").unlink()
    write(tmp_path, {"a.jsonl": ANSWERS * 2, "tracemart.yml": "loops: {streak: 9}"})
    assert str(load(connection, tmp_path)) == "1 input read, 1 unchanged, 1 removed (c.jsonl)"
    write(tmp_path, {"tracemart.yml": "keys: {level: tier}"})
    assert str(load(connection, tmp_path)) == "2 inputs read"


def test_another_version_reads_everything_again(tmp_path, monkeypatch):
    connection = duckdb.connect()
    load(connection, write(tmp_path, {"a.jsonl": ANSWERS}))
    monkeypatch.setattr("tracemart.warehouse.ingestion.code_fingerprint", lambda: "another")
    assert load(connection, tmp_path).read == 1


def test_a_suddenly_empty_folder_changes_nothing(tmp_path):
    connection = duckdb.connect()
    load(connection, write(tmp_path, {"a.jsonl": ANSWERS}))
    before = contents(connection)
    (tmp_path / "a.jsonl").unlink()
    with pytest.raises(TracemartError, match="No answers or sessions"):
        load(connection, tmp_path)
    assert contents(connection) == before
