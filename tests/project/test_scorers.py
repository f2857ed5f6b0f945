"""A user's own dbt models as scorers, with the manual's example, and a seed of question types."""

import pytest

from tests.cases.worked_cases import answers
from tests.manual import blocks
from tests.workspaces import build, tracemart, write

pytestmark = pytest.mark.release

FILES = {
    "metadata.jsonl": [
        {"task_id": task, "Final answer": truth, "Annotator Metadata": {"Tools": tool}}
        for task, truth, tool in [("a", "1000", "Abacus"), ("b", "x", "Web"), ("c", "50", "Web")]
    ],
    "near.jsonl": answers(a="1005", b="X", c="49"),
    "far.jsonl": answers(a="2000", b="y", c="50"),
    "tracemart.yml": "verdict: {score: close_enough}",
    "models/close_enough.sql": blocks("extending.md", "sql")[0],
    # This reads verdicts that the other scorer gives.
    "models/points.py": """
def model(dbt, session):
    frame = dbt.ref("fct_answers").df()
    frame["name"], frame["value"] = "points", frame["is_correct"].map({True: 1, False: -1})
    frame.loc[len(frame), ["run", "task_id", "name", "value"]] = ["near", "z", "points", 9]
    return frame[["run", "task_id", "name", "value"]]
""",
    "seeds/my_types.csv": "word,question_type\nAbacus,calculation\n",
}


@pytest.fixture(scope="module")
def project(build_once):
    def fill(root):
        assert tracemart("init", write(root, {"near.jsonl": FILES["near.jsonl"]})).returncode == 0
        more = "  score_models: points\n  question_type_seeds: [my_types]\n"
        listed = (root / "dbt_project.yml").read_text() + blocks("extending.md", "yaml")[0] + more
        write(root, FILES | {"dbt_project.yml": listed})

    return build_once("scorers", fill, build)


def test_a_sql_scorer_gives_the_verdicts(project):
    query = "select run, gaia_matches, correct from answer_accuracy order by run"
    assert project.tuples(query) == [("far", 1, 1), ("near", 1, 2)]


def test_a_python_scorer_feeds_the_comparisons(project):
    query = "select mean_a, mean_b from score_comparisons where run_a = 'near' and name = 'points'"
    assert project.tuples(query) == [pytest.approx((1 / 3, -1 / 3))]
    assert "1 score(s) match no answer" in project.value("select message from ingest_problems")


def test_a_seed_adds_to_the_question_types(project):
    query = """
        select value, tasks from slice_rates where run = 'near' and attribute = 'question_type'
        order by 1
    """
    assert project.tuples(query) == [("calculation", 1), ("web", 2)]
