"""The entry point of the dbt process that a build starts. It exits when its parent does."""

import os
import sys
import threading
import time
from contextlib import suppress

from tracemart.ingest import tune_garbage_collection

# Our own command, beside dbt's: a build that also saves a plan for later ones.
BUILD_AND_PLAN = "build-and-plan"


def _exit_with_parent() -> None:
    """Exit when standard input closes, as it does when the parent ends or is killed."""
    with suppress(BrokenPipeError):
        if sys.platform == "win32":
            import _winapi
            import msvcrt

            # There, a waiting read would hang other threads as they load a DLL.
            while True:
                _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))
                time.sleep(0.2)
        else:
            os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    tune_garbage_collection()
    if sys.argv[1] == BUILD_AND_PLAN:
        from .planning import build_and_plan

        sys.exit(not build_and_plan(sys.argv[2:]))
    from dbt.cli.main import cli

    cli()
