"""The pull-request comment: one for each pull request, updated in place through GitHub's REST API."""

import json
import re
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from gitledger.errors import BadInput, Refused

MARKER = "<!-- git-chg:skill-capabilities -->"
NOTHING_LEFT = "This pull request no longer changes a skill."
_MAX_BODY = 65_000  # GitHub refuses a comment past 65,536 characters.
_PAGE_SIZE, _MAX_PAGES = 100, 50
_MAX_RESPONSE = 32 * 1024 * 1024
_ACTIONS_BOT = "github-actions[bot]"


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would carry the token to wherever a redirect points."""

    def redirect_request(self, *_: Any) -> None:
        return None


@dataclass(frozen=True)
class PullRequest:
    api: str
    repository: str
    number: int
    token: str = field(repr=False)

    def __post_init__(self) -> None:
        api = urlsplit(self.api)
        if api.scheme != "https" and not (
            api.scheme == "http" and api.hostname in ("127.0.0.1", "localhost")
        ):
            raise BadInput("bad-api-url", f"'{self.api}' is not an https URL", "set GITHUB_API_URL")
        if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", self.repository, re.ASCII):
            raise BadInput(
                "bad-repository", f"'{self.repository}' is not OWNER/NAME", "set GITHUB_REPOSITORY"
            )
        if not re.fullmatch(r"[!-~]+", self.token):
            raise BadInput("no-token", "there is no usable token for the API", "set GITHUB_TOKEN")

    def post(self, markdown: str) -> str:
        """Gives "created", "updated", "unchanged", or "skipped" when there is nothing to say or take back."""
        existing = self._own_comment()
        if existing is None and not markdown.strip():
            return "skipped"
        body = f"{MARKER}\n{_within_limit(markdown.strip() or NOTHING_LEFT)}"
        issues = f"repos/{self.repository}/issues"
        if existing is None:
            self._request("POST", f"{issues}/{self.number}/comments", {"body": body})
            return "created"
        if existing["body"] == body:
            return "unchanged"
        self._request("PATCH", f"{issues}/comments/{existing['id']}", {"body": body})
        return "updated"

    def _own_comment(self) -> dict[str, Any] | None:
        """Anybody can paste the marker, and could rewrite that comment after us, so the author counts."""
        author = self._login()
        for page in range(1, _MAX_PAGES + 1):
            path = f"repos/{self.repository}/issues/{self.number}/comments?per_page={_PAGE_SIZE}&page={page}"
            comments = self._request("GET", path)
            if not isinstance(comments, list):
                raise Refused(
                    "comment-failed", "the API did not answer with comments", "check GITHUB_API_URL"
                )
            for comment in comments:
                match comment:
                    case {"id": int(), "body": str(body), "user": {"login": login}} if body.startswith(
                        MARKER
                    ):
                        if login == author:
                            return dict(comment)
            if len(comments) < _PAGE_SIZE:
                break
        return None

    def _login(self) -> str:
        try:
            return str(self._request("GET", "user")["login"])
        except (Refused, KeyError, TypeError):
            return _ACTIONS_BOT  # A workflow's own token may not ask who it is.

    def _request(self, method: str, path: str, body: dict[str, str] | None = None) -> Any:
        request = urllib.request.Request(
            f"{self.api.rstrip('/')}/{path}",
            data=json.dumps(body).encode() if body else None,
            method=method,
            headers={
                "Authorization": f"Bearer {self.token}",
                "Accept": "application/vnd.github+json",
                "Content-Type": "application/json",
            },
        )
        try:
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=30) as response:
                return json.loads(response.read(_MAX_RESPONSE))
        except urllib.error.HTTPError as error:
            error.close()
            raise Refused(
                "comment-refused" if error.code in (401, 403, 404) else "comment-failed",
                f"the API answered {method} {path} with {error.code}",
                "give the job `pull-requests: write`; a fork's token cannot comment",
            ) from None
        except (OSError, HTTPException, ValueError) as error:
            raise Refused(
                "comment-failed", f"no answer from {self.api}: {error}", "run the job again"
            ) from None


def _within_limit(markdown: str) -> str:
    if len(markdown) <= _MAX_BODY:
        return markdown
    return markdown[:_MAX_BODY].rpartition("\n")[0] + "\n\nCut short here. The job's log has the rest."
