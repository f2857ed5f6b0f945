models:
  - name: comparison_inputs
    description: >-
      What do comparisons of runs, and their caveats, go by? One row per run, basis, dataset and
      task_id. Unlike task_outcomes, it has a run's verdicts on both its answers and its sessions.
    config:
      unique_key: [run, basis, dataset, task_id]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: basis, data_type: string, description: '{{ doc("basis") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - name: trials
        data_type: bigint
        description: Trials that have a verdict.
      - name: successes
        data_type: bigint
        description: Trials that were right.
      - name: question_digest
        data_type: string
        description: A digest of the question as this run has it.
      - name: goal_digest
        data_type: string
        description: A digest of the truth, or of the expected actions, as this run has them.
      - name: is_doubtful
        data_type: boolean
        description: Whether the log's task ids contradict its own list of tasks.
      - name: user_model
        data_type: string
        description: The models that simulated the user in the whole run.
      - name: unplaced_crashes
        data_type: bigint
        description: Sessions of the whole run that failed before naming a task.
      - name: fair_trials
        data_type: bigint
        description: Trials that were fairly run and graded.
      - name: fair_successes
        data_type: bigint
        description: Those of them that were right.
