import os
import tempfile
import unicodedata
from contextlib import contextmanager
from pathlib import Path

from tests.ingest.helpers import read_folder
from tests.workspaces import write
from tracemart.ingest.options import ProjectOptions, SuccessRule

ANSWERS = [{"task_id": "a", "model_answer": "1"}]
TRACE = "[SPAN] a"
NOBODY = 65534


def sessions(folder, files, **options):
    rows = (
        row for reading in read_folder(folder, files, **options).values() for row in reading.rows
    )
    return {f"{row.model}/{row.session}": row for row in rows if hasattr(row, "spans")}


def test_clutter_is_never_input(tmp_path):
    hidden = [".git/a.jsonl", "._a.jsonl", "__MACOSX/a.jsonl", "env/lib/a.jsonl", "old/a.jsonl"]
    hidden += ["out/answer_results.csv", "tracemart_history.jsonl", "~$a.xlsx", "target/a.json"]
    files = dict.fromkeys([*hidden, "a.jsonl", "out/mine.jsonl"], ANSWERS)
    files |= {
        "env/pyvenv.cfg": "",
        "out/.tracemart-export": "answer_results.csv",
        "dbt_project.yml": "",
    }
    found = read_folder(tmp_path, files, exclude=("old/",))
    assert list(found) == ["a.jsonl", "dbt_project.yml", "out/mine.jsonl"]


def test_links_are_followed_once_and_broken_ones_reported(tmp_path):
    write(tmp_path, {"z/run.jsonl": ANSWERS})
    (tmp_path / "latest").symlink_to(tmp_path / "z")
    (tmp_path / "z" / "up").symlink_to(tmp_path)
    (tmp_path / "loop.jsonl").symlink_to(tmp_path / "loop.jsonl")
    found = read_folder(tmp_path)
    assert list(found) == ["loop.jsonl", "z/run.jsonl"]
    assert "can't be read" in found["loop.jsonl"].rows[0].message


@contextmanager
def as_an_ordinary_user():
    """Permissions don't bind root, which CI may run as."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


def test_an_unreadable_file_and_folder_are_problems():
    # Only its owner may enter tmp_path's parent.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = dict.fromkeys(["a.jsonl", "locked.jsonl", "locked/a.jsonl"], ANSWERS)
        assert [one.format for one in read_folder(folder, files).values()] == ["answers"] * 3
        for path, mode in {".": 0o755, "a.jsonl": 0o644, "locked.jsonl": 0, "locked": 0}.items():
            (folder / path).chmod(mode)
        with as_an_ordinary_user():
            found = read_folder(folder)
    assert found.pop("a.jsonl").format == "answers"
    assert ["Permission denied" in reading.rows[0].message for reading in found.values()] == [1, 1]


def test_reports_are_visible_markdown_files_in_any_case(tmp_path):
    folder = f"deep/{unicodedata.normalize('NFD', 'Modèle 1.5')}/P/test_results"
    reports = ["a.md", "B.MD", "._a.md", "notes.txt", "folder.md/c.md"]
    files = {f"{folder}/s1/reports/{name}": "" for name in reports}
    found = sessions(tmp_path, files | {f"{folder}/s2/run.log": ""})
    assert {name: row.report_count for name, row in found.items()} == {
        "Modèle 1.5/s1": 2,
        "Modèle 1.5/s2": 0,
    }
    assert found["Modèle 1.5/s2"].run == "deep/Modèle 1.5/P"


def test_a_project_may_have_its_own_success_rule(tmp_path):
    files = {f"M/{project}/test_results/{project}/out/a.pdf": "" for project in "PQ"}
    rule = ProjectOptions(SuccessRule("out", "*.pdf", 1))
    found = sessions(tmp_path, files, projects={"P": rule})
    assert [(row.report_count, row.min_reports) for row in found.values()] == [(1, 1), (0, 2)]


def test_a_model_whose_sessions_all_crashed_still_counts(tmp_path):
    files = {"A/P/test_results/s/execution_path.md": TRACE, "B/P/test_results/s/config.json": {}}
    assert list(sessions(tmp_path, files)) == ["A/s", "B/s"]


def test_a_test_results_folder_of_answers_is_no_results_tree(tmp_path):
    found = read_folder(tmp_path, {"test_results/monday/a.jsonl": ANSWERS})
    assert [reading.format for reading in found.values()] == ["answers"]


def test_the_workspace_may_be_inside_the_tree(tmp_path):
    [row] = sessions(tmp_path / "M" / "P", {"test_results/s/execution_path.md": TRACE}).values()
    assert (row.run, row.model, row.project) == ("M/P", "M", "P")
