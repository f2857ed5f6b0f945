from tracemart.scoring.retries import Call, link_retries


def call(name, starts, ends, *, failed=False, mark=None, infer=True, agent="A", parent=None):
    number = mark if type(mark) is int else None
    return Call(
        name, parent, ord(name), agent, "TOOL", "t", starts, ends, failed, bool(mark), number, infer
    )


def links(*calls):
    return {r.span_id: (r.retried_span_id, r.attempt) for r in link_retries(calls)}


def test_attempts_count_up_and_start_again_after_a_success():
    outcomes = zip("abcdef", [True, True, False, False, True, False], strict=True)
    calls = [call(name, n, n + 1, failed=failed) for n, (name, failed) in enumerate(outcomes)]
    assert links(*calls) == {"b": ("a", 1), "c": ("b", 2), "f": ("e", 1)}


def test_a_parallel_call_and_another_agents_are_no_retry():
    calls = (
        call("a", 0, 5, failed=True),
        call("b", 1, 2),
        call("c", 6, 7, agent="B"),
        call("d", 8, 9),
    )
    assert links(*calls) == {"d": ("a", 1)}
    assert links(call("a", 1, 1, failed=True), call("b", 1, 1)) == {}


def test_a_batch_of_failures_is_retried_by_the_next_batch_only():
    failures = call("a", 0, 1, failed=True), call("b", 0, 1, failed=True)
    assert links(*failures, call("c", 2, 4), call("d", 3, 4)) == {"c": ("a", 1), "d": ("b", 1)}
    assert links(*failures, call("c", 2, 3), call("d", 4, 5)) == {"c": ("a", 1)}


def test_marks_keep_their_numbers_and_unnumbered_ones_count_up():
    marks = zip("abcd", [None, True, True, 7], strict=True)
    calls = [call(name, n, n + 1, mark=mark, infer=False) for n, (name, mark) in enumerate(marks)]
    assert links(*calls) == {"b": ("a", 1), "c": ("b", 2), "d": ("c", 7)}


def test_a_call_traced_at_two_levels_is_retried_once():
    first = (
        call("a", 0, 4, failed=True),
        call("b", 1, 3, failed=True, parent="a")._replace(call_name="in"),
    )
    second = call("c", 5, 9), call("d", 6, 8, parent="c")._replace(call_name="in")
    assert links(*first, *second) == {"c": ("a", 1)}
