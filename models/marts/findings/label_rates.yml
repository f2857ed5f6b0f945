models:
  - name: label_rates
    description: >-
      How often do failures and successes have each of your own labels, such as a judge's kind of
      failure? One row per run, name and label.
    config:
      unique_key: [run, name, label]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - name: name
        data_type: string
        description: >-
          A score that has labels, or an attribute whose name speaks of a kind of failure.
      - name: label
        data_type: string
        description: One of its values.
      - name: in_failures
        data_type: bigint
        description: Failed sessions or answers with the label.
      - name: in_successes
        data_type: bigint
        description: Successful ones with it.
      - name: in_unjudged
        data_type: bigint
        description: Those with it and no verdict.
      - name: example_subject_id
        data_type: string
        description: >-
          A session or an answer with the label: a failed one, if there is one.
      - name: failures
        data_type: bigint
        description: The run's failures, labelled or not.
      - name: successes
        data_type: bigint
        description: The run's successes, labelled or not.
      - name: share_of_failures
        data_type: double
        description: >-
          `in_failures` over `failures`.
      - name: share_of_successes
        data_type: double
        description: >-
          `in_successes` over `successes`.
