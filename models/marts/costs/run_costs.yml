models:
  - name: run_costs
    description: >-
      What does each run cost in tokens, time and money, per session and in all? One row per run.
      In a run that has only answers, each answer stands for a session.
    config:
      unique_key: [run]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: sessions, data_type: bigint, description: '{{ doc("sessions") }}'}
      - name: sessions_with_tokens
        data_type: bigint
        description: Sessions that have token counts.
      - name: sessions_timed
        data_type: bigint
        description: Sessions that have a duration.
      - name: sessions_with_cost
        data_type: bigint
        description: Sessions that have a cost.
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - {name: input_tokens, data_type: bigint, description: '{{ doc("input_tokens") }}'}
      - {name: output_tokens, data_type: bigint, description: '{{ doc("output_tokens") }}'}
      - {name: total_tokens, data_type: bigint, description: '{{ doc("total_tokens") }}'}
      - name: tokens_p50
        data_type: double
        description: The median of tokens.
      - {name: duration_p50_ms, data_type: double, description: '{{ doc("duration_p50_ms") }}'}
      - {name: tokens_p95, data_type: double, description: '{{ doc("tokens_p95") }}'}
      - {name: duration_p95_ms, data_type: double, description: '{{ doc("duration_p95_ms") }}'}
      - {name: tokens_p99, data_type: double, description: '{{ doc("tokens_p99") }}'}
      - {name: duration_p99_ms, data_type: double, description: '{{ doc("duration_p99_ms") }}'}
      - name: duration_ms
        data_type: double
        description: The sessions' durations added up, in milliseconds.
      - {name: llm_ms, data_type: double, description: '{{ doc("llm_ms") }}'}
      - {name: tool_ms, data_type: double, description: '{{ doc("tool_ms") }}'}
      - {name: other_ms, data_type: double, description: '{{ doc("other_ms") }}'}
      - {name: unpriced_calls, data_type: bigint, description: '{{ doc("unpriced_calls") }}'}
      - {name: cost_usd, data_type: double, description: '{{ doc("cost_usd") }}'}
      - name: tokens_per_success
        data_type: double
        description: Tokens of the counted sessions whose usage is whole / the successes among them.
      - name: cost_per_success_usd
        data_type: double
        description: Cost of the counted sessions whose usage is whole / the successes among them.
      - name: retry_token_share
        data_type: double
        description: The share of tokens spent in retries.
      - name: retry_cost_share
        data_type: double
        description: The share of cost spent in retries.
      - name: retry_time_share
        data_type: double
        description: The share of time spent in retries, in the sessions whose calls are timed.
      - name: failed_token_share
        data_type: double
        description: The share of tokens spent in failed sessions.
      - name: failed_cost_share
        data_type: double
        description: The share of cost spent in failed sessions.
      - name: failed_time_share
        data_type: double
        description: The share of time spent in failed sessions.
      - {name: estimated_calls, data_type: bigint, description: '{{ doc("estimated_calls") }}'}
      - {name: malformed_replies, data_type: bigint, description: '{{ doc("malformed_replies") }}'}
      - {name: malformed_cost_usd, data_type: double, description: '{{ doc("malformed_cost_usd") }}'}
