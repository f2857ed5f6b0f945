"""The in-app logger against a real Phoenix."""

import subprocess
import sys

import pytest
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from tests.manual import blocks
from tests.phoenix import phoenix_samples as samples
from tests.phoenix.phoenix_checks import (
    SCORES,
    quiz_naming,
    span_id,
)
from tests.workspaces import write
from tracemart import GroundTruth, PhoenixLogger

TIMEOUT_SECONDS = 300


@pytest.fixture
def truth(quiz):
    return GroundTruth.load(quiz.root / "metadata.jsonl")


def test_without_a_span_it_makes_one(server, truth):
    with PhoenixLogger("logged/new", endpoint=server.endpoint, model="m") as phoenix:
        trace_id = phoenix.log(truth.compare("t2", "3.0"), question="How many?")
        assert phoenix.flush(TIMEOUT_SECONDS)
    [span] = server.spans("logged/new")
    assert span["context"]["trace_id"] == trace_id
    assert span["attributes"]["input.value"] == "How many?"
    scores = {row["name"]: row["result"]["score"] for row in server.annotations("logged/new")}
    assert scores == dict(zip(SCORES, [0, pytest.approx(2 / 3), 1, 1], strict=True))


def test_the_manual_s_example_logs(server, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"metadata.jsonl": samples.truth_rows({"task-1": "Paris"})}))
    [example] = blocks("phoenix.md", "python")
    # Its wait of ten seconds may be too short on a busy machine.
    ours = f'"{server.endpoint}", timeout={TIMEOUT_SECONDS}'
    before, _, after = example.partition('"http://localhost:6006"')
    assert after
    exec(before + ours + after, {})
    assert [row["result"]["score"] for row in server.annotations("my-agent")] == [1] * 4


def test_it_waits_for_the_caller_s_span_and_a_push_adds_no_second(
    server, truth, quiz, push, tmp_path
):
    provider = TracerProvider(resource=Resource({"openinference.project.name": "agent"}))
    headers = {"Authorization": f"Bearer {server.key}"}
    exporter = OTLPSpanExporter(f"{server.endpoint}/v1/traces", headers=headers)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer = provider.get_tracer("agent")
    with PhoenixLogger("unused", endpoint=server.endpoint) as phoenix:
        with tracer.start_as_current_span("solve"), tracer.start_as_current_span("judge"):
            trace_id = phoenix.log(truth.compare("t3", "orca"))
            assert not phoenix.flush(0.5)
        assert phoenix.flush(TIMEOUT_SECONDS)
    provider.shutdown()

    named = quiz_naming(quiz, samples.NOT_IN_PHOENIX, trace_id, tmp_path)
    push(named, "--run", "linked", prefix="agent-")
    names = {span_id(span): span["name"] for span in server.spans("agent")}
    rows = server.annotations("agent")
    places = [(names[row["span_id"]], row["metadata"]["run"]) for row in rows]
    assert places == [("judge", "answers/linked")] * 4
    assert not {"unused", "agent-team/quiz"} & server.projects().keys()


def test_a_span_that_never_reaches_phoenix_is_replaced(server, truth):
    span = TracerProvider().get_tracer("elsewhere").start_span("solve")
    span.end()
    with PhoenixLogger("stray", endpoint=server.endpoint, span_timeout=0) as phoenix:
        phoenix.log(truth.compare("t1", "Paris"), span=span)
        assert phoenix.flush(TIMEOUT_SECONDS)
    assert len(server.annotations("stray")) == 4


def test_a_program_that_just_ends_still_delivers(server, quiz):
    program = (
        "import sys, tracemart\n"
        "comparison = tracemart.GroundTruth.load(sys.argv[2]).compare('t2', '3')\n"
        "tracemart.PhoenixLogger('ended', endpoint=sys.argv[1], timeout=300).log(comparison)"
    )
    truth_file = quiz.root / "metadata.jsonl"
    subprocess.run([sys.executable, "-c", program, server.endpoint, truth_file], check=True)
    assert [row["result"]["score"] for row in server.annotations("ended")] == [1] * 4
