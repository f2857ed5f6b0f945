models:
  - name: program_stats
    description: >-
      Which programs do agents run in their shell, and which fail? One row per run and program.
    config:
      unique_key: [run, program]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: program, data_type: string, description: '{{ doc("program") }}'}
      - name: calls
        data_type: bigint
        description: The commands that ran it.
      - name: failed_calls
        data_type: bigint
        description: Those that failed, as by an exit code other than 0.
      - name: retries
        data_type: bigint
        description: Those that repeated a failed command exactly.
      - name: sessions
        data_type: bigint
        description: The sessions that ran it.
      - name: duration_ms
        data_type: double
        description: The commands' durations added up, in milliseconds, where the log has them.
