from math import log2

import pytest
import yaml

from tests.paths import REPOSITORY
from tracemart import match_trajectory

RUN = "run = 'paths/M/route'"


def test_scores_against_the_projects_or_the_tasks_reference(worked):
    query = f"""
        select session, exact_match, in_order_match, any_order_match, recall, single_tool_use
        from fct_trajectory_scores where {RUN} order by 1
    """
    assert worked.tuples(query) == [
        ("good1", True, True, True, 1, 1),
        ("good2", True, True, True, 1, 1),
        ("short", False, False, False, 2 / 3, 1),
        ("special", True, True, True, 1, 0),
        ("swapped", False, False, True, 1, 1),
    ]
    query = f"select tool, sessions_calling, sessions_succeeding from target_tool_use where {RUN}"
    assert sorted(worked.tuples(query)) == [("a", 4, 4), ("c", 4, 3)]


def test_only_listed_models_are_scored_and_mistakes_are_reported(worked):
    assert worked.tuples("from trajectory_metrics where model = 'Other'") == []
    problems = worked.tuples("select line, message from ingest_problems where path like 'paths/%'")
    assert [(line, "Typo" in text, "optional" in text) for line, text in problems] == [
        (None, True, False),
        (3, False, True),
    ]


def test_alignments_link_to_their_spans(worked):
    query = """
        select status, step, spans.name, is_retry
        from fct_alignments join fct_sessions using (session_id)
        left join fct_spans as spans using (session_id, span_id)
        where session = ? order by step_number
    """
    assert ("matched", "TOOL: b", "b", True) in worked.tuples(query, "good2")
    assert [row[:3] for row in worked.tuples(query, "short")] == [
        ("matched", "TOOL: a", "a"),
        ("missing", "TOOL: b", None),
        ("extra", "TOOL: x", "x"),
        ("matched", "TOOL: c", "c"),
    ]


def test_deviations_divergences_and_variants(worked):
    def rows(columns, mart):
        return worked.tuples(f"select {columns} from {mart} where {RUN} order by all")

    assert rows("status, step, success_rate_with, success_rate_without", "common_deviations") == [
        ("extra", "TOOL: x", 0, 1),
        ("missing", "TOOL: b", 0, 1),
        ("out_of_order", "TOOL: a", 1, 0.75),
    ]
    assert rows("variant, sessions, exact_matches", "variant_choices") == [
        (["TOOL: a", "TOOL: b", "TOOL: c"], 4, 2),
        (["TOOL: z"], 1, 1),
    ]
    # "swapped" starts with b where a was due, though its diff lists a last.
    assert rows("after_step, expected_step, actual_step, sessions", "first_divergences") == [
        ("(start)", "TOOL: a", "TOOL: b", 1),
        ("TOOL: a", "TOOL: b", "TOOL: x", 1),
    ]


def test_diversity(worked):
    row = worked.row(f"from path_diversity where {RUN}")
    entropy = 0.4 * log2(5 / 2) + 0.6 * log2(5)
    assert (row["unique_paths"], row["unique_path_ratio"], row["is_saturated"]) == (4, 0.8, False)
    assert row["path_entropy"] == pytest.approx(entropy)
    assert row["normalized_path_entropy"] == pytest.approx(entropy / log2(5))
    # Of 8 transitions only the 3 from a are uncertain: to b twice, and to x once.
    assert row["next_step_entropy"] == pytest.approx((2 * log2(3 / 2) + log2(3)) / 8)
    alone = worked.row("from path_diversity where model = 'Other'")
    assert (alone["normalized_path_entropy"], alone["is_saturated"]) == (None, True)


def test_a_stored_variant_rescored_alone_gives_the_same_numbers(demo):
    scores = demo.rows("from fct_trajectory_scores")
    assert scores
    for row in scores:
        match = match_trajectory(row["steps"], row["variant"])
        for name in ("exact_match", "in_order_match", "any_order_match", "precision", "recall"):
            assert getattr(match, name) == row[name]


@pytest.mark.parametrize(
    ("project", "layer"),
    [("langgraph", "tool_batching"), ("autogen", "llm_insertion"), ("crewai", "tool_permutation")],
)
def test_each_layer_matches_what_its_framework_really_emits(worked, project, layer):
    rows = worked.rows(
        "from fct_trajectory_scores s join fct_sessions using (session_id) where s.project = ?",
        project,
    )
    [failed] = [row for row in rows if "failure_retry" in row["path"]]
    assert (failed["error_count"], failed["retry_count"], failed["in_order_match"]) == (1, 1, True)
    clean = [row for row in rows if row is not failed]
    assert [row["exact_match"] for row in clean] == [True] * 4

    file = REPOSITORY / "examples" / "frameworks" / f"reference_trajectory_{project}.yaml"
    without = yaml.safe_load(file.read_text()) | {"dynamic_matching": {layer: False}}
    assert sum(match_trajectory(row["steps"], without).exact_match for row in clean) == 1
