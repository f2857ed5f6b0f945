models:
  - name: common_deviations
    description: >-
      How do runs most often leave the reference, and do those sessions fail more? One row per
      run, status and step.
    config:
      unique_key: [run, status, step]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - name: status
        data_type: string
        description: out_of_order, missing or extra.
      - {name: step, data_type: string, description: '{{ doc("step") }}'}
      - name: occurrences
        data_type: bigint
        description: How often the deviation happens, repeats in a session included.
      - name: sessions_with
        data_type: bigint
        description: Sessions that have the deviation.
      - name: judged_with
        data_type: bigint
        description: Those of them that have a verdict.
      - name: successes_with
        data_type: bigint
        description: Those of them that succeeded.
      - name: sessions_scored
        data_type: bigint
        description: Sessions that have a trace and a reference.
      - name: judged_without
        data_type: bigint
        description: Sessions without the deviation that have a verdict.
      - name: successes_without
        data_type: bigint
        description: Sessions without the deviation that succeeded.
      - name: share_of_sessions
        data_type: double
        description: sessions_with / sessions_scored.
      - name: success_rate_with
        data_type: double
        description: successes_with / judged_with.
      - name: success_rate_without
        data_type: double
        description: successes_without / judged_without.
      - {name: success_rate_with_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: success_rate_with_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - {name: success_rate_without_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: success_rate_without_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: deviation_rank
        data_type: bigint
        description: 1 for the deviation that most of the run's sessions have.
