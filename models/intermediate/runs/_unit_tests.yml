unit_tests:
  - name: a_folder_splits_by_model_and_clashing_files_keep_their_extensions
    model: int_runs__named
    given:
      - input: ref('stg_raw__answers')
        rows:
          - {run_name: a, run_source: a.csv, path: a.csv, is_pooled: false}
          - {run_name: a, run_source: a.json, path: a.json, is_pooled: false}
      - input: ref('int_sessions__merged')
        rows:
          - {run_name: t, run_source: t, path: t/1, is_pooled: false, main_model: m1}
          - {run_name: t, run_source: t, path: t/2, is_pooled: false, main_model: m2}
    expect:
      rows:
        - {run: a.csv, project: default}
        - {run: a.json, project: default}
        - {run: t (m1), project: t}
        - {run: t (m2), project: t}
