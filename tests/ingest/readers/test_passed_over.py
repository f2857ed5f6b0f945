"""A reader says when it leaves out something that plainly matters."""

import pytest

from tests.ingest.helpers import read_file
from tests.ingest.readers.conversations.conversation_samples import USER, say
from tests.ingest.readers.traces.reading import observation, span

ANSWER = {"task_id": "t", "model_answer": "4"}


@pytest.mark.parametrize(
    ("record", "words"),
    [
        (ANSWER | {"spent": {"tokens_sent": 9}}, "token counts under"),
        (ANSWER | {"intermediate_steps": [{"tool": "f"}]}, "steps under"),
        ({"messages": [USER, say(usage={"tokens_in": 9})]}, "'tokens_in'"),
        ({"messages": [USER, say()], "stats": {"tokens_sent": 9}}, "'tokens_sent'"),
        ({"messages": [USER, say('<tool_call>{"name": "f"}</tool_call>')]}, "tool call"),
        ({"messages": [say("ls"), USER | {"content": "Observation: a.py"}]}, "tool call"),
        (span(1, None, {"llm.model_name": "m", "mine.input_tokens": 9}), "'mine.input_tokens'"),
        ({"data": [observation(type="GENERATION", isRootObservation=True)]}, "fields=core"),
    ],
)
def test_it_is_named(tmp_path, record, words):
    _, _, [problem] = read_file(tmp_path, "run.jsonl", [record])
    assert words in problem.message
    assert problem.severity != "info"


def test_a_limit_on_tokens_is_no_count(tmp_path):
    record = ANSWER | {"config": {"max_output_tokens": 900}}
    assert read_file(tmp_path, "run.jsonl", [record])[2] == []
