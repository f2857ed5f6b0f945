# Synthetic. The three searches may come in any batches, the three checks in any order, and an
# LLM call may stand between two checks.
project_name: trip-planner
extract_types: [SPAN, Chain, AGENT, LLM, Tool]
target_tools: [search_flights, check_visa, check_weather, check_budget, book_trip]
permutable_tool_groups:
  checks: [check_visa, check_weather, check_budget]
reference_trajectory:
  - "SPAN: plan_trip"
  - "Chain: LangGraph"
  - "AGENT: scout"
  - "LLM: *"
  - "Chain: tools"
  - "Tool: search_flights"
  - "Tool: search_flights"
  - "Tool: search_flights"
  - "AGENT: scout"
  - "LLM: *"
  - "AGENT: booker"
  - "LLM: *"
  - "Tool: check_visa"
  - "Tool: check_weather"
  - "Tool: check_budget"
  - "LLM: *"
  - "Tool: book_trip"
  - "LLM: *"
