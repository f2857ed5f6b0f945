from tests.workspaces import write
from tracemart.ingest import ReadOptions, discover
from tracemart.ingest.discovery import lister


def test_workers_find_the_inputs_that_one_process_does(tmp_path, monkeypatch):
    monkeypatch.setattr(lister, "_FOLDERS_OF_A_JOB", 2)
    sessions = "m/p/test_results"
    files = {f"{sessions}/{n}/execution_path.md": "[Tool] a" for n in range(30) if n % 7}
    files |= {f"{sessions}/{n}/reports/{n % 3}.md": "" for n in range(30) if n % 4}
    files |= {f"{sessions}/{name}": "{}" for name in ("e\u0301/Execution_Path.md", "3/.old/a.json")}
    root = write(tmp_path, files)
    options = ReadOptions(exclude=("11",))
    inputs = discover(root, options, in_workers=True)
    assert inputs == discover(root, options)
    # Sessions 0 and 28 have no file, 11 is excluded, and there is one more with an accent.
    assert len([found for found in inputs if found.session]) == 28
    assert [found.path for found in inputs if found.problem] == [f"{sessions}/3/.old"]
