models:
  - name: dim_tasks
    description: >-
      Which tasks are there, and what are their right answers? One row per dataset and task_id.
    config:
      unique_key: [dataset, task_id]
    columns:
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: question, data_type: string, description: '{{ doc("question") }}'}
      - {name: level, data_type: string, description: '{{ doc("level") }}'}
      - {name: actual_answer, data_type: string, description: '{{ doc("actual_answer") }}'}
      - name: file_name
        data_type: string
        description: The task's attachment.
      - name: tools
        data_type: "string[]"
        description: The tools that the truth file says the task needs, in lower case.
      - name: is_required
        data_type: boolean
        description: Whether every run on the dataset is measured against this task.
      - {name: path, data_type: string, description: '{{ doc("path") }}'}
