models:
  - name: success_rates
    description: >-
      How often does each run succeed? One row per run.
    data_tests:
      - is_key: {name: success_rates_key, arguments: {columns: [run]}}
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: sessions, data_type: bigint, description: '{{ doc("sessions") }}'}
      - name: sessions_without_trace
        data_type: bigint
        description: Sessions with no span, as crashed ones have.
      - {name: sessions_scored, data_type: bigint, description: '{{ doc("sessions_scored") }}'}
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - name: success_basis
        data_type: string
        description: What decided success in the run's sessions.
      - {name: success_rate, data_type: double, description: '{{ doc("success_rate") }}'}
      - {name: success_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: success_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
