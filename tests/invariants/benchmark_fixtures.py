"""Trials as benchmarks, evaluation libraries and home-made harnesses would save them."""

from functools import partial

from tests.invariants.trials import MODEL, Fixture

NO_STEPS = {"llm_calls", "tool_calls", "errors"}
NO_USAGE = {"tokens", "cost"}


def messages_of(trial):
    messages = [{"role": "user", "content": trial.question}]
    for step in trial.steps:
        used = {"usage": step.usage, "cost": step.cost}
        messages.append({"role": "assistant", "content": "On.", **used})
        if step.command:
            function = {"name": "bash", "arguments": step.arguments}
            messages[-1]["tool_calls"] = [{"id": step.id, "type": "function", "function": function}]
            messages.append({"role": "tool", "tool_call_id": step.id, "content": step.output})
    return messages


def _reward(trial):
    return None if trial.verdict is None else float(trial.verdict)


def _chat(trial):
    return {"task_id": trial.task, "is_correct": trial.verdict, "messages": messages_of(trial)}


def chat_lines(trials):
    return {"chats.jsonl": list(map(_chat, trials))}


def chat_files(trials):
    return {f"chat-{t.id[:6]}.json": _chat(t) for t in trials}


def tau(trials):
    def result(trial):
        info = {"task": {"instruction": trial.question, "actions": []}}
        place = {"task_id": trial.task, "trial": 0}
        return place | {"reward": _reward(trial), "info": info, "traj": messages_of(trial)}

    return {"airline.jsonl": list(map(result, trials))}


def tau2(trials):
    def simulation(trial):
        return {
            "id": trial.id,
            "task_id": trial.task,
            "trial": 0,
            "start_time": trial.start,
            "termination_reason": "user_stop",
            "reward_info": None if trial.verdict is None else {"reward": _reward(trial)},
            "messages": messages_of(trial),
        }

    info = {"agent_info": {"llm": MODEL}, "environment_info": {"domain_name": "pottery"}}
    tasks = [{"id": trial.task} for trial in trials]
    simulations = list(map(simulation, trials))
    return {"results.json": {"info": info, "tasks": tasks, "simulations": simulations}}


def inspect(trials):
    def sample(trial):
        events = []
        for step in trial.steps:
            calls = [{"id": step.id, "function": "bash"}] if step.command else []
            message = {"role": "assistant", "content": "On.", "tool_calls": calls}
            usage = {"input_tokens": step.sent, "output_tokens": step.received}
            output = {"choices": [{"message": message}], "usage": usage}
            events.append(
                {"event": "model", "timestamp": step.at(), "model": MODEL, "output": output}
            )
            if step.command:
                error = {"type": "unknown", "message": step.output} if step.fails else None
                call = {"id": step.id, "function": "bash", "error": error}
                events.append({"event": "tool", "timestamp": step.at(1), **call})
        scores = {} if trial.verdict is None else {"match": {"value": "IC"[trial.verdict]}}
        place = {"id": trial.task, "epoch": 1, "uuid": trial.id}
        return place | {"input": trial.question, "messages": [], "events": events, "scores": scores}

    header = {"task": "pots", "model": MODEL, "created": "2026-01-01"}
    return {"log.json": {"status": "success", "eval": header, "samples": list(map(sample, trials))}}


def adk(trials):
    def case(trial):
        events = []
        for step in trial.steps:
            call = {"id": step.id, "name": "bash"}
            part = {"function_call": call | {"args": {}}} if step.command else {"text": "Done."}
            usage = {"prompt_token_count": step.sent, "candidates_token_count": step.received}
            event = {"author": "potter", "timestamp": step.at()}
            events.append(event | {"content": {"parts": [part]}, "usage_metadata": usage})
            if step.command:
                result = call | {"response": {"error" if step.fails else "result": step.output}}
                events.append(event | {"content": {"parts": [{"function_response": result}]}})
        return {
            "eval_id": trial.task,
            "final_eval_status": {True: 1, False: 2, None: 3}[trial.verdict],
            "eval_metric_result_per_invocation": [{"actual_invocation": {}}],
            "session_details": {"events": events},
        }

    return {"pots.json": {"eval_set_id": "pots", "eval_case_results": list(map(case, trials))}}


def promptfoo(trials):
    def row(trial):
        tokens = {"prompt": trial.total("sent"), "completion": trial.total("received")}
        return {
            "success": trial.verdict,
            "provider": {"id": MODEL},
            "prompt": {"raw": trial.question, "label": "count"},
            "vars": {"shelf": trial.task},
            "response": {"output": "2", "tokenUsage": tokens},
            "cost": trial.total("cost"),
        }

    return {"results.jsonl": list(map(row, trials))}


def deepeval(trials):
    def case(trial):
        return {
            "name": trial.task,
            "input": trial.question,
            "actualOutput": "2",
            "success": trial.verdict,
            "inputTokenCount": trial.total("sent"),
            "outputTokenCount": trial.total("received"),
            "tokenCost": trial.total("cost"),
        }

    return {"run.json": {"testCases": list(map(case, trials)), "runDuration": 1}}


def _answer(trial):
    return {"task_id": trial.task, "model_answer": "2" if trial.verdict else "3"}


def _truth(trials):
    graded = (trial for trial in trials if trial.verdict is not None)
    return {"metadata.jsonl": [{"task_id": int(t.task), "Final answer": "2"} for t in graded]}


def answer_lines(trials):
    labels = [{"task_id": trial.task, "tone_score": 0.5} for trial in trials]
    return {"answers.jsonl": list(map(_answer, trials)), "labels.jsonl": labels} | _truth(trials)


def answer_files(trials):
    return {f"answer-{t.id[:6]}.json": _answer(t) for t in trials} | _truth(trials)


def _table_row(trial):
    usage = {"prompt_tokens": trial.total("sent"), "completion_tokens": trial.total("received")}
    return {"qid": trial.task, "passed": trial.verdict, "cost": trial.total("cost"), **usage}


def table_lines(trials):
    asked = [{"query": trial.question, "response": "Two pots."} for trial in trials]
    return {"run.jsonl": [row | _table_row(t) for row, t in zip(asked, trials, strict=True)]}


def table_of_verdicts(trials):
    return {"run.json": {"config": {"model": MODEL}, "cases": list(map(_table_row, trials))}}


def table_by_id(trials):
    rows = {f"t{int(t.task)}": {"reply": "Two pots.", "correct": t.verdict} for t in trials}
    return {"run.json": rows}


def table_files(trials):
    return {f"row-{t.id[:6]}.json": _table_row(t) | {"response": "Two pots."} for t in trials}


def results_tree(trials):
    files = {}
    for trial in trials:
        lines = ["[AGENT] potter [9s]"]
        for step in trial.steps:
            tokens = f"{step.sent}→{step.received}, total: {step.sent + step.received}"
            lines.append(f"├─ [LLM] {MODEL} ({tokens}) [1s]")
            if step.command:
                lines.append(f"├─ {'❌ ' if step.fails else ''}[Tool] bash [1s]")
        folder = f"test_results/{trial.id[:6]}"
        files[f"{folder}/execution_path.md"] = "\n".join(lines)
        files |= {f"{folder}/reports/{n}.md": "Done." for n in range(9) if trial.verdict}
    return files


_one_file = partial(Fixture, is_one_file=True)
FIXTURES = {
    "chat-lines": _one_file(("conversations",), chat_lines, has_unnumbered_trials=True),
    "chat-files": Fixture(("conversations",), chat_files),
    "tau": _one_file(("tau-bench",), tau),
    "tau2": _one_file(("tau2-bench",), tau2),
    "inspect": _one_file(("Inspect AI",), inspect, {"cost"}),
    "adk": _one_file(("Google ADK",), adk, {"cost"}, fails_ungraded=True),
    "promptfoo": _one_file(
        ("promptfoo",), promptfoo, NO_STEPS, fails_ungraded=True, has_unnumbered_trials=True
    ),
    "deepeval": _one_file(("DeepEval",), deepeval, NO_STEPS),
    "answer-lines": _one_file(
        ("answers", "ground truth", "scores"), answer_lines, NO_STEPS | NO_USAGE
    ),
    "answer-files": Fixture(("answers", "ground truth"), answer_files, NO_STEPS | NO_USAGE),
    "table-lines": _one_file(("answers",), table_lines, NO_STEPS),
    "table-of-verdicts": _one_file(("answers",), table_of_verdicts, NO_STEPS),
    "table-by-id": _one_file(("answers",), table_by_id, NO_STEPS | NO_USAGE),
    "table-files": Fixture(("answers",), table_files, NO_STEPS),
    "results-tree": Fixture(("session folder",), results_tree, {"cost"}, fails_ungraded=True),
}
