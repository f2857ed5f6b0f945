import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracemart.ingest.options import Markers
from tracemart.ingest.readers.results_tree.execution_path import parse_execution_path

DOCUMENT = """\
# Trace

## Execution Path Tree

```
[SPAN] trip [∑ Tokens: (2,012→246 [REASONING:0, OUTPUT:246], total: 2258), Time: 1m 24s]
├─ [AGENT] Analyst (senior) [35.1s]
│  ├─ [LLM] small (812→96 [REASONING:0, OUTPUT:96], total: 908) [850ms]
│  ├─ ❌ [Tool] search [ERROR: KeyError: no ['name'], retry (retry 4) [RETRY9]] [3s]
│  └─ [Tool] search (retry 1) [RETRY1] [2s] cached
└─ [Guardrail] lookup_retry_policy
```

## Statistics
- [LLM] calls: 2
"""


def parse(text, **markers):
    tree, problems = parse_execution_path(text, Markers(**markers))
    return tree.to_spans(), problems


def only(line, **markers):
    [span], problems = parse(line, **markers)
    assert problems == []
    return span


def test_a_whole_document():
    spans, problems = parse(DOCUMENT)
    assert problems == []
    assert [(s.kind, s.name, s.parent_span_id, s.duration_ms, s.total_tokens) for s in spans] == [
        ("SPAN", "trip", None, 84_000, 2258),
        ("AGENT", "Analyst (senior)", "0", 35_100, None),
        ("LLM", "small", "1", 850, 908),
        ("TOOL", "search", "1", 3000, None),
        ("TOOL", "search", "1", 2000, None),
        ("GUARDRAIL", "lookup_retry_policy", "0", None, None),
    ]
    assert [(s.is_error, s.is_marked_retry) for s in spans[3:]] == [(1, 0), (0, 1), (0, 0)]
    assert spans[3].error_type == "KeyError"
    assert (spans[4].retry_attempt, spans[4].annotations, spans[4].line) == (1, "cached", 10)


@pytest.mark.parametrize(
    ("mark", "attempt"),
    [
        ("[RETRY2]", 2),
        ("[RETRY 3]", 3),
        ("(retry 1)", 1),
        ("[RETRY]", None),
        ("[BUSINESS-RETRY]", None),
    ],
)
def test_retry_marks(mark, attempt):
    span = only(f"[Tool] a {mark}")
    assert (span.name, span.is_marked_retry, span.retry_attempt) == ("a", True, attempt)


@pytest.mark.parametrize("line", ["❌ [Tool] a", "[Tool] ❌ a", "[Tool] a ❌", "[Tool] a [ERROR]"])
def test_error_marks(line):
    span = only(line)
    assert (span.name, span.is_error, span.error_message) == ("a", True, None)


def test_a_message_may_run_over_lines():
    text = "[SPAN] r\n├─ [Tool] a [ERROR: OSError: one\n│ [Errno 2] two] [1s]\n└─ [Tool] b"
    (_, failed, last), problems = parse(text)
    assert (failed.error_message, failed.duration_ms) == ("OSError: one\n[Errno 2] two", 1000)
    assert (last.name, problems) == ("b", [])


def test_an_unclosed_message_does_not_swallow_the_next_span():
    spans, _ = parse("[Tool] a [ERROR: bad [ input] [1s]\n[Tool] b [2s]]")
    assert [(span.name, span.is_error) for span in spans] == [("a", True), ("b", False)]


def test_without_a_tree_heading_fenced_blocks_hold_the_spans():
    spans, _ = parse("- [LLM] calls: 1\n```\n[SPAN] a\n```\ntext\n~~~\n[SPAN] b\n~~~")
    assert [(span.name, span.parent_span_id) for span in spans] == [("a", None), ("b", None)]


@pytest.mark.parametrize(
    "line", ["├─ Tool: b", "├─ [Tool] b [RETRIED x2]", "├─ [Tool] b [1s] failed", "├─ [Tool] b 🔁"]
)
def test_what_is_not_understood_is_reported(line):
    _, [problem] = parse(f"[SPAN] a\n{line}")
    assert (problem.line, problem.severity) == (2, "warning")


def test_settings_replace_the_marks():
    span = only("[Tool] a <again 2> !!boom!!", retry=(r"<again (\d+)>",), error=("!!(.*)!!",))
    assert (span.name, span.retry_attempt, span.error_message) == ("a", 2, "boom")


def test_a_file_without_spans_is_a_problem():
    spans, [problem] = parse("# Tree\nnothing ran\n# Statistics\n- [LLM] calls: 0")
    assert (spans, problem.severity) == ([], "error")


STYLES = [("│  ", "├─ "), ("│   ", "└── "), ("|   ", "|-- "), ("    ", "`-- "), ("   ", "+- ")]
STYLES += [("  ", "- "), ("  ", "* "), ("\t", "\t"), (" ", " ")]


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), max_size=20), st.sampled_from(STYLES))
def test_any_tree_reads_back_in_any_drawing(moves, style):
    rail, branch = style
    lines, parents, ancestors = ["[SPAN] n"], [None], ["0"]
    for number, (up, failed) in enumerate(moves, 1):
        del ancestors[max(1, len(ancestors) - up) :]
        parents.append(ancestors[-1])
        lines.append(f"{rail * (len(ancestors) - 1)}{branch}{'❌ ' if failed else ''}[Tool] n")
        ancestors.append(str(number))
    spans, problems = parse("\n".join(lines))
    assert ([span.parent_span_id for span in spans], problems) == (parents, [])
    assert [span.is_error for span in spans[1:]] == [failed for _, failed in moves]
