"""Pooling repeats into the trials of one run, and the rule that a build suggests for it."""

import pytest

from tests.cases.agent_cases import at, reports, run_of
from tests.cases.audit_cases import harbor_trial
from tests.cases.counting_cases import span, trace, used
from tests.workspaces import assert_exit, build, tracemart, write

RATES = "select run, successes, attempts from run_rankings"
TRUTH = {"metadata.jsonl": [{"task_id": f"t{n}", "Final answer": "1"} for n in range(4)]}


def answers(given, first=0, **fields):
    return [{"task_id": f"t{n}", "model_answer": a} | fields for n, a in enumerate(given, first)]


def job(folder, rewards, agent="potter", model="heron"):
    info = {"name": agent} | ({"model_info": {"name": model}} if model else {})
    fields = {"agent_info": info, "source": "bench", "started_at": at(sum(folder.encode()) % 60)}
    trials = (harbor_trial(folder, f"t{n}", r, **fields) for n, r in enumerate(rewards))
    return {name: content for trial in trials for name, content in trial.items()}


def suggested(built):
    query = "select message from ingest_problems where contains(message, 'look like repeats')"
    return "".join(text.partition("the setting ")[2] for (text,) in built.tuples(query))


def built_with(root, files, settings):
    return build(write(root, files | {"tracemart.yml": settings}))


def as_suggested(root, files):
    rule = suggested(first := build(write(root, files)))
    assert rule
    assert rule in first.output
    built = built_with(root, {}, rule)
    assert suggested(built) == ""
    return built


@pytest.mark.parametrize(
    ("path", "pool"),
    [
        ("{model}_run{n}.jsonl", "{model}"),
        ("out [new]/{model}/seed_{n}/answers.jsonl", "out [new]/{model}/answers"),
        ("seed_{n}/{model}.jsonl", "{model}"),
        ("out/{model}/2026-01-0{n}__10-00-00.jsonl", "out/{model}"),
    ],
)
def test_the_suggested_rule_makes_trials_of_answer_files(tmp_path, path, pool):
    # Two of heron's repeats are alike throughout, and both count.
    given = {"heron": ["1110", "1110", "1000"], "wren": ["1000", "0100"]}
    files = {
        path.format(model=model, n=n): answers(text)
        for model, texts in given.items()
        for n, text in enumerate(texts, 1)
    }
    built = as_suggested(tmp_path, TRUTH | files | {"other.jsonl": answers("1111")})
    heron, wren = (pool.format(model=model) for model in given)
    assert set(built.tuples(RATES)) == {(heron, 7, 12), (wren, 2, 8), ("other", 4, 4)}
    assert built.value("select model from dim_runs where run = ?", heron) == "heron"
    assert built.value("select pass_hat_k from pass_rates where k = 3") == 1 / 4
    assert built.rows("from run_audit") == []


def test_one_rule_pools_a_leaderboard_whatever_each_entry_calls_its_repeats(tmp_path):
    files = job("board/whole", [1, 0])
    for n in (1, 2, 3):
        files |= job(f"board/a/rc2_opus_{n}", [1, n % 2])
        files |= job(f"board/b/run{n}_2026-01-0{n}__10-00-00", [0, n % 2], model=None)
        alias = ("lab/wren-4-0", "wren-4-20260101")[n % 2]
        files |= job(f"board/c/2026010{n}-100000", [1, 1], model=alias)
    built = as_suggested(tmp_path, files)
    assert (tmp_path / "tracemart.yml").read_text().count("match") == 1
    assert set(built.tuples(RATES)) == {
        *(("board/a", 5, 6), ("board/b", 2, 6), ("board/c", 6, 6), ("board/whole", 1, 2))
    }


def test_timed_jobs_in_one_folder_are_pooled_by_agent_and_model(tmp_path):
    labels = [("potter", "heron"), ("potter", "wren"), ("smith", "heron")] * 2
    files = {}
    for n, (agent, model) in enumerate(labels, 1):
        files |= job(f"jobs/2026-01-0{n}__10-00-00", [int(n < 3), int(n < 5)], agent, model)
    assert set(as_suggested(tmp_path, files).tuples(RATES)) == {
        ("jobs (potter, heron)", 3, 4),
        ("jobs (potter, wren)", 2, 4),
        ("jobs (smith, heron)", 1, 4),
    }


def test_runs_that_differ_get_no_suggestion(tmp_path):
    files = TRUTH.copy()
    for n, text in enumerate(["1110", "1100", "1000"], 1):
        files |= {
            f"names/claude-{n}.jsonl": answers(text),
            f"dates/gpt-4o-2024-0{n}-06.jsonl": answers(text),
            f"versions/heron-v{n}.jsonl": answers(text, model="heron"),
            f"settings/temp_{n}.jsonl": answers(text, model="heron"),
            f"sizes/top_{2**n}.jsonl": answers(text, model="heron"),
            f"models/run{n}.jsonl": answers(text, model=f"heron-{n}"),
            f"snapshots/run{n}.jsonl": answers(text, model=f"heron-2024-0{n}-06"),
            f"configs/run{n}.jsonl": answers(text, temperature=n),
            f"shards/run{n}.jsonl": answers("1", first=n),
            f"split/run{n}.jsonl": answers(text, model="heron") + answers(text, model="wren"),
            **job(f"agents/run{n}", [1, 0], agent=f"agent{n}"),
        }
    assert suggested(build(write(tmp_path, files))) == ""


def test_no_rule_is_suggested_that_would_take_in_another_run(tmp_path):
    files = {f"heron_run{n}.jsonl": answers("1100") for n in (1, 2, "_without_tools")}
    assert suggested(build(write(tmp_path, TRUTH | files))) == ""


def test_a_run_that_states_no_model_is_not_pooled_by_it(tmp_path):
    files = job("a", [1, 1]) | job("b", [1, 0]) | job("c", [0, 1], model=None)
    files |= job("d", [0, 0], model=None)
    built = built_with(tmp_path, files, 'runs: {match: "*", name: "{agent} {model}"}')
    assert set(built.tuples(RATES)) == {("potter heron", 3, 4), ("c", 1, 2), ("d", 0, 2)}
    assert "2 run(s), such as 'c', were not pooled, since they state no model" in built.output


@pytest.mark.parametrize("path", ["{run}/t{n}.jsonl", "{run}/t{n}/spans.jsonl"])
def test_a_trace_that_crashed_before_its_model_stays_in_its_pool(tmp_path, path):
    files = {}
    for run, model in (("a", "heron"), ("b", "heron"), ("c", "wren")):
        for n in range(3):
            spans = [span(1, None, "AGENT", task_id=f"t{n}", is_correct=True)]
            spans.append(span(2, 1, "LLM", **used(1, 1, model)))
            if (run, n) == ("b", 2):
                spans = [span(1, None, "AGENT", error="OSError: no", task_id="t2")]
            files[path.format(run=run, n=n)] = trace(f"{run}{n}" * 16, *spans, project="p")
    built = built_with(tmp_path, files, 'runs: {match: "*", name: "{model}"}')
    assert set(built.tuples(RATES)) == {("heron", 5, 6), ("wren", 3, 3)}


@pytest.mark.parametrize("logs", ["trajs/{}/logs", "logs/{}"])
@pytest.mark.parametrize("name", ["all", "{agent} {model}"])
def test_each_repeat_keeps_its_own_reports(tmp_path, logs, name):
    files = {}
    for folder, is_solved in (("run1", True), ("run2", False), ("run10", True)):
        files |= run_of(f"trajs/{folder}", ["a__1", "a__2"])
        files |= reports(logs.format(folder), a__1=is_solved, a__2=False)
    built = built_with(tmp_path, files, f'runs: {{match: "*", name: "{name}"}}')
    assert [row[1:] for row in built.tuples(RATES)] == [(2, 6)]
    assert (
        built.value("select count(*) from fct_sessions where is_success and path like '%run2%'")
        == 0
    )


def test_a_download_that_differs_is_a_repeat_and_one_that_does_not_is_a_copy(tmp_path):
    given = {"out": "1100", "out (1)": "1110", "out (2)": "1100"}
    files = {f"{name}.jsonl": answers(text) for name, text in given.items()}
    built = built_with(tmp_path, TRUTH | files, 'runs: {match: "out*", name: all}')
    assert built.tuples(RATES) == [("all", 5, 8)]


def test_a_number_that_no_wildcard_has_is_refused(tmp_path):
    write(tmp_path, {"tracemart.yml": 'runs:\n  - {match: "a[*]/*", name: "{2}"}'})
    assert_exit(tracemart("build", tmp_path), 2, "yml:2: {2} stands for no * of 'match'")
