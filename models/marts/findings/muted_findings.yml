models:
  - name: muted_findings
    description: >-
      Which findings were left out, because the successes of other tasks show them too? One row
      per session_id and rank.
    config:
      unique_key: [session_id, rank]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: trial, data_type: bigint, description: '{{ doc("trial") }}'}
      - {name: rank, data_type: bigint, description: '{{ doc("finding_rank") }}'}
      - {name: cause, data_type: string, description: '{{ doc("cause") }}'}
      - {name: basis, data_type: string, description: '{{ doc("finding_basis") }}'}
      - {name: tool, data_type: string, description: '{{ doc("finding_tool") }}'}
      - {name: argument, data_type: string, description: '{{ doc("finding_argument") }}'}
      - {name: expected, data_type: string, description: '{{ doc("finding_expected") }}'}
      - {name: actual, data_type: string, description: '{{ doc("finding_actual") }}'}
      - {name: span_id, data_type: string, description: '{{ doc("finding_span_id") }}'}
      - {name: message_index, data_type: bigint, description: '{{ doc("finding_message_index") }}'}
      - {name: peer_session_id, data_type: string, description: '{{ doc("peer_session_id") }}'}
      - {name: handover_tool, data_type: string, description: '{{ doc("handover_tool") }}'}
