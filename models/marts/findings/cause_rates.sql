{{ count_causes(ref('fct_findings'), ref('fct_explanations'), ['cause']) }}
