models:
  - name: variant_choices
    description: >-
      Which variants of the reference does each run choose? One row per run, reference_id and
      variant_id.
    config:
      unique_key: [run, reference_id, variant_id]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: reference_id, data_type: string, description: '{{ doc("reference_id") }}'}
      - name: variant_id
        data_type: string
        description: A digest of the variant's steps.
      - {name: variant, data_type: "string[]", description: '{{ doc("variant") }}'}
      - {name: reference_length, data_type: bigint, description: '{{ doc("reference_length") }}'}
      - name: sessions
        data_type: bigint
        description: Sessions scored against this variant.
      - name: share_of_sessions
        data_type: double
        description: Their share of the run's sessions with this reference.
      - name: exact_matches
        data_type: bigint
        description: Those that follow it exactly.
      - {name: example_session_id, data_type: string, description: '{{ doc("example_session_id") }}'}
