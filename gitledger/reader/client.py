"""One request to an OpenAI-compatible server."""

import json
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gitledger.reader.endpoint import Endpoint
from gitledger.reader.prompt import INSTRUCTIONS, SCHEMA
from gitledger.text import plural

if TYPE_CHECKING:
    import openai

_TICK_SECONDS = 0.2
_FORMAT = {"type": "json_schema", "json_schema": {"name": "reading", "strict": True, "schema": SCHEMA}}
_SMALLER = "give the model a longer context, or lower CHG_MODEL_CHARS"


class NoAnswer(Exception):
    """`gap` may be recorded, so it has neither the server's address nor its words."""

    def __init__(self, gap: str, advice: str = "") -> None:
        super().__init__(gap, advice)
        self.gap, self.advice = gap, advice


class ServerDown(NoAnswer):
    """Another request would fare no better."""


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._options: dict[str, Any] = {"temperature": 0, "response_format": _FORMAT}

    def ask(self, diff: str, while_waiting: Callable[[], None]) -> str:
        """The library's own timeout is for each read, so a server that trickles could hold it for ever."""
        library, answer = self._library, Future[str]()

        def work() -> None:
            try:
                answer.set_result(self._request(library, diff))
            except Exception as error:
                answer.set_exception(error)

        deadline = time.monotonic() + self._endpoint.seconds
        threading.Thread(target=work, daemon=True).start()
        while not wait([answer], _TICK_SECONDS).done:
            if time.monotonic() > deadline:
                raise self._too_slow()
            while_waiting()
        return answer.result()

    @cached_property
    def _library(self) -> "openai.OpenAI":
        with _without_variables("OPENAI_"):
            import httpx2
            import openai

            try:
                # With a transport of its own, a client takes no proxy from the environment.
                direct = httpx2.Client(transport=httpx2.HTTPTransport(), follow_redirects=False)
                return openai.OpenAI(
                    base_url=self._endpoint.url,
                    api_key=self._endpoint.key or "none",
                    timeout=self._endpoint.seconds,
                    max_retries=1,
                    http_client=direct,
                )
            except Exception as error:  # An address or a certificate file that cannot be used.
                raise ServerDown("no request could be made", str(error)) from None

    def _request(self, library: "openai.OpenAI", diff: str) -> str:
        import openai

        messages: Any = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": diff}]
        create = library.chat.completions.with_raw_response.create
        try:
            try:
                response = create(model=self._endpoint.model, messages=messages, **self._options)
            except (openai.BadRequestError, openai.UnprocessableEntityError):
                # Some servers take no schema, and some models no temperature.
                response = create(model=self._endpoint.model, messages=messages)
                self._options = {}
        except openai.APITimeoutError:
            raise self._too_slow() from None
        except openai.APIStatusError as error:
            raise _refused(error.status_code, error.body) from None
        except openai.APIError as error:
            advice = f"check CHG_MODEL_URL, and that the server runs ({error.__cause__ or error})"
            raise ServerDown("the server could not be reached", advice) from None
        return _content(response.content, words=len(re.findall(r"[A-Za-z]{2,}\s", INSTRUCTIONS + diff)))

    def _too_slow(self) -> NoAnswer:
        limit = plural(self._endpoint.seconds, "second")
        return ServerDown(f"no answer came within {limit}", "raise CHG_MODEL_TIMEOUT")


@contextmanager
def _without_variables(prefix: str) -> Iterator[None]:
    """The library would add the keys, ids and headers that are meant for another server."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(prefix)}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _refused(status: int, body: object) -> NoAnswer:
    said = body.get("message", body) if isinstance(body, dict) else body
    gap, detail = f"the server answered with HTTP {status}", f" (it says: {said})" if said else ""
    if status in (400, 413, 422):
        return NoAnswer(gap, f"if the diff is too long for it, {_SMALLER}{detail}")
    if status in (401, 403):
        return ServerDown(gap, f"check CHG_MODEL_KEY{detail}")
    if status == 429 or status >= 500:
        return ServerDown(gap, f"try again later{detail}")
    return ServerDown(gap, f"check CHG_MODEL, and CHG_MODEL_URL, which mostly ends in /v1{detail}")


def _content(body: bytes, words: int) -> str:
    try:
        completion = json.loads(body)
    except (ValueError, RecursionError):
        completion = None
    match completion:
        # A word takes a token at least. Some servers drop what does not fit, and say nothing.
        case {"usage": {"prompt_tokens": int(tokens)}} if 0 < tokens < words:
            raise NoAnswer("the server gave the model only part of the diff", _SMALLER)
        case {"choices": [{"finish_reason": "length"}, *_]}:
            raise NoAnswer("the model's answer was cut short", _SMALLER)
        case {"choices": [{"finish_reason": "content_filter"}, *_]}:
            raise NoAnswer("the model refused to answer")
        case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal:
            raise NoAnswer("the model refused to answer", f"it says: {refusal}")
        case {"choices": [{"message": {"content": str(content)}}, *_]}:
            return content
    raise ServerDown("the server's reply holds no answer", "check CHG_MODEL_URL, which mostly ends in /v1")
