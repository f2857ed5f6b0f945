"""Find a trace's outcome: its final answer, its ending, its scores and its stated totals."""

from collections.abc import Iterator
from typing import Any

from ...decode.values import as_float, as_int, as_label, as_text
from ...rows import EndReason, Message, Score, Session, Span
from ..toolkit.endings import failed_last_reply, failed_roots, note_if_agent_never_ran
from ..toolkit.fields import (
    Object,
    as_object,
    below,
    dig,
    first,
    from_json,
    nested,
    objects_in,
    unpacked,
)
from ..toolkit.messages import parse_message
from ..toolkit.scores import scores_of
from .exchanges import messages_in, response_of
from .raw import Attributes, RawSpan, SpanPairs

_ANSWER_MEMBERS = ("final_answer", "answer", "output", "raw")
# Google ADK and OpenAI's Agents SDK give no span the run's result. Their spans have these keys.
_SIGNS_OF_NO_RESULT = (
    "gcp.vertex.agent.invocation_id",
    "gcp.vertex.agent.event_id",
    "graph.node.id",
)
# How OpenAI's Agents SDK, LlamaIndex and Pydantic AI word an error at the limit of steps.
_STEP_LIMIT_WORDS = ("Max turns exceeded", "Max iterations of", "would exceed the request_limit")
_STRANDS_LIMITS: dict[str, EndReason] = {
    "limit_turns": "step_limit",
    "limit_total_tokens": "budget_limit",
    "limit_output_tokens": "budget_limit",
}
_SCORE_LISTS = tuple(
    f"{level}{kind}"
    for level in ("", "trace.", "session.")
    for kind in ("annotations", "evaluations")
)


def answer_in(output: Any, *, is_json: bool) -> Any:
    """Return the answer in an output. Raise ValueError for a structure that has no one answer."""
    output = from_json(output) if is_json else output
    state = unpacked(output)
    if state == {}:  # LangSmith's output for a run that raised an error
        return None
    if isinstance(state, dict) and (member := first(state, *_ANSWER_MEMBERS)) is not None:
        state = output = member
    if entries := messages_in(as_object(state).get("messages") or state):
        last = parse_message(entries[-1])
        if last.role != "assistant" or last.calls:
            return None  # the agent stopped before it answered
        if last.text:
            return last.text
    if any(
        isinstance(item, dict | list) for item in (state if isinstance(state, list) else [state])
    ):
        raise ValueError
    return output


def last_reply(copies: SpanPairs, messages: list[Message]) -> str | None:
    """Return the model's last reply, for frameworks in which that is by definition the result."""
    has_sign = any(key in raw.attributes for raw, _ in copies for key in _SIGNS_OF_NO_RESULT)
    if not (has_sign and messages) or messages[-1].role != "assistant" or messages[-1].tool_calls:
        return None
    writer = next((raw for raw, span in copies if span.span_id == messages[-1].span_id), None)
    if writer is None:
        return None
    # Google ADK writes the model's thoughts as a part of plain text, before the reply.
    written = unpacked(writer.attributes.get("gen_ai.output.messages"))
    if dig(written, "-1.parts.-1.type") == "text":
        return as_text(dig(written, "-1.parts.-1.content"))
    replies = [reply for reply in map(parse_message, response_of(writer)) if reply.role]
    return replies[-1].text if replies else None


def limit_reached(copies: SpanPairs) -> tuple[EndReason | None, str | None]:
    """Return the limit that ended a trace, if not the root's error type, which the models read."""
    # The last agent at the top is the one whose ending is the run's.
    top = [(raw, span) for raw, span in copies if raw.parent_id is None or _is_top_agent(span)]
    for raw, span in top[:1] + top[-1:]:
        reason = str(raw.event("gen_ai.choice").get("finish_reason"))
        if reason in _STRANDS_LIMITS:
            return _STRANDS_LIMITS[reason], reason
        if any(words in (span.error_message or "") for words in _STEP_LIMIT_WORDS):
            return "step_limit", span.error_type
    return None, None


def note_failed_model(session: Session) -> None:
    """Note what it means if a trace's root failed, and so did its last model call."""
    if failed_roots(session) and failed_last_reply(session):
        note_if_agent_never_ran(session)


def _is_top_agent(span: Span) -> bool:
    return span.kind == "AGENT" and (span.depth or 0) <= 2


def stated_totals(header: Attributes, copies: SpanPairs) -> dict[str, float]:
    """Return a trace's totals. An agent's leave out subagents, so only a lone agent's count."""
    totals = {
        "cost_usd": as_float(header.get("trace.total_cost")) or None,
        "total_tokens": as_int(header.get("trace.total_tokens")) or None,
    }
    roots = [(raw, span) for raw, span in copies if raw.parent_id is None and span.kind != "LLM"]
    if len(roots) == 1 and len({span.name for _, span in copies if span.kind == "AGENT"}) <= 1:
        [(raw, root)] = roots
        keys = (f"gen_ai.aggregated_usage.{side}_tokens" for side in ("input", "output"))
        aggregated = sum(as_int(raw.attributes.get(key)) or 0 for key in keys)
        totals["total_tokens"] = totals["total_tokens"] or root.total_tokens or aggregated or None
    return {measure: total for measure, total in totals.items() if total is not None}


def scores_on(span: RawSpan) -> Iterator[Score]:
    """Yield the scores in a span's OpenTelemetry evaluation events and OpenInference lists."""
    for event in span.events:
        if event.name == "gen_ai.evaluation.result":
            yield from _score(below(event.attributes, "gen_ai.evaluation."), "OpenTelemetry", span)
    if not span.keys.mention_any(_SCORE_LISTS):
        return
    listed = {key: value for key, value in span.attributes.items() if key.startswith(_SCORE_LISTS)}
    for key in _SCORE_LISTS:
        for item in objects_in(nested(unpacked(listed.get(key)) or below(listed, f"{key}."))):
            fields = as_object(first(item, "annotation", "evaluation"))
            yield from _score(fields, "OpenInference", span)


def _score(fields: Object, source: str, span: RawSpan) -> Iterator[Score]:
    value = fields.get("score.value") if source == "OpenTelemetry" else fields.get("score")
    return scores_of(
        as_label(fields.get("name")) or "score",
        value,
        source,
        label=first(fields, "score.label", "label"),
        explanation=fields.get("explanation"),
        span_id=span.span_id,
        scored_at=span.ended_at,
    )
