models:
  - name: call_costs
    description: >-
      Which models, agents and tools are slow or costly? One row per run, dimension and name.
    config:
      unique_key: [run, dimension, name]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - name: dimension
        data_type: string
        description: llm, agent or tool. They overlap, so add up within one only.
      - name: name
        data_type: string
        description: The LLM's model, the agent or the tool.
      - name: calls
        data_type: bigint
        description: Its calls, each counted once.
      - name: failed_calls
        data_type: bigint
        description: Those that failed.
      - name: calls_timed
        data_type: bigint
        description: Those that have a duration of their own.
      - {name: duration_p50_ms, data_type: double, description: '{{ doc("duration_p50_ms") }}'}
      - name: tokens_p50
        data_type: double
        description: The median of tokens a call; for an agent, of its LLM calls. Totals for several calls are left out.
      - {name: duration_p95_ms, data_type: double, description: '{{ doc("duration_p95_ms") }}'}
      - {name: tokens_p95, data_type: double, description: '{{ doc("tokens_p95") }}'}
      - {name: duration_p99_ms, data_type: double, description: '{{ doc("duration_p99_ms") }}'}
      - {name: tokens_p99, data_type: double, description: '{{ doc("tokens_p99") }}'}
      - {name: total_tokens, data_type: bigint, description: '{{ doc("total_tokens") }}'}
      - {name: cost_usd, data_type: double, description: '{{ doc("cost_usd") }}'}
