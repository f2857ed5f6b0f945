"""An export that is streamed in one pass gives the rows of the whole file, or is read again."""

import io
import zlib
from random import Random

import pyarrow as pa
import pytest

from tests.ingest.readers.traces import writers
from tests.ingest.readers.traces.reading import observation
from tests.ingest.test_streaming import OPTIONS, as_lines, damaged, loaded, rows_in
from tests.workspaces import write
from tracemart.ingest import ReadOptions, discover, read_job
from tracemart.ingest.decode.line_chunks import cut_into_chunks
from tracemart.ingest.streaming import stream, traces
from tracemart.ingest.streaming.nearby_spans import WrongGuess

WRITERS = {
    "otlp": lambda trace, span: {
        "resourceSpans": [{"scopeSpans": [{"spans": [writers.otlp_span(trace, span)]}]}]
    },
    "langfuse": lambda trace, span: writers.observations(trace, [span])[0],
    "jaeger": lambda trace, span: writers.jaeger(trace, [span]),
    "otel_sdk": writers.sdk_span,
}


def nearby_records(rng, write_span):
    """Traces that overlap their neighbours, with some spans twice and a few far too late."""
    placed = []
    for number in range(25):
        trace, spans = writers.random_trace(rng)
        for span in spans + rng.sample(spans, 1):
            delay = 20 if rng.random() < 0.01 else 2
            placed.append((number + rng.uniform(0, delay), write_span(trace, span)))
    return [record for _, record in sorted(placed, key=lambda pair: pair[0])]


def streamed_and_whole(folder, data, options, chunk_bytes):
    [found] = discover(write(folder, {"log.jsonl": data}), options)
    whole = read_job([found], options, None)
    parts = list(stream.stream_file(found, options, folder, map, chunk_bytes, may_guess=True))
    streamed = {name: pa.concat_tables(part[name] for part in parts) for name in whole}
    return rows_in(streamed), rows_in(whole)


@pytest.mark.parametrize("kind", WRITERS)
def test_one_pass_gives_the_rows_of_the_whole_file(kind, tmp_path, monkeypatch):
    monkeypatch.delattr(traces, "_read_in_two_passes")
    for seed in range(6):
        rng = Random(seed)
        data = damaged(rng, nearby_records(rng, WRITERS[kind]))
        streamed, whole = streamed_and_whole(tmp_path, data, rng.choice(OPTIONS), len(data) // 5)
        assert streamed == whole


def test_scattered_traces_are_read_in_two_passes(tmp_path, monkeypatch):
    monkeypatch.delattr(traces, "read_jobs")
    records = nearby_records(rng := Random(0), WRITERS["otlp"])
    data = as_lines(rng.sample(records, len(records)))
    streamed, whole = streamed_and_whole(tmp_path, data, ReadOptions(), len(data) // 5)
    assert streamed == whole


def header(trace, **fields):
    return {"id": trace, "timestamp": "2025-05-01T08:00:00Z", "htmlPath": "/"} | fields


def hidden(record):
    """The record with its trace's id under a key that the search doesn't know."""
    return {"Trace-Id" if key == "traceId" else key: value for key, value in record.items()}


FILLER = [observation(traceId=f"filler-{number}") for number in range(60)]
JUDGED = {"attributes": {"evaluations.0.evaluation.score": 1}}
IN_TOOLS = {"level": "ERROR", "parentObservationId": "n", "metadata": {"langgraph_node": "tools"}}
# The records at the start of a file and at its end.
MISLEADING = {
    "a header far from its spans": ([header("t")], [observation(traceId="t")]),
    "a span that the search misses": ([observation()], [hidden(observation("b"))]),
    "a span beyond the borrowed lines": (
        [observation()],
        [observation("b"), hidden(observation("c"))],
    ),
    "a trace that is only named at first": (
        [observation(metadata={"traceId": "t"})],
        [observation(traceId="t")],
    ),
    "a trace's score after a span's": (
        [observation(metadata=JUDGED)],
        [header("t", scores=[{"name": "quality", "value": 1}])],
    ),
    "a tool node far from its call": (
        [observation("n", name="tools", traceId="t")],
        [observation(**IN_TOOLS)],
    ),
}


@pytest.mark.parametrize(("start", "end"), MISLEADING.values(), ids=MISLEADING)
def test_a_wrong_guess_is_noticed(start, end, tmp_path):
    with pytest.raises(WrongGuess):
        streamed_and_whole(tmp_path, as_lines([*start, *FILLER, *end]), ReadOptions(), 2000)


def test_after_a_wrong_guess_the_loader_keeps_only_the_second_reading(tmp_path):
    files = {
        f"{number}.jsonl": as_lines([*start, *FILLER, *end])
        for number, (start, end) in enumerate(MISLEADING.values())
    }
    whole = read_job(discover(write(tmp_path, files), ReadOptions()), ReadOptions(), None)
    assert rows_in(loaded(tmp_path, chunk_bytes=2000, insert_bytes=1)) == rows_in(whole)


def test_chunks_cover_the_file_and_know_their_first_lines():
    for seed in range(300):
        rng = Random(seed)
        lines = rng.choices([b'{"a": 1}'] * 9 + [b"", b'{"a":', b'{"a": NaN}'], k=40)
        data = b"".join(line + rng.choice([b"\n", b"\r\n"] * 9 + [b"\r"]) for line in lines)
        end = 0
        for chunk, pieces in cut_into_chunks(io.BytesIO(data), rng.randint(1, 40)):
            own = data[end : end + chunk.size]
            assert b"".join(pieces) == own
            assert chunk == (end, len(own), len(data[:end].splitlines()) + 1, zlib.crc32(own))
            end += chunk.size
        assert end == len(data)
