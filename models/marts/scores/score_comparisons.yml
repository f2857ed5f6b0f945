models:
  - name: score_comparisons
    description: >-
      Do two runs really differ on a score, or in tokens, cost or time? One row per run_a, run_b and
      name.
    config:
      unique_key: [run_a, run_b, name]
    columns:
      - {name: run_a, data_type: string, description: '{{ doc("run_a") }}'}
      - {name: run_b, data_type: string, description: '{{ doc("run_b") }}'}
      - {name: name, data_type: string, description: '{{ doc("score_name") }}'}
      - {name: is_measure, data_type: boolean, description: '{{ doc("is_measure") }}'}
      - name: method
        data_type: string
        description: "The test: paired_t, mcnemar or sign by task, and welch, newcombe or permutation without tasks."
      - name: tasks
        data_type: bigint
        description: Tasks on which both runs have the score. NULL for runs without tasks.
      - name: mean_a
        data_type: double
        description: run_a's mean on those tasks.
      - name: mean_b
        data_type: double
        description: run_b's mean on those tasks.
      - name: difference
        data_type: double
        description: mean_a - mean_b.
      - {name: difference_low, data_type: double, description: '{{ doc("mean_low") }}'}
      - {name: difference_high, data_type: double, description: '{{ doc("mean_high") }}'}
      - name: p_value
        data_type: double
        description: The two-sided p-value.
      - name: p_value_holm
        data_type: double
        description: The p-value after Holm's correction for all of this pair's scores.
      - name: verdict
        data_type: string
        description: Whether run_a is higher or lower at the 5% level, or there is no detectable difference.
      - {name: caveat, data_type: string, description: '{{ doc("caveat") }}'}
