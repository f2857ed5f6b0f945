models:
  - name: miss_reasons
    description: >-
      Why do answers miss? One row per run and miss_reason.
    config:
      unique_key: [run, miss_reason]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: miss_reason, data_type: string, description: '{{ doc("miss_reason") }}'}
      - name: misses
        data_type: bigint
        description: Counted answers that missed for this reason.
      - name: share_of_misses
        data_type: double
        description: Their share of the run's misses.
