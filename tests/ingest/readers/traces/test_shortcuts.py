"""Each shortcut of the trace readers gives what the plain way gives."""

import gc
import gzip
import json
from pathlib import Path
from random import Random

import pytest

from tests.ingest.readers.traces import histories, writers
from tests.ingest.readers.traces.reading import read, source_of, span
from tests.ingest.readers.traces.talking import random_conversation
from tests.ingest.readers.traces.test_span_properties import JUNK, slots_of
from tracemart.ingest.readers.toolkit.fields import below, nested, objects_in, unpacked
from tracemart.ingest.readers.traces import (
    attributes,
    conventions,
    exchanges,
    growing_json,
    langfuse_usage,
    otlp,
    outcomes,
    sessions,
    tool_results,
    transcript,
    usage,
)
from tracemart.ingest.readers.traces.flat_lists import FlatLists
from tracemart.ingest.readers.traces.growing_json import GrowingJson
from tracemart.ingest.readers.traces.key_sets import KeySet, key_set_of
from tracemart.ingest.readers.traces.otlp_schema import decode_export
from tracemart.ingest.readers.traces.raw import RawSpan
from tracemart.ingest.readers.traces.span_object import StandardSpan
from tracemart.ingest.streaming.big_file import ChunkSource


def assert_read_alike_without_shortcuts(files, monkeypatch):
    quick = [repr(read(file)) for file in files]
    assert any("Span(" in rows for rows in quick)
    monkeypatch.setattr(KeySet, "mention", lambda *_: True)
    monkeypatch.setattr(KeySet, "mention_any", lambda *_: True)
    monkeypatch.setattr(KeySet, "flat_list", lambda *_: None)
    monkeypatch.setattr(GrowingJson, "unpacked", staticmethod(unpacked))
    monkeypatch.setattr(exchanges, "_is_plain_message", lambda _: False)
    monkeypatch.setattr(exchanges, "_is_other_object", lambda _: False)
    monkeypatch.setattr(tool_results, "_is_plain_data", lambda _: False)
    monkeypatch.setattr(transcript, "_is_only_text_and_calls", lambda _: False)
    for file, expected in zip(files, quick, strict=True):
        assert repr(read(file)) == expected


def test_histories_that_change_between_calls(monkeypatch):
    files = [histories.random_spans(Random(seed)) for seed in range(400)]
    assert_read_alike_without_shortcuts(files, monkeypatch)


def test_recordings_of_real_libraries(monkeypatch):
    recordings = Path(__file__).with_name("recordings").glob("*.gz")
    files = [gzip.decompress(file.read_bytes()) for file in recordings]
    assert_read_alike_without_shortcuts(files, monkeypatch)


def texts_in(value):
    if isinstance(value, tuple):
        return [text for item in value for text in texts_in(item)]
    return [value] if isinstance(value, str) else []


def test_no_key_of_a_convention_is_ruled_out_by_its_spelling(monkeypatch):
    modules = (attributes, conventions, outcomes, sessions, usage)
    listed = {text for module in modules for text in texts_in(tuple(vars(module).values()))}
    keys = sorted(text for text in listed if text.replace(".", "_").isidentifier())
    keys += ["is_retry", "retry", "tag.tags", "metadata.tags", "langsmith.span.tags", "usage.input"]
    keys += ["metadata.usage_iterations", "langsmith.metadata.usage_metadata", "x.retry.count"]
    keys += ["evaluations.0.evaluation.score", "ai.response.text", "mlflow.traceTag.task_id"]
    values = (3, "true", "flex", "retry:attempt:3", '{"input": 2, "total": 4, "cache_read": 1}')
    usual = ({"openinference.span.kind": "TOOL"}, {"llm.model_name": "m"})
    files = [
        [
            span(n, None, base | {key: value}, trace_id=f"{n:x}", start_time=None)
            for n, key in enumerate(keys, 1)
        ]
        for base in (*usual, {"llm.model_name": "m", "input_tokens": 9})
        for value in values
    ]
    assert_read_alike_without_shortcuts(files, monkeypatch)


def test_a_growing_request_decodes_as_it_does_alone():
    for seed in range(400):
        rng, requests = Random(seed), GrowingJson()
        write = histories.json_writer(rng)
        for history, _ in histories.random_calls(rng):
            text = write(history)
            if rng.random() < 0.2:
                place = rng.randrange(max(len(text) - 200, 0), len(text))
                text = text[:place] + rng.choice(["", ",", "]", '"', "NaN,"]) + text[place + 1 :]
            assert repr(requests.unpacked(text)) == repr(unpacked(text))


@pytest.mark.parametrize(
    "texts",
    [
        ("[]", "[,1]"),
        ("[1]", "[1,]"),
        ('{"messages":[1]}', '{"messages":[1,2],"more":[3]}'),
        ('{"a":[1],"messages":[1]}', '{"a":[1,2],"messages":[1]}'),
        ('{"messages":[0],"messages":[1]}', '{"messages":[0],"messages":[1,2]}'),
        ('{"messages":"a"}', '{"messages":"a,1"}'),
    ],
)
def test_a_request_that_only_seems_to_grow(texts):
    assert list(map(GrowingJson().unpacked, texts)) == list(map(unpacked, texts))


def test_only_the_new_messages_of_a_request_are_decoded(monkeypatch):
    decoded, requests = [], GrowingJson()
    monkeypatch.setattr(growing_json, "decode_strictly", lambda text: decoded.append(text) or [0])
    for size in (1, 2, 4):
        requests.unpacked(json.dumps({"messages": list(range(size)), "tools": [{}]}))
    assert decoded == ["[ 1]", "[ 2, 3]"]


def test_flat_lists_are_those_that_nesting_gives():
    steps = ("0", "1", "01", "10", "role", "arguments", "")
    for seed in range(300):
        rng, lists, values = Random(seed), FlatLists(), {}
        for _ in range(6):
            path = [
                rng.choice(steps[:4] * 9 + steps),
                *rng.choices(steps, k=rng.randint(0, 3) or 1),
            ]
            key = rng.choice([".".join(["list", *path]), *list(values)[:2]])
            values = values | {key: rng.choice(["a", "a", "b", 1, True, {"x.y": 1}, [{"0": 1}]])}
            raw = RawSpan(trace_id="t", span_id="s", parent_id=None, name="", line=1)
            raw.attributes, raw.keys = values, key_set_of(values)
            expected = objects_in(nested(below(values, "list.")))
            assert repr(lists.read(raw, "list.", dict, 1)) == repr(expected)


ANY_VALUES = (
    *({"stringValue": ""}, {"stringValue": None}, {"stringValue": "", "intValue": 1}, {}),
    *({"boolValue": False}, {"intValue": "9" * 19}, {"doubleValue": 3.10}, {"arrayValue": None}),
    {"kvlistValue": {"values": [{"key": "task_id", "value": {"stringValue": "t"}}]}},
    {"arrayValue": {"values": [{"intValue": "1"}]}},
)
ODD_TEXTS = ("0", "00", "[REDACTED]", "metadata", "mlflow.spanType", "2025-05-01T08:00:00Z")
OTHER_FIELDS = ("events", "droppedEventsCount", "droppedAttributesCount", "links", "task_id")


def test_decoding_by_the_schema_changes_no_span():
    by_schema = 0
    for seed in range(600):
        rng = Random(seed)
        trace, spans = writers.random_trace(rng)
        written = [writers.otlp_span(trace, one) for one in spans[:3]]
        written[0][rng.choice(OTHER_FIELDS)] = rng.choice([0, 2, [{"name": "exception"}]])
        written[1]["attributes"].append({"key": "extra", "value": dict(rng.choice(ANY_VALUES))})
        resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "s"}}]}
        export = {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": written}]}]}
        holder, key = rng.choice(list(slots_of(export)))
        holder[key] = rng.choice([*JUNK, *ODD_TEXTS * 3])
        data = json.dumps(export).encode()
        quick = ChunkSource("a.jsonl", data, decode=decode_export)
        assert repr(list(otlp.items(quick))) == repr(list(otlp.items(source_of(data))))
        by_schema += any(type(at[key]) is StandardSpan for at, key in slots_of(quick.records[0][1]))
    assert by_schema > 200


@pytest.mark.parametrize(
    "fields",
    [
        *({key: 3} for key in ("prompttokens", "completiontokens", "totaltokens", "outputusage")),
        *({"usage": {"input": 3}}, {"usagedetails": {"input": 3}}),
        *({"totalcost": 3}, {"calculatedtotalcost": 3}, {"usage": {"totalCost": 3}}),
    ],
)
def test_each_field_of_langfuses_usage_counts_alone(fields):
    assert 3 in (*langfuse_usage.usage_object(fields).values(), langfuse_usage.cost_of(fields))


def test_reading_leaves_no_cycles_for_the_collector():
    spans, _ = random_conversation(Random(0))
    read(spans)
    gc.collect()
    read(spans)
    assert gc.collect() == 0
