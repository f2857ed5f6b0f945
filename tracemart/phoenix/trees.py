"""Convert a subject to a tree of OpenInference spans.

A stored span never changes and span ids are global, so ids are hashes of the content: the same
content is found again, and changed content is a new trace. A copy never takes the ids of the real
trace, which would keep the real one out of Phoenix for good.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from tracemart.formatting import one_line
from tracemart.warehouse.reader import Row

from .marts import Subject
from .values import Json, digest, storable

RUN = "tracemart.run"
RUN_KEY = "tracemart.run_key"
SUBJECT_KEY = "tracemart.subject_key"

_KINDS = (
    *("AGENT", "CHAIN", "EMBEDDING", "EVALUATOR", "GUARDRAIL", "LLM"),
    *("PROMPT", "RERANKER", "RETRIEVER", "TOOL"),
)


@dataclass
class Node:
    """A span before it has an id. `parent` is an index into the tree's nodes."""

    name: str
    kind: str
    attributes: Json = field(default_factory=dict)
    parent: int | None = None
    started_at: datetime | None = None
    duration_ms: float | None = None
    error: tuple[str, str] | None = None


class Tree:
    """A trace's nodes in tree order, under a single root. `salt` tells equal trees apart."""

    def __init__(self, nodes: list[Node], salt: object) -> None:
        self._nodes = nodes
        # The names of Node's fields are hashed too, so renaming one changes every id.
        self.trace_id = digest(salt, [vars(node) for node in nodes], length=32)
        self.root_id = self._span_id(0)

    def spans(self, origin: datetime) -> list[Json]:
        """Return the spans as Phoenix takes them. A root that has no time starts at `origin`."""
        times = zip(self._nodes, _times(self._nodes, origin), strict=True)
        return [self._span(index, node, *period) for index, (node, period) in enumerate(times)]

    def _span_id(self, index: int) -> str:
        return digest(self.trace_id, index, length=16)

    def _span(self, index: int, node: Node, start: datetime, end: datetime) -> Json:
        span: Json = {
            "name": node.name,
            "context": {"trace_id": self.trace_id, "span_id": self._span_id(index)},
            "parent_id": None if node.parent is None else self._span_id(node.parent),
            "span_kind": node.kind,
            "start_time": start.isoformat(),
            "end_time": end.isoformat(),
            "status_code": "ERROR" if node.error else "OK",
            "attributes": node.attributes
            | {"tracemart.time_is_estimated": node.started_at is None or None},
        }
        if node.error:
            kind, message = node.error
            details = {"exception.type": kind, "exception.message": message}
            event = {"name": "exception", "timestamp": end.isoformat(), "attributes": details}
            span |= {"status_message": message or kind, "events": [event]}
        cleaned: Json = storable(span)
        return cleaned


def run_key(run: str) -> str:
    """Return a digest to filter a run by. Phoenix's filter reads a name like `2024` as a number."""
    return "run-" + digest(run, length=16)


def subject_key(subject: Subject) -> str:
    return digest(subject.key, length=16)


def answer_node(answer: Mapping[str, Any]) -> Node:
    attributes = _labels(answer) | _exchange(answer) | {"metadata.truth": answer["actual_answer"]}
    # Phoenix's list of spans shows the name. An error status would pass for a fault of the agent.
    mark = {True: "✓", False: "✗", None: "?"}[answer["is_correct"]]
    question = one_line(" ".join((answer.get("question") or "").split()), 100)
    name = f"{mark} {question or answer['task_id'] or '(no task)'}"
    return Node(name, "CHAIN", attributes, started_at=answer.get("started_at"))


def tree_of(subject: Subject, spans: list[Row], project: str) -> Tree:
    if subject.session is None:
        nodes = [answer_node(subject.answers[0])]
    else:
        nodes = _session_nodes(subject.session, spans)
        if len({answer["task_id"] for answer in subject.answers}) == 1:
            nodes[0].attributes |= _exchange(subject.answers[0])
    marks = {RUN: subject.run, RUN_KEY: run_key(subject.run), SUBJECT_KEY: subject_key(subject)}
    nodes[0].attributes |= marks
    return Tree(nodes, project)


def _labels(row: Mapping[str, Any]) -> Json:
    names = ("run", "model", "session", "task_id", "trial", "attempt")
    return {f"metadata.{name}": row.get(name) for name in names}


def _exchange(answer: Mapping[str, Any]) -> Json:
    return {"input.value": answer.get("question"), "output.value": answer["predicted_answer"]}


def _session_nodes(session: Row, spans: list[Row]) -> list[Node]:
    nodes = []
    if sum(span["parent_span_id"] is None for span in spans) != 1:
        period = {name: session[name] for name in ("started_at", "duration_ms")}
        nodes.append(Node(session["session"], "CHAIN", **period))
    places: dict[str, int] = {}
    for span in spans:
        parent = places.get(span["parent_span_id"], 0) if nodes else None
        places[span["span_id"]] = len(nodes)
        nodes.append(_span_node(span, parent))
    nodes[0].attributes |= _labels(session)
    return nodes


def _span_node(span: Row, parent: int | None) -> Node:
    kind = span["kind"] if span["kind"] in _KINDS else "CHAIN"
    attributes = {
        "llm.model_name": span["llm_model"],
        "llm.token_count.prompt": span["input_tokens"],
        "llm.token_count.completion": span["output_tokens"],
        "llm.token_count.total": span["total_tokens"],
        "tool.name": span["name"] if kind == "TOOL" else None,
        "agent.name": span["name"] if kind == "AGENT" else None,
        "input.value": span["arguments"],
        "retry.attempt": span["retry_attempt"] if span["is_retry"] else None,
        "tracemart.kind": span["kind"] if span["kind"] != kind else None,
    } | span.get("content", {})
    error = (span["error_type"], span["error_message"] or "") if span["is_error"] else None
    name = span["name"] or "(unnamed)"
    return Node(name, kind, attributes, parent, span["started_at"], span["duration_ms"], error)


def _times(nodes: list[Node], origin: datetime) -> list[tuple[datetime, datetime]]:
    """Return each node's period. By default it follows its siblings and spans its children."""
    lengths = [timedelta()] * len(nodes)
    for index, node in reversed(list(enumerate(nodes))):
        if node.duration_ms is not None:
            lengths[index] = timedelta(milliseconds=node.duration_ms)
        if node.parent is not None:
            lengths[node.parent] += lengths[index]
    periods = []
    next_start: list[datetime] = []
    for node, length in zip(nodes, lengths, strict=True):
        start = origin if node.parent is None else next_start[node.parent]
        start = node.started_at.replace(tzinfo=UTC) if node.started_at else start
        periods.append((start, start + length))
        next_start.append(start)
        if node.parent is not None:
            next_start[node.parent] = start + length
    return periods
