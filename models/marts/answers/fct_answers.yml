models:
  - name: fct_answers
    description: >-
      Which answers were right, and why did the others miss? One row per run, task_id, trial and
      attempt.
    config:
      unique_key: [run, task_id, trial, attempt]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: dataset, data_type: string, description: '{{ doc("dataset") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - {name: trial, data_type: bigint, description: '{{ doc("trial") }}'}
      - name: attempt
        data_type: bigint
        description: The row's place among the rows for this task and trial, in file order.
      - name: is_counted
        data_type: boolean
        description: Whether this attempt is the one that counts for accuracy.
      - name: session_id
        data_type: string
        description: The session that produced the answer, where it is known.
      - {name: level, data_type: string, description: '{{ doc("level") }}'}
      - {name: question, data_type: string, description: '{{ doc("question") }}'}
      - name: predicted_answer
        data_type: string
        description: The answer as it was given.
      - {name: actual_answer, data_type: string, description: '{{ doc("actual_answer") }}'}
      - name: normalized_answer
        data_type: string
        description: The answer as it was compared.
      - name: normalized_truth
        data_type: string
        description: The truth as it was compared.
      - name: exact_match
        data_type: boolean
        description: Whether the normalised answer equals the normalised truth.
      - name: similarity_score
        data_type: double
        description: difflib's ratio of the normalised answer and truth, from 0 to 1.
      - name: contains_answer
        data_type: boolean
        description: Whether the normalised truth stands within the normalised answer.
      - name: gaia_correct
        data_type: boolean
        description: The verdict by the GAIA leaderboard's rule.
      - name: is_correct
        data_type: boolean
        description: The verdict that accuracy uses; NULL when unscored.
      - {name: correct_by, data_type: string, description: '{{ doc("correct_by") }}'}
      - name: unscored_reason
        data_type: string
        description: Why the answer has no verdict.
      - {name: miss_reason, data_type: string, description: '{{ doc("miss_reason") }}'}
      - name: suspect_pass
        data_type: string
        description: "Why a pass may be luck: different_number or inside_other_text."
      - name: trace_id
        data_type: string
        description: The trace that the answer names.
      - {name: started_at, data_type: timestamp, description: '{{ doc("started_at") }}'}
      - {name: path, data_type: string, description: '{{ doc("path") }}'}
      - {name: line, data_type: bigint, description: '{{ doc("line") }}'}
      - name: duration_ms
        data_type: double
        description: How long the answer took, if its row says.
      - name: input_tokens
        data_type: bigint
        description: The tokens that went in, if its row says.
      - name: output_tokens
        data_type: bigint
        description: The tokens that came out, if its row says.
      - name: total_tokens
        data_type: bigint
        description: All its tokens, if its row says.
      - name: cost_usd
        data_type: double
        description: What it cost in US dollars, if its row says.
