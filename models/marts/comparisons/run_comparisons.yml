models:
  - name: run_comparisons
    description: >-
      Is one run really better than another? One row per run_a and run_b.
    config:
      unique_key: [run_a, run_b]
    columns:
      - {name: run_a, data_type: string, description: '{{ doc("run_a") }}'}
      - {name: run_b, data_type: string, description: '{{ doc("run_b") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: basis, data_type: string, description: '{{ doc("basis") }}'}
      - name: method
        data_type: string
        description: "The test: mcnemar, paired_t, sign, or newcombe for runs without tasks."
      - name: tasks
        data_type: bigint
        description: Tasks that both runs have a verdict on.
      - name: only_a
        data_type: bigint
        description: Tasks on which run_a did better.
      - name: only_b
        data_type: bigint
        description: Tasks on which run_b did better.
      - name: rate_a
        data_type: double
        description: run_a's rate on the shared tasks.
      - name: rate_b
        data_type: double
        description: run_b's rate on the shared tasks.
      - name: difference
        data_type: double
        description: rate_a - rate_b.
      - name: difference_low
        data_type: double
        description: The lower end of the difference's 95% interval.
      - name: difference_high
        data_type: double
        description: The upper end of the difference's 95% interval.
      - name: p_value
        data_type: double
        description: The two-sided p-value.
      - name: p_value_holm
        data_type: double
        description: The p-value after Holm's correction for all the dataset's pairs.
      - name: verdict
        data_type: string
        description: Whether run_a is better or worse at the 5% level, or there is no detectable difference.
      - name: verdict_holm
        data_type: string
        description: The verdict by p_value_holm.
      - name: smallest_detectable
        data_type: double
        description: The smallest difference that would be significant with these tasks; NULL if none would.
      - {name: caveat, data_type: string, description: '{{ doc("caveat") }}'}
