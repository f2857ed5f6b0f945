models:
  - name: retry_recovery
    description: >-
      How often does a retry succeed? One row per run, kind, name and retry_attempt.
    config:
      unique_key: [run, kind, name, retry_attempt]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: kind, data_type: string, description: '{{ doc("kind") }}'}
      - {name: name, data_type: string, description: '{{ doc("name") }}'}
      - {name: retry_attempt, data_type: bigint, description: '{{ doc("retry_attempt") }}'}
      - name: retries
        data_type: bigint
        description: Retries of this call at this attempt.
      - name: recoveries
        data_type: bigint
        description: Those that did not fail.
      - name: recovery_rate
        data_type: double
        description: recoveries / retries.
      - {name: recovery_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: recovery_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
