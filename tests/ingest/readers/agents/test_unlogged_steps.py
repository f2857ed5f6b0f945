"""Steps that logs keep in a form of their own: results as steps, and refusals without a code."""

import json

import pytest

from tests.cases.agent_cases import trajectory
from tests.ingest.helpers import read_file, read_folder


def outline(session):
    return [(span.kind, span.is_error) for span in session.spans[1:]]


@pytest.mark.parametrize(
    ("text", "extra", "has_failed"),
    [
        ("No.", {"tool_call_id": "c", "exec_exit_code": 2}, True),
        ("Fine.", {"tool_call_id": "c", "exec_exit_code": 0}, False),
        ('{"status": "error", "error": "No."}', {"tool_call_id": "c"}, True),
        ("Fine.", {}, False),
    ],
)
def test_an_atif_step_that_only_holds_a_result_is_no_model_call(tmp_path, text, extra, has_failed):
    call = {"tool_call_id": "c", "function_name": "exec"}
    steps = [
        {"source": "agent", "tool_calls": [call], "metrics": {"prompt_tokens": 1}},
        {"source": "agent", "message": text, "observation": {"results": [{"content": text}]}},
    ]
    document = {"schema_version": "ATIF-v1.6", "steps": [steps[0], steps[1] | {"extra": extra}]}
    _, [session], _ = read_file(tmp_path, "a.json", document)
    assert outline(session) == [("LLM", False), ("TOOL", has_failed)]


def test_a_complaint_of_mini_swe_agent_stands_for_the_reply_that_it_did_not_keep(tmp_path):
    log = trajectory("a__1", ("ls", 0))
    complaint = {"role": "user", "content": "No call.", "extra": {"interrupt_type": "FormatError"}}
    log["messages"] += [complaint, complaint, {"role": "assistant", "content": "Hm."}, complaint]
    _, [session], _ = read_file(tmp_path, "a.traj.json", log)
    assert [kind for kind, _ in outline(session)] == ["LLM", "TOOL", "LLM", "LLM", "LLM"]


@pytest.mark.parametrize(
    ("observation", "has_failed"),
    [
        ("No replacement was performed, old_str `a` did not appear verbatim in x.", True),
        ("File already exists at: /x. Cannot overwrite files using command `create`.", True),
        ("The path /x does not exist. Please provide a valid path.", True),
        ("Your proposed edit has introduced new syntax error(s).", True),
        ("1: print('No replacement was performed')", False),
    ],
)
def test_an_edit_that_swe_agent_refuses_is_a_failed_call(tmp_path, observation, has_failed):
    step = {"action": "str_replace_editor x", "observation": observation, "response": "Edit."}
    log = {"trajectory": [step], "history": [], "info": {"exit_status": "submitted"}}
    _, [session], _ = read_file(tmp_path, "a__1.traj", log)
    assert outline(session) == [("LLM", False), ("TOOL", has_failed)]


def test_a_terminal_bench_episode_may_be_a_providers_whole_message(tmp_path):
    reply = {"role": "assistant", "content": [{"type": "tool_use", "name": "bash", "input": {}}]}
    files = {
        "r/a/a.1-of-1.r/results.json": {"trial_name": "a", "task_id": "a", "is_resolved": True},
        "r/a/a.1-of-1.r/agent-logs/episode-0/response.json": json.dumps(reply),
    }
    [reading] = read_folder(tmp_path, files).values()
    assert outline(reading.rows[0]) == [("LLM", False), ("TOOL", False)]


@pytest.mark.parametrize(("stated", "rest"), [(330, 250), (80, None), (None, None), (400, 300)])
def test_usage_that_only_harbor_counted_keeps_its_cached_tokens(tmp_path, stated, rest):
    metrics = {"prompt_tokens": 100, "completion_tokens": 10, "cached_tokens": 80}
    document = {"schema_version": "ATIF-v1.6", "steps": [{"source": "agent", "metrics": metrics}]}
    used = {"n_input_tokens": 400, "n_output_tokens": 15, "n_cache_tokens": stated}
    trial = {"task_name": "t", "trial_name": "t__1", "agent_info": {}, "agent_result": used}
    files = {"job/t__1/result.json": trial, "job/t__1/agent/trajectory.json": document}
    [reading] = read_folder(tmp_path, files).values()
    span = reading.rows[0].spans[-1]
    assert (span.input_tokens, span.output_tokens, span.cached_input_tokens) == (300, 5, rest)
