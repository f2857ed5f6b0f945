checks:
  - {min_coverage: 1.0}
  - {run: candidate, no_regression_against: baseline, max_drop: 0.1}
  - {run: candidate, no_regression_against: baseline, score: total_tokens, max_increase: 0.25}
