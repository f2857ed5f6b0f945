"""The dbt that `tracemart build` starts. It ends with its parent, even one that was killed."""

import gc
import os
import threading


def _exit_with_parent() -> None:
    os.read(0, 1)  # the parent never writes, so this returns when its end of the pipe closes
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # dbt makes millions of long-lived objects, which the collector would walk again and again.
    gc.set_threshold(200_000, 20)
    from dbt.cli.main import cli

    cli()
