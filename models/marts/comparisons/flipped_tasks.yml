models:
  - name: flipped_tasks
    description: >-
      On which tasks do two runs differ? One row per run_a, run_b and task_id.
    config:
      unique_key: [run_a, run_b, task_id]
    columns:
      - {name: run_a, data_type: string, description: '{{ doc("run_a") }}'}
      - {name: run_b, data_type: string, description: '{{ doc("run_b") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - name: winner
        data_type: string
        description: The run that did better on the task.
      - name: successes_a
        data_type: bigint
        description: Trials that run_a got right.
      - name: trials_a
        data_type: bigint
        description: Trials that run_a made.
      - name: successes_b
        data_type: bigint
        description: Trials that run_b got right.
      - name: trials_b
        data_type: bigint
        description: Trials that run_b made.
      - {name: caveat, data_type: string, description: '{{ doc("caveat") }}'}
