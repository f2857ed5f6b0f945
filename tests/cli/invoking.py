"""Run a command inside the test's own process, which is quicker than starting one."""

from click.testing import CliRunner

from tracemart.cli import main


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output
