models:
  - name: fct_loops
    description: >-
      Where did an agent go round in circles? One row per session_id and span_id.
    config:
      unique_key: [session_id, span_id]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - name: span_id
        data_type: string
        description: The loop's first call.
      - {name: agent, data_type: string, description: '{{ doc("agent") }}'}
      - {name: name, data_type: string, description: '{{ doc("name") }}'}
      - {name: arguments, data_type: string, description: '{{ doc("arguments") }}'}
      - name: loop_basis
        data_type: string
        description: same_arguments, or streak where the trace has no arguments.
      - name: calls
        data_type: bigint
        description: Calls in the loop, retries aside.
      - name: duration_ms
        data_type: double
        description: The calls' durations added up, in milliseconds.
      - {name: program, data_type: string, description: '{{ doc("program") }}'}
