"""Which attributes make slices."""

import csv
import io

import pandas as pd
import pytest

from tests.cases.counting_cases import span, trace
from tests.cli.invoking import run
from tests.workspaces import build, write
from tracemart import GroundTruth

TASKS = range(12)
# Each is a pair of values, which the tasks take in turns of two, so that neither gives the outcome.
NO_CATEGORIES = {
    "remark_of_judge": ("The agent looked it up twice.", "It guessed, and did not check."),
    "notes": ("slow", "fine"),
    "userId": ("17", "18"),
    "worker": ("0a1b2c3d-0000-4000-8000-00000000000a", "0a1b2c3d-0000-4000-8000-00000000000b"),
    "source": ("/data/in/a", r"C:\data\b"),
    "sheet": ("a.xlsx", "b.xlsx"),
    "page": ("https://example.org/a", "https://example.org/b"),
    "graded": ("2025-01-31T10:00:00Z", "2025-02-01"),
    "took": ("5 minutes", "30s"),
    "confidence": ("0.92712399", "0.88589435"),
    "EXACT-MATCH": ("True", "False"),
    "containsAnswer_y": ("True", "False"),
    "gaia_correct.1": ("True", "False"),
    "state": ("PASS", "FAIL"),
}
CATEGORIES = {
    "topic": ("Computer Science and Artificial Intelligence", "Law"),
    "framework": ("node.js", "django/django"),
    "has_image": ("true", "false"),
    "year": ("2023", "2024"),
    "valid": ("a", "b"),
}


def is_right(task):
    return task % 2 == 1


def labels(task):
    pairs = NO_CATEGORIES | CATEGORIES
    return {name: pair[task // 2 % 2] for name, pair in pairs.items()} | {
        "won": "yes" if is_right(task) else "no",
        "stage": None if is_right(task) else "planning",
        "ticket": f"K{task}",
        "difficulty": "easy" if is_right(task) else "hard",
    }


def answer(task, **fields):
    given = "red" if is_right(task) else "blue"
    return {"task_id": f"t{task}", "model_answer": given, "ground_truth": "red"} | fields


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def files():
    chat = [{"role": "user", "content": "Which?"}, {"role": "assistant", "content": "This."}]
    roots = [
        span(1, None, "AGENT", task_id=f"t{t}", is_correct=is_right(t), metadata=labels(t))
        for t in TASKS
    ]
    return {
        "table.csv": as_csv([answer(t, **labels(t)) for t in TASKS]),
        "trials.jsonl": [answer(t, trial=n, metadata=labels(t)) for t in TASKS for n in (1, 2)],
        "chats.jsonl": [
            {"task_id": f"t{t}", "messages": chat, "success": is_right(t)} | labels(t)
            for t in TASKS
        ],
        "traces/spans.jsonl": [s for t in TASKS for s in trace(f"{t + 1:032x}", roots[t])],
    }


@pytest.fixture(scope="module")
def sliced(build_once):
    return build_once("slices", lambda root: write(root, files()))


def attributes_of(built, name, mart="slice_rates", column="attribute"):
    return {found for (found,) in built.tuples(f"select {column} from {mart} where run = ?", name)}


@pytest.mark.parametrize("name", ["table", "trials", "chats", "traces"])
def test_only_categories_make_slices_and_the_rest_stay_attributes(sliced, name):
    assert attributes_of(sliced, name) == {*CATEGORIES, "difficulty"}
    assert attributes_of(sliced, name, "fct_attributes", "name") >= set(labels(0))


def test_the_correction_counts_only_the_slices_that_are_left(sliced):
    # Six of six against none of six has p = 2 / C(12, 6), and six attributes have two values each.
    query = "select p_value_holm from slice_rates where run = 'table' and value = 'easy'"
    assert sliced.value(query) == pytest.approx(12 * 2 / 924)


def test_compare_names_the_setting_that_brings_an_attribute_back(tmp_path):
    build(write(tmp_path, files()))
    compare = ("compare", "table", "trials", tmp_path, "--by", "userid")
    setting = run(*compare, code=2).partition("build again: ")[2]
    built = build(write(tmp_path, {"tracemart.yml": setting}))
    assert attributes_of(built, "table") == {*CATEGORIES, "difficulty", "userId"}
    assert "2 slices" in run(*compare)

    built = build(write(tmp_path, {"tracemart.yml": "comparisons: {slices: '*'}"}))
    assert attributes_of(built, "table") == set(labels(0))


def test_a_value_that_follows_each_runs_verdicts_makes_no_slices(tmp_path):
    def row(task, is_solved):
        light = "green" if is_solved else "amber"
        return answer(task, light=light) | {"model_answer": "red" if is_solved else "blue"}

    runs = {f"{name}.jsonl": [row(t, t < n) for t in TASKS] for name, n in (("a", 4), ("b", 8))}
    built = build(write(tmp_path, runs))
    assert built.tuples("select correct from answer_accuracy order by run") == [(4,), (8,)]
    assert built.rows("from slice_rates") == []


def test_what_add_columns_wrote_makes_no_slices_in_any_format(tmp_path):
    write(
        tmp_path, {"metadata.jsonl": [{"task_id": f"t{t}", "Final answer": "red"} for t in TASKS]}
    )
    given = ["red", "blue", "dark red"] * 4
    frame = pd.DataFrame({"Task ID": [f"t{t}" for t in TASKS], "Submitted Answer": given})
    frame = GroundTruth.load(tmp_path / "metadata.jsonl").add_columns(frame)
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_excel(tmp_path / "b.xlsx", index=False)
    frame.to_parquet(tmp_path / "c.parquet")
    frame.rename(columns=lambda name: name.lower().replace(" ", "_")).to_json(tmp_path / "d.json")
    built = build(tmp_path)
    assert built.tuples("select correct, scored from answer_accuracy") == [(4, 12)] * 4
    assert built.rows("from slice_rates") == []
