from statistics import fmean

import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

from tests.cases.score_cases import CATEGORIES, DEEP_SUCCESSES, RUBRIC, SLICED, TOOL_CALLS
from tests.cli.invoking import run
from tests.workspaces import write
from tracemart.warehouse.reader import Warehouse
from tracemart.warehouse.run_pair import RunPair


@pytest.fixture
def connection(scores):
    with Warehouse(scores.warehouse).connect() as opened:
        yield opened


def test_a_graded_score_is_compared_as_a_score(scores):
    output = run("compare", *RUBRIC, scores.root)
    shared = RUBRIC["rubric/old"]
    new, old = (fmean(fmean(tasks[task]) for task in shared) for tasks in RUBRIC.values())
    assert output.startswith("rubric/new is higher than rubric/old on reward.")
    assert f"Mean reward on 25 shared tasks: {new:.2f} against {old:.2f}" in output
    assert "100.0%" not in output


def test_measures_and_tools_that_changed_are_shown(scores):
    output = run("compare", "greedy", "gate/base", scores.root)
    rows = {line.split()[0]: line for line in output.splitlines() if line.strip()}
    assert rows["total_tokens"].split()[1:3] == ["1,314", "110"]
    assert rows["total_tokens"].endswith("12.0 times")
    assert rows["search"].split()[1:3] == ["1.00", "0"]
    assert "No detectable change in retry_count." in output


def test_a_score_or_an_attribute_that_is_not_there(scores):
    assert "total_tokens" in run("compare", *SLICED, scores.root, "--score", "tokens", code=2)
    assert "category" in run("compare", *SLICED, scores.root, "--by", "note", code=2)


def test_slices_are_compared_by_task_and_corrected(scores, connection):
    _, rows = RunPair(connection, *SLICED).slices("Category", None)
    p_values = []
    for row in rows:
        tasks = [task for task, category in CATEGORIES.items() if category == row["name"]]
        results = [(SLICED["sliced/a"][task], SLICED["sliced/b"][task]) for task in tasks]
        p_values.append(mcnemar([[0, results.count((1, 0))], [results.count((0, 1)), 0]]).pvalue)
    assert [row["name"] for row in rows] == ["code", "law", "maths"]
    assert [row["p_value"] for row in rows] == pytest.approx(p_values)
    corrected = multipletests(p_values, method="holm")[1]
    assert [row["p_value_holm"] for row in rows] == pytest.approx(list(corrected))
    lines = run("compare", *SLICED, scores.root, "--by", "category").splitlines()
    verdicts = {words[0]: words[-1] for words in map(str.split, lines) if words}
    assert [name for name in ("code", "law", "maths") if verdicts[name] == "worse"] == ["law"]
    by_tokens = run("compare", *SLICED, scores.root, "--by", "category", "--score", "total_tokens")
    assert ["law", "20", "100", "100"] in [line.split()[:4] for line in by_tokens.splitlines()]


def test_runs_of_different_projects_are_compared_on_request(scores, connection):
    runs = "arch/M/deep", "arch/M/flat"
    pair = RunPair(connection, *runs)
    expected = confint_proportions_2indep(DEEP_SUCCESSES, 11, 9, 9, method="newcomb")
    ends = pair.verdicts["difference_low"], pair.verdicts["difference_high"]
    assert ends == pytest.approx(expected, abs=1e-7)
    welch = stats.ttest_ind(*map(TOOL_CALLS.get, runs), equal_var=False)
    assert pair.score("tool_calls")["p_value"] == pytest.approx(welch.pvalue)
    output = run("compare", *runs, scores.root)
    assert output.startswith("arch/M/deep is worse than arch/M/flat.\n  Caveat: The runs belong")


@pytest.mark.parametrize(
    ("rule", "code", "words"),
    [
        # 20/20 against 15/20 has p = 2 / 2^5. Bonett and Price's lower end is -5/22 - 0.2157.
        ({"run": "worse"}, 0, "p = 0.0625. It could have missed a drop of up to 44.3 points"),
        ({"run": "worse", "max_drop": 0.1}, 1, "fell from 100.0% to 75.0%, by more than 10.0"),
        ({"run": "worse", "max_drop": 0.25}, 0, "could have missed"),
        ({"run": "greedy"}, 0, "total_tokens 12.0 times"),
        ({"run": "greedy", "score": "total_tokens"}, 1, "is higher"),
        ({"run": "greedy", "score": "total_tokens", "max_increase": 0.5}, 1, "more than 50%"),
        ({"run": "greedy", "score": "total_tokens", "max_increase": 11}, 0, "a rise of up to"),
        ({"run": "greedy", "score": "score"}, 1, "is lower"),
        ({"run": "greedy", "score": "score", "max_drop": 0.5}, 0, "can't say how large a drop"),
        ({"run": "greedy", "score": "score", "max_drop": 0.4}, 1, "fell from 4.00 to 3.50"),
        ({"run": "worse", "score": "score", "max_drop": 9}, 1, "no score 'score' in common"),
        ({"run": "crashy", "score": "score", "max_drop": 1}, 1, "12 sessions crashed"),
        ({"run": "rubric/old", "no_regression_against": "rubric/new"}, 1, "on reward"),
        ({"run": "worse", "max_increase": 1}, 2, "needs a 'score'"),
        ({"run": "worse", "max_drop": 5}, 2, "from 0 to 1"),
    ],
)
def test_the_gate(scores, tmp_path, rule, code, words):
    checks = [{"no_regression_against": "gate/base"} | rule]
    write(tmp_path, {"tracemart.yml": {"warehouse_dir": str(scores.root), "checks": checks}})
    assert words in run("check", tmp_path, code=code)


def test_the_summary_names_runs_as_commands_need_them(scores):
    assert [name for name in (*TOOL_CALLS, "own/run") if f"\n{name} " not in scores.output] == []
