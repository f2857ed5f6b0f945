"""Which lines of execution_path.md hold the tree."""

import re

_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_TREE_WORD = re.compile(r"\btrees?\b", re.IGNORECASE)
_ASIDE_WORD = re.compile(r"\b(stat(istic)?s|summary|legend|metrics)\b", re.IGNORECASE)

# A line's number, its text, and whether it is in a fenced block.
Line = tuple[int, str, bool]


def tree_lines(text: str) -> list[Line]:
    """The sections headed "tree"; without one, the fenced blocks; without one, everything."""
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
