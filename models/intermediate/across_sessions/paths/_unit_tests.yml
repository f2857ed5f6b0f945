unit_tests:
  - name: a_move_departs_past_a_skipped_or_extra_step
    model: int_paths__moves
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('int_alignments')
        format: csv
        rows: |
          session_id,step_number,status,actual_step
          1,1,matched,TOOL: a
          1,2,matched,LLM: m
          1,3,matched,TOOL: b
          2,1,matched,TOOL: a
          2,2,missing,
          2,3,matched,TOOL: b
          3,1,matched,TOOL: a
          3,2,extra,TOOL: x
          3,3,missing,
      - input: ref('int_paths__scores')
        format: csv
        rows: |
          session_id,path_length,reference_length
          1,3,3
          2,2,3
          3,2,2
      - {input: "ref('int_paths__status')", rows: []}
    expect:
      format: csv
      rows: |
        session_id,detail,from_step,to_step,departs,is_extra
        1,calls,(start),TOOL: a,false,false
        1,calls,TOOL: a,TOOL: b,false,false
        1,calls,TOOL: b,(end),false,false
        2,calls,(start),TOOL: a,false,false
        2,calls,TOOL: a,TOOL: b,true,false
        2,calls,TOOL: b,(end),false,false
        3,calls,(start),TOOL: a,false,false
        3,calls,TOOL: a,TOOL: x,true,true
        3,calls,TOOL: x,(end),true,false
        1,all,(start),TOOL: a,false,false
        1,all,TOOL: a,LLM: m,false,false
        1,all,LLM: m,TOOL: b,false,false
        1,all,TOOL: b,(end),false,false
        2,all,(start),TOOL: a,false,false
        2,all,TOOL: a,TOOL: b,true,false
        2,all,TOOL: b,(end),false,false
        3,all,(start),TOOL: a,false,false
        3,all,TOOL: a,TOOL: x,true,true
        3,all,TOOL: x,(end),true,false
