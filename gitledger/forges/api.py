"""One forge's REST API: requests, pages, and an error for each way in which it can fail."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args, get_origin

import httpx2

from gitledger.forges.model import ForgeError
from gitledger.text import plural, visible
from gitledger.version import __version__

FORBIDDEN = (401, 403, 404)  # A forge often denies that there is anything where the token may not look.
MOST_PAGES = 100
AGAIN = "run it again later; nothing is lost"
_CHECK = "check the name or number, and that the token in CHG_FORGE_TOKEN may do this"
_TIMEOUT = 30
_SURPRISES = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    OverflowError,
    RecursionError,
    httpx2.InvalidURL,
)
_P = ParamSpec("_P")
_T = TypeVar("_T")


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

    def graphql(self, query: str, **variables: object) -> Any:
        """GitHub's, which reports a failure with the status 200, and may add a part of the answer."""
        url = f"{self.url.rstrip('/').removesuffix('/v3')}/graphql"
        response = self._request("POST", url, (), json={"query": query, "variables": variables})
        assert response is not None
        reply = response.json()
        if not (errors := reply.get("errors")):
            return reply["data"]
        if any(str(one.get("type")).startswith("RATE_LIMIT") for one in errors):
            raise _rate_limit("POST graphql", response)
        message = f"the forge refused a query: {_one_line(errors[0]['message'])}"
        raise ForgeError("forge-refused", message, _CHECK)

    def pages(self, path: str, absent: Collection[int] = (), **query: str | int) -> list[Any]:
        """Every item, by the `Link` header. Never a part of the list, which could hide an objection."""
        return list(self.items(path, absent, **query))

    def items(self, path: str, absent: Collection[int] = (), **query: str | int) -> Iterator[Any]:
        """Asks for a page only when its first item is wanted."""
        for response in self._linked(path, absent, query):
            yield from _listed(response.json())

    def pages_if_allowed(self, path: str, within: str = "", **query: str | int) -> list[Any] | None:
        """None where the token may not read the list, which each page may hold under the key `within`."""
        pages = [response.json() for response in self._linked(path, FORBIDDEN, query)]
        items = [item for page in pages for item in _listed(page[within] if within else page)]
        return items if pages else None

    def numbered_pages(self, path: str, absent: Collection[int] = (), **query: str | int) -> list[Any]:
        """For a list with no `Link` header, whose pages the server may make shorter than was asked."""
        items: list[Any] = []
        for page in range(1, MOST_PAGES + 1):
            response = self._request("GET", path, () if items else absent, params={**query, "page": page})
            if response is None or not (found := _listed(response.json())):
                return items
            items += found
        raise too_long(path)

    def _linked(
        self, path: str, absent: Collection[int], query: Mapping[str, str | int]
    ) -> Iterator[httpx2.Response]:
        for page in range(MOST_PAGES):
            if (response := self._request("GET", path, () if page else absent, params=query)) is None:
                return
            yield response
            if not (following := response.links.get("next")):
                return
            query = dict(httpx2.URL(following["url"]).params)  # Its host may be one that we cannot trust.
        raise too_long(path)

    def _request(
        self, method: str, path: str, absent: Collection[int], **options: Any
    ) -> httpx2.Response | None:
        try:
            response = self._client.request(method, path, **options)
        except httpx2.HTTPError as error:
            message = f"no answer from {self.url}: {error or type(error).__name__}"
            raise ForgeError("forge-unreachable", message, AGAIN) from None
        status, asked = response.status_code, f"{method} {path}"
        if _is_rate_limit(response):
            raise _rate_limit(asked, response)
        if response.request.method != method:  # After a 301 the client asks with GET, and nothing is written.
            message = f"the forge redirected {asked}, so the repository has moved"
            raise ForgeError("forge-refused", message, "git remote set-url origin NEW_URL")
        if status in absent:
            return None
        if response.is_success:
            return response
        message = f"the forge answered {asked} with {status} {response.reason_phrase}{_reason(response)}"
        if status >= 500 or status == 409:
            raise ForgeError("forge-unreachable", message, AGAIN)
        raise ForgeError("forge-refused", message, _CHECK)


def too_long(what: str) -> ForgeError:
    message = f"{what} has more than {MOST_PAGES} pages"
    return ForgeError("forge-too-long", message, "open a new pull request from a new branch")


@contextmanager
def understood() -> Iterator[None]:
    """Around whatever reads the forge's replies."""
    try:
        yield
    except _SURPRISES as error:
        message = f"the forge's reply is not what its API promises: {error!r}"[:300]
        raise ForgeError("forge-bad-reply", message, "check --kind and CHG_FORGE_API") from None


def from_reply(method: Callable[_P, _T]) -> Callable[_P, _T]:
    """What the method makes of a reply has the types that the model declares, or the reply is refused."""

    @wraps(method)
    def checked(*arguments: _P.args, **options: _P.kwargs) -> _T:
        with understood():
            _need_types(result := method(*arguments, **options), object)
        return result

    return checked


def _need_types(value: Any, kind: Any) -> None:
    is_many = get_origin(kind) is tuple
    is_odd_number = kind is int and (type(value) is not int or abs(value) >= 2**53)  # An entry may hold it.
    if is_odd_number or not isinstance(value, tuple if is_many else kind):
        raise TypeError(f"{value!r} is out of place")
    if hasattr(value, "_fields"):
        for field, declared in zip(value, type(value).__annotations__.values(), strict=True):
            _need_types(field, declared)
    elif isinstance(value, list | tuple):
        for item in value:
            _need_types(item, get_args(kind)[0] if is_many else object)


def ledger_time(text: str) -> str:
    return datetime.fromisoformat(text).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _listed(items: object) -> list[Any]:
    if not isinstance(items, list | None):
        raise TypeError("a list was expected")
    return items or []


def _reason(response: httpx2.Response) -> str:
    try:
        return f": {_one_line(response.json()['message'])}"
    except (ValueError, KeyError, TypeError):
        return ""


def _one_line(said: object) -> str:
    return visible(" ".join(str(said).split())[:200])


def _rate_limit(asked: str, response: httpx2.Response) -> ForgeError:
    wait, reset = (response.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    seconds = int(wait) if wait.isdecimal() else int(reset) - int(time.time()) if reset.isdecimal() else 0
    fix = AGAIN.replace("later", f"in {plural(-(-seconds // 60), 'minute')}") if seconds > 0 else AGAIN
    return ForgeError("forge-rate-limit", f"the forge's rate limit is used up, at {asked}", fix)


def _is_rate_limit(response: httpx2.Response) -> bool:
    is_used_up = response.headers.get("x-ratelimit-remaining") == "0" or "retry-after" in response.headers
    return response.status_code == 429 or (
        response.status_code == 403 and (is_used_up or "rate limit" in response.text.lower())
    )
