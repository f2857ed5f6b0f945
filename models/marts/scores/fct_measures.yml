models:
  - name: fct_measures
    description: >-
      What one number does each session or answer have for each score and measure? One row per
      subject_id and name.
    config:
      unique_key: [subject_id, name]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: benchmark, data_type: string, description: '{{ doc("benchmark") }}'}
      - {name: subject_id, data_type: string, description: '{{ doc("subject_id") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: trial, data_type: bigint, description: '{{ doc("trial") }}'}
      - {name: name, data_type: string, description: '{{ doc("score_name") }}'}
      - name: value
        data_type: double
        description: The mean of the subject's scores of this name, or else of its spans' scores.
      - {name: is_measure, data_type: boolean, description: '{{ doc("is_measure") }}'}
