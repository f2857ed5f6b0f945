name: tracemart
profile: tracemart
require-dbt-version: [">=1.11.0", "<1.12.0"]

model-paths: [models]
macro-paths: [dbt_project/macros]
test-paths: [dbt_project/tests]
seed-paths: [dbt_project/seeds]

flags:
  send_anonymous_usage_stats: false
  # Without this, a failed ingest would let the models run on stale data.
  skip_nodes_if_on_run_start_fails: true
  # The SQL of every model is in target/compiled/, and logging it all again is slow.
  log_level_file: info

# DuckDB keeps no history of queries, so nobody would read the comment that dbt adds to each.
query-comment: null

on-run-start: "{{ tracemart.ingest() }}"
on-run-end: "{{ tracemart.publish(results) }}"

models:
  tracemart:
    staging:
      +schema: internal
      +materialized: tracemart_view
    intermediate:
      +schema: internal
      +materialized: tracemart_table
      # These keep their rows for the sessions that didn't change. A Spark build starts afresh.
      per_session: &kept
        +materialized: "tracemart_{{ 'incremental' if target.type == 'duckdb' else 'table' }}"
        +meta: {kept_for: int_sessions__status}
      across_sessions:
        paths:
          <<: *kept
          +meta: {kept_for: int_paths__status}
    marts:
      +materialized: tracemart_table
      +access: public
      +contract:
        enforced: true
      # The largest marts only attach labels, so their rows are first written when they are published.
      answers:
        fct_answers: &view
          +materialized: "tracemart_{{ 'view' if target.type == 'duckdb' else 'table' }}"
      coding:
        fct_patch_files: *view
      comparisons:
        comparison_inputs: *view
      record:
        fct_messages: &by_session
          <<: *view
          +meta: {is_published_by_session: true}
      scores:
        fct_measures: *view
        scoring_inputs: *view
      sessions:
        fct_spans: *by_session
      trajectories:
        fct_alignments: *by_session
        fct_trajectory_scores: *by_session

seeds:
  tracemart:
    # The fast way reads the file from where it was when dbt last parsed it, before any move.
    +fast: false
    +schema: internal

unit_tests:
  tracemart:
    # They test our logic, not the user's data: dbt test --vars '{unit_tests: true}'
    +enabled: "{{ var('unit_tests', false) | as_bool }}"
