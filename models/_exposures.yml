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

  - name: report
    type: analysis
    description: The HTML, Markdown or LaTeX file that `tracemart report` writes.
    owner: {name: tracemart}
    depends_on:
      - ref('answer_accuracy')
      - ref('cause_rates')
      - ref('fct_findings')
      - ref('fct_messages')
      - ref('ingest_problems')
      - ref('input_files')
      - ref('run_comparisons')
      - ref('run_history')
      - ref('run_rankings')
      - ref('score_comparisons')
      - ref('score_summaries')
      - ref('slice_rates')
      - ref('source_totals')
      - ref('success_rates')
