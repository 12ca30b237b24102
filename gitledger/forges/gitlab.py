"""GitLab. It keeps no list of reviews, so they are read from the notes that it writes itself."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import quote

from gitledger.forges.api import AGAIN, FORBIDDEN, Api, from_reply, ledger_time, understood
from gitledger.forges.model import (
    CLOSED,
    MERGED,
    OPEN,
    Account,
    Comment,
    Forge,
    ForgeError,
    Pull,
    Push,
    Repository,
    Review,
    Setting,
    State,
)
from gitledger.forges.reviews import NO_BRANCH, Move, gaps, only_head, without_revivals
from gitledger.forges.settings.gitlab import gitlab_settings
from gitledger.ledger.schema import APPROVED, NEEDS_CHANGES

_DECISIONS = {"approved this merge request": APPROVED, "requested changes": NEEDS_CHANGES}
_RETARGET = re.compile(
    r"changed target branch from |deleted the `.*` branch\. This merge request now targets "
)
_REMOVAL = re.compile(r"(?:requested review from @[^\n]* and )?removed review request for (@.*)")
_PUSH = re.compile(r"added \d+ commits?\n.*[?&]diff_id=(\d+)&(?:amp;)?start_sha=(\w+)\)\s*", re.DOTALL)
_STATES = {"opened": OPEN, "locked": OPEN, "closed": CLOSED, "merged": MERGED}  # Locked while being merged.
_STATUSES = {"success": "success", "pending": "pending", "failure": "failed", "error": "failed"}
_PAGE = 100
_MOST_EVENTS = 10 * _PAGE
_LONGEST_STATUS = 255
_PENDING = "Not approved yet. See the comment."  # A pending status cannot be given new words.
_SKEW = timedelta(seconds=2)  # Times come from the clocks of several machines.
_NOTE_DELAY = timedelta(minutes=1)  # An approval's note is written in the background.

_time = datetime.fromisoformat


class _History(NamedTuple):
    request: Any
    versions: list[Any]  # Oldest first, like the notes.
    notes: list[Any]  # GitLab's own. Anybody can write the same words in a comment.


class GitLab(Forge):
    kind = "gitlab"
    token_variables = ("GITLAB_TOKEN",)
    git_user = "oauth2"

    def __init__(self, api: Api, path: str) -> None:
        self._api, self._path, self._project = api, path, f"projects/{quote(path, safe='')}"
        self._histories: dict[int, _History] = {}
        self._users: dict[int, Any] = {}

    def repository(self) -> Repository:
        return self._repository

    @from_reply
    def pull(self, number: int) -> Pull:
        # In this order, the version that an approval was given to is among those listed.
        path = self._request_path(number)
        request = self._api.get(path)
        approvals = self._api.get(f"{path}/approvals")["approved_by"]
        notes = [one for one in self._notes(number) if one["system"]]
        versions = sorted(self._api.pages(f"{path}/versions", per_page=_PAGE), key=lambda one: one["id"])
        if not (request["sha"] and versions):
            raise ForgeError("forge-unreachable", f"GitLab is still preparing merge request {number}", AGAIN)
        history = self._histories[number] = _History(request, versions, notes)
        reviews = without_revivals(_reviews(history, approvals))
        standing = {review.account.id for review in reviews if not review.dismissed}
        merge_commit = request["merge_commit_sha"] or request["squash_commit_sha"] or request["sha"]
        return Pull(
            repository=self._repository,
            number=number,
            url=request["web_url"],
            title=request["title"],
            body=request["description"] or "",
            author=_account(request["author"]),
            state=_STATES[request["state"]],
            base=request["target_branch"],
            head=request["sha"],
            reviews=tuple(
                one._replace(account=self._looked_up(one.account.id)) if one.account.id in standing else one
                for one in reviews
            ),
            requested=tuple(one["username"] for one in request["reviewers"] or ()),
            merge_commit=merge_commit if request["state"] == "merged" else "",
            fork_point=versions[-1]["base_commit_sha"] or "",
        )

    @from_reply
    def pushes(self, pull: Pull) -> list[Push]:
        request, versions, notes = self._histories[pull.number]
        heads = {one["id"]: one["head_commit_sha"] for one in versions}
        noted = [
            Move(_time(note["created_at"]), pushed[2], heads.get(int(pushed[1]), pull.head), _author(note))
            for note in notes
            if (pushed := _PUSH.fullmatch(note["body"]))
        ]
        opened, first = _time(versions[0]["created_at"]), versions[0]["head_commit_sha"]
        moves = [Move(opened, first, first), *noted]
        until = versions[-1] if any(gaps(moves, opened, pull.head)) else versions[0]
        moves += self._push_events(request, _time(until["created_at"]), versions[0]["base_commit_sha"])
        moves.sort(key=lambda move: move.time)
        found = [Push(move.account, move.before, move.after) for move in moves if move.before != move.after]
        return list(dict.fromkeys([*found, *gaps(moves, opened, pull.head)]))

    @from_reply
    def account(self, login: str) -> Account | None:
        found = self._api.get("users", username=login) if login else ()
        return self._looked_up(found[0]["id"]) if found else None

    @from_reply
    def members(self, team: str) -> list[Account] | None:
        found = self._api.pages_if_allowed(f"groups/{quote(team, safe='')}/members", per_page=_PAGE)
        return found and [self._looked_up(one["id"]) for one in found if one["state"] == "active"]

    def me(self) -> Account | None:
        return self._me

    @from_reply
    def own_comments(self, number: int) -> list[Comment]:
        own = self._me.id if self._me else None
        notes = self._notes(number)
        return [Comment(one["id"], one["body"]) for one in notes if not one["system"] and _author(one) == own]

    def add_comment(self, number: int, body: str) -> None:
        self._api.send("POST", f"{self._request_path(number)}/notes", body=_without_commands(body))

    def edit_comment(self, number: int, comment: int, body: str) -> None:
        self._api.send("PUT", f"{self._request_path(number)}/notes/{comment}", body=_without_commands(body))

    def delete_comment(self, number: int, comment: int) -> None:
        self._api.send("DELETE", f"{self._request_path(number)}/notes/{comment}", absent=(404,))

    @from_reply
    def set_status(self, commit: str, name: str, state: State, text: str, url: str) -> None:
        fields: dict[str, object] = {"name": name, "state": _STATUSES[state]}
        fields |= {"description": _PENDING if state == "pending" else text[:_LONGEST_STATUS]}
        fields |= {"target_url": url} if url else {}
        for history in self._histories.values():
            if history.request["sha"] == commit:
                commit, place = _place_of_status(history)
                fields |= place
                break
        try:
            self._api.send("POST", f"{self._project}/statuses/{commit}", (), **fields)
        except ForgeError as error:
            if not (state == "pending" and "Cannot transition status" in error.message):  # It already is.
                raise

    def settings(self, branch: str, status: str) -> Iterator[Setting]:
        with understood():
            yield from gitlab_settings(self._api, self._path, branch, status)

    @cached_property
    @from_reply
    def _repository(self) -> Repository:
        project = self._api.get(self._project)
        return Repository(project["id"], project["web_url"], project.get("default_branch") or "")

    @cached_property
    @from_reply
    def _me(self) -> Account | None:
        found = self._api.get("user", absent=(401, 403))
        return _account(found) if found else None

    def _looked_up(self, account: int) -> Account:
        """Only a user's own page says whether it is a bot."""
        if account not in self._users:
            self._users[account] = self._api.get(f"users/{account}")
        return _account(self._users[account])

    def _request_path(self, number: int) -> str:
        return f"{self._project}/merge_requests/{number}"

    def _notes(self, number: int) -> list[Any]:
        path = f"{self._request_path(number)}/notes"
        return self._api.pages(path, order_by="created_at", sort="asc", per_page=_PAGE)

    def _push_events(self, request: Any, until: datetime, fork_point: str | None) -> Iterator[Move]:
        """For the pushes that left no note, as before the opening. GitLab cannot list them by branch."""
        if not (source := request["source_project_id"]):
            return
        opened = _time(request["created_at"])
        absent = () if source == request["target_project_id"] else FORBIDDEN  # A fork may be private.
        day = (until + timedelta(days=2)).date().isoformat()  # Whatever the server's time zone.
        events = self._api.items(
            f"projects/{source}/events", absent, action="pushed", before=day, per_page=_PAGE
        )
        for event in islice(events, _MOST_EVENTS):
            pushed, time = event.get("push_data") or {}, _time(event["created_at"])
            if (pushed.get("ref_type"), pushed.get("ref")) != ("branch", request["source_branch"]):
                continue
            if not pushed["commit_to"] or (request["merged_at"] and time > _time(request["merged_at"])):
                continue
            before = pushed["commit_from"] or NO_BRANCH
            yield Move(time, before, pushed["commit_to"], event["author_id"])
            if before in (NO_BRANCH, fork_point) and time <= opened + _SKEW:
                return


def _account(user: Any) -> Account:
    email = user.get("email") or user.get("public_email") or ""
    return Account(user["id"], user["username"], bool(user.get("bot")), email)


def _author(note: Any) -> int:
    return int(note["author"]["id"])


def _without_commands(body: str) -> str:
    """GitLab would run a line such as `/merge` in the token's name."""
    return re.sub(r"^/(?=[A-Za-z])", " /", body.replace("\r", ""), flags=re.MULTILINE)


def _reviews(history: _History, approvals: Sequence[Any]) -> Iterator[Review]:
    request, versions, notes = history
    moves = [Move(_time(one["created_at"]), "", one["head_commit_sha"]) for one in versions]
    first = moves[0].time + timedelta.resolution  # Nothing else was there to approve before it.
    merged = _time(request["merged_at"] or request["updated_at"]) if request["state"] == "merged" else None
    retargets = [_time(one["created_at"]) for one in notes if _RETARGET.match(one["body"])]
    decided = [one for one in notes if one["body"] in _DECISIONS]
    standing = _standing_approvals(decided, approvals)
    for note in decided:
        decision, noted = _DECISIONS[note["body"]], _time(note["created_at"])
        latest = standing.get(note["id"]) or noted
        earliest = standing.get(note["id"]) or noted - (_NOTE_DELAY if decision == APPROVED else _SKEW)
        if merged and latest > merged:
            continue
        yield Review(
            id=str(note["id"]),
            account=_account(note["author"]),
            decision=decision,
            commit=only_head(moves, max(earliest - _SKEW, first), latest + _SKEW),
            time=ledger_time(note["created_at"]),
            url=f"{request['web_url']}#note_{note['id']}",
            dismissed=note["id"] not in standing
            if decision == APPROVED
            else _is_lifted(note, history, merged),
            before_retarget=any(earliest - _SKEW <= retarget for retarget in retargets),
        )


def _standing_approvals(decided: Sequence[Any], approvals: Sequence[Any]) -> dict[int, datetime | None]:
    """By the id of its note, when each was given. Older servers do not say.

    A reset does not always leave a note, so only the list of approvals can tell what stands.
    """
    last = {_author(one): one for one in decided if _DECISIONS[one["body"]] == APPROVED}
    standing = {}
    for approval in approvals:
        given = _time(approval["approved_at"]) if approval.get("approved_at") else None
        note = last.get(approval["user"]["id"])
        # A note from before the approval is that of an earlier one. The right one is yet to be written.
        if note and not (given and _time(note["created_at"]) < given - _SKEW):
            standing[note["id"]] = given
    return standing


def _is_lifted(objection: Any, history: _History, merged: datetime | None) -> bool:
    """There is no dismissal. Its like is that somebody other than the author removes the reviewer."""
    return any(
        f"@{objection['author']['username']}" in re.split(r",? and |, ", removal[1])
        for note in history.notes
        if note["id"] > objection["id"] and _author(note) != history.request["author"]["id"]
        if not (merged and _time(note["created_at"]) > merged)
        if (removal := _REMOVAL.fullmatch(note["body"]))
    )


def _place_of_status(history: _History) -> tuple[str, dict[str, object]]:
    """A status blocks a merge only as part of the request's pipeline, which may be of a trial merge."""
    request, pipeline = history.request, history.request.get("head_pipeline")
    head, refs = request["sha"], f"refs/merge-requests/{request['iid']}"
    if pipeline and pipeline["project_id"] == request["target_project_id"]:
        is_new = _time(pipeline["created_at"]) >= _time(history.versions[-1]["created_at"])
        if pipeline["sha"] == head or (is_new and pipeline["ref"] in (f"{refs}/merge", f"{refs}/train")):
            return pipeline["sha"], {"ref": pipeline["ref"], "pipeline_id": pipeline["id"]}
    # A fork's branch may be called like one of ours.
    is_fork = request["source_project_id"] != request["target_project_id"]
    return head, {"ref": f"{refs}/head" if is_fork else request["source_branch"]}
