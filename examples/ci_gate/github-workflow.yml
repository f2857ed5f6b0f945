# Copy this to .github/workflows/agent-gate.yml, in a repository laid out like this folder.
name: Agent gate

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Set the repository variable TRACEMART to what pip should install: a git address or a wheel.
      - name: Install
        run: pip install -r requirements.txt "$TRACEMART"
        env:
          TRACEMART: ${{ vars.TRACEMART }}

      # Only main saves a baseline, so this finds the latest one that passed there.
      - uses: actions/cache/restore@v4
        with:
          path: evals/baseline
          key: agent-baseline-${{ github.run_id }}
          restore-keys: agent-baseline-

      - name: Record the candidate
        run: tracemart record evals/candidate -- python agent.py

      # The first run has no baseline, and GitHub drops a cache that goes unused.
      - name: Record a missing baseline
        run: |
          if [ ! -d evals/baseline ]; then
            git fetch --depth 1 origin main
            git worktree add "$RUNNER_TEMP/main" FETCH_HEAD
            tracemart record evals/baseline -- python "$RUNNER_TEMP/main/agent.py"
          fi

      - name: Build and report
        run: |
          tracemart build evals
          tracemart report evals --out report.md
          cat report.md >> "$GITHUB_STEP_SUMMARY"

      - name: Check
        run: tracemart check evals

      - name: Make the candidate the baseline
        if: github.event_name == 'push'
        run: rm -r evals/baseline && mv evals/candidate evals/baseline
      - uses: actions/cache/save@v4
        if: github.event_name == 'push'
        with:
          path: evals/baseline
          key: agent-baseline-${{ github.run_id }}
