models:
  - name: answer_accuracy
    description: >-
      How accurate is each run? One row per run.
    config:
      unique_key: [run]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: correct_by, data_type: string, description: '{{ doc("correct_by") }}'}
      - name: answers
        data_type: bigint
        description: "Counted answers: one for each task and trial."
      - name: uncounted_attempts
        data_type: bigint
        description: Further rows for the same task and trial, which don't count.
      - {name: scored, data_type: bigint, description: '{{ doc("scored") }}'}
      - name: unscored
        data_type: bigint
        description: Counted answers with no verdict, as for want of a ground truth.
      - {name: exact_matches, data_type: bigint, description: '{{ doc("exact_matches") }}'}
      - name: avg_similarity
        data_type: double
        description: The mean similarity of scored answers.
      - name: contains_matches
        data_type: bigint
        description: Scored answers that contain the truth.
      - name: gaia_matches
        data_type: bigint
        description: Scored answers that pass GAIA's rule.
      - {name: correct, data_type: bigint, description: '{{ doc("correct") }}'}
      - name: verdicts_differ
        data_type: bigint
        description: Scored answers on which exact_match and gaia_correct disagree.
      - name: suspect_passes
        data_type: bigint
        description: Scored answers with a suspect_pass flag.
      - {name: tasks, data_type: bigint, description: '{{ doc("tasks") }}'}
      - name: tasks_scored
        data_type: bigint
        description: Tasks that have a scored answer.
      - {name: coverage, data_type: double, description: '{{ doc("coverage") }}'}
      - {name: accuracy, data_type: double, description: '{{ doc("accuracy") }}'}
      - {name: accuracy_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: accuracy_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - {name: accuracy_over_all_tasks, data_type: double, description: '{{ doc("accuracy_over_all_tasks") }}'}
      - {name: accuracy_over_all_tasks_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: accuracy_over_all_tasks_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: exact_match_rate
        data_type: double
        description: The share of the scored answers that are exact matches, each task weighing the same.
      - {name: exact_match_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: exact_match_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: contains_rate
        data_type: double
        description: The share of the scored answers that contain the truth, each task weighing the same.
      - {name: contains_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: contains_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: unfair_answers
        data_type: bigint
        description: Scored answers whose trial was never fairly run. run_audit says why.
      - name: fair_accuracy
        data_type: double
        description: accuracy without those.
      - name: fair_accuracy_low
        data_type: double
        description: '{{ doc("interval_low") }}'
      - name: fair_accuracy_high
        data_type: double
        description: '{{ doc("interval_high") }}'
