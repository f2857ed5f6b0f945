"""A streamed file gives the rows that it gives when it is read whole."""

import bz2
import gzip
import json
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ingest.readers.traces import writers
from tests.workspaces import write
from tracemart.ingest import ReadOptions, discover, load, read_job
from tracemart.ingest.decode.json_records import parse_json_records
from tracemart.ingest.decode.strict_json import decode_json, strict_records
from tracemart.ingest.decode.text import decode_text
from tracemart.ingest.decode.values import JSON_DECODER, WrittenFloat
from tracemart.ingest.loading.batch_sizes import BatchSizes
from tracemart.ingest.options import Lookup, RunRule, TraceLookups
from tracemart.ingest.streaming import stream

DAMAGE = (
    *("", "oops", "// a comment", "17", '"text', '{"a":', '{"a": [', "{}", '{"a": "raw\nbreak"}'),
    *('{\n  "pretty": 1\n}', "\0" * 20, '{"a": NaN}', '{"a": 1} {"b": 2}', '{"a": "\\ud83d"}'),
)
OPTIONS = (
    ReadOptions(),
    ReadOptions(content=False, runs=(RunRule("*", name="all"),)),
    ReadOptions(traces=TraceLookups(session=Lookup("session.id"), task_id=Lookup("case"))),
)


def some(rng, chance, **fields):
    return {key: value for key, value in fields.items() if rng.random() < chance}


def spans(rng, write_span):
    """Several traces' spans, some twice, in any order."""
    written = []
    for trace, members in (writers.random_trace(rng) for _ in range(rng.randint(12, 25))):
        for span in members:
            span.cost_usd = 1e9 if rng.random() < 0.05 else span.cost_usd
            span.ended_at = writers.EPOCH.replace(2020) if rng.random() < 0.05 else span.ended_at
            written += [write_span(trace, span)] * rng.choice([1, 1, 1, 1, 2])
    if rng.random() < 0.7:
        rng.shuffle(written)
    return written


def collector(rng):
    def talking(trace, span):
        written = writers.otlp_span(trace, span)
        said = {"output.value": f"reply {rng.randrange(3)}", "task_id": trace[-1]}
        said |= some(rng, 0.2, **{"evaluations.0.evaluation.score": "1", "input.value": "Hello"})
        written["attributes"] += [{"key": k, "value": {"stringValue": v}} for k, v in said.items()]
        return written | some(rng, 0.03, spanId=None, startTimeUnixNano="soon")

    waiting, records = spans(rng, talking), [{"resourceLogs": []}] * rng.choice([0, 1, 70])
    while waiting:
        batch = [waiting.pop() for _ in range(min(rng.randint(1, 4), len(waiting)))]
        records.append({"resourceSpans": [{"scopeSpans": [{"spans": batch}]}]})
        if rng.random() < 0.1:
            records.append({"resourceMetrics": []})
    return records


def langfuse(rng):
    records = spans(rng, lambda trace, span: writers.observations(trace, [span])[0])
    for record in list(records):
        record |= some(rng, 0.4, name="tools", type="SPAN", metadata={"langgraph_node": "tools"})
        if rng.random() < 0.1:
            scores = [{"name": "quality", "value": rng.random()}]
            header = {"id": record["traceId"], "name": "run", "scores": scores}
            records.insert(rng.randrange(len(records)), header)
    return records


def answers(rng):
    """Keys that settle the file's layout may first stand in any row."""
    rare = rng.choice([0, 0.005, 0.05])
    return [
        {"task_id": rng.choice([str(number), "again"]), "answer": rng.choice(["a", 3.10, None])}
        | some(rng, 0.5, correct=True, quality_score=0.5, topic="maths")
        | some(rng, rare, model_answer="e\u0301", ground_truth="a\u0301", timestamp="late")
        | some(rng, rare, correct=0.5, trial="x", task_id="1e+20", steps=[{"tool": "a"}])
        | some(rng, rare, result={"prediction": "b"}, task_id="Total", final_answer="c")
        for number in range(rng.randint(30, 260))
    ]


def chats(rng):
    rare, answered = rng.choice([0.01, 0.1]), rng.choice([0, 0, 0.01, 0.9])
    records = []
    for _ in range(rng.randint(30, 230)):
        turn = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
        last = some(rng, rare, role="assistant", content="FINAL ANSWER: 4")
        records.append(
            some(rng, 0.9, messages=turn * rng.randint(1, 3) + ([last] if last else []))
            | some(rng, 0.5, task_id=rng.choice(["a", "b", "a#2"]), reward=1)
            | some(rng, rare, error="Timeout", timestamp="late", id="log-3", trial=1)
            | some(rng, answered, model_answer="4")
        )
    return records


KINDS = {
    "otlp": collector,
    "langfuse": langfuse,
    "jaeger": lambda rng: spans(rng, lambda trace, span: writers.jaeger(trace, [span])),
    "otel_sdk": lambda rng: spans(rng, writers.sdk_span),
    "phoenix": lambda rng: spans(rng, lambda trace, span: writers.dataframe(trace, [span])[0]),
    "span_tree": lambda rng: [writers.tree(*writers.random_trace(rng)) for _ in range(40)],
    "answers": answers,
    "conversations": chats,
}


def as_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def damaged(rng, records):
    chance = rng.choice([0, 0.03, 0.15])
    lines = []
    for line in as_lines(records).splitlines():
        if lines and rng.random() < chance:
            lines.append(rng.choice([rng.choice(DAMAGE), line[: rng.randrange(len(line))]]))
        lines.append(line)
    text = rng.choice(["", "\ufeff"]) + rng.choice(["\n", "\r\n", "\n\n"]).join(lines)
    return text[: rng.choice([None, -5])].encode()


def rows_in(tables):
    return {name: Counter(map(repr, table.to_pylist())) for name, table in tables.items()}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "seeds",
    [
        pytest.param(range(3), marks=pytest.mark.slow, id="few"),
        pytest.param(range(3, 30), marks=pytest.mark.release, id="many"),
    ],
)
def test_streaming_gives_the_rows_of_the_whole_file(kind, seeds):
    for seed in seeds:
        assert_streaming_changes_nothing(kind, f"{kind} {seed}", [1, 400, 900][seed % 3])


def test_absurd_totals_in_several_parts_are_reported_once(tmp_path):
    rng, records = Random(1), []
    for trace, members in (writers.random_trace(rng) for _ in range(40)):
        records.append({"id": trace, "name": "run", "totalCost": 1e15, "scores": []})
        records += writers.observations(trace, members)
    [found] = discover(write(tmp_path, {"log.jsonl": as_lines(records)}), ReadOptions())
    parts = list(stream.stream_file(found, ReadOptions(), tmp_path, map, 400))
    problems = pa.concat_tables(part["problems"] for part in parts).to_pylist()
    assert len([row for row in problems if "A total that" in row["message"]]) == 1


def assert_streaming_changes_nothing(kind, seed, chunk_bytes):
    rng = Random(seed)
    options, data = rng.choice(OPTIONS), damaged(rng, KINDS[kind](rng))
    name, pack = rng.choice([("log.jsonl", bytes), ("a/log.ndjson.gz", gzip.compress)])
    with tempfile.TemporaryDirectory() as folder:
        [found] = discover(write(Path(folder), {name: pack(data)}), options)
        whole = read_job([found], options, None)
        parts = list(stream.stream_file(found, options, Path(folder), map, chunk_bytes))
    assert whole["files"]["format"].to_pylist() == [kind]
    streamed = {name: pa.concat_tables(part[name] for part in parts) for name in whole}
    assert rows_in(streamed) == rows_in(whole)


def loaded(folder, **batch_sizes):
    options = ReadOptions()
    with duckdb.connect() as connection:
        arguments = {"reader_version": "1", "reference_format": None, "on_progress": max}
        load(
            connection,
            discover(folder, options),
            options,
            **arguments,
            mask_key=bytes(32),
            batch_sizes=BatchSizes(**batch_sizes),
        )
        names = read_job([], options, None)
        return {name: connection.table(f"raw.{name}").to_arrow_table() for name in names}


GOOD = as_lines({"task_id": f"t{number}", "answer": "a"} for number in range(300))
LOGGED_CALL = {
    "conversation_id": "c",
    "messages": [{"role": "user", "content": "Hi"}],
    "response": {"role": "assistant", "content": "Hello"},
}
NOT_STREAMED = {
    "array.json": (f"{GOOD}[{GOOD}]", "may belong to an array"),
    "latin.jsonl": ((GOOD + '{"task_id": "é"}').encode("cp1252"), "not UTF-8"),
    "long.jsonl": (GOOD + as_lines([{"task_id": "a", "answer": "x" * 2_000_001}]), "line 301"),
    "rubbish.jsonl": (GOOD + "{oops\n" * 1000 + GOOD, "1,000 or more"),
    "cut.jsonl.gz": (gzip.compress(GOOD.encode() * 30, 0)[:-20], "EOFError"),
    "a/one/task.jsonl": (as_lines([{"task_id": "one", "answer": "a"}] * 300), "one task"),
    "said.jsonl": (as_lines([{"role": "assistant", "content": "Hi"}] * 300), "one message"),
    "calls.jsonl": (as_lines([LOGGED_CALL] * 300), "one by one"),
    "truth.jsonl": (GOOD.replace("answer", "ground_truth"), "no spans, conversations or"),
    "trees.jsonl": (as_lines([{"span_id": "1", "name": "a", "children": []}] * 300), "trace ids"),
}


@pytest.fixture
def mixed_folder(tmp_path):
    files = {name: content for name, (content, _) in NOT_STREAMED.items()}
    files |= {f"{kind}.jsonl": as_lines(KINDS[kind](Random(1))) for kind in KINDS}
    data = as_lines(collector(Random(2))).encode()
    files |= {"b.jsonl.bz2": bz2.compress(data), "z.jsonl.zst": pa.compress(data, "zstd", True)}
    return write(tmp_path, files)


def test_the_loader_streams_what_it_can_and_reads_the_rest_whole(mixed_folder):
    whole = read_job(discover(mixed_folder, ReadOptions()), ReadOptions(), None)
    assert rows_in(loaded(mixed_folder, chunk_bytes=2000)) == rows_in(whole)


def test_only_the_files_that_cant_be_cut_are_not_streamed_and_each_has_its_cause(mixed_folder):
    causes = {}
    for found in discover(mixed_folder, ReadOptions()):
        try:
            with tempfile.TemporaryDirectory() as folder:
                list(stream.stream_file(found, ReadOptions(), Path(folder), map, chunk_bytes=2000))
        except stream.StreamFailed as failure:
            causes[found.path] = failure.reason.cause
    assert causes.keys() == NOT_STREAMED.keys()
    assert [path for path, (_, cause) in NOT_STREAMED.items() if cause not in causes[path]] == []


@pytest.mark.release
def test_past_the_limit_a_file_is_streamed_or_refused_with_the_cause(tmp_path):
    # Packed members may follow each other, so these files of over 1 GiB take a megabyte on disk.
    padded_line = gzip.compress(b'{"task_id": "a", "answer": "a"}' + b" " * 2**20 + b"\n")
    large = gzip.compress(GOOD.encode()) + padded_line * 1025
    latin = gzip.compress('{"task_id": "é"}'.encode("cp1252"))
    tables = loaded(write(tmp_path, {"good.jsonl.gz": large, "latin.jsonl.gz": large + latin}))
    assert Counter(tables["answers"]["path"].to_pylist()) == {"good.jsonl.gz": 300 + 1025}
    [problem] = [row for row in tables["problems"].to_pylist() if row["path"] == "latin.jsonl.gz"]
    assert "more than 1,024 MiB" in problem["message"]
    assert "line by line instead (it is not UTF-8" in problem["message"]


@pytest.fixture
def parts_of_answers(tmp_path):
    [found] = discover(write(tmp_path, {"a.jsonl": GOOD}), ReadOptions())
    return stream.stream_file(found, ReadOptions(), tmp_path, map, chunk_bytes=2000)


def test_a_file_that_changes_while_it_is_streamed_is_not_kept(tmp_path, parts_of_answers):
    next(parts_of_answers)
    write(tmp_path, {"a.jsonl": GOOD.replace('"a"', '"b"')})
    with pytest.raises(stream.StreamFailed, match="changed") as failure:
        list(parts_of_answers)
    assert failure.value.reason.is_transient


def test_another_packages_reader_sees_the_whole_file(install_reader, parts_of_answers):
    install_reader("from tracemart.ingest.source import Format\nFORMAT = Format('m', bool, list)")
    with pytest.raises(stream.StreamFailed, match="another package"):
        next(parts_of_answers)


def spelled(value):
    if isinstance(value, dict):
        return [(key, spelled(member)) for key, member in value.items()]
    if isinstance(value, list | tuple):
        return list(map(spelled, value))
    return type(value), value.text if isinstance(value, WrittenFloat) else repr(value)


VALUES = st.recursive(
    st.none() | st.integers(-(10**30), 10**30) | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(
    values=st.lists(st.dictionaries(st.text(), VALUES, max_size=2) | VALUES, max_size=4),
    indent=st.sampled_from([None, 1]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n \n"]),
)
def test_the_quick_decoder_agrees_with_the_tolerant_one(values, indent, line_end):
    array = json.dumps(values, indent=indent)
    assert spelled(decode_json(array)) == spelled(JSON_DECODER.decode(array))
    for text in (array, as_lines(values), json.dumps({"all": values}, indent=indent)):
        data, problems = f"\n{text}".replace("\n", line_end).encode(), []
        if records := strict_records(data):
            assert spelled(records) == spelled(parse_json_records(decode_text(data, []), problems))
            assert not problems
