models:
  - name: success_rates
    description: >-
      How often does each run succeed? One row per run.
    config:
      unique_key: [run]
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
      - name: crashed
        data_type: bigint
        description: Sessions whose end_reason is crashed, with or without a verdict.
      - name: sessions_counted
        data_type: bigint
        description: Sessions with a verdict, and those that crashed or hit a limit before they had one.
      - name: success_rate_over_all_sessions
        data_type: double
        description: The success rate with those unjudged sessions as failures. Rank by this. Sessions lost to the infrastructure stay out.
      - name: success_rate_over_all_sessions_low
        data_type: double
        description: The lower end of its 95% interval.
      - name: success_rate_over_all_sessions_high
        data_type: double
        description: The upper end of its 95% interval.
      - name: coverage
        data_type: double
        description: The share of the sessions that have a verdict.
      - name: task_coverage
        data_type: double
        description: The tasks with a verdict here, as a share of those that any run of the dataset has a session for.
      - name: unfair_sessions
        data_type: bigint
        description: Counted sessions that were never fairly run or graded. run_audit says why.
      - name: fair_success_rate
        data_type: double
        description: success_rate_over_all_sessions without those.
      - name: fair_success_rate_low
        data_type: double
        description: '{{ doc("interval_low") }}'
      - name: fair_success_rate_high
        data_type: double
        description: '{{ doc("interval_high") }}'
