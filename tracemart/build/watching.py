"""Wait for a workspace's inputs to change and to settle."""

import time
from collections.abc import Callable

from tracemart.errors import TracemartError
from tracemart.settings.workspace import Workspace

from .fingerprints import build_fingerprint
from .ingestion import find_inputs

_POLL_SECONDS = 1.0
# Files that never rest, as during a recording, are built this often all the same.
_LONGEST_WAIT_SECONDS = 15.0
SETTLED_AFTER_SECONDS = 60.0


class Watcher:
    """Polls the build's fingerprint, and so notices exactly the changes that matter to a build.

    That works outside the folder too, and on network drives, which send no events.
    """

    def __init__(self, open_workspace: Callable[[], Workspace]) -> None:
        self._open_workspace = open_workspace
        self._built = self._state()

    def has_changed(self) -> bool:
        return self._state() != self._built

    def wait_for_change(self, seconds: float = float("inf")) -> bool:
        """Return True once a build has something new to read, or False after `seconds`."""
        previous, deadline = self._built, time.monotonic() + seconds
        changed_at = pause = 0.0
        while changed_at or time.monotonic() < deadline:
            time.sleep(max(pause, _POLL_SECONDS))
            start = time.monotonic()
            state = self._state()
            # A big folder is slow to list, and so is listed less often.
            pause = 3 * (time.monotonic() - start)
            if state == self._built:
                changed_at = 0.0
            elif state == previous or (changed_at and start - changed_at > _LONGEST_WAIT_SECONDS):
                self._built = state
                return True
            else:
                changed_at = changed_at or start
            previous = state
        return False

    def _state(self) -> str:
        try:
            workspace = self._open_workspace()
            return build_fingerprint(workspace, find_inputs(workspace))
        except (TracemartError, OSError) as error:  # The build will report it.
            return str(error)
