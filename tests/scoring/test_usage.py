"""However libraries wrap, repeat or sum a session's calls, each call counts once."""

from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracemart.scoring.usage import ReportedUsage, count_usage

SECOND = 10**6
CALLS = st.lists(
    st.fixed_dictionaries(
        {
            "tokens": st.sampled_from([10, 20, 30, 77]),
            "cents": st.integers(1, 9),
            "second_span": st.sampled_from([None, "around", "beside"]),
            "holder": st.sampled_from(["inner", "outer", "both"]),
            "has_id": st.booleans(),
            "is_in_chain": st.booleans(),
        }
    ),
    min_size=1,
    max_size=6,
)


def span(position, kind, starts, ends, *, below=0, tokens=None, cost=None, name="chat", id=None):
    facts = dict.fromkeys(ReportedUsage._fields) | {"is_error": False, "llm_model": "m", "depth": 0}
    facts |= {"position": position, "last_position": position + below, "kind": kind, "name": name}
    facts |= {"starts": starts, "ends": ends, "response_id": id, "cost_usd": cost, "tokens": tokens}
    facts |= {"input_tokens": tokens and tokens - 1, "output_tokens": tokens and 1}
    return ReportedUsage(**facts)


def spans_of(number, call, positions):
    """The one, two or three spans of a call."""
    starts, ends = (2 * number + 1) * SECOND, (2 * number + 2) * SECOND
    usage = {"tokens": call["tokens"], "cost": call["cents"] / 100}
    common = {"id": f"r{number}" if call["has_id"] else None}
    second = call["second_span"]
    if call["is_in_chain"]:
        below = 2 if second else 1
        yield span(next(positions), "CHAIN", starts - 9, ends + 9, below=below, **usage)
    if second:
        held = common | (usage if call["holder"] != "inner" else {})
        below = int(second == "around")
        yield span(next(positions), "LLM", starts - 5, ends + 5, below=below, name="other", **held)
    held = common | (usage if call["holder"] != "outer" or not second else {})
    yield span(next(positions), "LLM", starts, ends, **held)


def totals(spans):
    counted = count_usage(spans)
    return (
        sum(each.is_call for each in counted),
        sum(each.tokens or 0 for each in counted),
        sum(each.cost_usd or 0 for each in counted),
    )


@settings(max_examples=400)
@given(CALLS, st.sampled_from(["none", "both", "only"]), st.randoms(use_true_random=False))
def test_the_totals_are_those_of_the_calls_that_were_made(calls, on_root, rng):
    positions = count(1)
    spans = [one for number, call in enumerate(calls) for one in spans_of(number, call, positions)]
    tokens, cost = sum(c["tokens"] for c in calls), sum(c["cents"] for c in calls) / 100
    if on_root == "only":
        blank = dict.fromkeys(["input_tokens", "output_tokens", "tokens", "cost_usd"])
        spans = [one._replace(**blank) for one in spans if one.kind == "LLM"]
    usage = {} if on_root == "none" else {"tokens": tokens, "cost": cost}
    spans.append(span(0, "AGENT", 0, 99 * SECOND, below=next(positions) - 1, **usage))
    rng.shuffle(spans)
    assert totals(spans) == pytest.approx((len(calls), tokens, cost))


def test_parallel_calls_are_not_twins():
    def pair(first, second):
        return totals([span(1, "LLM", 0, SECOND, **first), span(2, "LLM", 5, SECOND, **second)])[0]

    assert pair({"tokens": 9}, {"tokens": 9}) == 2
    assert pair({"tokens": 9}, {"tokens": 8, "name": "other"}) == 2
    assert pair({"tokens": 9, "id": "a"}, {"tokens": 9, "id": "b", "name": "other"}) == 2


def test_a_coarse_clock_still_shows_twins_that_agree_on_everything():
    spans = [span(n, "LLM", 0, SECOND, tokens=9, name=f"library {n}") for n in (1, 2)]
    assert totals([one._replace(reply_digest="same") for one in spans]) == (1, 9, 0)


def test_a_call_that_a_tool_makes_inside_another_is_its_own():
    spans = [span(1, "LLM", 0, 9 * SECOND, below=2, tokens=10), span(2, "TOOL", 1, 8, below=1)]
    assert totals([*spans, span(3, "LLM", SECOND, 2 * SECOND, tokens=20)]) == (2, 30, 0)


def test_an_outer_total_fills_in_for_a_call_without_tokens():
    root = span(0, "AGENT", 0, 9, below=2, tokens=50)
    assert totals([root, span(1, "LLM", 1, 2, tokens=20), span(2, "LLM", 3, 4)]) == (2, 50, 0)
