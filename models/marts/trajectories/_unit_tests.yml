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
      - {input: "ref('int_paths__steps')", rows: []}
      - {input: "ref('dim_runs')", rows: [{run: r, sessions: 4}]}
    expect:
      rows:
        - {unique_paths: 3, unique_path_ratio: 0.75, path_entropy: 0.5, is_saturated: false}

  - name: a_move_departs_past_a_skipped_or_extra_step
    model: path_moves
    given:
      - input: ref('fct_alignments')
        format: csv
        rows: |
          run,session_id,step_number,status,actual_step
          r,1,1,matched,TOOL: a
          r,1,2,matched,LLM: m
          r,1,3,matched,TOOL: b
          r,2,1,matched,TOOL: a
          r,2,2,missing,
          r,2,3,matched,TOOL: b
          r,3,1,matched,TOOL: a
          r,3,2,extra,TOOL: x
          r,3,3,missing,
      - input: ref('fct_trajectory_scores')
        format: csv
        rows: |
          run,session_id,path_length,reference_length
          r,1,3,3
          r,2,2,3
          r,3,2,2
      - {input: ref('dim_runs'), rows: [{run: r}]}
    expect:
      format: csv
      rows: |
        detail,from_step,to_step,departs,sessions,is_always_extra
        calls,(start),TOOL: a,false,3,false
        calls,TOOL: a,TOOL: b,false,1,false
        calls,TOOL: a,TOOL: b,true,1,false
        calls,TOOL: a,TOOL: x,true,1,true
        calls,TOOL: b,(end),false,2,false
        calls,TOOL: x,(end),true,1,false
        all,(start),TOOL: a,false,3,false
        all,TOOL: a,LLM: m,false,1,false
        all,LLM: m,TOOL: b,false,1,false
        all,TOOL: a,TOOL: b,true,1,false
        all,TOOL: a,TOOL: x,true,1,true
        all,TOOL: b,(end),false,2,false
        all,TOOL: x,(end),true,1,false
