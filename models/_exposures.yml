exposures:
  - name: exports
    type: analysis
    description: The report files and transcripts that `tracemart export` writes.
    owner: {name: tracemart}
    depends_on:
      - ref('answer_accuracy')
      - ref('errors_by_agent')
      - ref('errors_by_kind')
      - ref('errors_by_location')
      - ref('errors_by_type')
      - ref('fct_answers')
      - ref('fct_explanations')
      - ref('fct_findings')
      - ref('fct_messages')
      - ref('fct_sessions')
      - ref('fct_spans')
      - ref('path_diversity')
      - ref('retry_recovery')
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
      - ref('dim_references')
      - ref('dim_runs')
      - ref('fct_findings')
      - ref('fct_messages')
      - ref('fct_trajectory_scores')
      - ref('fct_trial_flags')
      - ref('ingest_problems')
      - ref('input_files')
      - ref('limit_effects')
      - ref('pass_rates')
      - ref('path_diversity')
      - ref('retry_stats')
      - ref('run_audit')
      - ref('run_comparisons')
      - ref('run_costs')
      - ref('run_history')
      - ref('run_rankings')
      - ref('score_comparisons')
      - ref('score_summaries')
      - ref('slice_rates')
      - ref('source_totals')
      - ref('success_rates')
      - ref('trajectory_metrics')

  - name: dashboard
    type: dashboard
    description: The pages that `tracemart dashboard` shows.
    owner: {name: tracemart}
    depends_on:
      - ref('accuracy_by_level')
      - ref('accuracy_by_tool')
      - ref('answer_accuracy')
      - ref('call_costs')
      - ref('cause_rates')
      - ref('common_deviations')
      - ref('dim_references')
      - ref('dim_runs')
      - ref('dim_tasks')
      - ref('errors_by_agent')
      - ref('errors_by_kind')
      - ref('errors_by_location')
      - ref('errors_by_type')
      - ref('failure_causes')
      - ref('fct_alignments')
      - ref('fct_answers')
      - ref('fct_explanations')
      - ref('fct_findings')
      - ref('fct_loops')
      - ref('fct_measures')
      - ref('fct_messages')
      - ref('fct_scores')
      - ref('fct_sessions')
      - ref('fct_slices')
      - ref('fct_spans')
      - ref('fct_trajectory_scores')
      - ref('flipped_tasks')
      - ref('ingest_problems')
      - ref('input_files')
      - ref('miss_reasons')
      - ref('muted_findings')
      - ref('pass_rates')
      - ref('path_diversity')
      - ref('path_moves')
      - ref('results_over_time')
      - ref('retry_recovery')
      - ref('retry_stats')
      - ref('run_comparisons')
      - ref('run_costs')
      - ref('run_rankings')
      - ref('score_comparisons')
      - ref('score_summaries')
      - ref('slice_rates')
      - ref('success_rates')
      - ref('task_outcomes')
      - ref('trajectory_metrics')

  - name: phoenix
    type: application
    description: The traces, evaluations and experiments that `tracemart phoenix push` sends.
    owner: {name: tracemart}
    depends_on:
      - ref('answer_accuracy')
      - ref('dim_runs')
      - ref('dim_tasks')
      - ref('fct_answers')
      - ref('fct_explanations')
      - ref('fct_findings')
      - ref('fct_messages')
      - ref('fct_sessions')
      - ref('fct_spans')
      - ref('fct_trajectory_scores')
      - ref('input_files')
      - ref('success_rates')
