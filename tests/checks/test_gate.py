"""A gate passes only on results that it has seen, whole and as they are now."""

import json
import shutil

import pytest

from tests.cases.worked_cases import answers, span, truth
from tests.cli.invoking import run
from tests.workspaces import ONE_ANSWER, Built, assert_exit, build, published, tracemart, write

TASKS = [f"t{number}" for number in range(10)]
RULE = {"no_regression_against": "baseline", "max_drop": 0.15}
OLDEST, OLDER, NEWEST = (f"2026010{day}T000000.000000Z-abcdef" for day in (1, 2, 3))


def recording(folder, name, right):
    """The file that `tracemart record` names so, of an agent that got so many tasks right."""
    traces = (int.from_bytes(f"{folder[:4]}{name[7]}{task}".encode()) for task in TASKS)
    spans = [
        span(trace, 1, None, "AGENT", "a", 0, 1, task_id=task, **{"output.value": int(n < right)})
        for n, (trace, task) in enumerate(zip(traces, TASKS, strict=True))
    ]
    return {f"{folder}/spans-{name}-00000.jsonl": spans}


FILES = {
    "metadata.jsonl": truth(**dict.fromkeys(TASKS, "1")),
    **recording("baseline", OLDEST, 10),
    **recording("diluted", OLDEST, 10),
    **recording("diluted", OLDER, 10),
    **recording("diluted", NEWEST, 7),
    **recording("mended", OLDER, 9),
    **recording("mended", NEWEST, 10),
    **recording("silent", OLDER, 10),
    f"silent/spans-{NEWEST}.empty": "",
    **recording("lost", OLDER, 10),
    f"lost/spans-{OLDER}.lost": "Refused 1 request.",
    **recording("going", OLDER, 10),
    f"going/spans-{OLDER}.unfinished": "",
    "stopped.jsonl": answers(**dict.fromkeys(TASKS[:5], "1")),
    "nearly.jsonl": answers(**dict.fromkeys(TASKS[:9], "1")),
    "damaged.jsonl": "".join(json.dumps(row) + "\n" for row in answers(**dict.fromkeys(TASKS, "1")))
    + '{"task_id": "t0", "model_ans',
    "tracemart.yml": {
        "checks": [
            RULE,
            {"run": "diluted", "metric": "answer_accuracy.accuracy", "min": 0.85},
            RULE | {"name": "pooled", "run": "diluted", "newest_recording": False},
        ]
    },
}


@pytest.fixture(scope="module")
def recorded(build_once):
    return build_once("gate", lambda root: write(root, FILES))


@pytest.fixture(scope="module")
def output(recorded):
    return run("check", recorded.root, code=1)


def results(output, run_name):
    return [line.split()[0] for line in output.splitlines() if f"  {run_name}  " in line]


def test_the_newest_recording_must_pass_alone_and_is_named(output):
    # Together they have 27 of 30, which meets all three rules. The newest has 7 of 10.
    assert results(output, "diluted") == ["pass", "pass", "pass", "FAIL", "FAIL"]
    assert f"Recording {NEWEST} alone: It fell from 100.0% to 70.0%" in output
    assert f"Recordings of diluted, newest first: {NEWEST}, {OLDER}, {OLDEST}" in output
    assert results(output, "mended") == ["pass", "pass"]
    assert results(output, "silent") == ["pass", "FAIL"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("lost", "This recording lost spans, so its run is incomplete. Refused 1 request."),
        ("going", "This recording has not ended"),
        ("damaged", "damaged.jsonl:11"),
        ("stopped", "It lacks 5 of the baseline's tasks, and with those as failed it fell from"),
    ],
)
def test_a_run_with_a_part_missing_fails(output, name, words):
    [line] = [line for line in output.splitlines() if f"  {name}  " in line]
    assert (line.split()[0], words in line) == ("FAIL", True), line


def test_a_missing_task_that_the_limit_allows_passes(output):
    assert results(output, "nearly") == ["pass"]


def test_a_recording_s_mark_is_an_error_of_its_run_and_one_under_way_has_no_history(recorded):
    query = """
        select runs from ingest_problems join input_files using (path)
        where severity = 'error' order by 1
    """
    assert recorded.tuples(query) == [("damaged",), ("going",), ("lost",)]
    assert recorded.tuples("select run from dim_runs except select run from run_history") == [
        ("going",)
    ]


@pytest.fixture(scope="module")
def passing(build_once):
    files = {
        "metadata.jsonl": truth(a="1", b="1"),
        "run.jsonl": answers(a="1", b="1"),
        "tracemart.yml": "checks: [{metric: answer_accuracy.accuracy, min: 1}]",
    }
    return build_once("passing", lambda root: write(root, files))


@pytest.mark.slow
def test_each_command_builds_first_if_anything_has_changed(passing, tmp_path):
    copy = Built(shutil.copytree(passing.root, tmp_path / "copy"))
    write(copy.root, {"run.jsonl": answers(a="2")})
    assert_exit(tracemart("check", copy.root), 1, "built again", "accuracy is 0")
    # That run may still be going, so it waits for a build that the user asks for.
    assert copy.tuples("select correct from run_history") == [(2,)]
    assert "built again" not in run("check", copy.root, code=1)
    write(copy.root, {"metadata.jsonl": truth(a="2")})
    assert_exit(tracemart("report", copy.root, "--out", tmp_path / "a.md"), 0, "built again")
    assert "1/1" in (tmp_path / "a.md").read_text("utf-8")
    assert copy.tuples("select correct from run_history order by entry") == [(2,), (1,)]
    write(copy.root, {"later.jsonl": answers(a="2")})
    assert_exit(tracemart("export", copy.warehouse, "--out", tmp_path), 0, "built again")
    assert "later" in (tmp_path / "answer_accuracy.csv").read_text("utf-8")


@pytest.mark.parametrize("command", [["check"], ["report", "--out=a.md"], ["export", "--out=out"]])
def test_each_command_builds_a_folder_with_settings_that_was_never_built(tmp_path, command):
    write(tmp_path, ONE_ANSWER | {"tracemart.yml": "checks: [{min_coverage: 1}]"})
    assert_exit(tracemart(*command, cwd=tmp_path), 0, "was missing, and was built")


def test_a_folder_without_settings_is_not_built_unasked(tmp_path):
    done = tracemart("report", "--out=a.md", cwd=write(tmp_path, ONE_ANSWER))
    assert_exit(done, 2, "There is no warehouse", "last argument")
    assert [file.name for file in tmp_path.iterdir()] == ["run.jsonl"]


@pytest.mark.parametrize("command", [["check", "--markdown"], ["report", "--out"]])
def test_with_only_the_warehouse_it_says_that_it_couldnt_tell(passing, tmp_path, command):
    for name in ("tracemart.duckdb", "tracemart.yml"):
        shutil.copy(passing.root / name, tmp_path)
    assert "couldn't tell" in run(command[0], tmp_path, command[1], tmp_path / "a.md")
    assert "couldn't tell" in (tmp_path / "a.md").read_text("utf-8")
    assert "couldn't tell" in run("export", tmp_path, "--out", tmp_path / "files")


def test_a_build_that_had_flags_is_not_replaced_by_one_without(passing, tmp_path):
    root = write(
        tmp_path, {"run.jsonl": answers(a="1"), "tracemart.yml": "checks: [{min_coverage: 0}]"}
    )
    built = build(root, "--truth", passing.root / "metadata.jsonl")
    before = published(built)
    run("check", root)
    write(root, {"run.jsonl": answers(a="2")})
    assert f"--truth={passing.root}" in run("check", root, code=2)
    assert published(built) == before
