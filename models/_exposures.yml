exposures:
  - name: exports
    type: analysis
    description: The report files that `tracemart export` writes.
    owner: {name: tracemart}
    depends_on:
      - ref('answer_accuracy')
      - ref('errors_by_agent')
      - ref('errors_by_kind')
      - ref('errors_by_location')
      - ref('errors_by_type')
      - ref('fct_answers')
      - ref('fct_sessions')
      - ref('path_diversity')
      - ref('retry_stats')
      - ref('success_rates')
      - ref('trajectory_metrics')
