"""Tell a provider's or a sandbox's failure from the agent's own, and note agents that never ran."""

import re

from ...rows import Session
from ..toolkit.endings import has_agent_worked
from ..toolkit.outages import outage_in

# Beyond any format's outages. Elsewhere, a name such as NotFoundError may be an agent's own.
_INFRASTRUCTURE = re.compile(
    # LiteLLM's exceptions, and those that mini-swe-agent and OpenHands name after them.
    r"\b(?:(?:LLM|OpenRouter|Requesty|[A-Za-z]+Credential)?"
    r"(?:Authentication|RateLimit|ServiceUnavailable|InternalServer|BadGateway|API|APIConnection"
    r"|PaymentRequired|PermissionDenied|NotFound|MidStreamFallback|Retry)Error"
    r"|LLM(?:Timeout|NoResponse)Error|(?:^|(?<=litellm\.))Timeout(?=:|$)"
    # OpenHands' statuses and runtimes, and SWE-ReX's deployments.
    r"|ERROR_LLM_(?:AUTHENTICATION|SERVICE_UNAVAILABLE|INTERNAL_SERVER_ERROR|OUT_OF_CREDITS)"
    r"|AGENT_RATE_LIMITED_STOPPED_MESSAGE|ERROR_RUNTIME_DISCONNECTED|AgentRuntime[A-Za-z]*Error"
    r"|ACP(?:AuthRequired|InitError|SpawnError)|Deployment(?:NotStarted|Startup)Error"
    r"|DockerPullError)\b"
)


def infrastructure_error_in(error: str | None) -> str | None:
    """Return the name of a provider's or a sandbox's exception, if the error has one."""
    start = (error or "")[:300]
    return found[0] if (found := _INFRASTRUCTURE.search(start)) else outage_in(start)


def note_if_never_ran(session: Session) -> None:
    """Note a session that failed with no working model call. Its log must have all its calls."""
    has_failed = session.end_reason in ("crashed", "infrastructure")
    if has_failed and not has_agent_worked(session):
        cause = f" with {session.end_detail}" if session.end_detail else ""
        session.evidence["agent_never_ran"] = (
            f"The agent's log ends{cause} before any call of the model worked."
        )


def set_unstated_ending(session: Session) -> None:
    """Leave open how a session with no status ended. One with no patch has not completed."""
    session.end_reason = None
    session.end_detail = "unfinished" if session.has_empty_patch else None
