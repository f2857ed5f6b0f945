models:
  - name: scoring_inputs
    description: >-
      What does a scorer of your own need to judge each session or answer? One row per subject_id.
    config:
      unique_key: [subject_id]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: benchmark, data_type: string, description: '{{ doc("benchmark") }}'}
      - {name: subject_id, data_type: string, description: '{{ doc("subject_id") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: trial, data_type: bigint, description: '{{ doc("trial") }}'}
      - {name: question, data_type: string, description: '{{ doc("question") }}'}
      - name: predicted_answer
        data_type: string
        description: The answer that was given.
      - {name: actual_answer, data_type: string, description: '{{ doc("actual_answer") }}'}
      - name: exact_match
        data_type: boolean
        description: As in fct_answers.
      - name: similarity_score
        data_type: double
        description: As in fct_answers.
      - name: contains_answer
        data_type: boolean
        description: As in fct_answers.
      - name: gaia_correct
        data_type: boolean
        description: As in fct_answers.
      - name: logged_verdict
        data_type: boolean
        description: The verdict in the session's own files.
