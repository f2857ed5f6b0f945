models:
  - name: dim_runs
    description: >-
      Which runs are there? One row per run.
    config:
      unique_key: [run]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: started_at, data_type: timestamp, description: '{{ doc("started_at") }}'}
      - name: answers
        data_type: bigint
        description: Counted answers in the run.
      - {name: sessions, data_type: bigint, description: '{{ doc("sessions") }}'}
      - name: source
        data_type: string
        description: The file or folder that the run came from.
