models:
  - name: failure_causes
    description: >-
      Which tools and arguments did a run fail on, and do its successes show the same? One row per
      run, cause, tool and argument.
    config:
      unique_key: [run, cause, tool, argument]
      meta: {may_be_null: [tool, argument]}
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: cause, data_type: string, description: '{{ doc("counted_cause") }}'}
      - {name: tool, data_type: string, description: '{{ doc("finding_tool") }}'}
      - {name: argument, data_type: string, description: '{{ doc("finding_argument") }}'}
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
