models:
  - name: tool_classes
    description: >-
      Which tools were taken to read and which to write, and why? One row per run and tool.
    config:
      unique_key: [run, tool]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: tool, data_type: string, description: '{{ doc("name") }}'}
      - name: calls
        data_type: bigint
        description: The run's calls of it, failed ones too.
      - name: tool_class
        data_type: string
        description: read or write.
      - name: class_basis
        data_type: string
        description: setting, hint (the trace says so), name, or default, which is write.
      - name: word
        data_type: string
        description: The word in its name that decided.
