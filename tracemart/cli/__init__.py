"""The command line. Commands import what they need when they run, so that each starts quickly."""

import io
import sys
from itertools import chain
from typing import Any

import click

from tracemart.errors import TracemartError
from tracemart.version import __version__

from . import notices
from .analysis import compare, explain, search, why
from .build import build
from .dashboard import dashboard
from .outputs import check, export, report
from .phoenix import phoenix
from .queries import sql, tables
from .record import record
from .reference import reference
from .score import score
from .starting import demo, init

_SECTIONS: dict[str, list[click.Command]] = {
    "Start here": [build, dashboard, why, compare, sql],
    "Look closer": [explain, search, tables, score],
    "Gate and share": [record, check, report, export, phoenix],
    "Set up": [init, reference, demo],
}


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
            notices.show_error(error)
            ctx.exit(error.exit_code)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in _SECTIONS.items():
            rows = [(f"{c.name:{width}}", c.get_short_help_str(limit=200)) for c in commands]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tracemart")
def main() -> None:
    """Turn a folder of LLM agent answers and traces into a DuckDB warehouse.

    Start with `tracemart build FOLDER`. Wherever a command takes DIR, it is that folder, and the
    current one by default.

    Exit codes: 0 done; 1 a failed check or build, or a problem under --strict; 2 unusable input
    or usage.
    """


for command in chain(*_SECTIONS.values()):
    main.add_command(command)
