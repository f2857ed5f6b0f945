"""After any edits, a rebuild gives the raw tables and the marts that a fresh build would."""

import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cases.worked_cases import TIMED, tools
from tests.comparing import marts_that_differ
from tests.ingest.readers.conversations.conversation_samples import USER, say
from tests.paths import REPOSITORY
from tests.workspaces import Built, build, copy_tree, write
from tracemart import TracemartError
from tracemart.build.ingestion import find_inputs, ingest
from tracemart.build.plan import load_plan, run_plan
from tracemart.build.working_file import open_working_file
from tracemart.settings.workspace import Workspace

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


def edit(root, contents, action, name, choice):
    if action == "write":
        write(root, {name: contents[name][choice % len(contents[name])]})
    elif action == "delete":
        (root / name).unlink(missing_ok=True)
    elif (root / name).exists():
        (root / name).replace((root / name).with_stem(f"renamed{choice}"))


def load(connection, root):
    workspace = Workspace.open(root)
    return ingest(connection, workspace, find_inputs(workspace))


def contents(connection):
    query = "select table_name from duckdb_tables() where table_name != 'settings'"
    tables = [name for (name,) in connection.execute(query).fetchall()]
    return {name: connection.execute(f"from raw.{name} order by all").fetchall() for name in tables}


@pytest.mark.slow
@settings(max_examples=15)
@given(st.lists(st.lists(STEPS, min_size=1, max_size=4), min_size=2, max_size=4))
def test_any_edits_give_the_raw_tables_of_a_fresh_build(rounds):
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as kept:
        root = write(Path(folder), {"always.jsonl": ANSWERS})
        for steps in rounds:
            for step in steps:
                edit(root, CONTENTS, *step)
            load(kept, root)
        with duckdb.connect() as fresh:
            load(fresh, root)
            assert contents(kept) == contents(fresh)


def project_contents(number):
    """What each file of one project may hold. Its traces may be whole, split or repeated."""
    tree = f"M/P{number}/test_results"
    paths = [tools("x1", "y"), tools("x1 ❌", "x1 [RETRY1]", "y"), tools("y"), "nothing"]
    trace = {"trace_id": f"0x{number + 1:032x}"}
    spans = [span | {"context": span["context"] | trace} for span in TIMED]
    return {name: CONTENTS[name] for name in ("a.jsonl", "b/a.jsonl", "metadata.jsonl")} | {
        f"{tree}/s/execution_path.md": paths,
        f"{tree}/t/execution_path.md": paths,
        f"{tree}/s/reports/a.md": [""],
        f"{tree}/s/reports/b.md": [""],
        "traces/one.jsonl": [spans, spans[:4], spans[2:7]],
        "traces/two.jsonl": [spans[4:], spans[:1]],
        "reference_trajectory.yaml": [
            f"{{project_name: P{number}, extract_types: Tool, {rest}}}"
            for rest in (
                "reference_trajectory: ['Tool: x1', 'Tool: y']",
                "reference_trajectory: ['Tool: x1', 'Tool: y'], retries: collapse",
                "reference_trajectory: ['Tool: y'], target_tools: [y]",
            )
        ],
    }


SETTINGS = [
    "",
    "",
    "prices: {big: {input: 1, output: 2}}",
    "name_rules: [{pattern: '1'}]",
    "runs: [{match: 'p1*', model: other}]",
    "loops: {streak: 2}",
]


def stop_part_way(root, steps):
    """Leave the working file as a build does that is killed after so many steps."""
    workspace = Workspace.open(root)
    with open_working_file(workspace) as connection:
        ingest(connection, workspace, find_inputs(workspace))
        run_plan(connection, load_plan()[:steps])


@pytest.mark.parametrize(
    "texts",
    [
        pytest.param(SETTINGS[:1], marks=pytest.mark.slow, id="short"),
        pytest.param(SETTINGS, marks=pytest.mark.release, id="each setting"),
    ],
)
def test_any_edits_and_kills_give_the_marts_of_a_fresh_build(tmp_path, texts):
    """A build takes seconds, so one workspace holds many projects, each with edits of its own."""
    rng = random.Random(1)
    root = tmp_path / "inputs"
    projects = {root / f"p{number}": project_contents(number) for number in range(25)}

    def edit_some(count):
        for folder, files in rng.sample(list(projects.items()), count):
            for name in rng.sample(list(files), 3):
                action = rng.choice(["write", "write", "delete", "rename"])
                edit(folder, files, action, name, rng.randrange(12))

    for folder, files in projects.items():
        for name in rng.sample(list(files), 8):
            edit(folder, files, "write", name, rng.randrange(12))
    build(root)
    for number, settings_text in enumerate(text for text in texts for _ in range(2)):
        if number % 2:
            # The killed build had other settings, which the next one goes back on.
            write(root, {"tracemart.yml": rng.choice([settings_text, *SETTINGS])})
            edit_some(3)
            stop_part_way(root, rng.randrange(len(load_plan()) + 1))
        write(root, {"tracemart.yml": settings_text})
        edit_some(5)
        kept = build(root)
        if number % 2 or (not number and len(texts) > 1):
            build(root, "--warehouse-dir", fresh := tmp_path / f"fresh{number}")
            assert marts_that_differ(Built(fresh), kept) == {}
    assert kept.value("select count(distinct f1) from fct_trajectory_scores") > 2


@pytest.mark.slow
def test_a_rebuild_works_only_on_what_changed(tmp_path):
    sessions = {f"M/P/test_results/s{n}/execution_path.md": tools("x1", "y") for n in range(9)}
    reference = {"reference_trajectory.yaml": "reference_trajectory: ['Tool: y']"}
    built = build(
        write(tmp_path, sessions | reference | {"chat.jsonl": [{"messages": [USER, say()]}]})
    )
    redone = """
        select count(*) from main_internal.{}__log
        where build_number = (select build_number from raw.settings)
    """

    def rebuilt(files):
        build(write(tmp_path, files))
        kinds = ("int_sessions", "int_paths")
        return [built.working.tuples(redone.format(kind))[0][0] for kind in kinds]

    assert rebuilt({"M/P/test_results/s1/execution_path.md": tools("y")}) == [1, 1]
    assert built.value("select count(*) from fct_spans where project = 'P' and kind = 'TOOL'") == 17
    assert rebuilt({"tracemart.yml": "checks: [{min_coverage: 1}]"}) == [0, 0]
    assert rebuilt({"reference_trajectory.yaml": "reference_trajectory: ['Tool: z']"}) == [0, 10]


def test_only_what_changed_is_read(tmp_path):
    connection = duckdb.connect()
    load(connection, write(tmp_path, dict.fromkeys(["a.jsonl", "b.jsonl", "c.jsonl"], ANSWERS)))
    (tmp_path / "c.jsonl").unlink()
    write(tmp_path, {"a.jsonl": ANSWERS * 2, "tracemart.yml": "loops: {streak: 9}"})
    assert str(load(connection, tmp_path)) == "1 input read, 1 unchanged, 1 removed (c.jsonl)"
    write(tmp_path, {"tracemart.yml": "keys: {level: tier}"})
    assert str(load(connection, tmp_path)) == "2 inputs read"


LOAD = """
import sys, duckdb, pathlib
from tracemart.settings.workspace import Workspace
from tracemart.build.ingestion import find_inputs, ingest
workspace = Workspace.open(pathlib.Path(sys.argv[1]))
print(ingest(duckdb.connect(sys.argv[2]), workspace, find_inputs(workspace)))
"""


def test_another_version_reads_everything_again(tmp_path):
    package = tmp_path / "site" / "tracemart"
    copy_tree(REPOSITORY / "tracemart", package)
    for name in ("ingest", "models", "dbt_project"):
        copy_tree(REPOSITORY / name, package / name)
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(REPOSITORY / name, package)
    root = write(tmp_path / "inputs", {"a.jsonl": ANSWERS})

    def load_with_the_copy():
        command = [sys.executable, "-c", LOAD, root, tmp_path / "working.duckdb"]
        return subprocess.check_output(command, cwd=package.parent, text=True).strip()

    assert load_with_the_copy() == "1 input read"
    assert load_with_the_copy() == "0 inputs read, 1 unchanged"
    with (package / "ingest" / "readers" / "answers.py").open("a") as reader:
        reader.write("# A later version.\n")
    assert load_with_the_copy() == "1 input read"


def test_a_suddenly_empty_folder_changes_nothing(tmp_path):
    connection = duckdb.connect()
    load(connection, write(tmp_path, {"a.jsonl": ANSWERS}))
    before = contents(connection)
    (tmp_path / "a.jsonl").unlink()
    with pytest.raises(TracemartError, match="No answers or sessions"):
        load(connection, tmp_path)
    assert contents(connection) == before
