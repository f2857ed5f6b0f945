"""The command line. Commands import what they need when they run, so that each starts quickly."""

import io
import sys
from typing import Any

import click

from tracemart.errors import TracemartError
from tracemart.terminal import printable
from tracemart.version import __version__

from . import (
    build,
    check,
    compare,
    dashboard,
    demo,
    explain,
    export,
    init,
    phoenix,
    reference,
    score,
    sql,
    tables,
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                if sys.platform == "win32" and not stream.isatty():
                    # Redirected, it would use the local code page, and alter CSV and JSON text.
                    stream.reconfigure(encoding="utf-8", newline="\n")
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except TracemartError as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(error.exit_code)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tracemart")
def main() -> None:
    """Turn a folder of LLM agent answers and traces into a DuckDB warehouse.

    Start with `tracemart build FOLDER`. Wherever a command takes DIR, it is that folder, and the
    current one by default.

    Exit codes: 0 done; 1 a failed check or build, or a problem under --strict; 2 unusable input
    or usage.
    """


for command in (
    build.build,
    score.score,
    sql.sql,
    tables.tables,
    export.export,
    dashboard.dashboard,
    compare.compare,
    check.check,
    explain.explain,
    reference.reference,
    phoenix.phoenix,
    init.init,
    demo.demo,
):
    main.add_command(command)
