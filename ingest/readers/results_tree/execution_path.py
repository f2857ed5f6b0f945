"""Parse execution_path.md, a span tree drawn in Markdown."""

import re
from functools import lru_cache

from ...limits import MAX_MESSAGE_LINES, MAX_TREE_LINE_CHARACTERS, within_length
from ...options import Markers
from ...rows import Problem
from .columnar_tree import ColumnarTree, Node
from .marks import MarkReader, mark_reader, split_statistics

_DRAWING = re.compile(r"(?:[\s\u2500-\u257f|`'+*•◦▪\\>-]|\d{1,6}[.)]\s)*+")
_KIND = re.compile(r"\[([^\W\d][\w .-]{0,39})\](?!\()[*`]*")
_BRANCH = re.compile(r"[├└┣┗╰]|[|`+\\]-")
_USUAL_KINDS = frozenset({"SPAN", "CHAIN", "AGENT", "LLM", "TOOL"})
_NODE_LIKE = re.compile(r"\[(?:span|chain|agent|llm|tool|retry|error)|❌", re.IGNORECASE)
_NO_SPANS = (
    "No span was found, so the session counts as having no trace. Each span needs a line such as "
    "'[Tool] web_search', under the heading with the word 'tree' if any."
)
_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_TREE_WORD = re.compile(r"\btrees?\b", re.IGNORECASE)
_ASIDE_WORD = re.compile(r"\b(stat(istic)?s|summary|legend|metrics)\b", re.IGNORECASE)

# A line's number, its text, and whether it is in a fenced block.
Line = tuple[int, str, bool]


def parse_execution_path(text: str, markers: Markers) -> tuple[ColumnarTree, list[Problem]]:
    reader = mark_reader(markers)
    lines = _tree_lines(text)
    if len(text) > MAX_TREE_LINE_CHARACTERS:
        for number, content, _ in lines:
            within_length(content, MAX_TREE_LINE_CHARACTERS, "A line of the tree", number)
    tree = ColumnarTree()
    problems: list[Problem] = []
    columns = [-1]  # of the ancestors
    # Beside a fenced tree, a line such as `- [LLM] calls: 2` is a legend or a statistic.
    only_fenced = any(is_fenced and _find_kind(line, reader) for _, line, is_fenced in lines)
    resume_at = 0
    for index, (number, content, is_fenced) in enumerate(lines):
        if index < resume_at or not content:
            continue
        # Less its figures, a line recurs in session after session, and is parsed only once.
        head, tokens, duration = split_statistics(content)
        node = _node(head, reader) if is_fenced or not only_fenced else None
        if node is None:
            if _looks_like_part_of_tree(content, is_fenced):
                problems.append(_not_understood(content, number))
            continue
        if node.has_open_error:
            message = _rest_of_message(content, lines, index + 1, reader)
            resume_at = index + 1 + len(message)
            node = _node("\n".join([content, *message]), reader) or node
            tokens = duration = None
        column, marks = node.column, node.marks
        while columns[-1] >= column:
            columns.pop()
        if tokens := tokens or marks.tokens:
            tree.tokens[len(tree.nodes)] = tokens
        tree.nodes.append(node)
        tree.depths.append(len(columns) - 1)
        tree.lines.append(number)
        tree.durations.append(marks.duration_ms if duration is None else duration)
        if not marks.is_understood:
            problems.append(_unread_mark(content, number))
        columns.append(column)
    return tree, problems if tree.nodes else [Problem(_NO_SPANS)]


def _drawing_width(text: str, start: int = 0) -> int:
    drawing = _DRAWING.match(text, start)
    return drawing.end() if drawing else start


def _find_kind(text: str, reader: MarkReader) -> tuple[re.Match[str], list[str]] | None:
    """Return the `[Kind]` that makes a line a node, and the marks before it."""
    position = _drawing_width(text)
    leading = []
    while (end := reader.end_of_mark(text, position)) is not None:
        leading.append(text[position:end])
        position = _drawing_width(text, end)
    kind = _KIND.match(text, position)
    return (kind, leading) if kind else None


@lru_cache(maxsize=2048)
def _node(text: str, reader: MarkReader) -> Node | None:
    found = _find_kind(text, reader)
    if found is None:
        return None
    kind, leading = found
    rest = text[kind.end() :]
    return Node(
        column=len(text[: _drawing_width(text)].rstrip("*`").expandtabs(4)),
        kind=kind[1].strip().upper(),
        marks=reader.read(" ".join([*leading, rest])),
        has_open_error=reader.has_open_error(rest),
    )


def _rest_of_message(text: str, lines: list[Line], start: int, reader: MarkReader) -> list[str]:
    """Return the further lines of an error message, if its bracket closes before the next node."""
    rest: list[str] = []
    depth = text.count("[") - text.count("]")
    if depth <= 0:
        return []
    for _, content, _ in lines[start : start + MAX_MESSAGE_LINES]:
        node = _node(content, reader)
        # A message's own `[Errno 2]` is no node, but a drawn branch or a usual kind is.
        if node and (node.kind in _USUAL_KINDS or _BRANCH.search(content[: node.column])):
            break
        rest.append(content.lstrip(" \t│|"))
        depth += content.count("[") - content.count("]")
        if depth <= 0:
            return rest
    return []


def _looks_like_part_of_tree(text: str, is_fenced: bool) -> bool:
    width = _drawing_width(text)
    if not text[width:].strip():
        return False
    return is_fenced or bool(_BRANCH.search(text[:width]) or _NODE_LIKE.search(text))


def _not_understood(text: str, line: int) -> Problem:
    return Problem(
        f"This tree line was not understood and is no span: '{text.strip()[:80]}'. "
        "A span's line starts with its kind, as in '[Tool] web_search'.",
        line,
        "warning",
    )


def _unread_mark(text: str, line: int) -> Problem:
    return Problem(
        f"This line may hold a retry or error mark that was not read: '{text.strip()[:120]}'. "
        "If so, add its pattern under 'markers' in tracemart.yml.",
        line,
        "warning",
    )


def _tree_lines(text: str) -> list[Line]:
    """Return the lines under "tree" headings, or else in fenced blocks, or else all of them."""
    everything: list[Line] = []
    in_tree_sections: list[Line] = []
    has_tree_heading = in_aside = False
    fence = ""
    tree_level: int | None = None
    for number, content in enumerate(text.split("\n"), 1):
        may_be_fence = "```" in content or "~~~" in content
        if may_be_fence and (found := _FENCE.match(content)) and found[1].startswith(fence):
            fence = "" if fence else found[1]
        elif not fence and (heading := _HEADING.match(content)):
            level, title = len(heading[1]), heading[2]
            if tree_level is not None and level <= tree_level:
                tree_level = None
            if tree_level is None and _TREE_WORD.search(title):
                tree_level, has_tree_heading = level, True
            in_aside = bool(_ASIDE_WORD.search(title)) and level != tree_level
        else:
            line = (number, content, fence != "")
            everything.append(line)
            if tree_level is not None and not in_aside:
                in_tree_sections.append(line)
    if has_tree_heading:
        return in_tree_sections
    return [(n, content, True) for n, content, is_fenced in everything if is_fenced] or everything
