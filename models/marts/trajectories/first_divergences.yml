models:
  - name: first_divergences
    description: >-
      Where do sessions first leave the reference? One row per run, after_step,
      expected_step and actual_step.
    config:
      unique_key: [run, after_step, expected_step, actual_step]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - name: after_step
        data_type: string
        description: The last step that matched, or (start).
      - name: expected_step
        data_type: string
        description: The step that the variant has next, or (end).
      - name: actual_step
        data_type: string
        description: The step that the sessions took instead, or (end).
      - name: sessions
        data_type: bigint
        description: Sessions that first diverge here.
      - name: share_of_diverging
        data_type: double
        description: Their share of the run's sessions that diverge at all.
      - name: avg_steps_before
        data_type: double
        description: The mean number of steps that matched first.
      - {name: example_session_id, data_type: string, description: '{{ doc("example_session_id") }}'}
