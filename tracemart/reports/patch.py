"""Write a session's failed tests and its patch, for `tracemart explain` and the dashboard."""

from collections.abc import Iterator
from itertools import dropwhile

from tracemart.formatting import one_line, plural
from tracemart.formatting.findings import quotable
from tracemart.warehouse.reader import Row

_TESTS_SHOWN, _FILES_SHOWN, _LINES_SHOWN, _WIDEST_LINE = 12, 12, 80, 200
TEST_GROUPS = {"fail_to_pass": " (had to start passing)", "pass_to_pass": " (had to keep passing)"}


def failed_tests(tests: list[Row]) -> Iterator[str]:
    if tests:
        yield "Failed tests:"
    for test in tests[:_TESTS_SHOWN]:
        group = TEST_GROUPS.get(test["test_group"], "")
        yield f"  {quotable(test['test'] or '(unnamed)', 200)}{group}"
        if test["message"]:
            yield f"    {quotable(test['message'], 300)}"
    if len(tests) > _TESTS_SHOWN:
        yield f"  … and {len(tests) - _TESTS_SHOWN:,} more in fct_failed_tests"


def patch(files: list[Row]) -> Iterator[str]:
    """Yield the patch's files, those with source first, and then the start of their diffs."""
    if not files:
        return
    files = source_first(files)
    yield "Patch:"
    for file in files[:_FILES_SHOWN]:
        yield f"  {file['path']} ({describe_change(file)})"
    if len(files) > _FILES_SHOWN:
        yield f"  … and {plural(len(files) - _FILES_SHOWN, 'more file')} in fct_patch_files"
    diff = [line for file in files for line in _diff_lines(file)]
    for line in diff[:_LINES_SHOWN]:
        yield one_line(f"    {line.expandtabs(4)}", _WIDEST_LINE)
    if len(diff) > _LINES_SHOWN:
        yield f"    … and {plural(len(diff) - _LINES_SHOWN, 'more line')} in fct_patch_files"


def source_first(files: list[Row]) -> list[Row]:
    return sorted(files, key=lambda file: file["kind"] != "source")


def describe_change(file: Row) -> str:
    return f"{file['kind']}, {file['status']}, +{file['lines_added']:,} -{file['lines_removed']:,}"


def hunk_lines(file: Row) -> list[str]:
    """Return the lines of a file's diff, without its header."""
    lines = (file["diff"] or "").rstrip("\n").split("\n")
    return list(dropwhile(lambda line: not line.startswith("@@"), lines))


def _diff_lines(file: Row) -> list[str]:
    return [f"=== {file['path']}", *hunks] if (hunks := hunk_lines(file)) else []
