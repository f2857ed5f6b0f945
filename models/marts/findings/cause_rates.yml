models:
  - name: cause_rates
    description: >-
      Why did a run fail, and how far can each cause be believed? One row per run and cause.
    config:
      unique_key: [run, cause]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: cause, data_type: string, description: '{{ doc("counted_cause") }}'}
      - {name: failed_sessions, data_type: bigint, description: '{{ doc("failed_sessions") }}'}
      - name: successful_sessions
        data_type: bigint
        description: '{{ doc("successful_sessions") }}'
      - {name: unjudged_sessions, data_type: bigint, description: '{{ doc("unjudged_sessions") }}'}
      - {name: first_in_failures, data_type: bigint, description: '{{ doc("first_in_failures") }}'}
      - {name: handovers, data_type: bigint, description: '{{ doc("handovers") }}'}
      - name: failures_without_peer
        data_type: bigint
        description: '{{ doc("failures_without_peer") }}'
      - name: example_session_id
        data_type: string
        description: '{{ doc("example_session_id") }}'
      - {name: failures, data_type: bigint, description: '{{ doc("run_failures") }}'}
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - {name: share_of_failures, data_type: double, description: '{{ doc("share_of_failures") }}'}
      - name: share_of_successes
        data_type: double
        description: '{{ doc("share_of_successes") }}'
      - {name: missed_by_one_test, data_type: bigint, description: '{{ doc("missed_by_one_test") }}'}
