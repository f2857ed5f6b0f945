# Three tools, written side by side. LLM insertion allows an LLM call between them.
project_name: autogen
extract_types: [AGENT, LLM, Tool]
dynamic_matching:
  tool_permutation: false # an invitation is drafted before it is sent
target_tools:
  - "Tool: check_calendar"
  - "Tool: draft_invitation"
  - "Tool: send_email"
permutable_tool_groups:
  interview_communication:
    - "Tool: check_calendar"
    - "Tool: draft_invitation"
    - "Tool: send_email"
reference_trajectory:
  - "AGENT: coordinator" # create_agent
  - "AGENT: coordinator" # invoke_agent
  - "AGENT: coordinator.on_messages_stream"
  - "LLM: *"
  - "Tool: check_calendar"
  - "Tool: draft_invitation"
  - "Tool: send_email"
  - "LLM: *"
