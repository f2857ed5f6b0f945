unit_tests:
  - name: a_rate_without_a_denominator_is_null
    model: success_rates
    given:
      - input: ref('fct_sessions')
        rows:
          - {run: judged, session_id: a, is_success: true, has_trace: true}
          - {run: judged, session_id: b, is_success: false, has_trace: false}
          - {run: unjudged, session_id: c, is_success: null, has_trace: true}
    expect:
      rows:
        - {run: judged, sessions_scored: 2, success_rate: 0.5}
        - {run: unjudged, sessions_scored: 0, success_rate: null}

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
