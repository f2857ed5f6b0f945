# The demo is synthetic: its models, tasks, results and prices are made up.
# tracemart needs no settings. These add costs, and rules for `tracemart check`.
exclude: [README.md]
runs:
  - {match: quiz/*, project: quiz}
prices: # dollars per million tokens
  kestrel-v1: {input: 3.0, output: 12.0}
  kestrel-v2: {input: 2.0, output: 8.0}
  wren-mini: {input: 0.2, output: 0.8}
checks:
  - {run: traces/kestrel-v2, no_regression_against: traces/kestrel-v1}
  - {run: kestrel-v2/trip-planner, metric: success_rates.success_rate, min: 0.75}
