# Three checks, one per LLM call. Tool permutation lets them swap places.
project_name: crewai
extract_types: [Chain, AGENT, LLM, Tool]
target_tools:
  - "Tool: parse_resume"
  - "Tool: check_references"
  - "Tool: score_candidate"
permutable_tool_groups:
  candidate_evaluation:
    - "Tool: parse_resume"
    - "Tool: check_references"
    - "Tool: score_candidate"
reference_trajectory:
  - "Chain: Crew_*.kickoff"
  - "AGENT: Candidate Evaluator"
  - "LLM: *"
  - "Tool: parse_resume"
  - "LLM: *"
  - "Tool: check_references"
  - "LLM: *"
  - "Tool: score_candidate"
  - "LLM: *"
