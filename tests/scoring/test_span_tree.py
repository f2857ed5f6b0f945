from hypothesis import given
from hypothesis import strategies as st

from tracemart.scoring.span_tree import Node, arrange_spans


def node(name, parent, arrival, kind="SPAN"):
    return Node(name, parent, arrival, kind, name, is_error=True)


def test_tree_order_agents_and_locations():
    places = arrange_spans(
        [
            node("late", "root", 4),
            node("tool", "agent", 1),
            node("orphan", "missing", 5),
            node("agent", "root", 3, "AGENT"),
            node("root", None, 2),
        ]
    )
    assert [(p.span_id, p.depth, p.last_position, p.agent, p.location) for p in places] == [
        ("root", 0, 4, "(no agent)", "(root)"),
        ("agent", 1, 3, "agent", "root"),
        ("tool", 2, 3, "agent", "root > agent"),
        ("late", 1, 4, "(no agent)", "root"),
        ("orphan", 0, 5, "(no agent)", "(root)"),
    ]


def test_a_cycle_opens_at_its_earliest_span():
    places = arrange_spans([node("leaf", "b", 1), node("a", "b", 2), node("b", "a", 3)])
    assert [(p.span_id, p.parent_span_id) for p in places] == [
        ("a", None),
        ("b", "a"),
        ("leaf", "b"),
    ]


@given(st.lists(st.integers(0, 12), max_size=10))
def test_any_links_give_a_tree_with_each_span_once(parents):
    places = arrange_spans(node(str(n), str(parent), n) for n, parent in enumerate(parents))
    assert sorted(int(place.span_id) for place in places) == list(range(len(parents)))
    by_id = {place.span_id: place for place in places}
    for place in places:
        if parent := by_id.get(place.parent_span_id):
            assert parent.span_id == str(parents[int(place.span_id)])
            assert parent.position < place.position <= place.last_position <= parent.last_position
