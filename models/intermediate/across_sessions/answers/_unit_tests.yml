unit_tests:
  - name: answers_are_normalised_and_scored_both_ways
    model: int_answers__scored
    given:
      - input: ref('int_answers__with_truth')
        rows:
          - {answer_id: spacing, is_answer_known: true, predicted_answer: " New  York!", actual_answer: new york}
          - {answer_id: decimal, is_answer_known: true, predicted_answer: "3.14", actual_answer: "314"}
          - {answer_id: float, is_answer_known: true, predicted_answer: "3.0", actual_answer: "3"}
          - {answer_id: punctuation, is_answer_known: true, predicted_answer: "!", actual_answer: "..."}
          - {answer_id: blank, is_answer_known: true, predicted_answer: null, actual_answer: x}
          - {answer_id: unlogged, is_answer_known: false, actual_answer: x}
          - {answer_id: unscored, is_answer_known: true, predicted_answer: x, actual_answer: null}
      - input: ref('stg_raw__settings')
        rows: [{deleted_characters: ".!", replacements: "[]", correct_by: gaia_correct}]
      - {input: "ref('stg_raw__dataset_rules')", rows: []}
    expect:
      rows:
        - {answer_id: spacing, exact_match: true, contains_answer: true, is_correct: true}
        - {answer_id: decimal, exact_match: true, contains_answer: true, is_correct: false}
        - {answer_id: float, exact_match: false, contains_answer: true, is_correct: true}
        - {answer_id: punctuation, exact_match: false, contains_answer: false, is_correct: true}
        - {answer_id: blank, exact_match: false, contains_answer: false, is_correct: false}
        - {answer_id: unlogged, exact_match: null, contains_answer: null, is_correct: null}
        - {answer_id: unscored, exact_match: null, contains_answer: null, is_correct: null}

  - name: the_last_attempt_of_each_trial_counts
    model: int_answers__attempts
    given:
      - input: ref('int_answers__with_truth')
        rows:
          - {answer_id: a, run: r, task_id: t, trial: 0, row_index: 0}
          - {answer_id: b, run: r, task_id: t, trial: 1, row_index: 1}
          - {answer_id: c, run: r, task_id: t, trial: 0, row_index: 2}
      - {input: "ref('stg_raw__settings')", rows: [{counted_attempt: last}]}
      - {input: "ref('stg_raw__dataset_rules')", rows: []}
    expect:
      rows:
        - {trial: 0, attempt: 1, is_counted: false}
        - {trial: 0, attempt: 2, is_counted: true}
        - {trial: 1, attempt: 1, is_counted: true}

  - name: skipping_tasks_does_not_pay
    model: int_runs__accuracy
    given:
      - input: ref('int_answers')
        rows:
          - {run: r, task_id: a, is_counted: false, is_correct: false}
          - {run: r, task_id: a, is_counted: true, is_correct: true}
          - {run: r, task_id: unknown, is_counted: true, is_correct: null}
      - input: ref('int_runs__tasks')
        rows: [{run: r, task_id: a}, {run: r, task_id: b}]
      - {input: "ref('int_answers__faults')", rows: []}
    expect:
      rows:
        - {answers: 2, scored: 1, accuracy: 1, coverage: 0.5, accuracy_over_all_tasks: 0.5}
