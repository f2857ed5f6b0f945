models:
  - name: fct_slices
    description: >-
      Which slices does each session or answer fall in? One row per subject_id, attribute and value.
    config:
      unique_key: [subject_id, attribute, value]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: benchmark, data_type: string, description: '{{ doc("benchmark") }}'}
      - {name: subject_id, data_type: string, description: '{{ doc("subject_id") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: trial, data_type: bigint, description: '{{ doc("trial") }}'}
      - {name: attribute, data_type: string, description: '{{ doc("slice_attribute") }}'}
      - name: value
        data_type: string
        description: The attribute's value. A task may be of several question types.
      - name: is_success
        data_type: boolean
        description: Its answer's verdict if the run's answers are scored, and else its session's counted_success.
