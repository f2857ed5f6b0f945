models:
  - name: path_diversity
    description: >-
      How varied are the paths that each run takes? One row per run.
    config:
      unique_key: [run]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: sessions, data_type: bigint, description: '{{ doc("sessions") }}'}
      - {name: sessions_with_trace, data_type: bigint, description: '{{ doc("sessions_with_trace") }}'}
      - name: unique_paths
        data_type: bigint
        description: Distinct paths in the whole run.
      - name: is_within_tasks
        data_type: boolean
        description: Whether the ratio and the two path entropies are means over tasks that have several trials.
      - name: unique_path_ratio
        data_type: double
        description: Distinct paths / sessions with a trace.
      - name: path_entropy
        data_type: double
        description: The entropy of the paths, in bits.
      - name: normalized_path_entropy
        data_type: double
        description: path_entropy / log2 of the number of paths; NULL for one path.
      - name: is_saturated
        data_type: boolean
        description: Whether every path is distinct, so that the ratio and entropy measure only their number.
      - name: next_step_entropy
        data_type: double
        description: The entropy of the next step given the current one, in bits. It does not saturate.
