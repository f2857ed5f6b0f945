models:
  - name: fct_trial_flags
    description: >-
      Which trials did the audit flag, and on what evidence? One row per run, trial_id and flag.
    config:
      unique_key: [run, trial_id, flag]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: flag, data_type: string, description: '{{ doc("audit_flag") }}'}
      - name: trial_id
        data_type: string
        description: The id of the flagged session or answer, also of one that is left out.
      - name: session_id
        data_type: string
        description: The trial's session. For a copy or a replaced attempt, the session that counts instead.
      - name: name
        data_type: string
        description: The session's name, or the answer's task.
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: trial, data_type: bigint, description: '{{ doc("trial") }}'}
      - name: is_counted
        data_type: boolean
        description: False for a copy or a replaced attempt, which is in none of the run's figures.
      - name: is_in_rate
        data_type: boolean
        description: Whether the run's own rate counts the trial, as a success or as a failure.
      - name: is_unfair
        data_type: boolean
        description: Whether the fair rate leaves the trial out.
      - name: evidence
        data_type: string
        description: What the files show.
      - {name: path, data_type: string, description: '{{ doc("path") }}'}
      - {name: line, data_type: bigint, description: '{{ doc("line") }}'}
