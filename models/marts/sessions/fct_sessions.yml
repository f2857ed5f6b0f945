models:
  - name: fct_sessions
    description: >-
      How did each session go? One row per session_id.
    config:
      unique_key: [session_id]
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
        description: "What decided success: reports, reward, score, attribute, harness or answer."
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
        description: Milliseconds during which a retry was running. NULL if the calls are not timed.
      - name: time_basis
        data_type: string
        description: "clock: from start and end times. durations: summed, so parallel calls can't be seen."
      - {name: path, data_type: string, description: '{{ doc("path") }}'}
      - {name: line, data_type: bigint, description: '{{ doc("line") }}'}
      - name: end_reason
        data_type: string
        description: completed, step_limit, budget_limit, crashed or infrastructure. NULL where the source doesn't show it.
      - name: end_detail
        data_type: string
        description: The source's own word for the ending, or the type of the error that ended the session.
      - {name: cached_input_tokens, data_type: bigint, description: '{{ doc("cached_input_tokens") }}'}
      - {name: reasoning_tokens, data_type: bigint, description: '{{ doc("reasoning_tokens") }}'}
      - name: counted_success
        data_type: boolean
        description: is_success, or false for a session that crashed or hit a limit before it was judged. Rankings, comparisons and checks go by this.
      - {name: estimated_calls, data_type: bigint, description: '{{ doc("estimated_calls") }}'}
      - name: unfair_flag
        data_type: string
        description: Why the fair rate leaves the session out, as a flag of run_audit. NULL for a fair trial.
      - name: lacks_some_tokens
        data_type: boolean
        description: Whether a model call that worked has no tokens, so that total_tokens is at most a part.
      - name: lacks_some_cost
        data_type: boolean
        description: Whether such a call has no cost either, so that cost_usd is at most a part.
      - {name: malformed_replies, data_type: bigint, description: '{{ doc("malformed_replies") }}'}
      - {name: malformed_cost_usd, data_type: double, description: '{{ doc("malformed_cost_usd") }}'}
