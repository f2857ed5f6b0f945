"""execution_path.md: a span tree drawn in Markdown."""

import re
from typing import NamedTuple

from ...limits import MAX_MESSAGE_LINES, MAX_TREE_LINE_CHARACTERS, within_length
from ...options import Markers
from ...rows import Problem, Span
from .marks import MarkReader, mark_reader
from .sections import Line, tree_lines

_DRAWING = re.compile(r"(?:[\s\u2500-\u257f|`'+*•◦▪\\>-]|\d{1,6}[.)]\s)*+")
_KIND = re.compile(r"\[([^\W\d][\w .-]{0,39})\](?!\()[*`]*")
_BRANCH = re.compile(r"[├└┣┗╰]|[|`+\\]-")
_USUAL_KINDS = frozenset({"SPAN", "CHAIN", "AGENT", "LLM", "TOOL"})
_NODE_LIKE = re.compile(r"\[(?:span|chain|agent|llm|tool|retry|error)|❌", re.IGNORECASE)


class Node(NamedTuple):
    column: int
    kind: str
    text: str
    leading_marks: str


def parse_execution_path(text: str, markers: Markers) -> tuple[list[Span], list[Problem]]:
    marks = mark_reader(markers)
    lines = tree_lines(text)
    for line in lines:
        within_length(line.text, MAX_TREE_LINE_CHARACTERS, "A line of the tree", line.number)
    spans: list[Span] = []
    problems: list[Problem] = []
    ancestors: list[tuple[int, str]] = []
    # Beside a fenced tree, a line such as `- [LLM] calls: 2` is a legend or a statistic.
    only_fenced = any(line.is_fenced and _node(line.text, marks) for line in lines)
    index = 0
    while index < len(lines):
        line = lines[index]
        index += 1
        node = _node(line.text, marks) if line.is_fenced or not only_fenced else None
        if node is None:
            if _looks_like_part_of_tree(line):
                problems.append(_not_understood(line))
            continue
        continuation = _rest_of_message(node.text, lines, index, marks)
        index += len(continuation)
        while ancestors and ancestors[-1][0] >= node.column:
            ancestors.pop()
        parent = ancestors[-1][1] if ancestors else None
        span = Span(str(len(spans)), parent, node.kind, "", line=line.number)
        described = "\n".join([node.text, *continuation])
        if not marks.describe(span, f"{node.leading_marks} {described}"):
            problems.append(_unread_mark(line))
        if span.kind == "LLM":
            span.llm_model = span.name or None
        ancestors.append((node.column, span.span_id))
        spans.append(span)
    if not spans:
        problems = [
            Problem(
                "No span was found, so the session counts as having no trace. Each span needs a "
                "line such as '[Tool] web_search', under the heading with the word 'tree' if any."
            )
        ]
    return spans, problems


def _drawing_width(text: str, start: int = 0) -> int:
    drawing = _DRAWING.match(text, start)
    return drawing.end() if drawing else start


def _node(text: str, marks: MarkReader) -> Node | None:
    start = position = _drawing_width(text)
    leading = []
    while length := marks.starts_with_mark(text[position:]):
        leading.append(text[position : position + length])
        position = _drawing_width(text, position + length)
    kind = _KIND.match(text, position)
    if kind is None:
        return None
    column = len(text[:start].rstrip("*`").expandtabs(4))
    return Node(column, kind[1].strip().upper(), text[kind.end() :], " ".join(leading))


def _rest_of_message(text: str, lines: list[Line], start: int, marks: MarkReader) -> list[str]:
    """The further lines of an error message, if its bracket closes before the next node."""
    rest: list[str] = []
    if not marks.has_open_error(text):
        return rest
    depth = text.count("[") - text.count("]")
    for line in lines[start : start + MAX_MESSAGE_LINES]:
        node = _node(line.text, marks)
        # A message's own `[Errno 2]` is no node, but a drawn branch or a usual kind is.
        if node and (node.kind in _USUAL_KINDS or _BRANCH.search(line.text[: node.column])):
            break
        rest.append(line.text.lstrip(" \t│|"))
        depth += line.text.count("[") - line.text.count("]")
        if depth <= 0:
            return rest
    return []


def _looks_like_part_of_tree(line: Line) -> bool:
    width = _drawing_width(line.text)
    if not line.text[width:].strip():
        return False
    return line.is_fenced or bool(_BRANCH.search(line.text[:width]) or _NODE_LIKE.search(line.text))


def _not_understood(line: Line) -> Problem:
    return Problem(
        f"This tree line was not understood and is no span: '{line.text.strip()[:80]}'. "
        "A span's line starts with its kind, as in '[Tool] web_search'.",
        line.number,
        "warning",
    )


def _unread_mark(line: Line) -> Problem:
    return Problem(
        f"This line may hold a retry or error mark that was not read: '{line.text.strip()[:120]}'. "
        "If so, add its pattern under 'markers' in tracemart.yml.",
        line.number,
        "warning",
    )
