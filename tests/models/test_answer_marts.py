import pytest

from tests.cases.worked_cases import DIAGNOSES, HOSTILE


def accuracy(worked, run, columns):
    [row] = worked.tuples(f"select {columns} from answer_accuracy where run = ?", run)
    return row


def test_repeats_are_attempts_and_the_last_counts(worked):
    query = """
        select task_id, attempt, is_counted, is_correct, unscored_reason
        from fct_answers where run = 'quiz/repeats' order by all
    """
    assert worked.tuples(query) == [
        ("t1", 1, False, False, None),
        ("t1", 2, True, True, None),
        ("t2", 1, True, True, None),
        ("t3", 1, True, False, None),
        ("t5", 1, True, None, "The ground truth is empty or withheld"),
        ("t9", 1, True, None, "No ground truth was found for this task"),
    ]
    assert "only the last answer to a task counts; 1 other left out" in worked.output


def test_unscored_answers_are_in_no_denominator(worked):
    columns = "answers, scored, correct, accuracy, coverage, accuracy_over_all_tasks"
    assert accuracy(worked, "quiz/repeats", columns) == (5, 3, 2, 2 / 3, 3 / 4, 2 / 4)
    assert accuracy(worked, "bare/none", columns) == (1, 0, 0, None, None, None)
    assert "GAIA's is gated" in worked.value(
        "select message from ingest_problems where path = 'bare/none.jsonl'"
    )


def test_accuracy_by_level_and_tool(worked):
    def breakdown(name):
        query = f"select {name}, tasks, scored, correct from accuracy_by_{name}"
        return worked.tuples(f"{query} where run = 'quiz/repeats' order by 1")

    assert breakdown("level") == [("1", 2, 2, 2), ("2", 2, 1, 0)]
    assert breakdown("tool") == [("(none)", 2, 1, 0), ("calculator", 1, 1, 1), ("web", 2, 2, 2)]


def test_without_an_id_the_question_finds_the_task(worked):
    query = "select task_id from fct_answers where run = 'quiz/by_question' and is_correct"
    assert worked.tuples(query) == [("t1",)]


def test_a_rows_truth_serves_only_where_the_file_has_none(worked):
    assert accuracy(worked, "quiz/own_truth", "correct, tasks") == (2, 5)
    message = worked.value("select message from ingest_problems where path like '%own_truth%'")
    assert "carry a truth that differs" in message


def test_runs_without_a_truth_file_share_a_dataset_only_if_they_agree(worked):
    query = "select dataset, accuracy_over_all_tasks from answer_accuracy where run like 'bare/_'"
    assert worked.tuples(f"{query} order by run") == [
        ("truth in bare/a", 1),
        ("truth in bare/a", 0.5),
        ("truth in bare/c", 0),
    ]


def test_the_nearest_truth_file_is_used_and_a_tie_is_reported(worked):
    assert accuracy(worked, "near/in/run", "dataset, correct") == ("near/in/metadata", 1)
    query = "select path, severity from ingest_problems where message like '%another truth%'"
    assert sorted(worked.tuples(query)) == [
        ("near/in/run.jsonl", "info"),
        ("tie/run.jsonl", "warning"),
    ]


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("quiz/twin.json", ("twin.json", 1, 1)),
        ("quiz/twin.csv", ("twin.csv", 1, 0)),
        ("quiz/both (m1)", ("m1", 1, 1)),
        ("quiz/both (m2)", ("m2", 1, 0)),
        ("quiz/folder", ("folder", 2, 1)),
        ("pooled", ("pooled-model", 4, 3)),
    ],
)
def test_runs_merge_only_when_pooled(worked, run, expected):
    assert accuracy(worked, run, "model, scored, correct") == expected


def test_a_setting_picks_a_datasets_rule(worked):
    assert accuracy(worked, "strict/run", "gaia_matches, correct, verdicts_differ") == (2, 1, 1)


def test_why_answers_miss_and_which_passes_are_suspect(worked):
    query = """
        select actual_answer, predicted_answer, miss_reason, suspect_pass
        from fct_answers where run = 'why/run' order by task_id
    """
    assert worked.tuples(query) == DIAGNOSES


def test_users_text_stays_text(worked):
    assert (
        worked.value("select task_id from fct_answers where run = 'odd/it''s {{ x }}'") == HOSTILE
    )
    assert "\x1b" not in worked.output


def test_a_bad_line_is_a_row_and_a_line_of_the_summary(worked):
    assert worked.value("select line from ingest_problems where path = 'odd/broken.jsonl'") == 2
    assert "odd/broken.jsonl:2: error: Not valid JSON" in worked.output
    assert accuracy(worked, "odd/broken", "correct") == (1,)
    assert "1 file not recognised: odd/notes.txt" in worked.output


def test_a_megabyte_answer_is_scored(worked):
    assert accuracy(worked, "long/run", "scored, correct") == (1, 0)
