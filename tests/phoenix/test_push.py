"""A push to a real Phoenix, read back through its API."""

import os
from collections import Counter

import pytest

from tests.phoenix.phoenix_checks import (
    DATASET,
    answer_scores,
    experiment_scores,
    made_spans,
    mart_scores,
    span_id,
    succeeded,
)
from tests.phoenix.phoenix_server import clean_environment
from tests.workspaces import tracemart


def everything(server):
    """With ids and times of change, so that anything sent again shows."""
    experiments = server.experiments(DATASET)
    [dataset] = server.listed("datasets", name=DATASET)
    return {
        "projects": server.projects(),
        "spans": [server.spans(name) for name in ("team/quiz", "my-app")],
        "annotations": [server.annotations(name) for name in ("team/quiz", "my-app")],
        "versions": server.listed(f"datasets/{dataset['id']}/versions"),
        "experiments": experiments,
        "results": list(map(server.results, experiments)),
    }


@pytest.fixture(scope="module")
def output(server, quiz):
    """The build that follows the one that Phoenix missed."""
    environment = os.environ | {"PHOENIX_ENDPOINT": server.endpoint}
    return succeeded(tracemart("build", quiz.root, env=environment))


def test_the_next_build_catches_up_and_prints_links(server, output):
    assert "Evaluations logged to Phoenix" in output
    project = server.projects()["my-app"]
    link = f"{server.endpoint}/projects/{project}/spans?timeRangeStart=2024-05-01T09:00:00Z"
    assert link in output
    assert output.count("experimentId=") == 3


def test_evaluations_read_back_equal_to_the_marts(server, quiz, output):
    stored = server.annotations("team/quiz") + server.annotations("my-app")
    assert len(stored) == 12 * 4
    assert answer_scores(stored) == mart_scores(quiz)
    assert all(row["result"]["label"] and row["result"]["explanation"] for row in stored)


def test_an_answer_without_a_trace_gets_a_span(server, output):
    [span] = [s for s in server.spans("team/quiz") if s["name"] == "✓ What is t2?"]
    shown = [span["attributes"][key] for key in ("input.value", "output.value")]
    assert (shown, span["attributes"]["metadata.truth"]) == (["What is t2?", "3.0"], "3")
    rows = {r["name"]: r for r in server.annotations("team/quiz") if r["span_id"] == span_id(span)}
    assert rows["gaia_correct"]["result"] == {
        "score": 1,
        "label": "correct",
        "explanation": 'By GAIA\'s rule, the answer "3.0" matches the truth "3".',
    }
    assert rows["exact_match"]["result"]["label"] == "mismatch"
    assert rows["exact_match"]["metadata"]["similarity_score"] == pytest.approx(2 / 3)


def test_an_unscored_answer_has_a_reason_and_no_score(server, output):
    rows = [r for r in server.annotations("team/quiz") if r["metadata"]["task_id"] == "t9"]
    reason = "No ground truth was found for this task."
    expected = {"score": None, "label": "unscored", "explanation": reason}
    assert [row["result"] for row in rows] == [expected] * 4


def test_answers_go_on_their_own_trace_in_whatever_project(server, output):
    assert len(server.spans("my-app")) == 2
    places = Counter(row["span_id"] for row in server.annotations("my-app"))
    assert places == {"a1a1a1a1a1a1a1a0": 2 * 4}
    made = made_spans(server, "team/quiz", "answers/linked")
    assert [span["name"] for span in made] == ["✗ What is t3?"]


def test_each_run_is_an_experiment(server, quiz, output):
    experiments = {row["name"]: row for row in server.experiments(DATASET)}
    assert sorted(experiments) == [
        "answers/alpha",
        "answers/beta (2 of 4 tasks)",
        "answers/linked (3 of 4 tasks)",
    ]
    assert experiment_scores(server, DATASET) == mart_scores(quiz, "is_counted")
    beta = experiments["answers/beta (2 of 4 tasks)"]
    assert beta["description"] == "Accuracy 1/3 (25.0% by task); 12.5% over all 4 tasks"
    assert sorted(
        (row["reference_output"]["answer"], row["repetition_number"], row["output"]["answer"])
        for row in server.results(beta)
    ) == [("3", 1, "4"), ("Paris", 1, "Paris"), ("Paris", 2, "Nice")]


def test_a_second_push_changes_nothing_even_with_a_filter(server, quiz, push, output):
    before = everything(server)
    assert "0 new, 0 updated, 48 unchanged" in push(quiz)
    assert "0 new, 0 updated, 12 unchanged" in push(quiz, "--run", "beta")
    assert everything(server) == before


def test_filters_choose_runs(server, quiz, push):
    push(quiz, "--model", "beta", "--project", "team/quiz", "--no-experiments", prefix="few-")
    stored = answer_scores(server.annotations("few-team/quiz"))
    assert stored == mart_scores(quiz, "model = 'beta'")
    assert not server.listed("datasets", name=f"few-{DATASET}")


def test_a_pull_leaves_out_the_workspace_s_own_copies(server, quiz, output, tmp_path):
    options = [
        "--project",
        "team/quiz",
        "--warehouse-dir",
        quiz.root,
        "--endpoint",
        server.endpoint,
    ]
    assert "Left out 10 traces" in succeeded(tracemart("phoenix", "pull", tmp_path, *options))
    assert not list(tmp_path.rglob("*.jsonl"))


@pytest.mark.parametrize(
    ("key", "message"),
    [("not-the-key", "refused the key in PHOENIX_API_KEY"), ("", "needs an API key")],
)
def test_a_wrong_key_is_named_and_not_shown(server, quiz, key, message):
    environment = clean_environment(PHOENIX_API_KEY=key, PHOENIX_ENDPOINT=server.endpoint)
    done = tracemart("phoenix", "push", quiz.root, env=environment)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "not-the-key" not in done.stderr


def test_the_key_is_nowhere_on_disk(server, quiz, output):
    assert server.key not in output
    files = (path for path in quiz.root.rglob("*") if path.is_file())
    assert not any(server.key.encode() in file.read_bytes() for file in files)
