"""The in-app API, alone and held equal to the SQL."""

import random
import re
import subprocess
import sys

import pandas as pd
import pytest

from tests.workspaces import tracemart, write
from tracemart import GroundTruth, TracemartError

PIECES = [
    *"aAbİıΣσςßǅ1２.,;:!?\"'$%-_\\ \t\n\x00\x1c\x85\xa0\u2003\u2028\u200b\u0301😀",
    "3.0",
    "1e3",
]
PIECES += ["the ", "ΟΔΟΣ", "nan", "inf", "1,000", "?", "\ua7cb", "\U00010d50"]
SCORES = ["exact_match", "similarity_score", "contains_answer", "gaia_correct", "actual_answer"]
CUSTOM = r"""
answers:
  deleted_characters: "a^]\\-😀"
  replacements: [{pattern: '\bthe\b'}, {pattern: '(\d)\.0', replace: '\1'}]
  counted_attempt: first
  correct_by: exact_match
"""


def random_files():
    chance = random.Random(11)

    def text():
        return "".join(chance.choices(PIECES, k=chance.randrange(6)))

    truths = [
        {"task_id": f"T{n}", "Question": f"q{text()}{n % 900}", "Final answer": text()}
        for n in range(1000)
    ]
    answers = []
    for _ in range(3000):
        task = chance.choice(truths)
        truth = task["Final answer"]
        given = chance.choice([text(), truth, truth.upper(), truth + text(), text() + truth, None])
        key = chance.choice(
            [
                {"task_id": task["task_id"]},
                {"task_id": f" {task['task_id'].lower()}"},
                {"task_id": f"other{text()}"},
                {"question": f"{task['Question']}\n"},
            ]
        )
        answers.append(key | {"model_answer": given})
    return {"metadata.jsonl": truths, "run.jsonl": answers}


@pytest.fixture(scope="module", params=["", CUSTOM], ids=["defaults", "custom"])
def built(request, build_once):
    files = random_files() | {"tracemart.yml": request.param}
    return build_once(f"unicode-{len(request.param)}", lambda root: write(root, files))


def test_the_api_equals_the_sql(built):
    truth = GroundTruth.load(built.root / "metadata.jsonl", workspace=built.root)
    rows = built.rows("from fct_answers order by line")
    assert 300 < sum(bool(row["exact_match"]) for row in rows) < 2000
    for given, row in zip(random_files()["run.jsonl"], rows, strict=True):
        ours = truth.compare(
            given.get("task_id"), given["model_answer"], question=given.get("question")
        )
        assert [getattr(ours, name) for name in SCORES] == [row[name] for name in SCORES], row
        assert (ours.task_id, ours.error) == (row["task_id"], row["unscored_reason"])


def test_score_prints_what_build_prints(built):
    done = tracemart("score", built.root / "run.jsonl", "--truth", built.root / "metadata.jsonl")
    lines = done.stdout.splitlines()
    assert len(lines) >= 7
    assert [line for line in lines if line not in built.output] == []


@pytest.fixture
def truth(tmp_path):
    rows = [{"task_id": "a", "Final answer": "Paris"}, {"task_id": "b", "Final answer": "3"}]
    return GroundTruth.load(write(tmp_path, {"metadata.jsonl": rows}) / "metadata.jsonl")


def test_one_answer(truth):
    assert truth.compare("a", "In Paris!").as_dict() == {
        "task_id": "a",
        "predicted_answer": "In Paris!",
        "actual_answer": "Paris",
        "exact_match": False,
        "similarity_score": 2 * 5 / 13,
        "contains_answer": True,
        "gaia_correct": False,
        "error": None,
    }
    assert (truth.compare("b", 3.0).gaia_correct, truth.compare("z", "x").exact_match) == (
        True,
        None,
    )


def test_the_gaia_verdict_is_the_last_column_and_no_exact_match(truth):
    frame = truth.add_columns(pd.DataFrame({"task_id": ["b"], "model_answer": ["$3.0"]}))
    assert list(frame.iloc[0].items())[3::3] == [("Exact Match", False), ("GAIA Correct", True)]


def test_a_dataframe_gains_five_columns(truth):
    frame = pd.DataFrame(
        {"Task ID": ["a", "b", "z"], "Submitted Answer": ["paris", None, "x"]}, index=[5, 5, 1]
    )
    assert truth.add_columns(frame).iloc[:, 2:].to_dict("list") == {
        "Ground Truth": ["Paris", "3", "N/A"],
        "Exact Match": [True, False, "N/A"],
        "Similarity": [1.0, 0.0, "N/A"],
        "Contains Answer": [True, False, "N/A"],
        "GAIA Correct": [True, False, "N/A"],
    }
    assert len(frame.columns) == 2
    assert truth.summary(frame).splitlines() == [
        "Ground Truth Comparison:",
        "  Exact matches: 1/2 (50.0%)",
        "  Average similarity: 0.500",
        "  Contains correct answer: 1/2 (50.0%)",
        "  GAIA accuracy: 1/2 (50.0%)",
        "  Unscored: 1 answer with no ground truth",
    ]
    with pytest.raises(TracemartError, match="Name them"):
        truth.add_columns(pd.DataFrame({"x": [1]}))


def test_a_dataset_s_own_rule_is_found_by_its_path(tmp_path):
    files = {
        "tracemart.yml": "datasets: {trivia/metadata: {correct_by: contains_answer}}",
        "trivia/metadata.jsonl": [{"task_id": "a", "Final answer": "Paris"}],
        "run.jsonl": [{"task_id": "a", "model_answer": "In Paris"}],
    }
    file = write(tmp_path, files) / "trivia/metadata.jsonl"
    truth = GroundTruth.load(file, workspace=tmp_path)
    line = "Accuracy by contains_answer: 1/1 (100.0%)"
    assert line in truth.summary([truth.compare("a", "In Paris")])
    assert line in tracemart("score", tmp_path / "run.jsonl", "--truth", file).stdout


def test_without_a_file_nothing_is_scored():
    truth = GroundTruth()
    assert (len(truth), truth.compare("a", "Paris").exact_match) == (0, None)


def test_a_missing_truth_file_is_named(tmp_path):
    with pytest.raises(TracemartError, match=r"nope\.jsonl: error: The file can't be read"):
        GroundTruth.load(tmp_path / "nope.jsonl")


def test_the_api_imports_no_database():
    code = "import sys, tracemart.cli, tracemart.ground_truth.quick_score; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"dbt", "duckdb", "pyarrow", "pandas", "streamlit", "phoenix"} & set(modules)


JUDGED = [{"task_id": "a", "model_answer": "In Paris", "ground_truth": "Paris", "judge_score": 1}]


@pytest.mark.parametrize(
    ("settings", "has_truth_file", "unapplied"),
    [
        ("verdict: {score: judge_score}", True, "verdict"),
        ("verdict: {score: judge_score}", False, "verdict"),
        ("datasets: {metadata: {verdict: {score: judge_score}}}", True, "verdict"),
        ("datasets: {run: {correct_by: contains_answer}}", False, "datasets"),
        ("truth: [metadata.jsonl]", False, "truth"),
        ("runs: [{match: '*', name: all}]", True, "runs"),
        ("datasets: {other: {verdict: {score: judge_score}}}", True, None),
        ("answers: {correct_by: contains_answer}", False, None),
    ],
)
def test_score_names_the_settings_that_only_a_build_applies(
    tmp_path, settings, has_truth_file, unapplied
):
    truths = [{"task_id": "a", "Final answer": "Paris"}]
    write(tmp_path, {"tracemart.yml": settings, "metadata.jsonl": truths, "run.jsonl": JUDGED})
    flags = ["--truth", tmp_path / "metadata.jsonl"] if has_truth_file else []
    done = tracemart("score", tmp_path / "run.jsonl", *flags)
    assert (done.returncode, "GAIA accuracy: 0/1" in done.stdout) == (0, True)
    assert re.findall(r"Not applied: (.*) in tracemart.yml", done.stdout) == [
        *filter(None, [unapplied])
    ]


def test_the_api_s_summary_says_that_it_applied_no_verdict(tmp_path):
    write(tmp_path, {"tracemart.yml": "verdict: {score: judge_score}", "metadata.jsonl": JUDGED})
    truth = GroundTruth.load(tmp_path / "metadata.jsonl", workspace=tmp_path)
    assert "Not applied: verdict" in truth.summary([truth.compare("a", "In Paris")])
