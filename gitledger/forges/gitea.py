"""Gitea, and Forgejo, which has its API."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import quote

from gitledger.forges.api import Api, from_reply, ledger_time, understood
from gitledger.forges.model import (
    MERGED,
    Account,
    Comment,
    Forge,
    Pull,
    Push,
    Repository,
    Review,
    Setting,
    State,
)
from gitledger.forges.settings.gitea import gitea_settings
from gitledger.ledger.schema import APPROVED, NEEDS_CHANGES

_DECISIONS = {"APPROVED": APPROVED, "REQUEST_CHANGES": NEEDS_CHANGES}
_PAGE = 50


class Gitea(Forge):
    kind = "gitea"
    token_variables = ("GITEA_TOKEN", "FORGEJO_TOKEN")
    git_user = "git-chg"

    def __init__(self, api: Api, path: str) -> None:
        self._api, self._repo = api, f"repos/{quote(path)}"
        self._events: dict[int, list[Any]] = {}

    @from_reply
    def repository(self) -> Repository:
        return _repository(self._api.get(self._repo))

    @from_reply
    def pull(self, number: int) -> Pull:
        pull = self._api.get(f"{self._repo}/pulls/{number}")
        listed = self._api.numbered_pages(f"{self._repo}/pulls/{number}/reviews", limit=_PAGE)
        # Given no page, this is the whole timeline. Its pages are filtered after they are cut.
        events = self._events[number] = self._api.get(f"{self._repo}/issues/{number}/timeline") or []
        # Times have whole seconds only, so the order is that of the timeline's ids.
        place = {one["review_id"]: one["id"] for one in events if one["type"] == "review"}
        retarget = max((one["id"] for one in events if one["type"] == "change_target_branch"), default=0)
        merge = min((one["id"] for one in events if one["type"] == "merge_pull"), default=None)
        reviews = [
            _review(one, before_retarget=place.get(one["id"], 0) < retarget)
            for one in sorted(listed, key=lambda one: place.get(one["id"], 0))
            if one["state"] in _DECISIONS and one["user"]
            if merge is None or place.get(one["id"], 0) < merge
        ]
        teams = pull.get("requested_reviewers_teams") or ()
        return Pull(
            repository=_repository(pull["base"]["repo"]),
            number=number,
            url=pull["html_url"],
            title=pull["title"],
            body=pull["body"] or "",
            author=_account(pull["user"]),
            state=MERGED if pull["merged"] else pull["state"],
            base=pull["base"]["ref"],
            head=pull["head"]["sha"],
            reviews=tuple(reviews),
            requested=(
                *(one["login"] for one in pull["requested_reviewers"] or () if one),
                *(one["name"] for one in teams),
            ),
            merge_commit=pull["merge_commit_sha"] or "",
            fork_point=pull["merge_base"],
        )

    @from_reply
    def pushes(self, pull: Pull) -> list[Push]:
        path = f"{self._repo}/pulls/{pull.number}/commits"
        commits = self._api.pages(path, limit=_PAGE, verification="false", files="false")
        found = [Push(one["author"]["id"], "", one["sha"]) for one in commits if one["author"]]
        # No push is noted while it is closed. Whoever pushes next answers for those.
        head, head_when_closed = "", ""
        for event in self._events[pull.number]:
            if event["type"] == "reopen":
                head_when_closed = head
            elif event["type"] == "pull_push" and event["user"]:
                pushed, account = json.loads(event["body"]), event["user"]["id"]
                ids = pushed["commit_ids"] or []
                ranges = [ids] if pushed["is_force_push"] else [("", commit) for commit in ids]
                head = ids[-1] if ids else head
                ranges += [(head_when_closed, head)] if head_when_closed else []
                found += [Push(account, *ends) for ends in ranges]
                head_when_closed = ""
        return [*found, Push(None, head_when_closed, pull.head)] if head_when_closed else found

    @from_reply
    def account(self, login: str) -> Account | None:
        found = self._api.get(f"users/{quote(login, safe='')}", absent=(404,))
        return _account(found) if found else None

    @from_reply
    def members(self, team: str) -> list[Account] | None:
        organisation, _, name = team.partition("/")
        teams = self._api.numbered_pages(f"orgs/{quote(organisation, safe='')}/teams", (404,), limit=_PAGE)
        for one in teams:
            if one["name"].lower() == name.lower():
                return list(
                    map(_account, self._api.numbered_pages(f"teams/{one['id']}/members", limit=_PAGE))
                )
        return None

    def me(self) -> Account | None:
        return self._me

    @from_reply
    def own_comments(self, number: int) -> list[Comment]:
        comments = self._api.get(f"{self._repo}/issues/{number}/comments")
        own = (self._me or _ACTIONS).id if comments else None
        return [Comment(one["id"], one["body"]) for one in comments if one["user"]["id"] == own]

    def add_comment(self, number: int, body: str) -> None:
        self._api.send("POST", f"{self._repo}/issues/{number}/comments", body=body)

    def edit_comment(self, number: int, comment: int, body: str) -> None:
        self._api.send("PATCH", f"{self._repo}/issues/comments/{comment}", body=body)

    def delete_comment(self, number: int, comment: int) -> None:
        self._api.send("DELETE", f"{self._repo}/issues/comments/{comment}", absent=(404,))

    def set_status(self, commit: str, name: str, state: State, text: str, url: str) -> None:
        fields = {"context": name, "state": state, "description": text, "target_url": url}
        self._api.send("POST", f"{self._repo}/statuses/{commit}", (), **fields)

    def settings(self, branch: str, status: str) -> Iterator[Setting]:
        with understood():
            yield from gitea_settings(self._api, self._repo, branch, status)

    @cached_property
    @from_reply
    def _me(self) -> Account | None:
        found = self._api.get("user", absent=(401, 403))
        return _account(found) if found else None


_ACTIONS = Account(-2, "gitea-actions", is_bot=True)


def _account(user: Any) -> Account:
    """The API marks no bots. Gitea's own have ids below zero."""
    return Account(user["id"], user["login"], user["id"] < 0, user.get("email") or "")


def _repository(repo: Any) -> Repository:
    return Repository(repo["id"], repo["html_url"], repo["default_branch"])


def _review(review: Any, before_retarget: bool) -> Review:
    return Review(
        id=str(review["id"]),
        account=_account(review["user"]),
        decision=_DECISIONS[review["state"]],
        commit=review["commit_id"],
        time=ledger_time(review["submitted_at"]),
        body=review["body"],
        url=review["html_url"],
        dismissed=review["dismissed"],
        before_retarget=before_retarget,
    )
