models:
  - name: trajectory_metrics
    description: >-
      How close does each run stay to its reference? One row per run.
    config:
      unique_key: [run]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: sessions, data_type: bigint, description: '{{ doc("sessions") }}'}
      - name: sessions_scored
        data_type: bigint
        description: Sessions that have a trace and a reference.
      - name: exact_matches
        data_type: bigint
        description: Sessions whose path is a variant of the reference.
      - name: exact_match_rate
        data_type: double
        description: The share of the scored sessions that match exactly, each task weighing the same.
      - {name: exact_match_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: exact_match_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: in_order_matches
        data_type: bigint
        description: Sessions whose path holds a variant in order.
      - name: in_order_match_rate
        data_type: double
        description: The share of the scored sessions that match in order, each task weighing the same.
      - {name: in_order_match_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: in_order_match_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: any_order_matches
        data_type: bigint
        description: Sessions whose path holds all of a variant's steps.
      - name: any_order_match_rate
        data_type: double
        description: The share of the scored sessions that match in any order, each task weighing the same.
      - {name: any_order_match_rate_low, data_type: double, description: '{{ doc("interval_low") }}'}
      - {name: any_order_match_rate_high, data_type: double, description: '{{ doc("interval_high") }}'}
      - name: avg_precision
        data_type: double
        description: The mean precision.
      - name: avg_recall
        data_type: double
        description: The mean recall.
      - name: avg_f1
        data_type: double
        description: The mean F1.
      - name: avg_single_tool_use
        data_type: double
        description: The mean share of target tools called.
