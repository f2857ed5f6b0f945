models:
  - name: run_history
    description: >-
      What did each run score in earlier builds? One row per run and entry.
    config:
      unique_key: [run, entry]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - name: entry
        data_type: bigint
        description: The entry's place in the run's history, from 1.
      - name: recorded_at
        data_type: timestamp
        description: When the build that first saw these results ran, in UTC.
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - name: results_fingerprint
        data_type: string
        description: A digest of the run's answers and sessions.
      - name: truth_fingerprint
        data_type: string
        description: A digest of the dataset's task ids and truths.
      - {name: scored, data_type: bigint, description: '{{ doc("scored") }}'}
      - {name: correct, data_type: bigint, description: '{{ doc("correct") }}'}
      - {name: accuracy, data_type: double, description: '{{ doc("accuracy") }}'}
      - {name: coverage, data_type: double, description: '{{ doc("coverage") }}'}
      - {name: accuracy_over_all_tasks, data_type: double, description: '{{ doc("accuracy_over_all_tasks") }}'}
      - {name: sessions_scored, data_type: bigint, description: '{{ doc("sessions_scored") }}'}
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - {name: success_rate, data_type: double, description: '{{ doc("success_rate") }}'}
      - name: is_current
        data_type: boolean
        description: Whether these are the run's figures today.
      - name: is_new
        data_type: boolean
        description: Whether this build added the entry.
