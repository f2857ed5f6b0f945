models:
  - name: fct_alignments
    description: >-
      Which steps of each session matched its variant, and which did not? One row per session_id
      and step_number.
    config:
      unique_key: [session_id, step_number]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - name: step_number
        data_type: bigint
        description: The row's place in the diff, from 1.
      - name: status
        data_type: string
        description: matched, out_of_order, missing or extra.
      - {name: step, data_type: string, description: '{{ doc("step") }}'}
      - name: expected_step
        data_type: string
        description: The variant's step; NULL for an extra call.
      - name: actual_step
        data_type: string
        description: The path's step; NULL for a missing one.
      - name: reference_position
        data_type: bigint
        description: The step's place in the variant, from 1.
      - name: path_position
        data_type: bigint
        description: The step's place in the path, from 1.
      - name: span_id
        data_type: string
        description: The span of the path's step; NULL for a missing one.
      - name: called_anywhere
        data_type: boolean
        description: Whether any call fits the expected step, even one that another step took.
