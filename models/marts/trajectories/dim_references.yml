models:
  - name: dim_references
    description: >-
      Which reference trajectories are there? One row per reference_id.
    config:
      unique_key: [reference_id]
    columns:
      - name: reference_id
        data_type: string
        description: "The file, with the task after a #; or the dataset and task of a benchmark's expected actions."
      - {name: path, data_type: string, description: '{{ doc("path") }}'}
      - name: project
        data_type: string
        description: The project that the reference is limited to, if any.
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - name: task_id
        data_type: string
        description: The task that the reference is for, if it is for one.
      - name: extract_types
        data_type: "string[]"
        description: The span kinds that make up a path.
      - name: target_tools
        data_type: "string[]"
        description: The tools that single_tool_use looks for.
      - {name: retry_mode, data_type: string, description: '{{ doc("retry_mode") }}'}
      - name: steps_json
        data_type: string
        description: The reference in the structured form, after the dynamic layers.
