models:
  - name: path_moves
    description: >-
      Which step follows which in the paths really taken? One row per run, detail, from_step,
      to_step and departs.
    config:
      unique_key: [run, detail, from_step, to_step, departs]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - name: detail
        data_type: string
        description: "all: every step of the path. calls: only its tools and agents."
      - name: from_step
        data_type: string
        description: A step, or (start).
      - name: to_step
        data_type: string
        description: The step after it, or (end).
      - name: departs
        data_type: boolean
        description: Whether a step on the way is extra, out of order or missing.
      - name: sessions
        data_type: bigint
        description: Sessions with a reference that make this move at least once.
      - name: is_always_extra
        data_type: boolean
        description: Whether to_step was extra every time that the run took it.
