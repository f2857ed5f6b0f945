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

on-run-start: "{{ tracemart.ingest() }}"
on-run-end: "{{ tracemart.publish(results) }}"

models:
  tracemart:
    staging:
      +schema: internal
      +materialized: view
    intermediate:
      +schema: internal
      +materialized: table
    marts:
      +materialized: table
      +access: public
      +contract:
        enforced: true

unit_tests:
  tracemart:
    # They test our logic, not the user's data: dbt test --vars '{unit_tests: true}'
    +enabled: "{{ var('unit_tests', false) | as_bool }}"
