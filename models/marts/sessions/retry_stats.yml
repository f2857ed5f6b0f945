models:
  - name: retry_stats
    description: >-
      How often does each run retry, and fail? One row per run.
    config:
      unique_key: [run]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: sessions, data_type: bigint, description: '{{ doc("sessions") }}'}
      - {name: sessions_with_trace, data_type: bigint, description: '{{ doc("sessions_with_trace") }}'}
      - name: sessions_with_retry
        data_type: bigint
        description: Sessions with at least one retry.
      - name: retries
        data_type: bigint
        description: Spans that are retries.
      - {name: max_retry_attempt, data_type: bigint, description: '{{ doc("max_retry_attempt") }}'}
      - {name: sessions_with_error, data_type: bigint, description: '{{ doc("sessions_with_error") }}'}
      - {name: errors, data_type: bigint, description: '{{ doc("errors") }}'}
      - {name: error_origins, data_type: bigint, description: '{{ doc("error_origins") }}'}
      - name: retry_rate
        data_type: double
        description: The share of the traced sessions that have a retry, each task weighing the same.
      - {name: retry_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: retry_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: error_rate
        data_type: double
        description: The share of the traced sessions that have an error, each task weighing the same.
      - {name: error_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: error_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
