from dataclasses import replace
from datetime import datetime

from hypothesis import given
from hypothesis import strategies as st

from tracemart.ingest import Span, arrange_spans


def arranged(*links):
    """Each link is a span's name and its parent's."""
    spans = [Span(n, parent, n.upper(), n, is_error=True, clean_name=n) for n, parent in links]
    return sorted(arrange_spans(spans), key=lambda span: span.position)


def test_tree_order_agents_and_locations():
    spans = arranged(
        ("tool", "agent"),
        ("root", None),
        ("agent", "root"),
        ("late", "root"),
        ("orphan", "missing"),
    )
    assert [(s.span_id, s.depth, s.last_position, s.agent, s.location) for s in spans] == [
        ("root", 0, 4, "(no agent)", "(root)"),
        ("agent", 1, 3, "agent", "root"),
        ("tool", 2, 3, "agent", "root > agent"),
        ("late", 1, 4, "(no agent)", "root"),
        ("orphan", 0, 5, "(no agent)", "(root)"),
    ]


def test_a_cycle_opens_at_its_earliest_span():
    spans = arranged(("leaf", "b"), ("a", "b"), ("b", "a"))
    assert [(span.span_id, span.depth) for span in spans] == [("a", 0), ("b", 1), ("leaf", 2)]


@given(st.lists(st.none() | st.integers(0, 10).map(str), max_size=10))
def test_any_links_give_a_tree_with_each_span_once(parents):
    spans = arranged(*((str(n), parent) for n, parent in enumerate(parents)))
    assert [span.position for span in spans] == list(range(1, len(parents) + 1))
    by_id = {span.span_id: span for span in spans}
    for span in spans:
        below = spans[span.position : span.last_position]
        children = [
            other for other in spans if other.depth and other.parent_span_id == span.span_id
        ]
        assert [other for other in below if other.depth == span.depth + 1] == children
        assert [int(child.span_id) for child in children] == sorted(
            int(c.span_id) for c in children
        )
        if span.depth == 0 and span.parent_span_id in by_id:
            assert by_id[span.parent_span_id] in [span, *below], "only a cycle may be cut"


def test_the_fullest_copy_is_kept_in_the_place_of_the_first():
    end = datetime(2026, 1, 1)
    running, ended = Span("a", None, "TOOL", "running"), Span("a", None, "TOOL", "ended", None, end)
    failed, twin = (replace(ended, name=name, is_error=True) for name in ("failed", "twin"))
    other = Span("b", None, "TOOL", "other")
    kept = arrange_spans([running, other, ended, failed, twin])
    assert [(span.name, span.position) for span in kept] == [("failed", 1), ("other", 2)]
