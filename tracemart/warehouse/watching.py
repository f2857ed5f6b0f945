"""Wait for a workspace's inputs to change and to settle."""

import time
from collections.abc import Callable, Iterator

from tracemart.errors import TracemartError
from tracemart.settings.workspace import Workspace

from .fingerprints import build_fingerprint
from .ingestion import find_inputs

_POLL_SECONDS = 1.0
# Files that never rest, as during a recording, are built this often all the same.
_PATIENCE_SECONDS = 15.0


def changes(open_workspace: Callable[[], Workspace]) -> Iterator[None]:
    """Yields at once, and then whenever a build has something new to read.

    It asks what a build would ask, so it notices exactly what matters to one, also outside the
    folder and on network drives, which send no events.
    """
    state = _state(open_workspace)
    while True:
        built = previous = state
        yield
        changed_at = pause = 0.0
        while True:
            time.sleep(max(pause, _POLL_SECONDS))
            start = time.monotonic()
            state = _state(open_workspace)
            # A big folder is slow to list, and so is listed less often.
            pause = 3 * (time.monotonic() - start)
            if state == built:
                changed_at = 0.0
            elif state == previous or (changed_at and start - changed_at > _PATIENCE_SECONDS):
                break
            else:
                changed_at = changed_at or start
            previous = state


def _state(open_workspace: Callable[[], Workspace]) -> str:
    try:
        workspace = open_workspace()
        return build_fingerprint(workspace, find_inputs(workspace))
    except (TracemartError, OSError) as error:  # The build will report it.
        return str(error)
