models:
  - name: fct_patch_files
    description: >-
      What did each submitted patch change? One row per session_id and path.
    config:
      unique_key: [session_id, path]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - name: path
        data_type: string
        description: The file's path in its repository, after any renaming.
      - name: kind
        data_type: string
        description: >-
          source, test, docs, config, or scratch for a new file that only tries something out.
      - name: status
        data_type: string
        description: added, modified, deleted or renamed.
      - name: lines_added
        data_type: bigint
        description: Lines that the file gains.
      - name: lines_removed
        data_type: bigint
        description: Lines that it loses.
      - name: diff
        data_type: string
        description: The file's part of the patch.
