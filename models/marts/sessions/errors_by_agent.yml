models:
  - name: errors_by_agent
    description: >-
      Which agents do errors happen in? One row per run, agent and kind.
    config:
      unique_key: [run, agent, kind]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: agent, data_type: string, description: '{{ doc("agent") }}'}
      - {name: kind, data_type: string, description: '{{ doc("kind") }}'}
      - {name: errors, data_type: bigint, description: '{{ doc("errors") }}'}
      - {name: error_origins, data_type: bigint, description: '{{ doc("error_origins") }}'}
      - {name: sessions_with_error, data_type: bigint, description: '{{ doc("sessions_with_error") }}'}
