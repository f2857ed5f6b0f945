"""`ColumnarTree`, a drawn tree as columns. An object a span would cost more than the parsing."""

from dataclasses import dataclass, field

from ...rows import Session, Span
from .marks import Marks, Tokens


@dataclass(slots=True, eq=False)
class Node:
    """A line of the tree, less its figures. Lines that recur share one."""

    column: int
    kind: str
    marks: Marks
    has_open_error: bool

    def to_span(self, span_id: str, parent_span_id: str | None) -> Span:
        marks = self.marks
        span = Span(span_id, parent_span_id, self.kind, marks.name, annotations=marks.unread)
        if self.kind == "LLM":
            span.llm_model = marks.name or None
        span.is_error, span.is_marked_retry = marks.is_error, marks.is_retry
        span.error_message, span.error_type = marks.error_message, marks.error_type
        span.retry_attempt = marks.retry_attempt
        return span


@dataclass(slots=True)
class ColumnarTree:
    """A session's spans from the top down. `tokens` has an item, by index, for those with any."""

    nodes: list[Node] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    durations: list[float | None] = field(default_factory=list)
    tokens: dict[int, Tokens] = field(default_factory=dict)

    def to_spans(self) -> list[Span]:
        spans = []
        ancestors: list[str | None] = [None]
        for index, (node, depth) in enumerate(zip(self.nodes, self.depths, strict=True)):
            span = node.to_span(str(index), ancestors[depth])
            span.line, span.duration_ms = self.lines[index], self.durations[index]
            if index in self.tokens:
                span.input_tokens, span.output_tokens, span.total_tokens = self.tokens[index]
            ancestors[depth + 1 :] = [span.span_id]
            spans.append(span)
        return spans

    def figures(self) -> list[float | str]:
        """Return each span's total of tokens, or else its duration, or else its name."""
        figures = [
            duration or node.marks.name
            for duration, node in zip(self.durations, self.nodes, strict=True)
        ]
        for index, (_, _, total) in self.tokens.items():
            figures[index] = total or figures[index]
        return figures


@dataclass(slots=True, kw_only=True)
class ColumnarSession(Session):
    """A session whose spans are in `tree`, until `expand` moves them to `spans`."""

    tree: ColumnarTree | None = None

    def expand(self) -> None:
        if self.tree:
            self.spans, self.tree = self.tree.to_spans(), None
