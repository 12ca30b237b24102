"""One forge's REST API: requests, pages, and an error for each way in which it can fail."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import httpx2

from gitledger.forges.model import ForgeError
from gitledger.version import __version__

_TIMEOUT = 30
_MOST_PAGES = 100
_AGAIN = "run it again later; nothing is lost"


class Api:
    def __init__(self, url: str, token: str) -> None:
        headers = {"Accept": "application/json", "User-Agent": f"git-chg/{__version__}"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        self.url = url
        # A renamed repository redirects. The client leaves the token behind if that is to another host.
        self._client = httpx2.Client(base_url=url, headers=headers, timeout=_TIMEOUT, follow_redirects=True)

    def get(self, path: str, absent: Collection[int] = (), **query: str | int) -> Any:
        """None where the answer has one of the statuses in `absent`."""
        response = self._request("GET", path, absent, params=query)
        return None if response is None else response.json()

    def answers(self, path: str) -> bool:
        try:
            return self._client.get(path, follow_redirects=False).is_success
        except httpx2.HTTPError:
            return False

    def send(self, method: str, path: str, absent: Collection[int] = (), **body: object) -> None:
        self._request(method, path, absent, json=body or None)

    def pages(self, path: str, absent: Collection[int] = (), **query: str | int) -> list[Any]:
        """Every item, by the `Link` header. Never a part of the list, which could hide an objection."""
        items: list[Any] = []
        wanted: Mapping[str, str | int] = query
        for _ in range(_MOST_PAGES):
            if (response := self._request("GET", path, () if items else absent, params=wanted)) is None:
                return []
            items += _listed(response)
            if not (following := response.links.get("next")):
                return items
            wanted = dict(httpx2.URL(following["url"]).params)  # Its host may be one that we cannot trust.
        raise self._too_long(path)

    def numbered_pages(self, path: str, absent: Collection[int] = (), **query: str | int) -> list[Any]:
        """For a list with no `Link` header, whose pages the server may make shorter than was asked."""
        items: list[Any] = []
        for page in range(1, _MOST_PAGES + 1):
            response = self._request("GET", path, () if items else absent, params={**query, "page": page})
            if response is None or not (found := _listed(response)):
                return items
            items += found
        raise self._too_long(path)

    def _request(
        self, method: str, path: str, absent: Collection[int], **options: Any
    ) -> httpx2.Response | None:
        try:
            response = self._client.request(method, path, **options)
        except httpx2.HTTPError as error:
            message = f"no answer from {self.url}: {error or type(error).__name__}"
            raise ForgeError("forge-unreachable", message, _AGAIN) from None
        status, asked = response.status_code, f"{method} {path}"
        if _is_rate_limit(response):
            raise ForgeError("forge-rate-limit", f"the forge's rate limit is used up, at {asked}", _AGAIN)
        if status in absent:
            return None
        if response.is_success:
            return response
        message = f"the forge answered {asked} with {status} {response.reason_phrase}"
        if status >= 500:
            raise ForgeError("forge-unreachable", message, _AGAIN)
        fix = "check the name or number, and that the token in CHG_FORGE_TOKEN may do this"
        raise ForgeError("forge-refused", message, fix)

    def _too_long(self, path: str) -> ForgeError:
        message = f"{path} has more than {_MOST_PAGES} pages"
        return ForgeError("forge-too-long", message, "open a new pull request from the same branch")


@contextmanager
def understood() -> Iterator[None]:
    """Around whatever reads the forge's replies. It serves as a decorator too."""
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        message = f"the forge's reply is not what its API promises: {error!r}"[:300]
        raise ForgeError("forge-bad-reply", message, "check --kind and CHG_FORGE_API") from None


def ledger_time(text: str) -> str:
    return datetime.fromisoformat(text).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _listed(response: httpx2.Response) -> list[Any]:
    if not isinstance(items := response.json(), list | None):
        raise TypeError("a list was expected")
    return items or []


def _is_rate_limit(response: httpx2.Response) -> bool:
    is_used_up = response.headers.get("x-ratelimit-remaining") == "0" or "retry-after" in response.headers
    return response.status_code == 429 or (
        response.status_code == 403 and (is_used_up or "rate limit" in response.text.lower())
    )
