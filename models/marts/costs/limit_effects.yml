models:
  - name: limit_effects
    description: >-
      What would a limit on calls or on cost have lost and saved? One row per run, measure and cap.
    config:
      unique_key: [run, measure, cap]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - name: measure
        data_type: string
        description: >-
          What is limited: llm_calls or cost_usd.
      - name: cap
        data_type: double
        description: The most that a session may use.
      - name: sessions
        data_type: bigint
        description: The run's sessions for which the measure is known.
      - name: sessions_stopped
        data_type: bigint
        description: Those that used more than the cap.
      - name: successes
        data_type: bigint
        description: Of `sessions`, those that succeeded.
      - name: successes_lost
        data_type: bigint
        description: Successes that used more than the cap. NULL if no session has a verdict.
      - name: cost_usd
        data_type: double
        description: What `sessions` cost, as far as that is known.
      - name: cost_saved_usd
        data_type: double
        description: >-
          What the stopped sessions spent beyond the cap. NULL if that is unknown for any of them,
          as for calls where a log gives only a session's whole cost.
      - name: cost_saved_share
        data_type: double
        description: >-
          `cost_saved_usd` over `cost_usd`.
