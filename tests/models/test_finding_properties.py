"""Seeded random sessions: peers against brute force, and findings apart from their own verdicts."""

import random
from collections import Counter

import pytest

from tests.cases.finding_cases import results, simulation
from tests.workspaces import build, write

PROJECTS = 60
CALLS = [(tool, {"id": n}) for tool in ("cancel", "book", "get_order") for n in (1, 2)]
FINDINGS = """
    select project, task_id, trial, list(
        [cause, basis, tool, argument, expected, actual, span_id, peer_session_id] order by rank
    )
    from fct_findings group by all
"""


def random_sessions():
    """By project, task and trial: the calls, the reward, and any expected actions."""
    rng, sessions = random.Random(3), {}
    for project in range(PROJECTS):
        for task in "abc":
            expected = rng.choices(CALLS, k=2) if project % 2 else None
            for trial in range(4):
                calls = rng.choices(CALLS, k=rng.randrange(4))
                sessions[f"p{project}", task, trial] = calls, rng.randrange(2), expected
    return sessions


def files(sessions):
    by_project = {}
    for (project, task, trial), values in sessions.items():
        by_project.setdefault(project, []).append(simulation(task, *values, trial=trial))
    return {f"{project}.json": results(project, rows) for project, rows in by_project.items()}


@pytest.fixture(scope="module")
def built(build_once):
    return build_once("random-findings", lambda root: write(root, files(random_sessions())))


def differences(calls, other_calls):
    """Writes of one tool pair up, and each unequal pair or lone write is one difference."""
    own, other = (
        Counter((tool, arguments["id"]) for tool, arguments in each if tool != "get_order")
        for each in (calls, other_calls)
    )
    return sum(
        max(
            sum(n for (name, _), n in left.items() if name == tool)
            for left in (own - other, other - own)
        )
        for tool in ("cancel", "book")
    )


def test_a_peer_is_another_success_of_the_task_with_the_fewest_differences(built):
    sessions = random_sessions()
    query = """
        select own.project, own.task_id, own.trial, [peer.project, peer.task_id], peer.trial,
            own.findings + own.muted_findings
        from fct_explanations as own
        left join fct_sessions as peer on own.peer_session_id = peer.session_id
    """
    rows = built.tuples(query)
    assert len(rows) == len(sessions)
    for project, task, trial, peer_task, peer_trial, count in rows:
        calls, _, expected = sessions[project, task, trial]
        others = {
            number: differences(calls, sessions[project, task, number][0])
            for number in range(4)
            if number != trial and sessions[project, task, number][1]
        }
        if expected:
            assert (peer_trial, count) == (None, differences(calls, expected))
        elif others:
            assert peer_task == [project, task]
            assert count == others[peer_trial] == min(others.values())
        else:
            assert (peer_trial, count) == (None, 0)


def test_flipping_a_sessions_verdict_leaves_its_findings_as_they_were(built, tmp_path):
    rng, sessions = random.Random(4), random_sessions()
    flipped = [(f"p{n}", rng.choice("abc"), rng.randrange(4)) for n in range(PROJECTS)]
    for key in flipped:
        calls, reward, expected = sessions[key]
        sessions[key] = calls, 1 - reward, expected
    before, after = (
        {row[:3]: row[3] for row in each.tuples(FINDINGS)}
        for each in (built, build(write(tmp_path, files(sessions))))
    )
    assert sum(key in before for key in flipped) >= 10
    assert [before.get(key) for key in flipped] == [after.get(key) for key in flipped]
    assert before != after  # other sessions' peers and muting did change
