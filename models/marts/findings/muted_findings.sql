{{ labelled_findings(ref('int_findings'), ref('int_sessions'), is_muted=true) }}
