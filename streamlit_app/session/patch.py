"""Show a coding session's patch beside the tests that failed."""

import streamlit as st

from tracemart.formatting import plural
from tracemart.formatting.findings import quotable
from tracemart.reports.patch import TEST_GROUPS, describe_change, hunk_lines, source_first
from tracemart.warehouse.lookup import session_rows
from tracemart.warehouse.reader import Row

from ..layout import heading
from ..markup import Html, collapsible, join, muted, tag
from ..marts import Marts

_MOST_TESTS, _MOST_FILES = 30, 30
# Of all the diffs together.
_MOST_LINES, _WIDEST_LINE = 1000, 500
_LINE_STYLES = {"+": "tm-added", "-": "tm-removed", "@": "tm-muted"}


def show_patch_and_tests(marts: Marts, session: Row, explained: Row) -> None:
    files = session_rows(marts.connection, "fct_patch_files", session)
    parts = [_patch(source_first(files))] if files else []
    if failed := explained.get("failed_tests"):
        query = "from fct_failed_tests where session_id = $session_id order by test_number"
        parts.append(_tests(marts.rows(f"{query} limit {_MOST_TESTS}", **session), failed))
    if parts:
        st.html(tag("div", *parts, class_="tm-graded"))


def _patch(files: list[Row]) -> Html:
    blocks, room = [], _MOST_LINES
    for file in files[:_MOST_FILES]:
        lines = hunk_lines(file)
        name = join([tag("b", file["path"]), " ", muted(describe_change(file))])
        shown = [_diff_line(line) for line in lines[:room]]
        room -= len(shown)
        cut = _more(len(lines) - len(shown), "line", "fct_patch_files")
        diff = tag("div", *shown, cut, class_="tm-code tm-diff")
        is_open = "open" if file["kind"] == "source" or file is files[0] else None
        blocks.append(
            tag("details", tag("summary", name), diff, open=is_open) if lines else tag("div", name)
        )
    blocks.append(_more(len(files) - _MOST_FILES, "file", "fct_patch_files"))
    note = f"The agent submitted changes to {plural(len(files), 'file')}."
    return _pane("patch", heading("Patch", note), blocks)


def _diff_line(line: str) -> Html:
    text = line if len(line) <= _WIDEST_LINE else f"{line[:_WIDEST_LINE]}…"
    return tag("div", text.removesuffix("\r") or " ", class_=_LINE_STYLES.get(line[:1]))


def _tests(tests: list[Row], total: int) -> Html:
    blocks = [
        tag(
            "div",
            tag("b", quotable(test["test"] or "(unnamed)", 300)),
            muted(TEST_GROUPS.get(test["test_group"])),
            test["message"] and tag("div", collapsible(test["message"], 300), class_="tm-code"),
        )
        for test in tests
    ]
    blocks.append(_more(total - len(tests), "test", "fct_failed_tests"))
    note = f"{total:,} of the grader's tests failed."
    return _pane("failed-tests", heading("Failed tests", note), blocks)


def _pane(id: str, title: Html, blocks: list[Html]) -> Html:
    return tag("section", title, tag("div", *blocks, class_="tm-pane"), id=id)


def _more(count: int, noun: str, mart: str) -> Html:
    if count <= 0:
        return Html()
    return tag("div", f"… and {plural(count, f'more {noun}')} in {mart}", class_="tm-muted")
