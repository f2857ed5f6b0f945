models:
  - name: source_totals
    description: >-
      Do our figures agree with the totals that the files state? One row per run, path and measure.
    config:
      unique_key: [run, path, measure]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: path, data_type: string, description: '{{ doc("path") }}'}
      - name: measure
        data_type: string
        description: sessions, successes, success_rate, mean_score, llm_calls, total_tokens, cost_usd, answers, correct, accuracy, or `mean` and a score's name.
      - name: stated
        data_type: double
        description: The file's own figure.
      - name: computed
        data_type: double
        description: Ours, for the same sessions or answers. NULL if we have none.
      - name: agrees
        data_type: boolean
        description: Whether the two are equal, but for rounding. NULL if we have no figure.
      - name: reason
        data_type: string
        description: Why they may differ, where that is known.
