"""Which runs can't be told from the leader, and where that is shown."""

import pytest

from tests.cases.counting_cases import run_of
from tests.cases.scale_cases import scored
from tests.cases.score_cases import chat
from tests.cli.invoking import run
from tests.streamlit_app.screens import Screen
from tests.workspaces import build, write


def answers(solved, tasks=range(40)):
    return [{"task_id": f"t{t}", "model_answer": "1" if t in solved else "0"} for t in tasks]


def rated(ratings):
    return [{"task_id": f"r{t}", "model_answer": "x", "score": r} for t, r in enumerate(ratings)]


RATINGS = [5, 6, 7, 8] * 3
SETTINGS = {"scores": {"score": {"better": "higher"}}}
FILES = {
    "tracemart.yml": SETTINGS,
    "quiz/metadata.jsonl": [{"task_id": f"t{t}", "Final answer": "1"} for t in range(40)],
    "quiz/top.jsonl": answers(range(36)),
    # Six tasks flip one way, so p = 2 / 64. That is below 0.05 only before the correction.
    "quiz/near.jsonl": answers(range(30)),
    "quiz/far.jsonl": answers(range(10)),
    # It agrees with the leader on its five tasks, and is far behind for skipping the others.
    "quiz/few.jsonl": answers(range(5), range(5)),
    "rated/a.jsonl": rated(r - 3 - t % 2 for t, r in enumerate(RATINGS)),
    "rated/b.jsonl": rated(r - 2 - t % 2 for t, r in enumerate(RATINGS)),
    "rated/c.jsonl": rated(r - 1 - t % 2 for t, r in enumerate(RATINGS)),
    "rated/y.jsonl": rated(r + (1, -1, 0, -1)[t % 4] / 2 for t, r in enumerate(RATINGS)),
    "rated/z.jsonl": rated(RATINGS),
    **run_of("alone", "alone", [True, False]),
    **run_of("twins/a", "twins", [True] * 11 + [False]),
    **run_of("twins/b", "twins", [False] + [True] * 11),
    **run_of("twins/c", "twins", [False] * 12),
}
TIES = {"quiz/top": True, "quiz/near": True, "quiz/far": False, "quiz/few": None, "alone": None}
TIES |= {"rated/z": True, "rated/y": True, "rated/a": False, "rated/b": False, "rated/c": False}
TIES |= {"twins/a": True, "twins/b": True, "twins/c": False}
QUERY = "select run, is_tied_with_leader from run_rankings"


@pytest.fixture(scope="module")
def ranked(build_once):
    return build_once("ties", lambda root: write(root, FILES))


def test_a_tie_goes_by_the_corrected_test(ranked):
    assert dict(ranked.tuples(QUERY)) == TIES
    query = "select p_value, verdict from run_comparisons where run_a = ? and run_b = ?"
    assert ranked.tuples(query, "quiz/near", "quiz/top") == [(pytest.approx(2 / 64), "worse")]


def test_the_leader_meets_every_run_however_many_there_are(tmp_path):
    # With two sessions it has fewer successes than any other run, and yet the highest rate.
    files = run_of("many/short", "many", [True, True])
    for failures in range(1, 7):
        files |= run_of(f"many/{failures}x", "many", [False] * failures + [True] * (12 - failures))
    settings = {"tracemart.yml": SETTINGS | {"comparisons": {"all_pairs_up_to": 2}}}
    ties = dict(build(write(tmp_path, FILES | files | settings)).tuples(QUERY))
    assert ties == TIES | {name.removesuffix("/spans.jsonl"): True for name in files}


def test_the_terminal_marks_them(ranked):
    lines = [line.split() for line in ranked.output.splitlines()]
    marks = {line[0]: line[-1] for line in lines if line and line[-1] in ("leads", "tied")}
    assert marks == {
        **dict.fromkeys(["Ranking:", "twins/a", "twins/b", "rated/z"], "leads"),
        "rated/y": "tied",
    }
    [block] = [text for text in ranked.output.split("\n\n") if "Ranking: can't be told" in text]
    assert "quiz/near" in block


@pytest.mark.parametrize("suffix", ["md", "html", "tex"])
def test_the_report_marks_them(ranked, tmp_path, suffix):
    run("report", ranked.root, "--out", file := tmp_path / f"report.{suffix}")
    assert file.read_text("utf-8").count(", tied") == 2
    if suffix == "md":
        rows = [line for line in file.read_text("utf-8").splitlines() if "| tied |" in line]
        assert [row.split("|")[2].strip() for row in rows] == ["quiz/near", "rated/y"]


def test_the_dashboard_marks_them(ranked):
    screen = Screen(ranked.warehouse, "overview", score="score")
    assert screen.column("answer_accuracy", "Lead")[:4] == ["leads", "tied", "", ""]
    assert screen.column("success_rates", "Lead") == ["leads", "leads", "", ""]
    assert screen.column("score_summaries", "Lead")[:5] == ["leads", "tied", "", "", ""]


def test_a_measure_does_not_stand_in_for_a_score_of_its_name(tmp_path):
    files = {
        "desk/judged.jsonl": scored("tool_calls", [0.25, 0.75]),
        "desk/unjudged.jsonl": [chat("t0"), chat("t1")],
    }
    query = "select run, place, score, value from run_rankings order by run"
    assert build(write(tmp_path, files)).tuples(query) == [
        ("desk/judged", 1, "tool_calls", 0.5),
        ("desk/unjudged", None, None, None),
    ]
