unit_tests:
  - name: the_last_attempt_of_each_trial_counts
    model: fct_answers
    given:
      - input: ref('int_answers__with_truth')
        rows:
          - {answer_id: a, run: r, task_id: t, trial: 0, row_index: 0}
          - {answer_id: b, run: r, task_id: t, trial: 1, row_index: 1}
          - {answer_id: c, run: r, task_id: t, trial: 0, row_index: 2}
      - input: ref('int_answers__scored')
        rows: [{answer_id: a}, {answer_id: b}, {answer_id: c}]
      - {input: "ref('int_answers__diagnosed')", rows: []}
      - {input: "ref('int_runs__named')", rows: [{run: r}]}
      - {input: "source('raw', 'settings')", rows: [{counted_attempt: last}]}
    expect:
      rows:
        - {trial: 0, attempt: 1, is_counted: false}
        - {trial: 0, attempt: 2, is_counted: true}
        - {trial: 1, attempt: 1, is_counted: true}

  - name: skipping_tasks_does_not_pay
    model: answer_accuracy
    given:
      - input: ref('fct_answers')
        rows:
          - {run: r, task_id: a, is_counted: false, is_correct: false}
          - {run: r, task_id: a, is_counted: true, is_correct: true}
          - {run: r, task_id: unknown, is_counted: true, is_correct: null}
      - input: ref('int_runs__tasks')
        rows: [{run: r, task_id: a}, {run: r, task_id: b}]
    expect:
      rows:
        - {answers: 2, scored: 1, accuracy: 1, coverage: 0.5, accuracy_over_all_tasks: 0.5}
