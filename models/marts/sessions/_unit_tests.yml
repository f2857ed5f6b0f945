unit_tests:
  - name: only_sessions_with_a_trace_count_for_retries
    model: retry_stats
    given:
      - input: ref('fct_sessions')
        rows:
          - {run: r, session_id: a, has_trace: true, retry_count: 3, max_retry_attempt: 2}
          - {run: r, session_id: b, has_trace: true, retry_count: 0, max_retry_attempt: 0}
          - {run: r, session_id: c, has_trace: false}
    expect:
      rows:
        - {sessions: 3, retries: 3, max_retry_attempt: 2, retry_rate: 0.5}
