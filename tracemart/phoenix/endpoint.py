"""Find Phoenix's endpoint, API key and headers, in flags, the environment and .env.phoenix."""

import logging
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx
from phoenix.client.utils import config, parse_env_headers

from tracemart.errors import TracemartError

_DEFAULT = "http://localhost:6006"
_ENDPOINT = "PHOENIX_ENDPOINT"
_URL_VARIABLES = (
    _ENDPOINT,
    "PHOENIX_COLLECTOR_ENDPOINT",
    "OTEL_EXPORTER_OTLP_ENDPOINT",
    "PHOENIX_BASE_URL",
)
_ADDRESS_VARIABLES = (*_URL_VARIABLES, "PHOENIX_HOST", "PHOENIX_PORT")
_KEY, _HEADERS = "PHOENIX_API_KEY", "PHOENIX_CLIENT_HEADERS"
# Hiding a shorter value, such as a version, would only garble the message.
_SHORTEST_SECRET = 4


@dataclass(frozen=True)
class Endpoint:
    """Phoenix's address and headers. Errors name `source` and `key_source` as what to change."""

    url: str
    source: str
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    key_source: str | None = None

    def without_secrets(self, text: str) -> str:
        """Mask every word of the headers' values in `text`, since any header may hold a secret."""
        secrets = {word for value in self.headers.values() for word in value.split()} - {"Bearer"}
        for secret in sorted(secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "***")
        return text


def find_endpoint(
    given: str | None = None, setting: str | None = None, *, needs_address: bool = False
) -> Endpoint:
    """Return the endpoint to use, or raise if only a folder's files name its address.

    A folder may be a download, so only a flag or the environment says where keys and content go. An
    address in its files must be the one that would be used anyway. `needs_address` is for a push
    that the user didn't ask for, which may not even go to the default.
    """
    # The client's other variables come last, since one may name a relay that has no REST API.
    choices = {"the endpoint you gave": given, _ENDPOINT: os.environ.get(_ENDPOINT)}
    chosen = ((name, url.strip()) for name, url in choices.items() if url and url.strip())
    source, url = next(chosen, None) or _address_by_variables(setting, needs_address)
    headers = _clients_headers()
    return Endpoint(_base_url(url, source), source, headers, _key_source(headers))


def _address_by_variables(setting: str | None, needs_address: bool) -> tuple[str, str]:
    """Return the source and the URL of the address that Phoenix's client would use."""
    variables, url = _clients_address()
    source = " or ".join(map(_place_of, variables))
    is_from_file = not all(map(_is_in_environment, variables))
    if is_from_file:
        _require_same(source, url, None if needs_address else _DEFAULT)
    is_default = is_from_file or not variables
    if setting and setting.strip():
        allowed = None if is_default and needs_address else url
        _require_same("the setting phoenix.endpoint", setting.strip(), allowed)
    return "the default" if is_default else source, url


def _require_same(source: str, named: str, allowed: str | None) -> None:
    url = _base_url(named, source)
    allowed_url = None if allowed is None else _on_localhost(_base_url(allowed, "the environment"))
    if _on_localhost(url) != allowed_url:
        raise TracemartError(
            f"Nothing was sent to {url}, since only {source} names it, and a folder's files may be "
            f"someone else's. If that is your Phoenix, put it in {_ENDPOINT}."
        )


def _on_localhost(url: str) -> str:
    return url.replace("://127.0.0.1:", "://localhost:", 1)


def _clients_address() -> tuple[list[str], str]:
    """Return the variables that count, since Phoenix's client doesn't say, and its URL."""
    values = {name: value for name in _ADDRESS_VARIABLES if (value := config.getenv(name))}
    if not values:
        return [], _DEFAULT
    # Where the environment names the server, the client takes only PHOENIX_ENDPOINT from the file.
    if any(_is_in_environment(name) for name in values if name != "PHOENIX_BASE_URL"):
        values = {n: v for n, v in values.items() if n == _ENDPOINT or _is_in_environment(n)}
    for name in _URL_VARIABLES:
        try:
            httpx.URL(values.get(name, ""))
        except (httpx.InvalidURL, ValueError):
            # The client would print it, and send the key to its next choice.
            raise _not_an_address(_place_of(name)) from None
    try:
        return list(values), str(config.get_base_url())
    except (httpx.InvalidURL, ValueError):
        raise TracemartError(
            "PHOENIX_PORT should be a number, such as 6006. Mend it, or set PHOENIX_ENDPOINT."
        ) from None


def _clients_headers() -> dict[str, str]:
    """Return the client's headers. Refuse a bad one here, as it and httpx would quote it."""
    if not re.fullmatch(r"[!-~]*", config.get_env_phoenix_api_key() or ""):
        raise TracemartError(f"{_place_of(_KEY)} has characters that no key has. Copy it again.")
    complaints: list[logging.LogRecord] = []

    def withhold(complaint: logging.LogRecord) -> bool:
        complaints.append(complaint)
        return False

    parse_env_headers.logger.addFilter(withhold)
    try:
        headers = config.get_env_client_headers()
    finally:
        parse_env_headers.logger.removeFilter(withhold)
    is_sendable = all(
        re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) and re.fullmatch(r"[ -~]*", value)
        for name, value in headers.items()
    )
    if complaints or not is_sendable:
        raise TracemartError(
            f"{_place_of(_HEADERS)} has a header that can't be sent. Write name=value pairs in "
            "ASCII with commas between, and %20 for a space."
        )
    return headers


def _key_source(headers: dict[str, str]) -> str | None:
    # The client writes the key's header with a capital, and the user's own in lower case.
    if "authorization" in headers:
        return _place_of(_HEADERS)
    return _place_of(_KEY) if "Authorization" in headers else None


def _is_in_environment(variable: str) -> bool:
    return bool(os.environ.get(variable, "").strip())


def _place_of(variable: str) -> str:
    return variable if _is_in_environment(variable) else f"{variable} of .env.phoenix"


def _base_url(url: str, source: str) -> str:
    """Validate an address and return its base URL. Errors omit it, as it may hold a secret."""
    if re.search(r"[@?#]", url):
        raise TracemartError(
            f"Phoenix's address ({source}) has a user, a password or a query. "
            "Give the bare address, and the key in PHOENIX_API_KEY."
        )
    if not _is_web_address(url):
        raise _not_an_address(source)
    return url.rstrip("/").removesuffix("/v1/traces").rstrip("/")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and url.isprintable() and " " not in url


def _not_an_address(source: str) -> TracemartError:
    return TracemartError(f"Phoenix's address ({source}) should look like {_DEFAULT}.")
