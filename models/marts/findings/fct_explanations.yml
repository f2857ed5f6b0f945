models:
  - name: fct_explanations
    description: >-
      What is each session's first finding, and what was it compared with? One row per session_id.
    config:
      unique_key: [session_id]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: session, data_type: string, description: '{{ doc("session") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: trial, data_type: bigint, description: '{{ doc("trial") }}'}
      - name: counted_success
        data_type: boolean
        description: The verdict, or false for a session that crashed before one.
      - name: cause
        data_type: string
        description: That of its first finding, or unexplained for a failure that has none.
      - name: findings
        data_type: bigint
        description: Its rows in `fct_findings`.
      - name: muted_findings
        data_type: bigint
        description: Its rows in `muted_findings`.
      - name: compared_with
        data_type: string
        description: >-
          expected or peer. NULL if it has no trace, or no expected actions and no peer.
      - {name: peer_session_id, data_type: string, description: '{{ doc("peer_session_id") }}'}
      - name: failed_tests
        data_type: bigint
        description: Its rows in `fct_failed_tests`. NULL without a grader's results for each test.
      - {name: other_runs, data_type: bigint, description: '{{ doc("other_runs") }}'}
      - {name: other_runs_solving, data_type: bigint, description: '{{ doc("other_runs_solving") }}'}
      - {name: other_runs_unfair, data_type: bigint, description: '{{ doc("other_runs_unfair") }}'}
      - name: end_error
        data_type: string
        description: The text of the error that ended the session, where the log has it.
