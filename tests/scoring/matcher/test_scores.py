import pytest

from tracemart.scoring.matcher import AlignedStep, Call


def tools(letters):
    return [f"Tool: {letter}" for letter in letters]


def diff(match):
    signs = {"matched": "", "out_of_order": "~", "missing": "-", "extra": "+"}
    return " ".join(
        signs[row.status] + (row.actual_step or row.expected_step).partition(": ")[2]
        for row in match.alignment
    )


@pytest.mark.parametrize(
    ("path", "reference", "verdicts", "precision", "recall", "f1", "rows"),
    [
        ("AA", "AA", (True, True, True), 1, 1, 1, "A A"),
        ("AAB", "AB", (False, True, True), 2 / 3, 1, 4 / 5, "A +A B"),
        ("AB", "AAB", (False, False, False), 1, 2 / 3, 4 / 5, "A -A B"),
        ("A" * 9 + "B", "AB", (False, True, True), 0.2, 1, 1 / 3, "A" + " +A" * 8 + " B"),
        ("ABD", "ABCD", (False, False, False), 1, 0.75, 6 / 7, "A B -C D"),
        ("CAB", "ABC", (False, False, True), 1, 1, 1, "~C A B"),
        ("AXC", "ABC", (False, False, False), 2 / 3, 2 / 3, 2 / 3, "A -B +X C"),
        ("", "", (True, True, True), 1, 1, 1, ""),
        ("A", "", (False, True, True), 0, 1, 0, "+A"),
        ("", "A", (False, False, False), 0, 0, 0, "-A"),
    ],
)
def test_one_variant(score, path, reference, verdicts, precision, recall, f1, rows):
    match = score(tools(path), tools(reference))
    assert (match.exact_match, match.in_order_match, match.any_order_match) == verdicts
    assert (match.precision, match.recall, match.f1) == (precision, recall, f1)
    assert diff(match) == rows


def test_rows_link_the_path_and_the_variant(score):
    match = score(
        ["tool:c", "Tool: a", "llm: x", "Tool: z"],
        ["Tool: a", "Tool: a", "LLM: *", "Tool: c", "Tool: d"],
    )
    assert match.alignment == (
        AlignedStep("out_of_order", 0, 3, "TOOL: c", "TOOL: c", True),
        AlignedStep("matched", 1, 0, "TOOL: a", "TOOL: a", True),
        AlignedStep("missing", None, 1, "TOOL: a", None, True),
        AlignedStep("matched", 2, 2, "LLM: *", "LLM: x", True),
        AlignedStep("missing", None, 4, "TOOL: d", None, False),
        AlignedStep("extra", 3, None, None, "TOOL: z", None),
    )
    assert match.explain().splitlines() == [
        "exact: no, in order: no, any order: no",
        "precision 0.750 (3 of 4 calls), recall 0.600 (3 of 5 steps), F1 0.667",
        "~ 1  TOOL: c  (out of order: step 4 of the reference)",
        "  2  TOOL: a",
        "-    TOOL: a  (missing: too few such calls)",
        "  3  LLM: x  (as LLM: *)",
        "-    TOOL: d  (missing)",
        "+ 4  TOOL: z  (extra)",
    ]


def test_a_short_variant_in_order_beats_a_better_f1(score):
    match = score(tools("CBA"), [{"one_of": [tools("ABC"), tools("B")]}])
    assert (match.variant, match.in_order_match, match.f1) == (("TOOL: B",), True, 0.5)


def test_recall_decides_between_equal_f1(score):
    # F1 is 2*2/(4+4) and 2*3/(4+8); recall is 2/4 and 3/8.
    match = score(tools("ABCD"), [{"one_of": [tools("ABCVWXYZ"), tools("ABXY")]}])
    assert (match.f1, match.recall) == (0.5, 0.5)


def test_a_wildcard_gives_way_to_a_named_step(score):
    match = score(["Tool: search", "Tool: book"], ["Tool: *", "Tool: search"])
    assert (match.matched_steps, match.in_order_match, match.any_order_match) == (2, False, True)


@pytest.mark.parametrize("step", [1, -1])
def test_arguments_are_paired_optimally(score, step):
    reference = [{"step": "Tool: s", "args": args} for args in ({"x": 1}, {"x": 1, "y": 2})]
    path = [Call("Tool: s", {"x": 1}), Call("Tool: s", '{"y": 2, "x": 1}')][::step]
    match = score(path, reference)
    assert (match.any_order_match, match.f1, match.exact_match) == (True, 1, step == 1)


def test_broken_arguments_fail_only_the_steps_that_constrain_them(score):
    path = [Call("Tool: s", '{"x": 1')] * 2
    match = score(path, ["Tool: s", {"step": "Tool: s", "args": {"x": 1}}])
    assert (match.matched_steps, match.alignment[1].called_anywhere) == (1, False)
