"""Exports of real tools, against figures that were counted without these readers."""

from collections import Counter
from dataclasses import replace

import pytest

from tests.ingest.readers.traces.reading import format_of, read, source_of
from tests.outside_data import outside
from tests.paths import REPOSITORY


def read_folder(name, format, pattern="*.json"):
    paths = sorted(outside(f"data/traces/{name}").glob(pattern))
    results = [read(path.read_bytes(), path.name) for path in paths]
    assert {result.format for result in results} == {format}
    assert not [p for result in results for p in result.problems if p.severity == "error"]
    return [session for result in results for session in result.sessions]


def spans_of(sessions):
    return [span for session in sessions for span in session.spans]


def test_trail():
    sessions = read_folder("trail", "span_tree")
    spans = spans_of(sessions)
    kinds = {"LLM": 205, "CHAIN": 78, "TOOL": 47, "AGENT": 43, "SPAN": 156}
    assert (len(sessions), Counter(span.kind for span in spans)) == (39, kinds)
    assert sum(span.is_error for span in spans) == 17
    assert sum(any(span.is_error for span in session.spans) for session in sessions) == 8
    assert all(span.duration_ms is not None for span in spans)
    answers = outside("data/traces/trail/answers.jsonl")
    assert format_of(source_of(answers.read_bytes(), answers.name)) is None


def test_otlp():
    assert [len(session.spans) for session in read_folder("otlp", "otlp")] == [29, 18, 8]


def test_langfuse():
    sessions = read_folder("langfuse", "langfuse")
    distinct = {(session.key, span.span_id) for session in sessions for span in session.spans}
    assert (len(sessions), len({session.key for session in sessions})) == (20, 19)
    assert len(distinct) == 135


def test_langfuse_crewai():
    (session,) = read_folder("langfuse_crewai", "langfuse")
    assert (len(session.spans), session.task_id) == (46, None)
    assert sum(span.name == "Tool Usage Error" for span in session.spans) == 2


def test_otel_sdk():
    sessions = read_folder("otel_sdk", "otel_sdk")
    assert [len(session.spans) for session in sessions] == [14, 51, 6]
    assert [s.error_type for s in spans_of(sessions) if s.is_error] == ["ParentCommand"] * 3


def test_phoenix_exports_agree():
    def without_place(span):
        # One export keeps only milliseconds.
        start = span.started_at.replace(microsecond=span.started_at.microsecond // 1000 * 1000)
        return replace(span, line=None, started_at=start, ended_at=None)

    *whole, page = (
        [without_place(span) for span in session.spans]
        for session in read_folder("phoenix", "phoenix", "*.*")
    )
    assert [len(spans) for spans in whole] == [5] * 5
    assert all(spans == whole[0] for spans in whole)
    assert page == whole[0][2:]


@pytest.mark.parametrize(
    ("project", "tool", "error_type"),
    [
        ("langgraph", "web_search", "TimeoutError"),
        ("crewai", "score_candidate", "ValueError"),
        ("autogen", "send_email", "ValueError"),
    ],
)
def test_recordings_of_frameworks(project, tool, error_type):
    path = REPOSITORY / "examples/frameworks/traces" / project / "failure_retry.json"
    session = read(path.read_bytes()).session
    failures = [(span.kind, span.name, span.error_type) for span in session.spans if span.is_error]
    assert (session.project, session.task_id) == (project, None)
    assert failures == [("TOOL", tool, error_type)]
