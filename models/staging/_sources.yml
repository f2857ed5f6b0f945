sources:
  - name: raw
    schema: "{{ env_var('TRACEMART_SPARK_SCHEMA', 'raw') }}"
    description: What ingest read. Every row of a file's tables has the file's path.
    tables:
      - {name: files, description: "Every input found, with its format."}
      - {name: problems, description: What readers could not use.}
      - {name: tasks, description: Tasks of truth files and benchmark logs.}
      - {name: answers, description: Rows of answer files.}
      - {name: sessions, description: "Sessions, once for each file that holds a part of one."}
      - {name: spans, description: "Spans as written, repeats included."}
      - {name: reference_trajectories, description: Compiled reference files.}
      - {name: settings, description: One row with the settings that models use.}
      - {name: dataset_rules, description: The rule that decides correctness for a dataset.}
      - {name: prices, description: Dollars per million tokens.}
      - {name: history, description: Headline figures of earlier published builds.}
