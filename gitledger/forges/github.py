"""GitHub, and GitHub Enterprise. What REST does not tell is asked through GraphQL."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import Any
from urllib.parse import quote

from gitledger.forges.api import FORBIDDEN, MOST_PAGES, Api, from_reply, ledger_time, too_long, understood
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
from gitledger.forges.reviews import NO_BRANCH, Move, gaps, only_head, without_revivals
from gitledger.forges.settings.github import github_settings
from gitledger.ledger.schema import APPROVED, NEEDS_CHANGES

_DECISIONS = {"APPROVED": APPROVED, "CHANGES_REQUESTED": NEEDS_CHANGES}
_RETARGETS = ("BaseRefChangedEvent", "AutomaticBaseChangeSucceededEvent")
_PAGE = 100
_MOST_MOVES = 5 * _PAGE
_MOST_COMMITS = 250  # GitHub lists no more of a pull request's.
_LONGEST_STATUS = 140
_SECOND = timedelta(seconds=1)  # GitHub's times are no finer.
_QUERY = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) { list: %s pageInfo { hasNextPage endCursor } } }
  }
}"""
_COMMENTS = "comments(first: 100, after: $after) { nodes { fullDatabaseId body viewerDidAuthor }"
_EVENTS = """timelineItems(first: 100, after: $after, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT, MERGED_EVENT,
  BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, REVIEW_DISMISSED_EVENT]) {
  nodes {
    __typename
    ... on HeadRefForcePushedEvent {
      createdAt beforeCommit { oid } afterCommit { oid }
      actor { ... on User { databaseId } ... on Bot { databaseId } }
    }
    ... on MergedEvent { commit { oid } }
    ... on BaseRefChangedEvent { createdAt }
    ... on AutomaticBaseChangeSucceededEvent { createdAt }
    ... on ReviewDismissedEvent { createdAt previousReviewState review { fullDatabaseId } }
  }"""

_time = datetime.fromisoformat


class GitHub(Forge):
    kind = "github"
    token_variables = ("GH_TOKEN", "GITHUB_TOKEN")
    git_user = "x-access-token"

    def __init__(self, api: Api, path: str) -> None:
        self._api, self._path, self._repo = api, path, f"repos/{quote(path)}"
        self._histories: dict[int, tuple[datetime, list[Move]]] = {}

    @from_reply
    def repository(self) -> Repository:
        return _repository(self._api.get(self._repo))

    @from_reply
    def pull(self, number: int) -> Pull:
        # In this order, whatever has altered a review is among the events.
        pull = self._api.get(f"{self._repo}/pulls/{number}")
        listed = self._api.pages(f"{self._repo}/pulls/{number}/reviews", per_page=_PAGE)
        events = self._nodes(number, _EVENTS)
        moves = self._branch_moves(pull, _of_kind(events, "HeadRefForcePushedEvent"))
        self._histories[number] = _time(pull["created_at"]), moves
        merges = [one["commit"]["oid"] for one in _of_kind(events, "MergedEvent") if one["commit"]]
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
            reviews=without_revivals(_reviews(pull, listed, events, moves)),
            requested=(
                *(one["login"] for one in pull.get("requested_reviewers") or () if one),
                *(one["slug"] for one in pull.get("requested_teams") or ()),
            ),
            # Before the merge, `merge_commit_sha` is a trial. Newer versions of the API do not have it.
            merge_commit=(pull.get("merge_commit_sha") or merges[0]) if pull["merged"] else "",
            fork_point=pull["base"]["sha"],
        )

    @from_reply
    def pushes(self, pull: Pull) -> list[Push]:
        opened, moves = self._histories[pull.number]
        commits = self._api.pages(f"{self._repo}/pulls/{pull.number}/commits", per_page=_PAGE)
        # A commit that a force push left behind may be gone, and then it may have held anything.
        found = [Push(move.account, move.before, move.after or pull.head) for move in moves]
        # Not the committers: whoever rebases becomes that of bytes which they never touched.
        found += [Push(one["author"]["id"], "", one["sha"]) for one in commits if one["author"]]
        unknown = list(gaps([move for move in moves if move.after], opened, pull.head))
        return list(dict.fromkeys([*found, *_by_signatures(unknown, commits, pull.head)]))

    @from_reply
    def account(self, login: str) -> Account | None:
        found = self._api.get(f"users/{quote(login, safe='')}", absent=(404,))
        return _account(found) if found else None

    @from_reply
    def members(self, team: str) -> list[Account] | None:
        organisation, _, name = (quote(part, safe="") for part in team.partition("/"))
        found = self._api.pages_if_allowed(f"orgs/{organisation}/teams/{name}/members", per_page=_PAGE)
        return None if found is None else list(map(_account, found))

    @from_reply
    def me(self) -> Account | None:
        found = self._api.get("user", absent=(403,))
        return _account(found) if found else None

    @from_reply
    def own_comments(self, number: int) -> list[Comment]:
        # REST gives an app's token no way to learn whose it is.
        comments = self._nodes(number, _COMMENTS)
        return [
            Comment(int(one["fullDatabaseId"]), one["body"]) for one in comments if one["viewerDidAuthor"]
        ]

    def add_comment(self, number: int, body: str) -> None:
        self._api.send("POST", f"{self._repo}/issues/{number}/comments", body=body)

    def edit_comment(self, number: int, comment: int, body: str) -> None:
        self._api.send("PATCH", f"{self._repo}/issues/comments/{comment}", body=body)

    def delete_comment(self, number: int, comment: int) -> None:
        self._api.send("DELETE", f"{self._repo}/issues/comments/{comment}", absent=(404,))

    def set_status(self, commit: str, name: str, state: State, text: str, url: str) -> None:
        text = re.sub("[\U00010000-\U0010ffff]", "\ufffd", text)[:_LONGEST_STATUS]  # It refuses emoji here.
        fields = {"context": name, "state": state, "description": text, "target_url": url or None}
        self._api.send("POST", f"{self._repo}/statuses/{commit}", (), **fields)

    def settings(self, branch: str, status: str) -> Iterator[Setting]:
        with understood():
            yield from github_settings(self._api, self._repo, branch, status)

    def _nodes(self, number: int, connection: str) -> list[Any]:
        owner, _, name = self._path.partition("/")
        nodes, after = [], None
        for _page in range(MOST_PAGES):
            reply = self._api.graphql(_QUERY % connection, owner=owner, name=name, number=number, after=after)
            page = reply["repository"]["pullRequest"]["list"]
            nodes += page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return nodes
            after = page["pageInfo"]["endCursor"]
        raise too_long(f"pull request {number}")

    def _branch_moves(self, pull: Any, force_pushes: Sequence[Any]) -> list[Move]:
        """Oldest first. The timeline has only the force pushes, but outlives the branch's repository."""
        moves = list(self._activity(pull))[::-1]
        seen = [move for move in moves if move.is_forced]
        for event in force_pushes:
            before, after = ((event[end] or {}).get("oid", "") for end in ("beforeCommit", "afterCommit"))
            if not any(before in ("", move.before) and after in ("", move.after) for move in seen):
                account, before = (event["actor"] or {}).get("databaseId"), before or NO_BRANCH
                moves.append(Move(_time(event["createdAt"]), before, after, account, is_forced=True))
        return sorted(moves, key=lambda move: move.time)

    def _activity(self, pull: Any) -> Iterator[Move]:
        """Newest first, back to the branch's creation. An older branch may have had the same name."""
        if not (source := pull["head"]["repo"]):
            return
        absent = () if source["id"] == pull["base"]["repo"]["id"] else FORBIDDEN  # A fork may be private.
        path, ref = f"repos/{quote(source['full_name'])}/activity", f"refs/heads/{pull['head']['ref']}"
        for one in islice(self._api.items(path, absent, ref=ref, per_page=_PAGE), _MOST_MOVES):
            time, kind = _time(one["timestamp"]), one["activity_type"]
            if kind != "branch_deletion" and not (pull["merged"] and time > _time(pull["merged_at"])):
                account = (one["actor"] or {}).get("id")
                yield Move(time, one["before"], one["after"], account, kind == "force_push")
            if kind == "branch_creation" and time <= _time(pull["created_at"]):
                return


def _account(user: Any) -> Account:
    """Apps, Copilot among them, have the type Bot. An import's placeholders are no people either."""
    return Account(user["id"], user["login"], user["type"] != "User", user.get("email") or "")


def _repository(repo: Any) -> Repository:
    return Repository(repo["id"], repo["html_url"], repo["default_branch"])


def _by_signatures(unknown: Sequence[Push], commits: Sequence[Any], head: str) -> list[Push]:
    """A signed commit shows who made it, where nothing shows who pushed it. GitHub signs what it makes."""
    signed = {one["sha"]: one for one in commits if one["commit"].get("verification", {}).get("verified")}
    if head in signed and len(signed) == len(commits) < _MOST_COMMITS:
        return [
            Push(one["committer"]["id"], "", sha)
            for sha, one in signed.items()
            if unknown and one["committer"]
        ]
    found = []
    for _, before, after in unknown:
        while after != before and (commit := signed.pop(after, None)) and commit["parents"]:
            if commit["committer"]:
                found.append(Push(commit["committer"]["id"], "", after))
            after = commit["parents"][0]["sha"]
        if after != before:
            found.append(Push(None, before, after))
    return found


def _of_kind(events: Sequence[Any], *kinds: str) -> list[Any]:
    return [one for one in events if one["__typename"] in kinds]


def _reviews(
    pull: Any, listed: Sequence[Any], events: Sequence[Any], moves: Sequence[Move]
) -> Iterator[Review]:
    """Where two things happened in the same second, the order is taken that counts an approval for less."""
    opened, merged = _time(pull["created_at"]), _time(pull["merged_at"]) if pull["merged"] else None
    retargets = [_time(one["createdAt"]) for one in _of_kind(events, *_RETARGETS)]
    dismissals = {
        int(one["review"]["fullDatabaseId"]): one
        for one in _of_kind(events, "ReviewDismissedEvent")
        if one["review"]
    }
    decided = [one for one in listed if one["user"] and one["state"] in (*_DECISIONS, "DISMISSED")]
    for review in sorted(decided, key=lambda one: (_time(one["submitted_at"]), one["id"])):
        time, state = _time(review["submitted_at"]), review["state"]
        dismissed = state == "DISMISSED"
        if dismissal := dismissals.get(review["id"]):
            state = dismissal["previousReviewState"]
            dismissed = not (merged and merged < _time(dismissal["createdAt"]) and state in _DECISIONS)
        decision = _DECISIONS.get(state, APPROVED)
        if merged and (time > merged or (time == merged and decision == APPROVED)):
            continue
        yield Review(
            id=str(review["id"]),
            account=_account(review["user"]),
            decision=decision,
            commit=_reviewed_commit(review["commit_id"] or "", opened, time, moves),
            time=ledger_time(review["submitted_at"]),
            body=review["body"] or "",
            url=review["html_url"],
            dismissed=dismissed,
            before_retarget=any(time <= retarget for retarget in retargets),
        )


def _reviewed_commit(named: str, opened: datetime, time: datetime, moves: Sequence[Move]) -> str:
    """After a push, GitHub may name the new head as the commit that was reviewed."""
    later = [move for move in moves if move.time > time or (move.time == time and move.is_forced)]
    if not later:
        return named
    earlier = {later[0].before, *(move.after for move in moves if move.time < time)}
    if named in earlier and named not in {move.after for move in later}:
        return named
    # The reviewer's page may have shown any head since the opening, so only a sole one is certain.
    head = only_head(moves, opened + _SECOND, time)
    return head if head == later[0].before else ""
