models:
  - name: fct_spans
    description: >-
      What happened in each session, step by step? One row per session_id and span_id.
    config:
      unique_key: [session_id, span_id]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - name: span_id
        data_type: string
        description: The span's id, unique within its session.
      - name: parent_span_id
        data_type: string
        description: The parent; NULL for a root, and where the parent is missing.
      - name: position
        data_type: bigint
        description: The span's place in tree order, from 1.
      - name: depth
        data_type: bigint
        description: Ancestors of the span; 0 for a root.
      - name: descendant_count
        data_type: bigint
        description: Spans below this one. They hold the positions that follow its own.
      - {name: kind, data_type: string, description: '{{ doc("kind") }}'}
      - {name: name, data_type: string, description: '{{ doc("name") }}'}
      - name: raw_name
        data_type: string
        description: The name as the trace has it.
      - {name: agent, data_type: string, description: '{{ doc("agent") }}'}
      - {name: started_at, data_type: timestamp, description: '{{ doc("started_at") }}'}
      - name: duration_ms
        data_type: double
        description: The span's length in milliseconds.
      - name: is_error
        data_type: boolean
        description: Whether the span has an error, control flow aside. Of several spans for one call, only one has it.
      - name: is_error_origin
        data_type: boolean
        description: Whether it has an error and none of its descendants does.
      - {name: error_type, data_type: string, description: '{{ doc("error_type") }}'}
      - name: error_message
        data_type: string
        description: The error's text.
      - {name: error_location, data_type: string, description: '{{ doc("error_location") }}'}
      - name: is_failed
        data_type: boolean
        description: "Whether the call failed: is_error, here or on another span for the same call."
      - name: is_retry
        data_type: boolean
        description: Whether the span retries an earlier call.
      - {name: retry_attempt, data_type: bigint, description: '{{ doc("retry_attempt") }}'}
      - name: retry_basis
        data_type: string
        description: marked by the trace, or inferred from a failure before it.
      - name: retried_span_id
        data_type: string
        description: The attempt that this one repeats.
      - name: is_in_retry
        data_type: boolean
        description: Whether the span or an ancestor is a retry.
      - name: is_superseded
        data_type: boolean
        description: Whether the span or an ancestor was retried later.
      - name: repeats_parent
        data_type: boolean
        description: Whether this is a further span for the tool call of a span around it. Paths and call counts skip it.
      - name: wraps_llm
        data_type: boolean
        description: Whether another LLM span, below or beside this one, stands for its call. Any tokens left here are a total for several calls.
      - name: llm_model
        data_type: string
        description: The model that an LLM span called.
      - {name: input_tokens, data_type: bigint, description: '{{ doc("input_tokens") }}'}
      - {name: output_tokens, data_type: bigint, description: '{{ doc("output_tokens") }}'}
      - {name: total_tokens, data_type: bigint, description: '{{ doc("total_tokens") }}'}
      - name: cost_usd
        data_type: double
        description: The call's cost in dollars, from the trace, your prices or list prices, as cost_basis says.
      - {name: arguments, data_type: string, description: '{{ doc("arguments") }}'}
      - name: annotations
        data_type: string
        description: Text on the span's line that was not understood.
      - {name: line, data_type: bigint, description: '{{ doc("line") }}'}
      - {name: cached_input_tokens, data_type: bigint, description: '{{ doc("cached_input_tokens") }}'}
      - name: cache_write_tokens
        data_type: bigint
        description: Input tokens that were written to a cache.
      - {name: reasoning_tokens, data_type: bigint, description: '{{ doc("reasoning_tokens") }}'}
      - name: cost_basis
        data_type: string
        description: "Where cost_usd is from: stated by the trace; prices in the settings; or an estimate from list prices."
      - {name: program, data_type: string, description: '{{ doc("program") }}'}
      - name: input
        data_type: string
        description: What went into the span, where that is not in fct_messages or in arguments.
      - name: output
        data_type: string
        description: What came out of the span, where that is not in fct_messages.
      - name: call_count
        data_type: bigint
        description: The model calls that this one LLM span stands for; NULL unless they are several.
      - name: unpriced_reason
        data_type: string
        description: Why the span's tokens have no cost; NULL if they have one, or there are none.
      - name: is_malformed
        data_type: boolean
        description: Whether this is a model's reply that the harness rejected for its form.
      - name: exit_code
        data_type: bigint
        description: The code with which a tool's command exited. NULL unless the log gives it.
