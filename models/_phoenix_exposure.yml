exposures:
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
