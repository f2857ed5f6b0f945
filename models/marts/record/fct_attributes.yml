models:
  - name: fct_attributes
    description: >-
      What metadata does each session or answer have? One row per subject_id and name.
    config:
      unique_key: [subject_id, name]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: subject_id, data_type: string, description: '{{ doc("subject_id") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: trial, data_type: bigint, description: '{{ doc("trial") }}'}
      - name: name
        data_type: string
        description: The key as the source spells it, with dots for nesting.
      - name: value
        data_type: string
        description: The value as text. It is the subject's own, or else that of its task or its run.
