"""Which Phoenix to talk to, and with which key."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tracemart.errors import TracemartError

_DEFAULT = "http://localhost:6006"


@dataclass(frozen=True)
class Endpoint:
    """`source` says where the address came from, so that errors can say what to change."""

    url: str
    source: str
    key: str | None = field(default=None, repr=False)


def find_endpoint(given: str | None = None, setting: str | None = None) -> Endpoint:
    # The collector's variable comes late, since it may name a relay that has no REST API.
    choices = {
        "the endpoint you gave": given,
        "PHOENIX_ENDPOINT": os.environ.get("PHOENIX_ENDPOINT"),
        "the setting phoenix.endpoint": setting,
        "PHOENIX_COLLECTOR_ENDPOINT": os.environ.get("PHOENIX_COLLECTOR_ENDPOINT"),
        "the default": _DEFAULT,
    }
    source, url = next((name, url.strip()) for name, url in choices.items() if url and url.strip())
    return Endpoint(_base_url(url, source), source, _key())


def _base_url(url: str, source: str) -> str:
    """Errors don't repeat the address, which may hold a secret."""
    if re.search(r"[@?#]", url):
        raise TracemartError(
            f"Phoenix's address ({source}) has a user, a password or a query. "
            "Give the bare address, and the key in PHOENIX_API_KEY."
        )
    if not _is_web_address(url):
        raise TracemartError(f"Phoenix's address ({source}) should look like {_DEFAULT}.")
    return url.rstrip("/").removesuffix("/v1/traces").rstrip("/")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and url.isprintable() and " " not in url


def _key() -> str | None:
    key = os.environ.get("PHOENIX_API_KEY", "").strip()
    # The HTTP library would refuse such a header with a message that quotes it.
    if not re.fullmatch(r"[!-~]*", key):
        raise TracemartError("PHOENIX_API_KEY has characters that no key has. Copy it again.")
    return key or None
