models:
  - name: ingest_problems
    description: >-
      What was wrong with the inputs? One row per problem_number.
    config:
      unique_key: [problem_number]
    columns:
      - name: problem_number
        data_type: bigint
        description: The problem's place when sorted by file and line.
      - {name: path, data_type: string, description: '{{ doc("path") }}'}
      - {name: line, data_type: bigint, description: '{{ doc("line") }}'}
      - name: severity
        data_type: string
        description: "error: something was left out. warning: a figure may mislead. info: worth knowing."
      - name: message
        data_type: string
        description: The cause and the remedy.
      - name: named_run
        data_type: string
        description: The run that the message names, if any. input_files has the runs of each file.
