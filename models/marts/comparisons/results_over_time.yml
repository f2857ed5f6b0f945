models:
  - name: results_over_time
    description: >-
      How do accuracy and success move from day to day? One row per run and day.
      It is empty until a scored answer or a judged session has a time. Give each answer a
      started_at, such as 2025-01-31, or name the key that holds it in the setting keys.started_at.
      For the results of earlier builds, see run_history.
    config:
      unique_key: [run, day]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - name: day
        data_type: date
        description: The day, in UTC, on which the answers or sessions started.
      - {name: scored, data_type: bigint, description: '{{ doc("scored") }}'}
      - {name: correct, data_type: bigint, description: '{{ doc("correct") }}'}
      - name: sessions_scored
        data_type: bigint
        description: Sessions with a verdict, and those that crashed or hit a limit before they had one.
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - {name: accuracy, data_type: double, description: '{{ doc("accuracy") }}'}
      - {name: accuracy_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: accuracy_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: success_rate
        data_type: double
        description: The day's success_rate_over_all_sessions, in which a crash is a failure.
      - {name: success_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: success_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
