# Three searches, written as one batch. Tool batching regroups them, repeating the steps from
# "AGENT: agent" through "Chain: tools" before each group.
project_name: langgraph
extract_types: [Chain, AGENT, LLM, Tool]
target_tools:
  - "Tool: web_search"
reference_trajectory:
  - "Chain: LangGraph"
  - "AGENT: agent"
  - "LLM: *"
  - "Chain: tools_condition"
  - "Chain: tools"
  - "Tool: web_search"
  - "Tool: web_search"
  - "Tool: web_search"
  - "AGENT: agent"
  - "LLM: *"
  - "Chain: tools_condition"
