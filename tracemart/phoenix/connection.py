"""The HTTP connection to Phoenix, with retries, paging and plain errors, and its projects."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import httpx
from phoenix.client import Client

from tracemart.errors import TracemartError
from tracemart.formatting import one_line

from .endpoint import Endpoint
from .values import Json, batches

_BUSY = (429, 503)
_PAGE = 500
# Proxies commonly refuse a URL above 8 kB.
_IDS_IN_ADDRESS = 150


@dataclass(frozen=True)
class RetryPolicy:
    """How many seconds to wait for a Phoenix server that is behind with its work."""

    # Before each retry of a request that it is too busy to take.
    retry_delays: tuple[float, ...] = (0.5, 1, 2, 4, 8, 15, 30, 30, 30)
    # For spans that it accepted to be stored, before they are sent again.
    storage_timeout: float = 30


_DEFAULT_POLICY = RetryPolicy()


class PhoenixError(TracemartError):
    """A failed request to Phoenix.

    `status` is that of an HTTP error reply, else None. `detail` is that reply's whole text, which
    must never be shown.
    """

    def __init__(self, message: str, status: int | None = None, detail: str = "") -> None:
        super().__init__(message)
        self.status, self.detail = status, detail


class _Http(httpx.Client):
    """An HTTP client whose every failure is a PhoenixError, also inside Phoenix's own client."""

    def __init__(self, endpoint: Endpoint, retry_delays: Sequence[float]) -> None:
        super().__init__(
            base_url=endpoint.url,
            headers=endpoint.headers,
            timeout=httpx.Timeout(120, connect=5),
            # The server drops idle connections after five seconds.
            limits=httpx.Limits(keepalive_expiry=2),
        )
        self._endpoint, self._retry_delays = endpoint, retry_delays
        self._has_answered = False

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        # A 503 at first contact is a proxy in front of a stopped server, not a full queue.
        retry_delays = iter(self._retry_delays if self._has_answered else ())
        while True:
            try:
                response = super().send(request, **options)
            except httpx.RequestError as error:
                raise PhoenixError(self._unreachable(error)) from None
            if response.is_success:
                self._has_answered = True
                return response
            if response.status_code not in _BUSY or (delay := next(retry_delays, None)) is None:
                raise PhoenixError(self._refused(response), response.status_code, response.text)
            time.sleep(delay)

    def _unreachable(self, error: httpx.RequestError) -> str:
        cause = self._endpoint.without_secrets(str(error)) or type(error).__name__
        return (
            f"Phoenix at {self._endpoint.url} ({self._endpoint.source}) can't be reached: {cause}. "
            "Start it, or give the address of its web page."
        )

    def _refused(self, response: httpx.Response) -> str:
        place, status = f"Phoenix at {self._endpoint.url}", response.status_code
        key = self._endpoint.key_source
        if status == 401 and not key:
            return f"{place} needs an API key. Set PHOENIX_API_KEY."
        if status == 401:
            return f"{place} refused the key in {key}. Make a new one in its settings."
        if status == 403 and not key:
            return f"{place} refused access. Set PHOENIX_API_KEY, or check PHOENIX_CLIENT_HEADERS."
        if status == 403:
            return f"{place} doesn't let the key in {key} do this. Use a system key."
        if status in _BUSY:
            return f"{place} is busy or stopped (HTTP {status}). Try again later."
        if not self._has_answered:
            return _not_phoenix(self._endpoint, f"HTTP {status}")
        request = f"{response.request.method} {response.request.url.path}"
        detail = self._endpoint.without_secrets(response.text)
        return f"{place} answered {request} with HTTP {status}: {one_line(detail, 300)}"


class Connection:
    """A connection to Phoenix: its own `client`, and methods for what that lacks or cuts short."""

    def __init__(self, endpoint: Endpoint, retry_policy: RetryPolicy = _DEFAULT_POLICY) -> None:
        self.endpoint, self.retry_policy = endpoint, retry_policy
        self._http = _Http(endpoint, retry_policy.retry_delays)
        self.client = Client(http_client=self._http)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def call(self, method: str, path: str, body: Json | None = None, **parameters: Any) -> Any:
        response = self._http.request(method, f"v1/{path}", json=body, params=parameters)
        try:
            return None if response.status_code == 204 else response.json()
        except ValueError:
            raise PhoenixError(_not_phoenix(self.endpoint, "its reply is not JSON")) from None

    def all_rows(self, path: str, **parameters: Any) -> Iterator[Json]:
        """Yield the rows of every page."""
        for rows, _ in self.pages(path, **parameters):
            yield from rows

    def pages(self, path: str, **parameters: Any) -> Iterator[tuple[list[Json], str | None]]:
        """Yield each page's rows, with the cursor of the next page if there is one."""
        while True:
            page = self.call("GET", path, limit=_PAGE, **parameters)
            if not isinstance(page, dict) or not isinstance(page.get("data"), list):
                raise PhoenixError(_not_phoenix(self.endpoint, "its reply has no data"))
            yield page["data"], page.get("next_cursor")
            if not page.get("next_cursor"):
                return
            parameters["cursor"] = page["next_cursor"]

    def by_ids(self, path: str, key: str, ids: Sequence[str], **parameters: Any) -> Iterator[Json]:
        """Yield the rows whose `key` is among `ids`."""
        for batch in batches(ids, _IDS_IN_ADDRESS):
            try:
                yield from self.all_rows(path, **{key: list(batch)}, **parameters)
            except PhoenixError as error:
                if error.status != 404:  # 404 means that it knows none of the ids
                    raise

    def delete(self, path: str, **parameters: Any) -> None:
        try:
            self.call("DELETE", path, **parameters)
        except PhoenixError as error:
            if error.status != 404:
                raise


class Projects:
    """Phoenix's projects. Requests name them by id, since a `/` in a name breaks the URL."""

    def __init__(self, phoenix: Connection) -> None:
        self._phoenix = phoenix
        self.ordinary = self._list()
        # Each experiment has a hidden project. There are too many to search, but one can be named.
        self._all = self._list(include_experiment_projects=True)

    def find(self, name: str) -> str | None:
        return self._all.get(name)

    def name_of(self, project_id: str) -> str:
        names = (name for name, known in self._all.items() if known == project_id)
        return next(names, project_id)

    def ensure(self, name: str) -> str:
        """Return a project's id, and create the project first if it doesn't exist."""
        if name not in self._all:
            try:
                made = self._phoenix.client.projects.create(name=name)["id"]
            except PhoenixError:
                made = self._list().get(name, "")  # another process may have just made it
                if not made:
                    raise
            self._all[name] = self.ordinary[name] = made
        return self._all[name]

    def _list(self, **options: bool) -> dict[str, str]:
        return {row["name"]: row["id"] for row in self._phoenix.all_rows("projects", **options)}


def _not_phoenix(endpoint: Endpoint, cause: str) -> str:
    return (
        f"{endpoint.url} ({endpoint.source}) doesn't answer like Phoenix: {cause}. "
        "Give the address of Phoenix's web page."
    )
