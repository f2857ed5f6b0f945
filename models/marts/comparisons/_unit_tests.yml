unit_tests:
  - name: pass_rates_use_only_tasks_with_enough_trials
    model: pass_rates
    given:
      - input: ref('int_outcomes')
        rows:
          - {run: r, task_id: a, trials: 2, successes: 1, is_main_basis: true}
          - {run: r, task_id: b, trials: 1, successes: 1, is_main_basis: true}
      - {input: "ref('dim_runs')", rows: [{run: r}]}
    expect:
      rows:
        - {k: 1, tasks: 2, pass_at_k: 0.75, pass_hat_k: 0.75}
        - {k: 2, tasks: 1, pass_at_k: 1, pass_hat_k: 0}
