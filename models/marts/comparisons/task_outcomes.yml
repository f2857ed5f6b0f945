models:
  - name: task_outcomes
    description: >-
      How did each run do on each task, and which are flaky? One row per run, dataset and task_id.
    config:
      unique_key: [run, dataset, task_id]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: basis, data_type: string, description: '{{ doc("basis") }}'}
      - name: trials
        data_type: bigint
        description: Trials that have a verdict.
      - name: successes
        data_type: bigint
        description: Trials that were right.
      - name: is_flaky
        data_type: boolean
        description: Whether some trials were right and some wrong.
      - {name: other_runs, data_type: bigint, description: '{{ doc("other_runs") }}'}
      - {name: other_runs_solving, data_type: bigint, description: '{{ doc("other_runs_solving") }}'}
      - {name: other_runs_unfair, data_type: bigint, description: '{{ doc("other_runs_unfair") }}'}
