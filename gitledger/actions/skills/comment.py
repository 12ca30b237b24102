"""`skill comment`: one comment on a GitHub pull request, updated in place."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from gitledger.errors import BadInput, Refused
from gitledger.forges.api import Api, understood
from gitledger.forges.model import ForgeError

MARKER = "<!-- git-chg:skill-capabilities -->"
NOTHING_LEFT = "This pull request no longer changes a skill."
_MAX_BODY = 65_000  # GitHub refuses a comment past 65,536 characters.
_ACTIONS_BOT = "github-actions[bot]"


def post(url: str, repository: str, number: int, token: str, markdown: str) -> str:
    """Gives "created", "updated", "unchanged", or "skipped" when there is nothing to say or take back."""
    parts = urlsplit(url)
    if parts.scheme != "https" and not (
        parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost")
    ):
        raise BadInput("bad-api-url", f"'{url}' is not an https URL", "set GITHUB_API_URL")
    if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", repository, re.ASCII):
        raise BadInput("bad-repository", f"'{repository}' is not OWNER/NAME", "set GITHUB_REPOSITORY")
    if not re.fullmatch(r"[!-~]+", token):
        raise BadInput("no-token", "there is no usable token for the API", "set GITHUB_TOKEN")
    try:
        return _post(Api(url, token), f"repos/{repository}/issues", number, markdown.strip())
    except ForgeError as error:
        if error.code == "forge-refused":
            fix = "give the job `pull-requests: write`; a fork's token cannot comment"
            raise Refused("comment-refused", error.message, fix) from None
        raise Refused("comment-failed", error.message, "check GITHUB_API_URL, and run it again") from None


@understood()
def _post(api: Api, issues: str, number: int, markdown: str) -> str:
    author = _ACTIONS_BOT
    with suppress(ForgeError):  # A workflow's own token may not ask who it is.
        author = api.get("user")["login"]
    body = f"{MARKER}\n{_within_limit(markdown or NOTHING_LEFT)}"
    for one in api.numbered_pages(f"{issues}/{number}/comments", per_page=100):
        # Anybody can paste the marker, and could rewrite that comment after us, so the author counts.
        if one["body"].startswith(MARKER) and (one["user"] or {}).get("login") == author:
            if one["body"] == body:
                return "unchanged"
            api.send("PATCH", f"{issues}/comments/{one['id']:d}", body=body)
            return "updated"
    if not markdown:
        return "skipped"
    api.send("POST", f"{issues}/{number}/comments", body=body)
    return "created"


def _within_limit(markdown: str) -> str:
    if len(markdown) <= _MAX_BODY:
        return markdown
    return markdown[:_MAX_BODY].rpartition("\n")[0] + "\n\nCut short here. The job's log has the rest."
