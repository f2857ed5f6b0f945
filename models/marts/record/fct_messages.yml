models:
  - name: fct_messages
    description: >-
      What was said in each session? One row per session_id, message_index and part.
    config:
      unique_key: [session_id, message_index, part]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - name: message_index
        data_type: bigint
        description: The message's place, from 0. Where the source has a list of messages, it is the place there.
      - name: part
        data_type: bigint
        description: Numbers the rows of one entry of that list from 0, as when it holds several tool results.
      - name: span_id
        data_type: string
        description: The LLM span that wrote the message, or the tool span whose result it is.
      - name: role
        data_type: string
        description: system, user, assistant or tool.
      - name: agent
        data_type: string
        description: The agent that wrote the message or was given it.
      - name: content
        data_type: string
        description: "The text, after any reasoning in <reasoning> tags. NULL if there is none, or under the setting content: false."
      - name: tool_calls
        data_type: string
        description: The calls that the message asks for, one a line, as name(arguments).
      - name: tool_name
        data_type: string
        description: The tool whose result this is.
      - name: is_subagent_prompt
        data_type: boolean
        description: Whether another agent gave this to a subagent. Its role is user, but no user said it.
