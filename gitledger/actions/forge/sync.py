"""`forge sync`: judge a pull request, record what counts, and tell the forge."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.check import check
from gitledger.actions.forge.connecting import connect_origin, status_name
from gitledger.actions.forge.judging import BranchMoved, Judged, Judging
from gitledger.errors import BadInput, ChgError
from gitledger.forges.model import CLOSED, MERGED, Forge, ForgeError, Pull, State
from gitledger.git.history import History
from gitledger.git.repo import Repo
from gitledger.ledger.record import Record
from gitledger.pulls import summary
from gitledger.pulls.comment import MARKER, comment, headline
from gitledger.pulls.origin import Origin, branch_ref
from gitledger.pulls.summary import Summary

_ATTEMPTS = 8
_MOST_OVERTAKEN = 20


class Synced(NamedTuple):
    pull: Pull
    summary: Summary
    recorded: list[Record]
    warnings: list[str]


def sync(folder: Path | None, number: int, kind: str | None = None, queue: str | None = None) -> Synced:
    """With `queue`, that branch of a merge queue is judged in place of the pull request, and only read."""
    repo = Repo(folder)
    repo.need_whole_history()
    connection = connect_origin(repo, kind)
    forge, origin = connection.forge, Origin(folder, connection)
    if queue:
        return _check_queue(repo, forge, origin, forge.pull(number), queue)
    pull, judged = _sync_one(folder, forge, origin, number)
    warnings = []
    # Their statuses are green for bytes that merging would no longer give, or under rules that are gone.
    for other in judged.overtaken[:_MOST_OVERTAKEN]:
        try:
            _sync_one(folder, forge, origin, other)
        except ChgError as error:
            warnings.append(f"pull request {other} depends on this one, and could not be synced: {error}")
    return Synced(pull, judged.summary, judged.recorded, warnings)


def _sync_one(folder: Path | None, forge: Forge, origin: Origin, number: int) -> tuple[Pull, Judged]:
    pull, recorded = forge.pull(number), list[Record]()
    try:
        for _ in range(_ATTEMPTS):
            # An earlier pass must not outlive a run that is cut short.
            _set_status(forge, pull, pull.head, "pending", "Checking")
            _fetch(origin, pull)
            with suppress(BranchMoved):
                judged = Judging(folder, forge, origin, pull).run()
                recorded += judged.recorded
                _update_comment(forge, pull, judged.summary)
                _set_status(forge, pull, pull.head, _state(judged.summary), headline(judged.summary))
                # Another sync may have seen something newer, and have been overwritten just now.
                if (latest := forge.pull(number)) == pull:
                    return pull, judged._replace(recorded=recorded)
                pull = latest
                continue
            pull = forge.pull(number)
        raise ForgeError("forge-busy", "the pull request or its base keeps changing", "run it again")
    except ChgError as error:
        with suppress(ChgError):
            _set_status(forge, pull, pull.head, "error", f"No verdict: {error.code}. See the job's log.")
        error.exit_code = 2
        raise


def _fetch(origin: Origin, pull: Pull) -> None:
    origin.fetch_branches()
    if pull.state != CLOSED:
        origin.fetch_commit(pull.head)
    if pull.state == MERGED:
        origin.fetch_commit(pull.merge_commit)


def _check_queue(repo: Repo, forge: Forge, origin: Origin, pull: Pull, queue: str) -> Synced:
    origin.fetch_branches()
    tip, base = (
        repo.find_commit(branch_ref(name.removeprefix("refs/heads/"))) for name in (queue, pull.base)
    )
    if not (tip and base):
        raise BadInput("no-queue", f"the forge has no branch {queue} now", "queue the pull request again")
    found = Summary(summary.ADVICE)
    if History(repo).at(base):
        report = check(repo.start, branch_ref(pull.base), tip).report
        found = Summary(summary.APPROVED if report.ok else summary.BLOCKED, problems=report.problems)
    # Its tip may be the head of some pull request, which this must never pass.
    if found.may_merge and not queue.removeprefix("refs/heads/").startswith(
        f"gh-readonly-queue/{pull.base}/"
    ):
        return Synced(pull, found, [], ["that is no branch of a merge queue, so no status was set"])
    _set_status(forge, pull, tip, _state(found), headline(found))
    return Synced(pull, found, [], [])


def _state(found: Summary) -> State:
    return "success" if found.may_merge else "pending" if found.outcome == summary.WAITING else "failure"


def _set_status(forge: Forge, pull: Pull, commit: str, state: State, text: str) -> None:
    forge.set_status(commit, status_name(pull.base, pull.repository.default_branch), state, text, pull.url)


def _update_comment(forge: Forge, pull: Pull, found: Summary) -> None:
    ours = [one for one in forge.own_comments(pull.number) if one.body.startswith(MARKER)]
    is_wanted = found.outcome != summary.UNTOUCHED and bool(ours or found.outcome != summary.CLOSED)
    body = comment(found)
    if is_wanted and not ours:
        forge.add_comment(pull.number, body)
        # Two syncs may both have added one.
        ours = [one for one in forge.own_comments(pull.number) if one.body.startswith(MARKER)]
    if is_wanted and ours and ours[0].body.strip() != body.strip():
        forge.edit_comment(pull.number, ours[0].id, body)
    for extra in ours[is_wanted:]:
        forge.delete_comment(pull.number, extra.id)
