unit_tests:
  - name: with_trials_diversity_is_measured_within_each_task
    model: path_diversity
    given:
      - input: ref('int_paths')
        rows:
          - {session_id: a, path_id: one}
          - {session_id: b, path_id: one}
          - {session_id: c, path_id: two}
          - {session_id: d, path_id: three}
      - input: ref('fct_sessions')
        rows:
          - {run: r, session_id: a, task_id: steady}
          - {run: r, session_id: b, task_id: steady}
          - {run: r, session_id: c, task_id: varied}
          - {run: r, session_id: d, task_id: varied}
      - {input: "ref('dim_runs')", rows: [{run: r, sessions: 4}]}
    expect:
      rows:
        - {unique_paths: 3, unique_path_ratio: 0.75, path_entropy: 0.5, is_saturated: false}

  - name: moves_are_counted_by_run
    model: path_moves
    given:
      - input: ref('int_paths__moves')
        format: csv
        rows: |
          session_id,detail,from_step,to_step,departs,is_extra
          1,all,a,b,false,false
          2,all,a,b,false,false
          2,all,x,b,true,true
          2,all,b,x,true,true
      - input: ref('int_sessions__in_runs')
        rows: [{run: r, session_id: "1"}, {run: r, session_id: "2"}]
      - {input: "ref('dim_runs')", rows: [{run: r}]}
    expect:
      format: csv
      rows: |
        from_step,to_step,sessions,is_always_extra
        a,b,2,false
        x,b,1,false
        b,x,1,true
