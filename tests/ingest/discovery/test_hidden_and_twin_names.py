import pytest

from tests.ingest.helpers import read_folder
from tests.workspaces import write

ANSWERS = [{"task_id": "t", "model_answer": "4"}]


def test_a_tools_hidden_folder_is_read_and_another_with_data_is_listed(tmp_path):
    files = dict.fromkeys((".adk/a.jsonl", ".mine/runs/a.jsonl", ".git/a.jsonl"), ANSWERS)
    readings = read_folder(tmp_path, files | {".notes/a.png": b""})
    assert sorted(readings) == [".adk/a.jsonl", ".mine"]
    assert readings[".adk/a.jsonl"].format == "answers"
    assert "hidden" in readings[".mine"].rows[0].message


@pytest.mark.parametrize("layout", ["{}.jsonl", "{}/run.jsonl"])
def test_names_that_differ_only_in_unicode_form_are_two_runs(tmp_path, layout):
    write(tmp_path, {layout.format(name): ANSWERS for name in ("caf\xe9", "cafe\u0301")})
    if len(list(tmp_path.iterdir())) == 1:
        pytest.skip("This file system takes the two for one name.")
    readings = read_folder(tmp_path).values()
    assert len({reading.rows[0].run for reading in readings}) == 2
