"""Synthetic runs with trials that were never fairly run, that were copied, or that were retried."""

import json

from tests.cases.agent_cases import at, claude_line, reports, run_of
from tests.cases.counting_cases import run_of as traces_of
from tests.cases.counting_cases import span, trace, used

PROMPT = "root@4a88:/app# "
TYPED = f"{PROMPT}potter -t 'Throw a bowl.'; tmux wait -S\ndone\n"
TESTS_RAN = "=== test session starts ===\nFAILED test_bowl.py::test_rim\n"
NO_RUNNER = "/tests/run.sh: line 3: uv: command not found\n"


def terminal_bench(run, **trials):
    """Each trial is its result, its failure mode, and the agent's and the tests' panes."""
    files, results = {}, []
    for number, (task, (is_resolved, mode, agent, tests)) in enumerate(trials.items()):
        name = f"{task}.1-of-1.{run.rpartition('/')[2]}"
        result = {"trial_name": name, "task_id": task, "is_resolved": is_resolved}
        result |= {"failure_mode": mode, "trial_started_at": at(number)}
        if agent is not None:
            result["agent_started_at"] = at(number)
            files[f"{run}/{task}/{name}/panes/post-agent.txt"] = TYPED + agent + PROMPT
            files[f"{run}/{task}/{name}/panes/post-test.txt"] = tests + PROMPT
        files[f"{run}/{task}/{name}/results.json"] = result
        results.append(result)
    metadata = {"run_id": run, "agent_name": "potter", "n_concurrent_trials": 1}
    return files | {
        f"{run}/results.json": {"results": results},
        f"{run}/run_metadata.json": metadata,
    }


def _terminal_runs():
    missing, working = "bash: potter: command not found\n", "Step 1\n" * 9
    monday = terminal_bench(
        "tb/monday",
        solved=(True, "unset", working, "1 passed\n"),
        failed=(False, "unset", working + "bash: glaze: command not found\n", TESTS_RAN),
        absent=(False, "unset", missing, TESTS_RAN),
        both=(None, "parse_error", missing, NO_RUNNER),
        uninstalled=(False, "agent_installation_failed", "", TESTS_RAN),
        unchecked=(None, "parse_error", working, NO_RUNNER),
        slow=(None, "test_timeout", working, TESTS_RAN),
        unbuilt=(None, "unknown_agent_error", None, None),
    )
    stray = {name.replace("tb/", "tb/tuesday/", 1): file for name, file in monday.items()}
    return monday | stray | terminal_bench("tb/tuesday", other=(True, "unset", working, ""))


def harbor_trial(job, task, reward, error=None, files=None, **fields):
    result = {
        "trial_name": f"{task}__x",
        "task_name": task,
        "source": job.partition("/")[0],
        "agent_info": {"name": "potter", "model_info": {"name": job}},
        "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
        "exception_info": error
        and {"exception_type": error, "exception_message": fields.pop("why", "")},
    }
    own = {"result.json": result | fields, "trial.log": ""} | (files or {})
    return {f"{job}/{task}__x/{name}": content for name, content in own.items()}


def _harbor_jobs():
    def trial(*arguments, **fields):
        return harbor_trial("kilns/mixed", *arguments, **fields)

    ctrf = {"results": {"tests": [{"name": "test_rim", "status": "failed"}]}}
    no_credit = json.dumps({"type": "turn.failed", "error": {"message": "No credit."}})
    launch = (
        "Command failed (exit 127): potter\nstdout: bash: potter: command not found\nstderr: None"
    )
    output = "verifier/test-stdout.txt"
    return {
        **trial("solved", 1),
        **trial("failed", 0, files={"verifier/ctrf.json": ctrf, output: NO_RUNNER}),
        **trial(
            "unprovided", 0, files={output: "/tests/test.sh: line 2: glaze: command not found"}
        ),
        **trial("timed-out", 0, "AgentTimeoutError"),
        **trial("crashed", None, "KeyError", agent_execution={"started_at": at(0)}),
        **trial("no-runner", 0, files={output: NO_RUNNER}),
        **trial("no-credit", 0, files={"agent/codex.txt": no_credit}),
        **trial("no-command", 0, "NonZeroAgentExitCodeError", why=launch),
        **trial("no-image", None, "RuntimeError", agent_execution=None),
        **trial("throttled", 0, "ApiRateLimitError", reward_valid=False),
        **trial("unpaid", None, "RuntimeError", why="Error code: 402", agent_execution={"x": 1}),
        **harbor_trial("kilns/unverified", "solved", None),
        **harbor_trial("kilns/unverified", "failed", None),
    }


def _compared_jobs():
    """One solves all 8 tasks. The other solves 2, and its sandbox fails in the other 6."""
    files = {}
    for n in range(8):
        files |= harbor_trial("pair/steady", f"t{n}", 1)
        files |= harbor_trial(
            "pair/unlucky", f"t{n}", *[(1,), (None, "GKEPodNotFoundError")][n > 1]
        )
    return files


def summary(resolved=(), unresolved=(), **lists):
    return {"resolved_ids": [*resolved], "unresolved_ids": [*unresolved], **lists}


def _swe_bench():
    hosted = {"failed_ids": [], "pending_ids": []}
    logs = "errors/logs/run_evaluation/night/heron"
    return {
        "subset/heron.a.json": summary(["s__1"], ["s__2"], submitted_ids=["s__1", "s__2", "s__3"]),
        "outage/lite.json": summary(submitted_ids=["o__1", "o__2"], failed_ids=["o__1", "o__2"]),
        "errors/heron.night.json": summary(
            ["e__1"], ["e__2"], error_ids=["e__3", "e__4", "e__5"], infra_failure_ids=["e__2"]
        ),
        f"{logs}/e__3/run_instance.log": ">>>>> Patch Apply Failed:\npatch: malformed",
        f"{logs}/e__4/run_instance.log": "ERROR - Error building image e__4: no space",
        "stale/heron.night.json": summary(["t__1"], empty_patch_ids=["t__2"]),
        **reports("stale/logs/run_evaluation/night/heron", t__1=True, t__2=True),
        # Second summaries that agree: with reports alone, with a summary, and beside trajectories.
        **reports("twice/run_evaluation", w__1=True, w__2=False),
        "twice/heron.night.json": summary(["w__1"], ["w__2"], empty_patch_ids=["w__3"]),
        "twice/sb-cli-reports/lite__test__night.json": summary(["w__1"], ["w__2"], **hosted),
        # A folder that lacks a report, and has a log for what its summary calls an error.
        **reports("thinned/run_evaluation", h__1=True),
        "thinned/run_evaluation/h__3/run_instance.log": ">>>>> Patch Apply Failed",
        "thinned/heron.night.json": summary(["h__1", "h__2"], error_ids=["h__3"]),
        **run_of("logged/trajs", ["l__1", "l__2"]),
        **reports("logged/logs", l__1=True, l__2=False),
        "elsewhere/lite__test__x.json": summary(["l__1"], ["l__2"], **hosted),
        # Two models that happen to tie are two runs.
        "tie/heron.night.json": summary(["i__1"], ["i__2"]),
        "tie/otter.night.json": summary(["i__1"], ["i__2"]),
        # A leaderboard's summary names no instance that failed its tests.
        "board/results/results.json": {"resolved": ["b__1"], "no_generation": [], "no_logs": []},
        **run_of("board/trajs", ["b__1", "b__2", "b__3"]),
        "bare/results.json": {"resolved": ["r__1"], "no_generation": [], "no_logs": []},
    }


def _predictions():
    """Each folder has a prediction for its tasks 1 to 4, and those of 3 and 4 are empty."""

    def rows(name, count=4):
        patches = {f"{name}__{n}": "" if n in (3, 4) else "+x" for n in range(1, count + 1)}
        return [
            {"instance_id": task, "model_name_or_path": "wren", "model_patch": patch}
            for task, patch in patches.items()
        ]

    by_id = {
        row["instance_id"]: row | {"model_patch": row["model_patch"] or None} for row in rows("ash")
    }
    return {
        "submitted/logged/preds.json": by_id,
        "submitted/logged/preds (1).json": by_id,
        **run_of("submitted/logged", ["ash__1", "ash__2"]),
        **reports("submitted/logs/run_evaluation/first/heron", ash__1=True, ash__2=False),
        "submitted/reported/all_preds.jsonl": rows("elm"),
        **reports("submitted/reported/logs", elm__1=True, elm__2=False),
        "submitted/listed/all_preds.jsonl": rows("fir", 5),
        "submitted/listed/results/results.json": {"resolved": ["fir__1"], "no_logs": []},
        "submitted/ungraded/preds.json": rows("oak"),
        **run_of("submitted/ungraded", ["oak__1", "oak__2"]),
        "submitted/sample/preds.jsonl": rows("yew", 9),
        **reports("submitted/sample/logs", yew__1=True, yew__2=False),
        "submitted/alone/preds.jsonl": rows("box"),
    }


def answer(task, given, **fields):
    return {"task_id": task, "model_answer": given, "ground_truth": "yes", **fields}


def _answers():
    def repeated(key, values):
        given = ["no", "no", "yes"]
        return [
            answer(f"{key}{n}", g, **{key: v})
            for n in (1, 2)
            for g, v in zip(given, values, strict=True)
        ]

    return {
        "seeds/seed.jsonl": repeated("seed", [10, 9, 11]),
        "seeds/sample.jsonl": repeated("sample_idx", [0, 1, 2]),
        "seeds/id.jsonl": repeated("sample_id", "abc"),
        "seeds/nested.jsonl": repeated("config", [{"seed": n} for n in range(3)]),
        "resumed/run.jsonl": [
            answer("r1", "no", run_id="a"),
            answer("r1", "yes", run_id="b"),
            *[answer("r2", "no", timestamp=at(1))] * 2,
            answer("r3", "", error="Error code: 503 - overloaded"),
            answer("r4", "", error="KeyError: 'x'"),
        ],
        "unicode/run.jsonl": [answer("a\ud800", "yes"), answer("a\ud801", "no")],
        "unicode/metadata.jsonl": [
            {"task_id": f"a{c}", "Final answer": "yes"} for c in "\ud800\ud801"
        ],
        "unicode/spans.jsonl": trace(
            "u", *({**span(1, None, "TOOL"), "span_id": f"s{c}"} for c in "\ud800\ud801")
        ),
        # The same answers in a folder inside another run are no copy, since one of them differs.
        **{f"outer/{task}.json": answer(task, "no") for task in ("n1", "n2")},
        "outer/second/n1.json": answer("n1", "no"),
        "outer/second/n2.json": answer("n2", "yes"),
    }


def forked_sessions():
    def lines(session, *numbers):
        kinds = ("user", "assistant")
        return [claude_line(n, kinds[n % 2], "Go on.", session, requestId=f"r{n}") for n in numbers]

    return {"forks/z.jsonl": lines("z", 0, 1), "forks/a.jsonl": lines("a", 0, 1, 2, 3)}


def _long_reply(end):
    return [{"role": "assistant", "content": "Let me think. " * 50 + end}]


# Each gives the one field in which two rows for the same task and trial differ.
DIFFERENCES = {
    "project": ("pots", "pans"),
    "model": ("heron", "otter"),
    "seed": (1, 2),
    "metadata": ({"style": "short"}, {"style": "long"}),
    "judge_score": (0.25, 0.5),
    "question": ("Which?", "When?"),
    "cost": (0.25, 0.5),
    "error": ("KeyError: 1", "OSError: 1"),
    "messages": (_long_reply("A"), _long_reply("B")),
}


def _nearly_alike():
    row = {"task_id": "alike", "trial": 1, "success": False, "messages": _long_reply("C")}
    return {
        f"alike/{key}.jsonl": [row | {key: value} for value in (first, second, first)]
        for key, (first, second) in DIFFERENCES.items()
    }


FOLDERS_OF_TRACES = {
    "numbered": ["trace_001/otel", "trace_002/otel"],
    "counted": ["1", "2", "3"],
    "timed": [f"run_2026-01-0{n}T10-00-00" for n in (1, 2, 3)],
    "hashed": ["9f2c41aa", "0b77e3d1", "c4d5e6f7"],
    "versions": ["v1", "v2", "v3"],
}


def _folders_of_traces():
    files = {}
    for kind, names in FOLDERS_OF_TRACES.items():
        for number, name in enumerate(names):
            spans = trace(f"id {len(files)}", span(1, None, "AGENT"))
            files[f"each/{kind}/{name}/spans.jsonl"] = spans
            chat = [{"role": "assistant", "content": f"Hello, {kind} {number}."}]
            files[f"each-chat/{kind}/{name}/messages.json"] = {"messages": chat}
    return files


def files():
    chat = {"messages": [{"role": "assistant", "content": "yes"}], "timestamp": at(0)}
    gaps = [span(1, None, "AGENT", is_correct=True), span(2, 1, "LLM", 1, 2, **used(10, 1, cost=1))]
    return {
        **_terminal_runs(),
        **_harbor_jobs(),
        **_compared_jobs(),
        **_swe_bench(),
        **_predictions(),
        **_nearly_alike(),
        **_answers(),
        **_folders_of_traces(),
        **forked_sessions(),
        **traces_of("taskless/steady", "taskless", [True] * 12, has_tasks=False),
        **traces_of(
            "taskless/unlucky", "taskless", [True] * 3 + ["RateLimitError"] * 9, has_tasks=False
        ),
        **{f"pooled/{name}/run.jsonl": [answer("p", "yes", **chat)] for name in ("a", "b")},
        "doubled/chats.jsonl": [{"id": "c", "messages": chat["messages"]}] * 2,
        "langfuse/traces.json": [
            {"id": name, "timestamp": at(0), "htmlPath": "/", "observations": []} for name in "ab"
        ],
        "langfuse/observations.json": [
            {
                "id": "o",
                "traceId": "a",
                "type": "SPAN",
                "startTime": at(0),
                "parentObservationId": None,
            }
        ],
        "gaps/spans.jsonl": [
            *trace("whole", *gaps),
            *trace("partial", *gaps, span(3, 1, "LLM", 3, 4)),
            *trace("orphaned", *gaps, span(4, 9, "TOOL", 3, 4)),
        ],
        "tracemart.yml": {
            "runs": [{"match": "pooled/*", "name": "pooled"}],
            "checks": [{"run": "pair/unlucky", "no_regression_against": "pair/steady"}],
        },
    }
