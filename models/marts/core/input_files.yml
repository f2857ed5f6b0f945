models:
  - name: input_files
    description: >-
      What became of each file in the workspace? One row per path.
    config:
      unique_key: [path]
    columns:
      - {name: path, data_type: string, description: '{{ doc("path") }}'}
      - name: format
        data_type: string
        description: The reader that took the file; NULL if none did.
      - name: runs
        data_type: string
        description: The runs that the file is part of.
      - name: datasets
        data_type: string
        description: The datasets that it defines or is scored against.
      - name: masked_secrets
        data_type: bigint
        description: How many different keys and passwords in it were masked.
      - name: column_roles
        data_type: string
        description: For a table of answers or truths, which of its columns became what.
