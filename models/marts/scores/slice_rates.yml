models:
  - name: slice_rates
    description: >-
      How does each run do on each category, language, level or question type? One row per run,
      attribute and value.
    config:
      unique_key: [run, attribute, value]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: attribute, data_type: string, description: '{{ doc("slice_attribute") }}'}
      - name: value
        data_type: string
        description: The attribute's value.
      - name: tasks
        data_type: bigint
        description: Tasks in the slice that have a verdict. A session without a task counts as one.
      - name: trials
        data_type: bigint
        description: Sessions or answers in the slice that have a verdict.
      - name: successes
        data_type: bigint
        description: Those of them that succeeded.
      - name: rate
        data_type: double
        description: The mean of the tasks' own rates.
      - {name: rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: other_rate
        data_type: double
        description: The rate on the run's other tasks. NULL if it has none.
      - name: p_value
        data_type: double
        description: From Fisher's exact test of the slice against the run's other tasks.
      - name: p_value_holm
        data_type: double
        description: The p-value after Holm's correction for all of the run's slices.
