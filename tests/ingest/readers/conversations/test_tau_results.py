import json

from tests.ingest.readers.conversations.conversation_samples import (
    USER,
    call,
    outline,
    read,
    reply,
    say,
)
from tests.ingest.readers.conversations.tau_samples import REBOOT, RESET, results, simulation, trial
from tracemart.ingest.options import BenchmarkOptions, Lookup, TraceLookups

WITH_ARGUMENTS = BenchmarkOptions(match_arguments=True)


def test_tau_trials_rewards_and_references():
    actions = [{"name": "get_order_details", "kwargs": {"id": 4}}, {"name": "respond"}]
    crashed = {"task_id": 1, "trial": 1, "reward": 0.0, "info": {"error": "x"}, "traj": []}
    trials = [crashed, trial(actions=actions, reward=0.9999999), trial(2), {"reward": 1}]
    result = read(trials, "airline/log.json")
    assert [(s.task_id, s.trial, s.verdict, s.expected_steps) for s in result.sessions] == [
        ("1", 1, False, None),
        ("1", 0, True, '["Tool: get_order_details"]'),
        ("2", 0, True, "[]"),
    ]
    assert result.sessions[0].spans == []
    assert {(s.run, s.project, s.dataset, s.answer) for s in result.sessions} == {
        ("airline/log", "retail", "tau-retail", None)
    }
    assert [(t.task_id, t.question) for t in result.tasks] == [
        *(("1", "Be a customer."), ("2", "Be a customer."))
    ]
    assert [problem.severity for problem in result.problems] == ["error", "warning"]
    assert json.loads(read(trials, benchmarks=WITH_ARGUMENTS).sessions[1].expected_steps) == [
        {"step": "Tool: get_order_details", "args": {"id": 4}, "match": "exact"}
    ]


def test_tau_domain_falls_back_to_the_path_and_then_to_a_warning():
    assert read([trial()], "retail/m-Airline.json").sessions[0].dataset == "tau-airline"
    unknown = read([trial()])
    assert unknown.sessions[0].dataset == "runs/log"
    assert "show the domain" in unknown.said


def test_tau_keys_survive_reordering_and_repeats_are_reported():
    trials = [trial(1), trial(2)]
    forward, backward = read(trials).sessions, read(trials[::-1]).sessions
    assert [s.key for s in forward] == [s.key for s in backward[::-1]]
    repeated = read([trial(), trial(), trial()])
    assert len({session.key for session in repeated.sessions}) == 3
    assert "and 1 more: The same task and trial" in repeated.said


def test_tau_react_actions_are_tool_calls():
    traj = [
        USER,
        say('Thought:\nLook.\nAction:\n{"name": "get_order_details", "arguments": {"id": 4}}'),
        {"role": "user", "content": "API output: Error: order not found"},
        say('Action:\n{"name": "respond", "arguments": {"content": "Sorry"}}'),
        USER,
    ]
    (session,) = read([trial(traj=traj)]).sessions
    assert outline(session) == ["LLM assistant 1", "TOOL get_order_details 1!", "LLM assistant 2"]
    assert session.spans[2].arguments == '{"id": 4}'


def test_a_nameless_action_leaves_no_reference():
    result = read([trial(actions=[{"kwargs": {}}])])
    assert result.sessions[0].expected_steps is None
    assert "action has no name" in result.said


def test_benchmarks_take_settings_but_give_no_answers():
    lookups = TraceLookups(model=Lookup(path=r"(\w+)\.json"), answer=Lookup(attribute="reward"))
    traj = [call(("a", "book_reservation")), reply("a")]
    (session,) = read([trial(traj=traj)], traces=lookups).sessions
    assert (session.model, session.answer, session.dataset) == ("log", None, "tau-airline")


def test_tau2_user_calls_have_their_own_agent_and_cost_nothing():
    usage = {"prompt_tokens": 9, "completion_tokens": 1}
    messages = [
        say(
            None, tool_calls=[{"id": "1", "name": "reset", "arguments": {}}], usage=usage, cost=0.5
        ),
        {"role": "tool", "tool_messages": [{"id": "1", "content": "no", "error": True}]},
        USER | {"tool_calls": [{"id": "1", "name": "reboot", "arguments": {}}], "usage": usage},
        {"role": "tool", "id": "1", "content": "ok", "error": False},
        say(),
    ]
    times = {"start_time": "2025-01-01T10:00:00", "end_time": "2025-01-01T10:00:02"}
    result = read(results(simulation(messages=messages, **times)), benchmarks=WITH_ARGUMENTS)
    (session,) = result.sessions
    assert outline(session) == [
        "LLM m 1",
        "TOOL reset 1!",
        "AGENT user 2",
        "TOOL reboot 2",
        "LLM m 3",
    ]
    assert session.spans[4].parent_span_id == session.spans[3].span_id
    assert [(s.total_tokens, s.cost_usd) for s in session.spans if s.total_tokens] == [(10, 0.5)]
    assert [span.duration_ms for span in session.spans] == [2000] + [None] * 5
    assert (session.project, session.dataset, session.model) == ("telecom", "tau2-telecom", "m")
    assert json.loads(session.expected_steps) == [
        {"step": "Tool: reset", "args": RESET["arguments"], "match": "exact", "keys": ["line"]},
        {"step": "Tool: reboot", "args": {}, "match": "superset"},
    ]
    assert (result.tasks[0].question, result.problems) == ("No signal.", [])


def test_tau2_early_endings():
    stopped = simulation(termination_reason="too_many_errors", reward_info={"reward": 0.0})
    never_ran = simulation("b", termination_reason="infrastructure_error", messages=None)
    result = read(results(stopped, never_ran, "junk"))
    first, second = result.sessions
    assert (first.verdict, first.expected_steps) == (False, '["Tool: reset", "Tool: reboot"]')
    assert first.spans[0].error_type == "too_many_errors"
    assert (second.verdict, second.spans) == (None, [])
    assert "Simulation 3 has no task_id" in result.said
    assert "unscored" in result.said


def test_tau2_tasks_are_not_trusted_once_checks_contradict_them():
    no_actions = {"reward": 1.0, "info": {"action": {"note": "No actions to evaluate"}}}
    result = read(
        results(
            simulation(actions=[REBOOT]),
            simulation("b", reward_info=no_actions),
            simulation("c", reward_info={"reward": 0.0}),
        )
    )
    assert [s.expected_steps for s in result.sessions] == ['["Tool: reboot"]', "[]", None]
    assert [task.question for task in result.tasks] == [None] * 3
    assert "2 of 3 simulations" in result.said


def test_tau2_folder_layout_gives_two_parts_of_one_session():
    entry = {"id": "sim-a", "task_id": "a", "trial": 0, "reward": 1.0}
    (indexed,) = read(results(simulation_index=[entry]), "voice/results.json").sessions
    ticks = [
        {"agent_chunk": say("Hel")},
        {"agent_tool_calls": [{"id": "1", "name": "reset", "arguments": {}}]},
        {"agent_tool_results": [{"id": "1", "content": "no", "error": True}]},
    ]
    (filed,) = read(simulation(messages=None, ticks=ticks), "voice/simulations/sim-a.json").sessions
    assert (indexed.key, indexed.run, indexed.run_source) == (filed.key, "voice", "voice")
    assert (filed.run, filed.run_source) == ("voice", "voice")
    assert (indexed.model, indexed.verdict, indexed.spans) == ("m", True, [])
    assert outline(filed) == ["LLM assistant 1", "TOOL reset 1!"]
