import pytest

from tests.cases import reading_cases
from tests.paths import DEMO
from tests.streamlit_app.screens import HOSTILE, HOSTILE_MODEL
from tests.workspaces import copy_tree, write


@pytest.fixture(scope="session")
def hostile(build_once):
    """Markup in a model's name, a tool's, an error, a question, an answer and a bad file's name."""

    def fill(root):
        copy_tree(DEMO / "trips", root)
        for trace in root.rglob("execution_path.md"):
            text = trace.read_text("utf-8").replace("convert_currency", HOSTILE)
            trace.write_text(text.replace("a visa is required", HOSTILE), "utf-8")
        (root / "wren-mini").rename(root / HOSTILE_MODEL)
        task = {"Question": HOSTILE, "Level": HOSTILE, "Final answer": "yes"}
        right = {"model_answer": "yes", "started_at": "2026-01-01T00:00:00Z"}
        files = {
            "metadata.jsonl": [{"task_id": id, **task} for id in ("one", HOSTILE)],
            "right.jsonl": [{"task_id": id, **right} for id in ("one", HOSTILE, "unknown")],
            f"{HOSTILE_MODEL}.jsonl": [
                {**right, "task_id": "one", "model_answer": "=1+1"},
                {**right, "task_id": HOSTILE, "model_answer": HOSTILE},
            ],
            f"{HOSTILE_MODEL} cut.jsonl": '{"task_id": "one", "model_answer": "yes"}\n{"task_',
        }
        write(root, files)

    return build_once("hostile-dashboard", fill)


@pytest.fixture(scope="session")
def reading(build_once):
    return build_once("reading", lambda root: write(root, reading_cases.files()))
