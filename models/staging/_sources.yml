sources:
  - name: raw
    database: "{{ ('tracemart' if target.type == 'duckdb' else target.database) | as_native }}"
    schema: "{{ env_var('TRACEMART_SPARK_SCHEMA', 'raw') }}"
    description: What ingest read. Every row of a file's tables has the file's path.
    tables:
      - {name: files, description: "Every input found, with its format."}
      - {name: problems, description: What readers could not use.}
      - {name: tasks, description: Tasks of truth files and benchmark logs.}
      - {name: answers, description: Rows of answer files.}
      - {name: table_readings, description: Which column of each table became what.}
      - {name: sessions, description: "Sessions, once for each file that holds a part of one."}
      - {name: spans, description: "Spans, once for each file that holds them."}
      - {name: messages, description: "What was said, once for each file that holds it."}
      - {name: scores, description: Scores of sessions and answers.}
      - {name: judgements, description: Scores from files of their own.}
      - {name: attributes, description: "Metadata of sessions, answers and tasks."}
      - {name: evidence, description: What the files show for each flag of the audit.}
      - {name: tests, description: A grader's results for each session's tests.}
      - {name: patch_files, description: The files of each submitted patch.}
      - {name: masks, description: What was written in the place of each file's secrets.}
      - {name: totals, description: "Totals that a file states, for itself or for a session."}
      - {name: reference_trajectories, description: Compiled reference files.}
      - {name: settings, description: One row with the settings that models use.}
      - {name: dataset_rules, description: "A dataset's rule for answers, and its list of tasks."}
      - {name: verdict_rules, description: The scores that the settings make verdicts.}
      - {name: score_scales, description: The direction and the bounds that the settings give a score.}
      - {name: prices, description: Dollars per million tokens.}
      - {name: history, description: Headline figures of earlier published builds.}
