models:
  - name: run_rankings
    description: >-
      How do the runs rank on each benchmark, and at what cost? One row per run.
    config:
      unique_key: [run]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: benchmark, data_type: string, description: '{{ doc("benchmark") }}'}
      - name: place
        data_type: bigint
        description: >-
          The run's rank by value, from the best, or from the highest where `better` is NULL. NULL if
          it has no value, or if crashed sessions are missing from a mean score.
      - name: basis
        data_type: string
        description: "What value is: accuracy over all tasks (answers), success over all sessions (sessions), or a mean (score)."
      - name: score
        data_type: string
        description: The score that value is the mean of, or the graded score whose full marks count as successes.
      - name: successes
        data_type: bigint
        description: Right answers, or successful sessions.
      - name: attempts
        data_type: bigint
        description: Scored answers and unanswered tasks, or counted sessions, or those with the score.
      - name: value
        data_type: double
        description: The figure to rank by. Skipped tasks and crashed sessions count against a rate.
      - {name: value_low, data_type: double, description: '{{ doc("mean_low") }}'}
      - {name: value_high, data_type: double, description: '{{ doc("mean_high") }}'}
      - name: coverage
        data_type: double
        description: The share of the tasks or sessions that were judged.
      - name: mean_tokens
        data_type: double
        description: The mean tokens of the sessions whose usage is whole.
      - name: mean_cost_usd
        data_type: double
        description: The mean cost of a session. NULL if any session with tokens has no cost.
      - name: unfair_attempts
        data_type: bigint
        description: Attempts that count in value, and were never fairly run or graded. NULL for a mean.
      - name: fair_value
        data_type: double
        description: The rate among the trials that were fairly run and graded.
      - name: fair_value_low
        data_type: double
        description: '{{ doc("interval_low") }}'
      - name: fair_value_high
        data_type: double
        description: '{{ doc("interval_high") }}'
      - name: is_tied_with_leader
        data_type: boolean
        description: >-
          Whether it is in first place, or can't be told from the leader after Holm's correction for
          all pairs. NULL without a place, a rival, or a test that bears on the gap.
      - name: tasks_judged
        data_type: bigint
        description: Tasks that have a verdict, or the score. A session without a task counts as one.
      - {name: better, data_type: string, description: '{{ doc("better") }}'}
