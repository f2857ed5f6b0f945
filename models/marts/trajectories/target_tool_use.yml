models:
  - name: target_tool_use
    description: >-
      Does each target tool get called, and does it work? One row per run and tool.
    config:
      unique_key: [run, tool]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - name: tool
        data_type: string
        description: One of the reference's target tools.
      - name: sessions_scored
        data_type: bigint
        description: Sessions that have a trace and a reference.
      - name: sessions_calling
        data_type: bigint
        description: Sessions that called it.
      - name: sessions_succeeding
        data_type: bigint
        description: Sessions in which a call of it did not fail.
      - name: use_rate
        data_type: double
        description: The share of the scored sessions that called it, each task weighing the same.
      - {name: use_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: use_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
