"""Detect failed calls in what Codex's tools return, in a rollout or in Harbor's ATIF of one."""

import re

from ..toolkit.errors import Failure, failure_of_exit
from ..toolkit.messages import ToolResult

_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
# A call that Codex refuses or can't start has no exit code, and the rollout keeps no flag for it.
_REFUSAL = re.compile(
    r"apply_patch verification failed|(?:patch|exec command) rejected\b|execution error:"
    r"|(?:exec_command|write_stdin) failed\b|failed to parse function arguments"
    r"|unsupported (?:custom tool )?call:|Script failed\n|(?:Wall time: .*\n)?aborted by user"
)


def with_codex_failure(result: ToolResult) -> ToolResult:
    """Return the result with the failure that its header's exit code or a refusal shows."""
    if _REFUSAL.match(result.text):
        return result._replace(failure=Failure(result.text))
    found = _EXIT_CODE.search(result.text[:300].partition("Output:")[0])
    if not found:
        return result
    failure = failure_of_exit(found[1], result.text)
    return result._replace(failure=failure, has_clean_exit=failure is None)
