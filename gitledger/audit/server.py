"""The two ends of a push: what each knows was accepted, and the server's pin on its ledger."""

import json
import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from gitledger.audit.anchor import Anchor, find_anchor, likely_anchors, pinned_anchor
from gitledger.audit.kept import keep_reviews
from gitledger.audit.push import Push, Update
from gitledger.audit.report import Report
from gitledger.changes.retirement import is_retired
from gitledger.errors import BadInput, Refused
from gitledger.files import write_atomically
from gitledger.gate.findings import Finding
from gitledger.git.history import History
from gitledger.git.repo import Repo
from gitledger.system import from_git

_OBJECT_ID = re.compile(r"[0-9a-f]{40}")
_HEADS = "refs/heads/"


class Pin(NamedTuple):
    root: str
    branch: str


def parse_updates(text: str, *, pushing: bool) -> list[Update]:
    """pre-receive is given `OLD NEW REF`; pre-push, `LOCAL_REF NEW REF OLD`. Only branches are judged."""
    updates = []
    for line in filter(None, text.split("\n")):
        words = line.rsplit(" ", 3)
        if len(words) != 3 + pushing:
            raise _bad_input(line)
        old, new, ref = (words[3], words[1], words[2]) if pushing else words
        if not (_OBJECT_ID.fullmatch(old) and _OBJECT_ID.fullmatch(new)):
            raise _bad_input(line)
        if f"{ref}/".lower().startswith("refs/chg/"):
            message = f"only the server itself writes {ref}, where it keeps the reviews that it has accepted"
            raise Refused(
                "reserved-ref", message, "push branches and tags alone: git push --all; git push --tags"
            )
        if ref.startswith(_HEADS):
            updates.append(
                Update(
                    ref.removeprefix(_HEADS), old if old.strip("0") else None, new if new.strip("0") else None
                )
            )
    return updates


def judge_received(repo: Repo, updates: Sequence[Update]) -> list[tuple[Update, Report]]:
    if repo.environment.get("GIT_NAMESPACE"):
        message = "this push is to a git namespace, whose branches the hook cannot see"
        raise BadInput("namespaced-push", message, "push to a repository of its own")
    repo.need_whole_history()
    history = History(repo)
    accepted = _local_branches(repo)
    anchor, pin = settle_pin(history)
    claimed = [one._replace(branch=_real_branch(repo, one.branch, accepted)) for one in updates]
    # The pusher says what the old value is, and git checks that only after this hook, when the branch may
    # have come to hold it: the update would then be made from a commit that it was not judged from.
    stale = {one.branch for one in claimed if one.old != accepted.get(one.branch)}
    updates = [one._replace(old=accepted.get(one.branch)) for one in claimed]
    push = Push(history, accepted, anchor, pin and pin.root, on_server=True, kept=repo.branches_and_kept()[1])
    judged = push.judge(updates)
    for update, report in judged:
        if report.ok and update.branch in stale:
            message = f"{update.branch} is not where this push expects it"
            report.problems.append(Finding("stale-push", message, fix="git pull --rebase, and push again"))
        if anchor and is_retired(anchor.view.trust):
            _speak_as_retired(report)
    if push.anchor and all(report.ok for _, report in judged):
        main = next((report.view for update, report in judged if update.branch == push.anchor.branch), None)
        tips = [tip for update in updates if update.branch != push.anchor.branch for tip in update[1:] if tip]
        keep_reviews(history, push.anchor.view, tips, main)
    return judged


def _speak_as_retired(report: Report) -> None:
    """The records and the history stay guarded, and the pusher may no longer have git chg."""
    lift = "git chg is uninstalled here; the server's owner lifts this with `git chg uninstall` there"
    report.warnings, report.flags = [], []
    report.problems = [
        one._replace(fix=f"{one.fix} ({lift})" if one.fix else lift) for one in report.problems
    ]


def _real_branch(repo: Repo, branch: str, accepted: Container[str]) -> str:
    """A push to a symbolic ref, such as a `master` kept after a rename, moves the branch that it names."""
    if branch in accepted:
        return branch
    target = from_git(repo.attempt("symbolic-ref", "-q", _HEADS + branch).stdout).removesuffix("\n")
    return target.removeprefix(_HEADS) if target.startswith(_HEADS) else branch


def judge_outgoing(repo: Repo, remote: str, updates: Sequence[Update]) -> list[tuple[Update, Report]]:
    history = History(repo)
    branches, kept = repo.branches_and_kept()
    accepted = {
        branch.name: branch.commit for branch in branches if branch.remote and branch.remote == remote
    }
    for branch, old, _ in updates:
        if old is None:
            accepted.pop(branch, None)
        elif history.store.has(old):
            accepted[branch] = old
    anchor = find_anchor(history, accepted, likely_anchors(repo, remote))
    if anchor and is_retired(anchor.view.trust):
        return []
    return Push(history, accepted, anchor, None, on_server=False, kept=kept).judge(updates)


def settle_pin(history: History, root: str | None = None) -> tuple[Anchor | None, Pin | None]:
    """Pins what has been accepted, or the root that the owner names. Never a push that may yet be refused."""
    repo = history.repo
    stored = read_pin(repo)
    likely = [stored.branch if stored else "", (repo.head_ref() or "").removeprefix(_HEADS)]
    accepted, root = _local_branches(repo), root or (stored.root if stored else None)
    anchor = pinned_anchor(history, accepted, likely[0])
    if anchor is None or anchor.view.trust.ledger_id != root:
        # A new root is pinned before it is pushed, and until then the old ledger stays in charge.
        anchor = find_anchor(history, accepted, likely, root) or anchor
    root = root or (anchor.view.trust.ledger_id if anchor else None)
    pin = Pin(root, anchor.branch if anchor else likely[0]) if root else None
    if pin and pin != stored:
        write_atomically(repo.data_dir / "pin.json", json.dumps(pin._asdict()).encode())
    return anchor, pin


def read_pin(repo: Repo) -> Pin | None:
    file = repo.data_dir / "pin.json"
    try:
        return Pin(**json.loads(file.read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        fix = "delete it, and run `git chg hooks install --server --root LEDGER_ID`"
        raise BadInput("bad-pin", f"{file} is damaged", fix) from None


def _local_branches(repo: Repo) -> dict[str, str]:
    return {branch.name: branch.commit for branch in repo.branches() if not branch.remote}


def _bad_input(line: str) -> BadInput:
    return BadInput(
        "bad-hook-input", f"git never gives a hook the line '{line[:200]}'", "run it through `git push`"
    )
