"""Figures that the benchmarks published or that their files state, recomputed from our rows."""

import json
from collections import Counter
from math import comb

import pytest

from tests.ingest.readers.conversations.conversation_samples import read, tools
from tests.outside_data import outside
from tracemart.ingest.options import BenchmarkOptions


def test_tau_bench():
    result = read(outside("data/tau/tau1/gpt-4o-airline.json").read_bytes())
    sessions = result.sessions
    wins = Counter(session.task_id for session in sessions if session.verdict)
    pass_hat = [sum(comb(c, k) for c in wins.values()) / comb(4, k) / 50 for k in (1, 2, 3, 4)]
    assert pass_hat == pytest.approx([0.420, 0.273, 0.220, 0.200], abs=5e-4)
    assert (len(sessions), len(result.tasks), result.problems) == (200, 50, [])
    assert {session.dataset for session in sessions} == {"tau-airline"}
    calls = [span for session in sessions for span in tools(session)]
    assert (len(calls), sum(span.is_error for span in calls)) == (1164, 73)

    counts = Counter()
    for session in sessions:
        path = [f"Tool: {span.name}" for span in tools(session)]
        reference, rest = json.loads(session.expected_steps), iter(path)
        counts.update(
            exact=path == reference,
            in_order=all(step in rest for step in reference),
            any_order=not Counter(reference) - Counter(path),
            no_reference=not reference,
            no_calls=not path,
        )
    assert list(counts.values()) == [14, 113, 114, 28, 18]


def fits(step, span):
    passed = json.loads(span.arguments)
    assert step["match"] == "superset"
    return step["step"] == f"Tool: {span.name}" and passed.items() <= step["args"].items()


def largest_matching(candidates):
    owners = {}

    def place(step, tried):
        for call in candidates[step]:
            if call not in tried:
                tried.add(call)
                if call not in owners or place(owners[call], tried):
                    owners[call] = step
                    return True
        return False

    return sum(place(step, set()) for step in range(len(candidates)))


def test_tau2_bench():
    ours, theirs, one_to_one, rates = [], [], 0, {}
    for path in sorted(outside("data/tau/tau2/trajectories").glob("*.json")):
        data = path.read_bytes()
        sessions = read(data, benchmarks=BenchmarkOptions(match_arguments=True)).sessions
        rates[sessions[0].dataset] = (sum(s.verdict for s in sessions), len(sessions))
        for session, simulation in zip(sessions, json.loads(data)["simulations"], strict=True):
            candidates = [
                [span.span_id for span in tools(session) if fits(step, span)]
                for step in json.loads(session.expected_steps)
            ]
            ours += map(bool, candidates)
            theirs += [c["action_match"] for c in simulation["reward_info"]["action_checks"] or []]
            one_to_one += largest_matching(candidates)
    assert rates == {"tau2-airline": (28, 50), "tau2-retail": (96, 114)}
    assert ours == theirs
    assert (len(ours), sum(ours), one_to_one) == (701, 597, 581)


@pytest.mark.parametrize(
    ("pattern", "verdicts", "tokens"),
    [
        ("*15-17-00*.eval", {None: 10}, 640),
        ("*15-18-04*.eval", {True: 8, False: 2}, 640),
        ("*browser.json", {True: 1}, 15516),
        ("*popularity.json", {True: 2, False: 1}, 198),
    ],
)
def test_inspect_agrees_with_its_headers(pattern, verdicts, tokens):
    (path,) = outside("data/inspect").glob(pattern)
    sessions = read(path.read_bytes(), path.name).sessions
    assert Counter(session.verdict for session in sessions) == verdicts
    assert sum(span.total_tokens or 0 for s in sessions for span in s.spans) == tokens
