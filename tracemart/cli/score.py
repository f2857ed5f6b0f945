"""tracemart score"""

from pathlib import Path

import click

from . import options


@click.command()
@click.argument("answers", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--truth",
    type=options.EXISTING_FILE,
    help="The ground truth, such as GAIA's metadata.jsonl. Rows that carry their own need none.",
)
@options.strict
def score(answers: Path, truth: Path | None, strict: bool) -> None:
    """Score one file of answers at once, without dbt or a warehouse.

    ANSWERS is JSONL, JSON, CSV, Excel or Parquet, or a folder with a JSON file for each task.
    A tracemart.yml beside it applies.
    """
    from tracemart.formatting.accuracy import describe_accuracy
    from tracemart.formatting.problems import describe_problems
    from tracemart.ground_truth.quick_score import score_answers

    runs, problems = score_answers(answers, truth)
    click.echo("\n\n".join(describe_accuracy(figures, run) for run, figures in runs.items()))
    if problems:
        click.echo(f"\n{describe_problems(problems, len(problems))}", err=True)
    if strict and any(problem.severity != "info" for _, problem in problems):
        options.fail_strictly()
