models:
  - name: accuracy_by_tool
    description: >-
      How accurate is each run on the questions that need a tool? One row per run and tool.
    config:
      unique_key: [run, tool]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - name: tool
        data_type: string
        description: A tool that the question needs. A question counts under each of its tools.
      - {name: tasks, data_type: bigint, description: '{{ doc("tasks") }}'}
      - {name: scored, data_type: bigint, description: '{{ doc("scored") }}'}
      - {name: coverage, data_type: double, description: '{{ doc("coverage") }}'}
      - {name: exact_matches, data_type: bigint, description: '{{ doc("exact_matches") }}'}
      - {name: correct, data_type: bigint, description: '{{ doc("correct") }}'}
      - {name: accuracy, data_type: double, description: '{{ doc("accuracy") }}'}
      - {name: accuracy_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: accuracy_high, data_type: double, description: '{{ doc("interval_high") }}'}
