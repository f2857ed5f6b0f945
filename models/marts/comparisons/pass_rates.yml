models:
  - name: pass_rates
    description: >-
      Does a run succeed at least once, or every time, in k trials? One row per run and k.
    config:
      unique_key: [run, k]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - name: k
        data_type: bigint
        description: The number of trials.
      - name: tasks
        data_type: bigint
        description: Tasks with at least k trials.
      - name: pass_at_k
        data_type: double
        description: "pass@k: the chance that at least one of k trials is right."
      - {name: pass_at_k_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: pass_at_k_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: pass_hat_k
        data_type: double
        description: "pass^k: the chance that all k trials are right."
      - {name: pass_hat_k_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: pass_hat_k_high, data_type: double, description: '{{ doc("interval_high") }}'}
