models:
  - name: run_audit
    description: >-
      Which of a run's trials are copies, were never fairly run, or have gaps? One row per run and
      flag that occurs.
    config:
      unique_key: [run, flag]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: flag, data_type: string, description: '{{ doc("audit_flag") }}'}
      - name: records
        data_type: bigint
        description: Trials with the flag, as sessions or answers. fct_trial_flags lists them.
      - name: example
        data_type: string
        description: The name of one of them.
      - name: explanation
        data_type: string
        description: What the flag means for the run's figures.
      - name: example_evidence
        data_type: string
        description: What the files show of the example.
      - name: left_out
        data_type: bigint
        description: Those of the records that are in none of the run's figures.
      - name: unfair
        data_type: bigint
        description: Those of the records that the fair rate leaves out.
      - name: unfair_in_rate
        data_type: bigint
        description: Those of the unfair ones that the run's own rate counts.
