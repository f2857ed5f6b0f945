"""Every reader pairs tool results with their calls by one rule."""

import time
from typing import NamedTuple

import pytest

from tests.cases import agent_cases
from tests.ingest.helpers import read_file
from tests.ingest.readers.conversations.conversation_samples import USER, call, reply, say
from tests.ingest.readers.conversations.tau_samples import trial
from tracemart.ingest.rows import Session

FAILED, WORKED = "<returncode>1</returncode>", "<returncode>0</returncode>"


class Result(NamedTuple):
    """A log is a list of these and of turns. A turn is a list of its calls' ids and names."""

    text: str
    id: str | None = None
    name: str | None = None


def chat_messages(log):
    messages = [USER]
    for entry in log:
        if isinstance(entry, Result):
            messages.append(reply(entry.id, entry.text, name=entry.name))
        else:
            messages.append(call(*entry) if entry else say())
    return messages


def chat(log):
    return "log.json", {"messages": chat_messages(log)}


def tau(log):
    return "retail.json", [trial(traj=chat_messages(log))]


def mini_swe_agent(log):
    return "a.traj.json", {"trajectory_format": "mini-swe-agent-2", "messages": chat_messages(log)}


def claude_code(log):
    def line(number, entry):
        if isinstance(entry, Result):
            block = {"type": "tool_result", "tool_use_id": entry.id, "name": entry.name}
            block |= {"content": entry.text, "is_error": entry.text == FAILED}
            return agent_cases.claude_line(number, "user", [block])
        blocks = [{"type": "tool_use", "id": id, "name": name, "input": {}} for id, name in entry]
        return agent_cases.claude_line(number, "assistant", blocks or "Hm.")

    return "s1.jsonl", [line(number, entry) for number, entry in enumerate(log)]


def adk(log):
    def parts(entry):
        if isinstance(entry, Result):
            fields = {"id": entry.id, "name": entry.name, "response": entry.text}
            return [{"function_response": fields}]
        calls = [{"function_call": {"id": id, "name": name, "args": {}}} for id, name in entry]
        return calls or [{"text": "Hm."}]

    events = [{"author": "agent", "content": {"parts": parts(entry)}} for entry in log]
    return "a.json", {"eval_case_results": [{"session_details": {"events": events}}]}


def read(folder, file):
    """Each call's results and whether it failed, the results with no call, and the problems."""
    _, rows, problems = read_file(folder, *file)
    [session] = [row for row in rows if isinstance(row, Session)]
    results = {}
    for message in session.messages:
        if message.role == "tool":
            results.setdefault(message.span_id, []).append(message.content)
    calls = [(results.get(s.span_id, []), s.is_error) for s in session.spans if s.kind == "TOOL"]
    return calls, results.get(None, []), [(p.severity, p.message) for p in problems]


BAD, GOOD, UNANSWERED = ([FAILED], True), ([WORKED], False), ([], False)
READERS = pytest.mark.parametrize("write", [chat, tau, mini_swe_agent, claude_code, adk])
PAIRED = {
    "ids, out of order": (
        [[("a", "x"), ("b", "x")], Result(FAILED, "b"), Result(WORKED, "a")],
        [GOOD, BAD],
    ),
    "only the results have ids": (
        [[(None, "x"), (None, "y")], Result(FAILED, "a"), Result(WORKED, "b")],
        [BAD, GOOD],
    ),
    "only the calls have ids": (
        [[("a", "x"), ("b", "y")], Result(WORKED), Result(FAILED)],
        [GOOD, BAD],
    ),
    "an id outranks a name": (
        [[("a", "x"), ("b", "y")], Result(FAILED, "b", "x")],
        [UNANSWERED, BAD],
    ),
    "an id repeats in a later turn": (
        [[("a", "x")], [("a", "x")], Result(FAILED, "a")],
        [UNANSWERED, BAD],
    ),
    "an id repeats in one turn, and results name their tool": (
        [[("a", "x"), ("a", "y")], Result(FAILED, "a", "y"), Result(WORKED, "a", "x")],
        [GOOD, BAD],
    ),
    "names without ids, out of order": (
        [[(None, "x"), (None, "y")], Result(FAILED, name="y"), Result(WORKED, name="x")],
        [GOOD, BAD],
    ),
    "a name that no call has": ([[(None, "x")], Result(FAILED, name="tools.x")], [BAD]),
    "no id, and the call was in an earlier turn": ([[(None, "x")], [], Result(FAILED)], [BAD]),
    "no id, and a name of an earlier turn": (
        [[(None, "x")], [(None, "y")], Result(FAILED, name="x")],
        [BAD, UNANSWERED],
    ),
    "no id and no name, after a call that was never answered": (
        [[(None, "x")], [(None, "y")], Result(FAILED)],
        [UNANSWERED, BAD],
    ),
    "equal calls without ids": (
        [[(None, "x"), (None, "x")], Result(FAILED, name="x"), Result(WORKED, name="x")],
        [BAD, GOOD],
    ),
    "equal calls with one id": (
        [[("a", "x"), ("a", "x")], Result(WORKED, "a"), Result(FAILED, "a")],
        [GOOD, BAD],
    ),
}
UNPAIRED = {
    "an id that no call has": ([[("a", "x")], Result(FAILED, "b", "x")], [UNANSWERED]),
    "no call at all": ([[], Result(FAILED)], []),
    "a second result": ([[("a", "x")], Result(WORKED, "a"), Result(FAILED, "a")], [GOOD]),
    "an unknown id, long after a call without one": (
        [[(None, "x")], [("a", "y")], Result(WORKED, "a"), Result(FAILED, "b")],
        [UNANSWERED, GOOD],
    ),
}


@READERS
@pytest.mark.parametrize(("log", "calls"), PAIRED.values(), ids=PAIRED)
def test_a_result_goes_to_its_call(tmp_path, write, log, calls):
    assert read(tmp_path, write(log)) == (calls, [], [])


@READERS
@pytest.mark.parametrize(("log", "calls"), UNPAIRED.values(), ids=UNPAIRED)
def test_a_result_that_answers_nothing_fails_no_call_and_is_reported(tmp_path, write, log, calls):
    found, unpaired, [(severity, message)] = read(tmp_path, write(log))
    assert (found, unpaired) == (calls, [FAILED])
    assert severity == ("error" if write in (chat, tau) else "info")
    assert "answers no earlier call" in message


def test_an_atif_observation_without_an_id_stays_in_its_step(tmp_path):
    def step(seen, *names):
        calls = [{"function_name": name, "tool_call_id": name} for name in names]
        observation = {"results": [{"content": seen}]}
        return {"source": "agent", "tool_calls": calls, "observation": observation}

    record = {"schema_version": "ATIF-v1.7", "steps": [step(WORKED, "x", "y"), step(FAILED)]}
    assert read(tmp_path, ("a.json", record)) == ([GOOD, UNANSWERED], [FAILED], [])


def test_mini_swe_agents_complaint_is_no_result_of_an_interrupted_command(tmp_path):
    record = agent_cases.trajectory("a__1", ("ls", 0))
    record["messages"][2:] = [
        USER | {"extra": {"interrupt_type": "UserRejection"}},
        say("No command."),
        USER | {"content": "Please give exactly one action."},
    ]
    assert read(tmp_path, ("a.traj.json", record)) == ([UNANSWERED], [], [])


def test_the_output_of_a_users_own_command_in_openhands_is_no_fault(tmp_path):
    event = {"timestamp": agent_cases.at(0), "source": "user"}
    events = [
        event | {"id": 1, "action": "run", "args": {"command": "ls"}},
        event | {"id": 2, "observation": "run", "cause": 1, "content": "a.py", "extras": {}},
    ]
    assert read(tmp_path, ("events.json", events)) == ([], ["a.py"], [])


@pytest.mark.parametrize("write", [chat, adk])
def test_many_open_calls_take_no_quadratic_time(tmp_path, write):
    ids = [f"c{number}" for number in range(30_000)]
    log = [[(id, "x") for id in ids], *(Result(WORKED, id) for id in reversed(ids))]
    start = time.process_time()
    assert read(tmp_path, write(log)) == ([GOOD] * len(ids), [], [])
    # It takes about a second. A search of the open calls for each result takes far longer.
    assert time.process_time() - start < 15
