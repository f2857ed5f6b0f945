"""tracemart check"""

from pathlib import Path

import click

from tracemart.errors import TracemartError
from tracemart.terminal import table

from . import options

_EXAMPLE_RULES = """\
checks:
  - {metric: answer_accuracy.accuracy_over_all_tasks, min: 0.3}
  - {min_coverage: 0.95}
  - {run: candidate, no_regression_against: baseline}"""


@click.command(epilog=f"\b\nExample:\n{_EXAMPLE_RULES}")
@options.directory
@click.option("--markdown", type=options.PATH, metavar="FILE", help="Also write a Markdown report.")
@click.option("--junit", type=options.PATH, metavar="FILE", help="Also write JUnit XML.")
@options.warehouse_dir
def check(
    directory: Path, markdown: Path | None, junit: Path | None, warehouse_dir: Path | None
) -> None:
    """Hold the last build to the rules in tracemart.yml.

    Exits 1 if any fails. A rule that matches no data fails.
    """
    from tracemart.checks.reports import to_junit, to_markdown
    from tracemart.checks.rules import run_checks
    from tracemart.settings.workspace import Workspace
    from tracemart.warehouse.reader import Warehouse

    workspace = Workspace.open(directory, warehouse_dir=warehouse_dir)
    if not workspace.settings.checks:
        raise TracemartError(f"There are no rules. Add some to tracemart.yml:\n{_EXAMPLE_RULES}")
    with Warehouse(workspace.warehouse).connect() as connection:
        outcomes = run_checks(connection, workspace.settings.checks)
    rows = (("pass" if o.passed else "FAIL", o.rule, o.run or "", o.detail) for o in outcomes)
    click.echo(table(["Result", "Rule", "Run", "Detail"], rows))
    failures = sum(not outcome.passed for outcome in outcomes)
    click.echo(f"\nChecks passed: {len(outcomes) - failures} of {len(outcomes)}")
    for file, render in ((markdown, to_markdown), (junit, to_junit)):
        if file:
            options.write_file(file, render(outcomes))
    if failures:
        raise SystemExit(1)
