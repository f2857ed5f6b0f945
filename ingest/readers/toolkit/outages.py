"""Recognise the failures of a model's provider or a sandbox, which are no fault of the agent's."""

import re

from ...limits import MAX_ERROR_CHARACTERS

# The classes of OpenAI's and Anthropic's clients, LiteLLM and Inspect for a service that is down,
# busy or shut to us. A bad request may be the agent's doing, so it is not among them.
_OUTAGE = re.compile(
    r"\b(?:(?P<name>RateLimit\w*Error|APIConnectionError|APITimeoutError|InternalServerError"
    r"|BadGatewayError|ServiceUnavailableError|AuthenticationError|AttemptTimeoutError"
    r"|StreamIdleTimeoutError|SandboxUnavailableError|(?<=litellm\.)Timeout"
    # These are the words of Anthropic's and OpenAI's APIs, and of the HTTP clients below them.
    r"|overloaded_error|rate_limit_error|insufficient_quota|Server disconnected"
    r"|All connection attempts failed)\b"
    r"|(?:Error(?: code:)?|HTTP) (?P<code>40[128]|429|5\d\d)\b"
    r"|(?P<status>429|50[0234]) (?:Too Many|RESOURCE_EXHAUSTED|Internal Server|INTERNAL"
    r"|Bad Gateway|Service Unavailable|UNAVAILABLE|Gateway Time))"
)


def outage_in(*errors: str | None) -> str | None:
    """Return the name of the outage that one of these errors shows, or None."""
    for error in filter(None, errors):
        if found := _OUTAGE.search(error, 0, MAX_ERROR_CHARACTERS):
            return found["name"] or f"HTTP {found['code'] or found['status']}"
    return None
