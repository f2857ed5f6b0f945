models:
  - name: errors_by_type
    description: >-
      Which types of error happen? One row per run and error_type.
    config:
      unique_key: [run, error_type]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: error_type, data_type: string, description: '{{ doc("error_type") }}'}
      - {name: errors, data_type: bigint, description: '{{ doc("errors") }}'}
      - {name: error_origins, data_type: bigint, description: '{{ doc("error_origins") }}'}
      - {name: sessions_with_error, data_type: bigint, description: '{{ doc("sessions_with_error") }}'}
