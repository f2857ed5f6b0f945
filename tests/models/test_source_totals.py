"""Our figures beside those that the files state."""

import pytest


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("logs/mean.json", [("sessions", 2, 2, True), ("success_rate", 0.5, 0.5, True)]),
        ("logs/max.json", [("sessions", 2, 2, True), ("success_rate", 1, 0.5, False)]),
        ("users/other.json", [("cost_usd", 0.75, 0.75, True), ("sessions", 3, 3, True)]),
        ("claims/right.json", [("accuracy", 0.333, 1 / 3, True), ("answers", 3, 3, True)]),
        ("claims/wrong.json", [("correct", 2, 1, False)]),
        ("claims/rows.jsonl", [("correct", 3, 1, False)]),
        ("calls/outer-repeats/spans.jsonl", [("total_tokens", 330, 330, True)]),
        ("calls/outer-differs/spans.jsonl", [("total_tokens", 999, 110, False)]),
    ],
)
def test_a_files_totals_stand_beside_ours(counting, path, expected):
    query = "select measure, stated, computed, agrees from source_totals where path = ? order by 1"
    assert counting.tuples(query, path) == [pytest.approx(row) for row in expected]


def test_a_difference_is_a_warning_with_both_figures_and_its_reason(counting):
    query = "select severity, message from ingest_problems where path = 'logs/max.json'"
    [(severity, message)] = counting.tuples(query)
    assert severity == "warning"
    assert "states success_rate 1, and tracemart computes 0.5" in message
    assert "by 'max'" in message


def test_the_summary_says_how_many_agree(counting):
    # Beside those above, two tau2-bench files state their sessions, and a trace its tokens.
    assert "The files state 15 totals, and 11 agree with ours." in counting.output
