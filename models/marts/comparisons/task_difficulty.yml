models:
  - name: task_difficulty
    description: >-
      Which tasks are hard, and which does no run solve? One row per dataset and task_id.
    config:
      unique_key: [dataset, task_id]
    columns:
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - name: runs
        data_type: bigint
        description: Runs that have a verdict on the task.
      - name: runs_solving
        data_type: bigint
        description: Runs that got it right at least once.
      - name: runs_flaky
        data_type: bigint
        description: Runs that got it both right and wrong.
      - name: trials
        data_type: bigint
        description: Trials that have a verdict.
      - name: successes
        data_type: bigint
        description: Trials that were right.
      - name: avg_success
        data_type: double
        description: The mean of the runs' rates on the task.
      - name: is_unsolved
        data_type: boolean
        description: Whether no run ever got it right.
