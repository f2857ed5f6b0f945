models:
  - name: errors_by_location
    description: >-
      Where in the tree do errors happen? One row per run, error_location, kind and name.
    config:
      unique_key: [run, error_location, kind, name]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: error_location, data_type: string, description: '{{ doc("error_location") }}'}
      - {name: kind, data_type: string, description: '{{ doc("kind") }}'}
      - {name: name, data_type: string, description: '{{ doc("name") }}'}
      - {name: errors, data_type: bigint, description: '{{ doc("errors") }}'}
      - {name: error_origins, data_type: bigint, description: '{{ doc("error_origins") }}'}
      - {name: sessions_with_error, data_type: bigint, description: '{{ doc("sessions_with_error") }}'}
