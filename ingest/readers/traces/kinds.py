"""Find a span's kind and name, by the conventions that instrumentation libraries follow."""

import re
from collections import defaultdict

from ...decode.values import as_label
from ..toolkit.fields import first
from ..toolkit.messages import PARSE_FAILURE_TOOL
from .raw import RawSpan

CREATE_AGENT = "create_agent"
MODEL_KEYS = (
    "langfuse.observation.model.name",
    "llm.model_name",
    "gen_ai.response.model",
    "gen_ai.request.model",
)
_TOOL_NAME_KEYS = ("tool.name", "gen_ai.tool.name", "ai.toolCall.name")
# Google ADK adds the first after parallel calls, each of which has its own span. The others are
# LangChain's, the last as Traceloop names it.
_NOT_TOOLS = ("(merged tools)", PARSE_FAILURE_TOOL, f"{PARSE_FAILURE_TOOL}.tool")
_AGENT_NAME_KEYS = ("gen_ai.agent.name", "agent.name", "agent_name")
_KIND_KEYS = (
    # LangSmith gives its prompt templates the operation "chat", so its own kind comes first.
    "langsmith.span.kind",
    "gen_ai.operation.name",
    "ai.operationId",
    "langfuse.observation.type",
    "traceloop.span.kind",
    "llm.request.type",
    "mlflow.spanType",
    "gen_ai.span.kind",
    "span.type",
)
_NOT_KINDS = ("", "UNKNOWN", "INTERNAL", "CLIENT", "SERVER", "PRODUCER", "CONSUMER")
_VERCEL_CALLS = ("ai.generatetext", "ai.streamtext", "ai.generateobject", "ai.streamobject")
_WORDS = {
    "LLM": (
        *("llm", "chat", "text_completion", "generate_content", "completion", "generation"),
        *("acompletion", "atext_completion", "responses", "aresponses", "anthropic_messages"),
        *("call_llm", "chat_model", "llm_request", "inference", "inference.framework"),
        *(f"{call}.do{'stream' if 'stream' in call else 'generate'}" for call in _VERCEL_CALLS),
    ),
    "TOOL": ("tool", "execute_tool", "ai.toolcall", "agentic.tool.invocation"),
    "AGENT": ("agent", "invoke_agent", CREATE_AGENT, "agentic.invocation"),
    "CHAIN": (
        *("chain", "workflow", "invoke_workflow", "task", "agentic.request", "agentic.turn"),
        *("execute_task", "parser"),
        *(*_VERCEL_CALLS, "ai.embed", "ai.embedmany"),
    ),
    "RETRIEVER": ("retriever", "retrieval", "vector_db_retrieve"),
    "EMBEDDING": ("embedding", "embeddings", "ai.embed.doembed", "ai.embedmany.doembed"),
    "RERANKER": ("reranker", "rerank"),
    "GUARDRAIL": ("guardrail",),
    "EVALUATOR": ("evaluator",),
    "PROMPT": ("prompt",),
    # Monocle's spans for the request inside a call that another span already stands for.
    "SPAN": ("inference.modelapi", "agentic.mcp.invocation"),
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words}
_MLFLOW_KIND = "mlflow.spanType"
_NUMBERED = re.compile(r"(.+)_([1-9]\d{0,5})")


def kind_of(span: RawSpan) -> str:
    attributes = span.attributes
    if (first(attributes, *_TOOL_NAME_KEYS) or span.name) in _NOT_TOOLS:
        return "SPAN"
    declared = as_label(attributes.get("openinference.span.kind"))
    if declared and (kind := declared.rstrip(".").rpartition(".")[2].upper()) not in _NOT_KINDS:
        # OpenInference's LangChain tracer calls anything an agent that has the word in its name.
        is_tool = kind == "AGENT" and "tool.description" in attributes and "tool.name" in attributes
        return "TOOL" if is_tool and "agent" in span.name.lower() else kind
    for word in filter(None, (*map(attributes.get, _KIND_KEYS), span.kind_hint)):
        if isinstance(word, str) and (known := _KINDS.get(word.strip().lower())):
            return known
    return "SPAN" if "gen_ai.operation.name" in attributes else _implied_kind(span)


def _implied_kind(span: RawSpan) -> str:
    """Infer the kind, for instrumentation older than the attributes that name one."""
    attributes = span.attributes
    if first(attributes, *_TOOL_NAME_KEYS):
        return "TOOL"
    agent = first(attributes, *_AGENT_NAME_KEYS)
    if agent and span.name in ("agent run", f"{agent} run"):  # Pydantic AI
        return "AGENT"
    if "embedding.model_name" in attributes:
        return "EMBEDDING"
    if model := as_label(first(attributes, *MODEL_KEYS)):
        return "EMBEDDING" if "embed" in model.lower() else "LLM"
    return "SPAN"


def name_of(span: RawSpan, kind: str) -> str:
    keys: tuple[str, ...]
    if kind == "TOOL":
        keys = (*_TOOL_NAME_KEYS, "tool_name")
        if _MLFLOW_KIND in span.attributes:  # it names the span after the tool's class and method
            keys += ("name",)
    elif kind == "AGENT":
        keys = _AGENT_NAME_KEYS
    else:
        return span.name
    name = first(span.attributes, *keys, "traceloop.entity.name", "entity.1.name")
    return as_label(name) or span.name


def restore_numbered_names(spans: list[RawSpan]) -> None:
    """Undo the numbers that MLflow gives a trace's spans of one name, as in `find_1`, `find_2`."""
    if not spans or _MLFLOW_KIND not in spans[0].attributes:
        return
    names = {span.name for span in spans}
    if len(names) < len({span.span_id for span in spans}):
        return  # names repeat, so this version numbers none
    series: dict[str, list[tuple[int, RawSpan]]] = defaultdict(list)
    for span in spans:
        is_own_name = span.attributes.get("mlflow.spanFunctionName") == span.name
        if not is_own_name and (found := _NUMBERED.fullmatch(span.name)):
            series[found[1]].append((int(found[2]), span))
    for name, members in series.items():
        numbers = {number for number, _ in members}
        if name not in names and max(numbers) == len(numbers) > 1:
            for _, span in members:
                span.name = name
