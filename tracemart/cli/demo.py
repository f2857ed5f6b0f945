"""tracemart demo"""

from pathlib import Path

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line

from . import options


@click.command()
@click.argument("directory", metavar="DIR", type=options.PATH)
def demo(directory: Path) -> None:
    """Write a synthetic workspace to try. DIR is a new or empty folder."""
    from tracemart.demo import write_demo

    try:
        if directory.exists() and any(directory.iterdir()):
            raise TracemartError(f"{directory} is not empty. Give a new folder.")
        write_demo(directory)
    except OSError as error:
        raise TracemartError(f"Can't write {directory} ({error.strerror}). Try another.") from error
    click.echo(one_line(f"Wrote a synthetic workspace. Next: tracemart build {directory}"))
