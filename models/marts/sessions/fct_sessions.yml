models:
  - name: fct_sessions
    description: >-
      How did each session go? One row per session_id.
    data_tests:
      - is_key: {name: fct_sessions_key, arguments: {columns: [session_id]}}
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: session, data_type: string, description: '{{ doc("session") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: trial, data_type: bigint, description: '{{ doc("trial") }}'}
      - {name: is_success, data_type: boolean, description: '{{ doc("is_success") }}'}
      - name: success_basis
        data_type: string
        description: "What decided success: reports, reward, score, attribute or answer."
      - name: score
        data_type: double
        description: The reward or score that the log gave.
      - name: answer_is_correct
        data_type: boolean
        description: Whether the session's answer was correct.
      - name: report_count
        data_type: bigint
        description: Report files in the session's folder.
      - name: has_trace
        data_type: boolean
        description: Whether the session has any span. If not, its span figures are NULL.
      - name: span_count
        data_type: bigint
        description: Spans in the session.
      - name: llm_calls
        data_type: bigint
        description: LLM calls, less spans that only wrap one.
      - name: tool_calls
        data_type: bigint
        description: Tool calls, less spans that only repeat one.
      - name: error_count
        data_type: bigint
        description: Spans with an error.
      - name: error_origin_count
        data_type: bigint
        description: Errors with no erring descendant.
      - name: retry_count
        data_type: bigint
        description: Spans that are retries.
      - {name: max_retry_attempt, data_type: bigint, description: '{{ doc("max_retry_attempt") }}'}
      - {name: input_tokens, data_type: bigint, description: '{{ doc("input_tokens") }}'}
      - {name: output_tokens, data_type: bigint, description: '{{ doc("output_tokens") }}'}
      - {name: total_tokens, data_type: bigint, description: '{{ doc("total_tokens") }}'}
      - {name: unpriced_calls, data_type: bigint, description: '{{ doc("unpriced_calls") }}'}
      - {name: cost_usd, data_type: double, description: '{{ doc("cost_usd") }}'}
      - {name: started_at, data_type: timestamp, description: '{{ doc("started_at") }}'}
      - name: duration_ms
        data_type: double
        description: The session's length in milliseconds.
      - {name: llm_ms, data_type: double, description: '{{ doc("llm_ms") }}'}
      - {name: tool_ms, data_type: double, description: '{{ doc("tool_ms") }}'}
      - {name: other_ms, data_type: double, description: '{{ doc("other_ms") }}'}
      - name: retry_ms
        data_type: double
        description: Milliseconds during which a retry was running.
      - name: time_basis
        data_type: string
        description: "clock: from start and end times. durations: summed, so parallel calls can't be seen."
      - {name: path, data_type: string, description: '{{ doc("path") }}'}
      - {name: line, data_type: bigint, description: '{{ doc("line") }}'}
