"""tracemart check"""

from pathlib import Path

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, table

from . import options
from .results import current_results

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
    """Hold the results to the rules in tracemart.yml.

    It builds first if the inputs have changed. Exits 1 if any rule fails, as one does that matches
    no data. Where a run was recorded several times, its newest recording must also pass alone.
    """
    from tracemart.build.freshness import UNKNOWN_AGE
    from tracemart.checks.gate import judge
    from tracemart.checks.reports import to_junit, to_markdown
    from tracemart.settings.workspace import Workspace
    from tracemart.warehouse.reader import Warehouse

    workspace = Workspace.open(directory, warehouse_dir=warehouse_dir)
    if not workspace.settings.checks:
        raise TracemartError(f"There are no rules. Add some to tracemart.yml:\n{_EXAMPLE_RULES}")
    with current_results(Warehouse(workspace.warehouse), workspace) as (connection, has_inputs):
        outcomes, notes = judge(connection, workspace, has_inputs)
        rows = (("pass" if o.passed else "FAIL", o.rule, o.run or "", o.detail) for o in outcomes)
        click.echo(table(["Result", "Rule", "Run", "Detail"], rows))
        failures = sum(not outcome.passed for outcome in outcomes)
        total = f"Checks passed: {len(outcomes) - failures} of {len(outcomes)}"
        click.echo("\n".join(["", *map(one_line, notes), total]))
        notes = notes if has_inputs else [UNKNOWN_AGE, *notes]
        for file, render in ((markdown, to_markdown), (junit, to_junit)):
            if file:
                options.write_file(file, render(outcomes, notes))
    if failures:
        raise SystemExit(1)
