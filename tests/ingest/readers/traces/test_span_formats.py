import gzip
import json
from datetime import datetime

import pytest

from tests.ingest.readers.traces.reading import TRACE, format_of, lines, read, source_of, span
from tests.ingest.readers.traces.writers import as_csv
from tracemart.ingest.readers.toolkit.ids import span_id_of, trace_id_of

OTLP_SPAN = {"traceId": TRACE, "spanId": "00000000000000a1", "name": "plan"}
BATCH = {
    "resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "shop"}}]},
    "scopeSpans": [{"spans": [OTLP_SPAN]}],
}


def export(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("0x00000000000000FF", "00000000000000ff"),
        ("ff", "00000000000000ff"),
        (255, "00000000000000ff"),
        (255.0, "00000000000000ff"),
        ("AAAAAAAAAP8=", "00000000000000ff"),
        (b"\0\0\0\0\0\0\0\xff", "00000000000000ff"),
        (-1, "ffffffffffffffff"),
        ("18446744073709551615", "ffffffffffffffff"),
        ("1234567890123456", "1234567890123456"),
        ("12345678901234e5", "12345678901234e5"),
        ("Step-One", "Step-One"),
        ("None", None),
        (float("nan"), None),
    ],
)
def test_span_ids(written, expected):
    assert span_id_of(written) == expected


def test_a_short_trace_id_as_decimal_text():
    assert trace_id_of("18446744073709551615") == "0" * 16 + "f" * 16
    assert trace_id_of("1" * 32) == "1" * 32


def test_a_uuid_stays_as_written():
    uuid = "7C9E6679-7425-40de-944b-e07fc1f90ae7"
    assert trace_id_of(uuid) == uuid


@pytest.mark.parametrize(
    "content",
    [
        {"resourceSpans": [BATCH]},
        [{"resourceSpans": [BATCH]}],
        {"resource_spans": [{"resource": BATCH["resource"], "scope_spans": BATCH["scopeSpans"]}]},
        {"result": {"resourceSpans": [BATCH]}},
        {"trace": {"resourceSpans": [BATCH]}},
        {"batches": [BATCH]},
        [BATCH],
    ],
)
def test_otlp_envelopes(content):
    result = read(content)
    session = result.session
    assert (result.format, result.problems) == ("otlp", [])
    assert (session.project, session.run, session.run_source) == ("shop", "runs/a", "runs/a")
    assert [(span.span_id, span.kind) for span in session.spans] == [("00000000000000a1", "SPAN")]


def test_a_gzipped_file_at_the_top():
    session = read(gzip.compress(json.dumps(export(OTLP_SPAN)).encode()), "t.json.gz").session
    assert (session.run, session.run_source, session.project) == ("traces", "", None)


def test_a_collectors_file_with_other_signals_first():
    result = read(lines(*[{"resourceMetrics": []}] * 60, export(OTLP_SPAN)), "all.jsonl")
    assert [span.line for span in result.spans] == [61]
    assert [problem.severity for problem in result.problems] == ["info"]


def test_otlp_nested_values_and_split_numbers():
    members = [
        {"key": "ids", "value": {"arrayValue": {"values": [{"intValue": "7"}]}}},
        {"key": "all", "value": {"boolValue": False}},
        {"key": "note", "value": {"stringValue": ""}},
    ]
    attributes = [
        {"key": "gen_ai.operation.name", "value": {"stringValue": "execute_tool"}},
        {"key": "gen_ai.tool.call.arguments", "value": {"kvlistValue": {"values": members}}},
    ]
    start = {"low": -1, "high": 0}  # 2**32 - 1 ns
    (found,) = read(
        export(OTLP_SPAN | {"attributes": attributes, "startTimeUnixNano": start})
    ).spans
    assert json.loads(found.arguments) == {"ids": [7], "all": False, "note": ""}
    assert found.started_at == datetime(1970, 1, 1, 0, 0, 4, 294967)


def test_bad_records_are_reported_by_line_and_the_rest_loads():
    result = read(
        lines(
            export(OTLP_SPAN),
            export(OTLP_SPAN | {"spanId": ""}),
            export(OTLP_SPAN | {"traceId": "0" * 32}),
            export(OTLP_SPAN | {"spanId": 1.5e19}),
            export(7),
            {"resourceSpans": "none"},
            {"hello": 1},
        ),
        "t.jsonl",
    )
    assert len(result.spans) == 1
    assert [(p.line, p.severity) for p in result.problems] == [(n, "error") for n in range(2, 8)]
    assert "'plan' has no span id" in result.problems[0].message
    assert "rounded" in result.problems[2].message


def test_an_empty_export_is_told():
    assert "no spans" in read({"resourceSpans": []}).problems[0].message


def test_jaeger_processes_references_and_logs():
    def tags(**values):
        return [{"key": key.replace("_", "."), "value": value} for key, value in values.items()]

    references = [
        {"refType": "CHILD_OF", "traceID": "ffff", "spanID": "9"},
        {"refType": "FOLLOWS_FROM", "traceID": "abc", "spanID": "8"},
        {"refType": "CHILD_OF", "traceID": "abc", "spanID": "1"},
    ]
    common = {"traceID": "abc", "processID": "p1", "startTime": 2_000_000, "duration": 1500}
    child = {
        "spanID": "2",
        "operationName": "fetch",
        "references": references,
        "tags": tags(error="true"),
        "logs": [{"fields": tags(event="error", error_kind="java.io.IOException", message="shut")}],
    }
    root = {"spanID": "1", "operationName": "run", "parentSpanID": "0", "tags": tags(error=False)}
    trace = {"spans": [common | root, common | child], "processes": {"p1": {"serviceName": "shop"}}}

    result = read(trace)

    run, fetch = result.spans
    assert (result.format, result.session.project) == ("jaeger", "shop")
    assert (run.parent_span_id, run.is_error, run.duration_ms) == (None, False, 1.5)
    assert run.started_at == datetime(1970, 1, 1, 0, 0, 2)
    assert fetch.parent_span_id == "0000000000000001"
    assert (fetch.error_type, fetch.error_message) == ("IOException", "shut")


def test_a_tree_takes_parents_from_nesting_and_needs_no_trace_id():
    leaf = {"span_id": "leaf", "name": "b", "type": "tool", "duration_ms": 4, "error": "no disk"}
    result = read([{"span_id": "top", "name": "a", "children": [leaf]}] * 2, "t.json")
    assert len(result.sessions) == 2
    top, child = result.sessions[0].spans
    assert (top.parent_span_id, child.parent_span_id) == (None, "top")
    assert (child.kind, child.duration_ms, child.error_message) == ("TOOL", 4.0, "no disk")


def test_children_of_a_bad_span_still_load():
    broken = {"name": "no id", "children": [{"span_id": "leaf", "name": "c"}]}
    result = read(span(1, children=[broken]))
    assert [span.parent_span_id for span in result.spans] == [None, "0000000000000001"]
    assert len(result.problems) == 1


def test_depth_and_cycles_are_no_obstacle():
    chain = [span(1, span_id=f"s{n}", parent_span_id=f"s{(n + 1) % 3000}") for n in range(3000)]
    assert len(read(chain).spans) == 3000
    nested = "".join(f'{{"span_id": "s{n}", "name": "x", "children": [' for n in range(400))
    assert len(read(nested + "]}" * 400).spans) == 400


def test_phoenix_csv_restores_what_pandas_changed():
    event = "{'name': 'exception', 'timestamp': Timestamp('2025-05-01', tz='UTC'), 'attributes': "
    row = {
        "name": "call",
        "span_kind": "UNKNOWN",
        "context.span_id": "0000000000001234",
        "context.trace_id": TRACE,
        "status_code": "ERROR",
        "events": f"[{event}{{'exception.type': 'openai.APIError'}}}}]",
        "attributes.gen_ai": "{'operation': {'name': 'chat'}, 'usage': {'input_tokens': 9}}",
        "attributes.task_id": "17.0",
        "attributes.output.value": "3.0",
    }
    session = read(as_csv([row]), "spans.csv").session
    (found,) = session.spans
    assert (found.kind, found.input_tokens, found.error_type) == ("LLM", 9, "APIError")
    assert (found.span_id, session.task_id, session.answer) == ("0000000000001234", "17", "3.0")


def test_a_phoenix_page_says_that_more_follow():
    row = {"name": "a", "span_kind": "LLM", "context": {"trace_id": TRACE, "span_id": "a1"}}
    result = read({"data": [row | {"id": "U3Bhbjox"}], "next_cursor": "U3Bhbjoy"})
    assert (result.format, result.spans[0].span_id) == ("phoenix", "00000000000000a1")
    assert "one page" in result.problems[0].message
    assert read({"data": [row], "next_cursor": None}).problems == []


def test_the_fuller_copy_of_a_span_is_kept():
    finished = span(1, end_time="2025-05-01T08:00:03Z")
    for copies in ([span(1), finished], [finished, span(1)]):
        result = read(copies)
        assert ([span.duration_ms for span in result.spans], result.problems) == ([2000.0], [])


def test_different_spans_with_one_id_are_an_error():
    (problem,) = read([span(1), span(2, span_id="1")]).problems
    assert (problem.severity, "Two different spans" in problem.message) == ("error", True)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"start_time": "05/01/2025"}, "start time"),
        ({"end_time": "2025-05-01T07:00:00Z"}, "ends before it starts"),
        ({"duration": 1200}, "no unit"),
        ({"attributes": "{broken"}, "attributes"),
        ({"events": "[broken"}, "events"),
        ({"attributes": {"llm.token_count.prompt": "1,200"}}, "llm.token_count.prompt"),
    ],
)
def test_a_value_that_cannot_be_used_is_a_warning(fields, cause):
    result = read([span(1) | fields, span(2) | fields])
    (problem,) = result.problems
    assert (len(result.spans), problem.severity) == (2, "warning")
    assert cause in problem.message
    assert "2 times" in problem.message


@pytest.mark.parametrize(
    "content",
    [
        [{"task_id": "1", "trace_id": TRACE, "model_answer": "4"}],
        [span(1, model_answer="4")],
        [span(1, **{"Final answer": "4"})],
        [{"task_id": "1", "prediction": "4", "spans": [span(1)]}],
        {"results": [{"task_id": "1", "answer": "4", "trace": export(OTLP_SPAN)}]},
        [{"task_id": "1", "answer": "4", "trace": export(OTLP_SPAN)}],
        [{"id": "1", "timestamp": "2025-05-01", "observations": ["a wall"], "answer": "4"}],
        [{"id": "1", "timestamp": "2025-05-01", "observations": ["a wall"]}],
        {"id": "c", "trace_id": TRACE, "messages": [{"role": "user", "content": "Hi"}]},
        [{"role": "tool", "name": "search", "span_id": "a", "parent_id": "b", "content": ""}],
        [{"name": "app", "trace_id": TRACE, "span_id": "a1", "message": "a log line"}],
        {"id": "1", "name": "menu", "children": [{"id": "2", "name": "item"}]},
        {"batches": [{"size": 3}]},
        {"resourceLogs": []},
        [],
    ],
)
def test_other_files_are_not_claimed(content):
    assert format_of(source_of(content)) is None
