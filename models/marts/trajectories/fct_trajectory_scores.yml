models:
  - name: fct_trajectory_scores
    description: >-
      How close did each session stay to its reference? One row per session_id.
    config:
      unique_key: [session_id]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: session, data_type: string, description: '{{ doc("session") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: is_success, data_type: boolean, description: '{{ doc("is_success") }}'}
      - {name: reference_id, data_type: string, description: '{{ doc("reference_id") }}'}
      - {name: retry_mode, data_type: string, description: '{{ doc("retry_mode") }}'}
      - name: steps
        data_type: "string[]"
        description: The session's path.
      - {name: variant, data_type: "string[]", description: '{{ doc("variant") }}'}
      - name: path_length
        data_type: bigint
        description: Steps in the path.
      - {name: reference_length, data_type: bigint, description: '{{ doc("reference_length") }}'}
      - name: matched_steps
        data_type: bigint
        description: The size of the largest one-to-one matching of path and variant.
      - name: exact_match
        data_type: boolean
        description: Whether the path is the variant, step for step.
      - name: in_order_match
        data_type: boolean
        description: Whether the path holds the variant's steps in order.
      - name: any_order_match
        data_type: boolean
        description: Whether the path holds all the variant's steps.
      - name: precision
        data_type: double
        description: matched_steps / path_length.
      - name: recall
        data_type: double
        description: matched_steps / reference_length.
      - name: f1
        data_type: double
        description: The harmonic mean of precision and recall.
      - name: single_tool_use
        data_type: double
        description: The share of the target tools that the session called; NULL with no targets.
