import json
import struct
import zlib

import pyarrow as pa
import pytest

from tests.ingest.readers.conversations.conversation_samples import (
    USER,
    outline,
    read,
    reply,
    say,
    tools,
)
from tests.ingest.readers.conversations.inspect_samples import (
    HEADER,
    begin,
    deflated,
    event,
    log,
    model,
    sample,
    tool,
)
from tracemart.ingest.options import BenchmarkOptions
from tracemart.ingest.rows import InputError


def session_of(*events, **more):
    return read(log(sample(events=list(events), **more))).sessions[0]


def test_events_give_times_and_sub_agents_and_leave_out_the_grader():
    session = session_of(
        begin("s", "solver", "basic", 0),
        model(1, "s", ["find", "ask"]),
        begin("t1", "tool", "find", 2, "s"),
        tool("find", 2, "s", arguments={"q": ["attachment://k"]}, error={"type": "timeout"}),
        begin("t2", "tool", "ask", 3, "s"),
        tool("ask", 3, "s", result="attachment://e"),
        begin("a", "agent", "aide", 4, "t2"),
        model(5, "a", cache="read"),
        event("span_end", 7, "a", id="a"),
        model(8, "s", error="RateLimitError: slow down"),
        begin("g", "scorer", "graded", 9),
        begin("g2", "agent", "judge", 9, "g"),
        model(9, "g2"),
        attachments={"k": "long text", "e": "Error: no reply"},
    )
    assert outline(session) == [
        *("LLM p/m 1", "TOOL find 1!", "TOOL ask 1!", "AGENT aide 2", "LLM p/m 3", "LLM p/m 4!")
    ]
    spans = session.spans[1:]
    assert [span.parent_span_id for span in spans] == ["0", "0", "0", "3", "4", "0"]
    assert [span.duration_ms for span in spans] == [1000, 1000, 1000, 3000, 1000, 1000]
    assert [span.total_tokens for span in spans if span.kind == "LLM"] == [10, None, 10]
    assert (spans[1].arguments, spans[1].error_type) == ('{"q": ["long text"]}', "timeout")
    assert spans[5].error_type == "RateLimitError"
    assert session.started_at.isoformat() == "2025-01-01T10:00:00"


def test_older_logs_nest_events_and_mark_scoring_with_steps():
    session = session_of(
        model(1, calls=["hand"]),
        tool("hand", 2, agent="aide", events=[event("subtask", 2, events=[model(2)])]),
        event("step", 4, action="begin", type="scorer"),
        model(5),
        event("step", 6, action="end", type="scorer"),
    )
    assert outline(session) == ["LLM p/m 1", "TOOL hand 1", "AGENT aide 1", "LLM p/m 2"]
    assert [span.parent_span_id for span in session.spans[1:]] == ["0", "0", "2", "3"]


def test_a_bridged_agents_calls_have_no_events_so_order_replaces_times():
    session = session_of(model(1, calls=["bash"]), model(3, input=[reply("bash", "Error: 1")]))
    assert outline(session) == ["LLM p/m 1", "TOOL bash 1!", "LLM p/m 2"]
    assert [span.started_at for span in session.spans[1:]] == [None] * 3


def test_without_events_messages_serve_less_the_few_shot_examples():
    given = [USER, say(source="input"), USER | {"content": [{"type": "text", "text": "Real?"}]}]
    asked = say("", tool_calls=[{"id": "a", "function": "find", "arguments": {"q": 1}}])
    failed = reply("a", error={"type": "parsing", "message": "Bad q"})
    usage = {"p/m": {"total_tokens": 7}, "p/grader": {"total_tokens": 100}}
    session = session_of(input=given, messages=[*given, asked, failed], model_usage=usage)
    assert outline(session) == ["LLM p/m 1", "TOOL find 1!"]
    assert (session.question, tools(session)[0].error_message) == ("Real?", "Bad q")
    assert session.spans[1].total_tokens == 7


def test_score_values_and_epochs():
    values = ["C", "I", "P", "N", True, "No", 1, "0.25", float("nan"), "great", [1]]
    samples = [sample(value=value, epoch=epoch) for epoch, value in enumerate(values, 1)]
    result = read(log(*samples))
    assert [s.score for s in result.sessions] == [1, 0, 0.5, 0, 1, 0, 1, 0.25, None, None, None]
    assert [s.trial for s in result.sessions if s.verdict] == [1, 5, 7]
    assert [(t.dataset, t.task_id, t.question) for t in result.tasks] == [("quiz", "1", "Why?")]
    assert len(result.problems) == 3
    lenient = read(log(*samples), benchmarks=BenchmarkOptions(pass_score=0.5))
    assert [s.trial for s in lenient.sessions if s.verdict] == [1, 3, 5, 7]


@pytest.mark.parametrize(
    ("results", "setting", "score", "warning"),
    [
        (None, None, 0.1, "follows the score 'a'"),
        ({"scores": [{"scorer": "b", "name": "y"}]}, None, 0.3, "follows the score 'b.y'"),
        ({"headline": {"scorer": "b", "score": "x"}}, None, 0.2, "follows the score 'b.x'"),
        (None, "b", 0.2, "follows the score 'b.x'"),
        (None, "b.y", 0.3, ""),
        (None, "y", 0.3, ""),
        (None, "typo", None, "one of: a, b.x, b.y"),
    ],
)
def test_one_score_is_chosen_for_the_log(results, setting, score, warning):
    unscored = sample(1, scores={"b": {"value": float("nan")}})
    scored = sample(2, scores={"a": {"value": 0.1}, "b": {"value": {"x": 0.2, "y": 0.3}}})
    options = BenchmarkOptions(scorer=setting, pass_score=0.5)
    result = read(log(unscored, scored, results=results), benchmarks=options)
    assert [session.score for session in result.sessions] == [None, score]
    assert warning in result.said
    assert ("benchmarks.scorer" in result.said) == bool(warning)


def test_errored_samples_are_unscored_and_gaps_are_reported():
    errored = sample(scores=None, error={"message": "ValueError('x')"})
    crashed = sample(2, scores=None, messages=[], error={"message": "no sandbox"})
    result = read(log(errored, crashed, {}, status="error", results={"total_samples": 5}))
    assert [session.verdict for session in result.sessions] == [None, None]
    assert result.sessions[0].spans[0].error_type == "ValueError"
    assert result.sessions[1].spans == []
    for cause in ("Sample 3 has no id", "status is 'error'", "of 5 samples", "ended in an error"):
        assert cause in result.said
    assert "holds 0 samples" in read(HEADER).said


def zstandard(*members, declared_size=None):
    """Written by hand, with two frames a member, as zipfile can't before Python 3.14."""
    body = directory = b""
    for name, value in members:
        text, name = json.dumps(value).encode(), name.encode()
        packed = b"".join(pa.compress(part, "zstd", asbytes=True) for part in (text[:9], text[9:]))
        sizes = (len(packed), declared_size or len(text), len(name))
        shared = struct.pack("<HHH4xIIIH2x", 63, 0, 93, zlib.crc32(text), *sizes)
        directory += b"PK\1\2\x3f\0" + shared + struct.pack("<10xI", len(body)) + name
        body += b"PK\3\4" + shared + name + packed
    end = struct.pack("<4xHHII2x", len(members), len(members), len(directory), len(body))
    return body + directory + b"PK\5\6" + end


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("pack", [deflated, zstandard])
def test_an_archive_reads_like_json_and_a_rerun_sample_replaces_its_first(pack):
    data = pack(
        ("samples/1_epoch_1.json", sample(value="I")),
        ("samples/1_epoch_1.json", sample()),
        ("samples/2_epoch_1.json", "{broken"),
        ("header.json", HEADER),
    )
    result = read(data, "logs/a.eval")
    (session,) = result.sessions
    assert (session.run, session.model, session.project) == ("logs/a", "p/m", "quiz")
    assert (session.verdict, session.verdict_basis) == (True, "score")
    assert [problem.severity for problem in result.problems] == ["error"]


def test_an_unfinished_archive_with_a_chunked_sample():
    folder = "samples/1_epoch_1"
    data = deflated(
        ("_journal/start.json", {"eval": HEADER["eval"]}),
        (f"{folder}/sample.json", sample(messages=None)),
        (f"{folder}/events/10.json", [tool("find", 2, arguments={"q": "attachment://1"})]),
        (f"{folder}/events/2.json", [model(1, calls=["find"])]),
        (f"{folder}/events/stats.json", {}),
        (f"{folder}/attachments/0.json", ["zero", "one"]),
    )
    result = read(data, "a.eval")
    assert outline(result.sessions[0]) == ["LLM p/m 1", "TOOL find 1"]
    assert tools(result.sessions[0])[0].arguments == '{"q": "one"}'
    assert "status is 'started'" in result.said


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (deflated(("header.json", HEADER))[:-30], "Not a readable .eval"),
        (deflated(("other.json", {})), "no header.json"),
        (zstandard(("header.json", HEADER), declared_size=10), "wrong checksum"),
        (zstandard(("header.json", HEADER), declared_size=2**31), "Unpacked, header.json"),
    ],
    ids=["cut off", "no header", "understated size", "too large"],
)
def test_unusable_archives_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data, "a.eval")


def test_the_whole_archive_is_bounded():
    samples = [(f"samples/{number}_epoch_1.json", sample()) for number in range(16)]
    with pytest.raises(InputError, match="Unpacked, the archive holds more than 16 GiB"):
        read(zstandard(("header.json", HEADER), *samples, declared_size=2**30), "a.eval")


def test_a_simulated_user_is_not_the_agent():
    session = session_of(model(1, role="user"), model(3), model(5, role="planner"))
    assert [span.total_tokens for span in session.spans if span.kind == "LLM"] == [10, 10]


def test_an_attempt_that_crashed_keeps_its_tokens_and_the_next_is_a_retry():
    session = session_of(model(5), error_retries=[{"message": "OSError()", "events": [model(1)]}])
    attempts = [span for span in session.spans if span.name == "attempt"]
    assert [(span.is_error, span.retry_attempt) for span in attempts] == [(True, None), (False, 1)]
    assert sum(span.total_tokens or 0 for span in session.spans) == 20
