unit_tests:
  - name: a_rate_without_a_denominator_is_null
    model: int_runs__success_rates
    given:
      - input: ref('int_sessions')
        rows:
          - {run: judged, session_id: a, is_success: true, counted_success: true, has_trace: true}
          - {run: judged, session_id: b, is_success: false, has_trace: false}
          - {run: unjudged, session_id: c, is_success: null, has_trace: true}
    expect:
      rows:
        - {run: judged, sessions_scored: 2, success_rate: 0.5}
        - {run: unjudged, sessions_scored: 0, success_rate: null}
