"""A command's exit code and a crash's error are kept where the log gives them, and only there."""

import pytest

from tests.cases.agent_cases import trajectory
from tests.cases.cause_cases import chat, swe_agent
from tests.ingest.normalising.test_calls import in_every_format
from tests.ingest.readers.agents import agent_logs as logs
from tracemart.ingest.normalising.texts import prepare_texts


def exit_codes(folder, files):
    sessions = logs.sessions_in(folder, files)
    return [span.exit_code for session in sessions for span in logs.spans(session, "TOOL")]


@pytest.mark.parametrize(("command", "code"), [("make", 0), ("make", 2), ("grep a b", 1)])
def test_an_exit_code_is_kept_in_every_format(tmp_path, command, code):
    files = in_every_format(command, code)
    if code == 0:
        del files["claude.jsonl"]  # Claude Code gives no code for a success.
    assert exit_codes(tmp_path, files) == [code] * len(files)


@pytest.mark.parametrize("printed", ["Exit code 0", "Exit code 3", '{"exit_code": 0}', "ok"])
def test_what_a_command_printed_is_no_exit_code(tmp_path, printed):
    result = {"type": "tool_result", "tool_use_id": "c", "content": printed}
    stepped = swe_agent("t", "")
    stepped["trajectory"][0]["observation"] = printed
    running = {"observation": "run", "cause": 0, "content": printed, "extras": {"exit_code": -1}}
    files = {
        "claude.jsonl": logs.claude(logs.calls("c"), ({"role": "user", "content": [result]}, {})),
        "t.traj": stepped,
        "output.jsonl": [logs.instance({"action": "run", "args": {"command": "x"}}, running)],
    }
    assert exit_codes(tmp_path, files) == [None] * 3


def test_the_error_that_ended_a_session_is_kept_unless_text_is_left_out(tmp_path):
    mini, stepped = trajectory("t", status="OSError"), swe_agent("t", "")
    mini["info"]["exception_str"] = "no room"
    stepped["info"]["exit_status"] = "exit_error"
    stepped["trajectory"].append({"action": "", "response": "Exit due to error: no room"})
    trial = {"task_name": "t", "trial_name": "t__1", "agent_info": {"name": "a"}, "config": {}}
    error = {"exception_type": "OSError", "exception_message": "no room"}
    files = {
        "chat.jsonl": [chat("t", error="no room")],
        "mini.traj.json": mini,
        "t.traj": stepped,
        "claude.jsonl": logs.claude(logs.asks(), logs.says("no room", isApiErrorMessage=True)),
        "codex.jsonl": logs.rollout(logs.event("error", message="no room")),
        "output.jsonl": [logs.instance(error="OSError: no room")],
        "job/t__1/result.json": trial | {"exception_info": error},
    }
    sessions = logs.sessions_in(tmp_path, files)
    assert [session.end_error[-7:] for session in sessions] == ["no room"] * len(files)
    prepare_texts(sessions, keep_content=False)
    assert {session.end_error for session in sessions} == {None}


@pytest.mark.parametrize(
    ("error", "evidence"),
    [("Error code: 429 - slow down", "It ended with HTTP 429."), ("no room", None)],
)
def test_an_outage_in_the_error_that_ended_a_session_is_evidence(tmp_path, error, evidence):
    mini = trajectory("t", status="OSError")
    mini["info"]["exception_str"] = error
    trial = {"task_name": "t", "trial_name": "t__1", "agent_info": {"name": "a"}, "config": {}}
    raised = {"exception_type": "OSError", "exception_message": error}
    files = {
        "chat.jsonl": [{"task_id": "t", "error": f"OSError: {error}"}, chat("u")],
        "mini.traj.json": mini,
        "codex.jsonl": logs.rollout(logs.event("error", message=error)),
        "job/t__1/result.json": trial | {"exception_info": raised},
    }
    crashed = [one for one in logs.sessions_in(tmp_path, files) if one.end_reason == "crashed"]
    assert [session.evidence.get("infrastructure") for session in crashed] == [evidence] * 4


@pytest.mark.parametrize(
    ("error", "ending"), [("APITimeoutError", "infrastructure"), ("TimeoutError", "crashed")]
)
def test_an_outage_of_any_format_ends_a_coding_agent_in_infrastructure(tmp_path, error, ending):
    stepped = swe_agent("t", "")
    stepped["info"]["exit_status"] = "exit_error"
    stepped["trajectory"].append({"action": "", "response": f"Exit due to error: {error}"})
    files = {
        "mini.traj.json": trajectory("t", status=error),
        "t.traj": stepped,
        "output.jsonl": [logs.instance(error=f"{error}: Request timed out.")],
    }
    assert [session.end_reason for session in logs.sessions_in(tmp_path, files)] == [ending] * 3


def test_a_trial_whose_agents_log_shows_no_working_call_has_not_completed(tmp_path):
    log = logs.claude(logs.asks(), logs.says("No key.", used=0, isApiErrorMessage=True))
    files = {
        "job/t__1/result.json": {"task_name": "t", "trial_name": "t__1", "agent_info": {}},
        "job/t__1/agent/s.jsonl": log,
        "r/a/a.1-of-1.r/results.json": {"trial_name": "a", "task_id": "a", "is_resolved": False},
        "r/a/a.1-of-1.r/agent-logs/s.jsonl": log,
    }
    sessions = logs.sessions_in(tmp_path, files)
    endings = [(one.end_reason, "agent_never_ran" in one.evidence) for one in sessions]
    assert endings == [("crashed", True)] * 2
