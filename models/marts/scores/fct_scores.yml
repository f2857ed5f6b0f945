models:
  - name: fct_scores
    description: >-
      Which scores were given to each session or answer? One row per subject_id and
      score_number.
    config:
      unique_key: [subject_id, score_number]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: subject_id, data_type: string, description: '{{ doc("subject_id") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: trial, data_type: bigint, description: '{{ doc("trial") }}'}
      - name: score_number
        data_type: bigint
        description: The score's place among the subject's, from 1.
      - name: name
        data_type: string
        description: The scorer, the part of a reward, or the kind of check.
      - name: value
        data_type: double
        description: The score as a number. A label that means pass or fail gives 1 or 0.
      - name: label
        data_type: string
        description: The score as a word, where the source gives one.
      - name: explanation
        data_type: string
        description: The reason that the scorer gave.
      - name: criterion
        data_type: string
        description: What was checked, where one name stands for several checks.
      - name: source
        data_type: string
        description: "Where the score is from: a tool, a model of yours, file for a file of scores, or row for a field of an answer or a chat."
      - name: span_id
        data_type: string
        description: The span that was scored, where it isn't the whole session.
