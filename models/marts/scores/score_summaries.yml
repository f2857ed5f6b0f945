models:
  - name: score_summaries
    description: >-
      What is each run's mean on each score, and how sure is it? One row per run and name.
    config:
      unique_key: [run, name]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: name, data_type: string, description: '{{ doc("score_name") }}'}
      - {name: is_measure, data_type: boolean, description: '{{ doc("is_measure") }}'}
      - name: n
        data_type: bigint
        description: Sessions or answers that have the score.
      - name: tasks
        data_type: bigint
        description: Tasks among them. A session without a task counts as one.
      - name: mean
        data_type: double
        description: The mean of the tasks' means, so that a task weighs the same however often it was tried.
      - {name: mean_low, data_type: double, description: '{{ doc("mean_low") }}'}
      - {name: mean_high, data_type: double, description: '{{ doc("mean_high") }}'}
      - name: standard_deviation
        data_type: double
        description: That of the tasks' means.
      - name: missing
        data_type: bigint
        description: Sessions or answers of the run that lack the score.
      - name: missing_unfinished
        data_type: bigint
        description: Those of them that crashed or hit a limit, whose absence may flatter the mean.
      - name: scale_min
        data_type: double
        description: The least that the score can be, where its intervals are cut. NULL if unknown.
      - name: scale_max
        data_type: double
        description: The most that the score can be, where its intervals are cut. NULL if unknown.
      - {name: better, data_type: string, description: '{{ doc("better") }}'}
