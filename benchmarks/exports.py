"""The synthetic agent runs as OpenTelemetry's collector, Langfuse and tau2-bench write them."""

import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from .agent_runs import MODEL, AgentRun, Message, Step, agent_run

Object = dict[str, Any]

_RUNS_AT_ONCE = 16
_SPANS_A_LINE = 50


def write_otlp(file: Path, size: int) -> int:
    """Lines of 50 spans, from runs that go on at the same time. Returns the number of runs."""
    runs = 0
    with file.open("w", encoding="utf-8") as stream:
        while stream.tell() < size:
            spans = [s for n in range(runs, runs + _RUNS_AT_ONCE) for s in _spans(agent_run(n))]
            spans.sort(key=lambda span: span["endTimeUnixNano"])
            for start in range(0, len(spans), _SPANS_A_LINE):
                resource = {"attributes": _pairs({"service.name": "trips"})}
                scopes = [{"spans": spans[start : start + _SPANS_A_LINE]}]
                export = {"resourceSpans": [{"resource": resource, "scopeSpans": scopes}]}
                stream.write(_json(export) + "\n")
            runs += _RUNS_AT_ONCE
    return runs


def write_langfuse(file: Path, size: int) -> int:
    """A trace with its observations and its score a line."""
    return _write_runs(file, size, _trace, ("", "\n", "\n"))


def write_tau2(file: Path, size: int) -> int:
    """One object with all simulations."""
    info = {"agent_info": {"llm": MODEL}, "environment_info": {"domain_name": "trips"}}
    opening = f'{{"info":{_json(info)},"tasks":[],"simulations":['
    return _write_runs(file, size, _simulation, (opening, ",", "]}"))


def _write_runs(
    file: Path, size: int, record_of: Callable[[AgentRun], Object], frame: tuple[str, str, str]
) -> int:
    opening, separator, closing = frame
    runs = 0
    with file.open("wb") as stream:
        while stream.tell() < size:
            text = (separator if runs else opening) + _json(record_of(agent_run(runs)))
            stream.write(text.encode())
            runs += 1
        stream.write(closing.encode())
    return runs


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _spans(run: AgentRun) -> Iterator[Object]:
    def span(span_id: str, name: str, start: datetime, end: datetime, values: Object) -> Object:
        return {
            "traceId": run.trace_id,
            "spanId": span_id,
            "parentSpanId": "" if span_id == run.root_id else run.root_id,
            "name": name,
            "kind": 1,
            "startTimeUnixNano": f"{start.replace(tzinfo=UTC).timestamp():.0f}000000000",
            "endTimeUnixNano": f"{end.replace(tzinfo=UTC).timestamp():.0f}000000000",
            "attributes": _pairs(values),
            "status": {"code": 1},
        }

    for step in run.steps:
        name = step.message.get("name", "ChatCompletion")
        yield span(step.span_id, name, step.start, step.end, _openinference(step))
    first, last = run.steps[0], run.steps[-1]
    values = {"openinference.span.kind": "AGENT", "task_id": run.task_id, "trial": run.trial}
    values |= {"input.value": first.history[1]["content"], "output.value": last.message["content"]}
    yield span(run.root_id, "planner", first.start, last.end, values)


def _openinference(step: Step) -> Object:
    if step.message["role"] == "tool":
        return {
            "openinference.span.kind": "TOOL",
            "tool.name": step.message["name"],
            "input.value": _arguments(step),
            "output.value": step.message["content"],
        }
    values = {
        "openinference.span.kind": "LLM",
        "llm.model_name": MODEL,
        "llm.token_count.prompt": step.tokens[0],
        "llm.token_count.completion": step.tokens[1],
        "input.value": _json({"model": MODEL, "messages": step.history}),
        "input.mime_type": "application/json",
        "output.value": _json({"choices": [{"message": step.message}]}),
        "output.mime_type": "application/json",
    }
    for side, messages in (("input", step.history), ("output", [step.message])):
        for place, message in enumerate(messages):
            prefix = f"llm.{side}_messages.{place}.message"
            values |= {f"{prefix}.{key}": text for key, text in _flat(message).items()}
    return values


def _flat(message: Message) -> Object:
    flat = {key: text for key, text in message.items() if key != "tool_calls"}
    for call in message.get("tool_calls", []):
        flat["tool_calls.0.tool_call.id"] = call["id"]
        flat |= {f"tool_calls.0.tool_call.function.{k}": v for k, v in call["function"].items()}
    return flat


def _pairs(values: Object) -> list[Object]:
    return [
        {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
        for key, value in values.items()
    ]


def _arguments(step: Step) -> str:
    return step.history[-1]["tool_calls"][0]["function"]["arguments"]


def _trace(run: AgentRun) -> Object:
    def observation(span_id: str, start: datetime, end: datetime, own: Object) -> Object:
        return {
            "id": span_id,
            "traceId": run.trace_id,
            "parentObservationId": None if span_id == run.root_id else run.root_id,
            "projectId": "trips",
            "environment": "default",
            "startTime": f"{start.isoformat()}.000Z",
            "endTime": f"{end.isoformat()}.000Z",
            "level": "DEFAULT",
            "statusMessage": None,
            "metadata": {"resourceAttributes": {"service.name": "trips"}},
        } | own

    first, last = run.steps[0], run.steps[-1]
    whole = {"name": "planner", "input": first.history[1]["content"]}
    whole["output"] = last.message["content"]
    observations = [observation(run.root_id, first.start, last.end, whole | {"type": "AGENT"})]
    observations += (observation(s.span_id, s.start, s.end, _observed(s)) for s in run.steps)
    return whole | {
        "id": run.trace_id,
        "timestamp": f"{first.start.isoformat()}.000Z",
        "htmlPath": f"/traces/{run.trace_id}",
        "metadata": {"task_id": run.task_id, "trial": run.trial},
        "observations": observations,
        "scores": [{"id": run.root_id, "name": "helpful", "dataType": "NUMERIC", "value": 0.5}],
    }


def _observed(step: Step) -> Object:
    if name := step.message.get("name"):
        result = step.message["content"]
        return {"type": "TOOL", "name": name, "input": _arguments(step), "output": result}
    return {
        "type": "GENERATION",
        "name": "ChatCompletion",
        "model": MODEL,
        "input": _json({"messages": step.history}),
        "output": _json(step.message),
        "usageDetails": {"input": step.tokens[0], "output": step.tokens[1]},
        "costDetails": {"total": sum(step.tokens) / 1e6},
    }


def _simulation(run: AgentRun) -> Object:
    messages = [run.steps[0].history[1], *map(_tau2_message, run.steps)]
    calls = [call for message in messages for call in message.get("tool_calls") or []]
    checks = [{"action": call, "action_match": True, "action_reward": 1.0} for call in calls[:2]]
    return {
        "id": run.trace_id,
        "task_id": run.task_id,
        "trial": run.trial,
        "start_time": run.steps[0].start.isoformat(),
        "end_time": run.steps[-1].end.isoformat(),
        "termination_reason": "user_stop",
        "reward_info": {"reward": 1.0, "db_check": {"db_match": True}, "action_checks": checks},
        "messages": messages,
    }


def _tau2_message(step: Step) -> Object:
    message = step.message
    common = {"role": message["role"], "content": message["content"]}
    common |= {"turn_idx": len(step.history), "timestamp": step.end.isoformat()}
    if message["role"] == "tool":
        return common | {"id": message["tool_call_id"], "requestor": "assistant", "error": False}
    calls = [
        {"id": call["id"], "name": asked["name"], "arguments": json.loads(asked["arguments"])}
        for call in message.get("tool_calls", [])
        for asked in [call["function"]]
    ]
    return common | {
        "tool_calls": calls or None,
        "cost": sum(step.tokens) / 1e6,
        "usage": {"prompt_tokens": step.tokens[0], "completion_tokens": step.tokens[1]},
        "raw_data": {"finish_reason": "stop", "index": 0, "message": message},
    }
