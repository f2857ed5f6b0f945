unit_tests:
  - name: an_error_originates_in_the_deepest_span
    model: int_spans__ancestry
    overrides: {macros: {is_incremental: false}}
    given:
      - {input: "ref('int_sessions__status')", rows: []}
      - input: ref('int_spans__arranged')
        rows:
          - {session_id: s, position: 1, last_position: 2, kind: LLM, is_error: true, tokens: 9}
          - {session_id: s, position: 2, last_position: 2, kind: LLM, is_error: true, tokens: 9}
          - {session_id: s, position: 3, last_position: 4, kind: LLM, is_error: true, tokens: 9}
          - {session_id: s, position: 4, last_position: 4, kind: TOOL, is_error: false, tokens: 9}
      - {input: "ref('int_spans__retries')", rows: []}
    expect:
      rows:
        - {position: 1, has_erring_descendant: true}
