"""What a clone cannot tell from history alone: that it is the same ledger, and that nothing was cut away.

Three things tell it: a root that the auditor names, a seal saved earlier, and its own last verification.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitledger.audit.report import Report, new_root_finding
from gitledger.changes import scrubs
from gitledger.changes.lineage import fork_between
from gitledger.errors import BadInput, ChgError
from gitledger.files import write_atomically
from gitledger.gate.findings import Finding
from gitledger.gate.trust import Trust
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Branch, Repo
from gitledger.git.view import View
from gitledger.kinds.registry import GENERATED_FILES
from gitledger.ledger import schema, seal
from gitledger.ledger.canonical import Json
from gitledger.ledger.chain import behind
from gitledger.ledger.record import Record

_FORGET = "find out who rewrote it; if that was meant, run `git chg verify --forget`"


class Remembered(NamedTuple):
    root: str
    commit: str
    published: bool  # Commits that were never pushed may be amended and rebased freely.
    tips: list[str]
    recoveries: list[str]
    rules: dict[str, str]


def parse_root(typed: str) -> str:
    root = typed.strip().lower()
    if len(root) != 64 or root.strip("0123456789abcdef"):
        raise BadInput(
            "bad-root",
            f"'{typed}' is not a ledger id",
            "give all 64 hex digits, as `git chg verify` prints them",
        )
    return root


def check_root(view: View, named: str | None, remembered: Remembered | None) -> list[Finding]:
    root, expected = view.trust.ledger_id, named or (remembered.root if remembered else None)
    if root == expected or not (expected or view.state.earlier_roots):
        return []
    if view.state.earlier_roots and expected in (None, *view.state.earlier_roots):
        return [new_root_finding(view, f"git chg verify --root {root}")]
    message = f"this is the ledger {root}, and not {expected}"
    fix = "check the id, and where this clone came from" if named else _FORGET
    return [Finding("wrong-root", message, view.layout.entry_path(root), view.state.adopted_at, fix)]


def check_seal(view: View, saved: Json, keys: set[bytes], report: Report) -> None:
    def fail(code: str, reason: str) -> None:
        fix = "fetch all of the history; if that does not help, the ledger was cut short or replaced"
        report.problems.append(Finding(code, f"the saved seal {reason}", tip_path, view.commit, fix))

    tip_path = view.layout.entry_path(saved["tip_hash"])
    imported = any(record.seal == saved for record in view.all_of_kind(schema.IMPORT))
    found, missing = behind([saved["tip_hash"]], view.get)
    if not imported and not any(seal.is_signed_by(saved, key) for key in keys):
        fail("seal-invalid", "was not made with any seal key that this ledger has had")
    elif not view.state.custody.excused_paths().issuperset(map(view.layout.entry_path, missing)):
        fail("seal-not-contained", "covers entries that this ledger does not hold")
    elif not missing and len(found) != saved["count"]:
        fail("seal-invalid", f"counts {saved['count']} entries where there are {len(found)}")
    elif view.state.custody.count + len(view.state.custody.excused_paths()) < saved["count"]:
        fail("seal-not-contained", "counts more entries than this ledger holds or has excused")
    elif missing:
        message = "the saved seal covers an entry that a recovery excused, so it cannot be counted exactly"
        report.warnings.append(Finding("seal-excused", message, tip_path))


def check_memory(ledger: Ledger, remembered: Remembered) -> list[Finding]:
    view, history = ledger.view, ledger.history
    if remembered.root != view.trust.ledger_id and remembered.root not in view.state.earlier_roots:
        return []  # `check_root` has its say on that.
    gone = [path for tip in remembered.tips if not view.get(tip) for path in [view.layout.entry_path(tip)]]
    set_aside = remembered.published and remembered.commit != view.commit
    if set_aside and history.store.has(remembered.commit):
        set_aside = bool(fork_between(history, remembered.commit, view.commit).left_out)
    if not gone and not set_aside:
        return []
    rules = Trust(view.layout, remembered.root, remembered.rules)
    if view.state.custody.excused_paths().issuperset(gone) and any(
        not set_aside or _is_its_scrub(ledger, recovery, remembered, rules)
        for recovery in scrubs.new_recoveries(view, remembered.recoveries, rules)
    ):
        return []
    message = (
        f"this clone verified {remembered.commit[:10]} earlier, and the branch no longer carries on from it"
    )
    return [Finding(scrubs.HISTORY_REPLACED, message, gone[0] if gone else "", remembered.commit, _FORGET)]


def _is_its_scrub(ledger: Ledger, recovery: Record, remembered: Remembered, rules: Trust) -> bool:
    """Whether the recovery replaces what this clone verified, or a later tip, with this very history."""
    view, history, repo = ledger.view, ledger.history, ledger.repo
    tip = scrubs.named_commit(recovery, scrubs.HISTORY_REPLACED)
    if len(tip) != 40:
        return False
    if repo.find_commit(tip) == tip:
        old = history.at(tip)
        is_later = (
            history.store.has(remembered.commit)
            and repo.merge_base(remembered.commit, tip) == remembered.commit
        )
        return bool(
            old and is_later and scrubs.has_the_named_result(history, recovery, old, view, GENERATED_FILES)
        )
    # This clone never had that tip. The links still show that the recovery came after all that it verified.
    found, missing = behind([recovery.hash], view.get)
    excused = {view.layout.named_hash(path) for path in view.state.custody.excused_paths()}
    is_later = set(remembered.tips) <= {*found, *missing, *excused}
    return is_later and scrubs.is_on_the_named_history(history, recovery, view, rules)


def recall(repo: Repo, ref: str) -> Remembered | None:
    try:
        stored = _memory(repo).get(ref)
        return Remembered(**stored) if stored else None
    except (ValueError, TypeError, AttributeError):
        raise BadInput("bad-memory", f"{_memory_file(repo)} is damaged", "git chg verify --forget") from None


def remember(ledger: Ledger, branch: Branch) -> None:
    view, repo = ledger.view, ledger.repo
    upstream = next((one for one in ledger.branches if one.ref == branch.upstream), None)
    if upstream and repo.merge_base(view.commit, upstream.commit) != view.commit:
        return  # Its newest commits are the user's own to rebase or drop.
    published = bool(branch.remote or upstream)
    tips = sorted(view.state.custody.tips)
    note = Remembered(
        view.trust.ledger_id, view.commit, published, tips, view.state.recoveries, view.trust.texts
    )
    with suppress(ChgError):  # An auditor's copy may be read-only.
        write_atomically(
            _memory_file(repo), json.dumps(_memory(repo) | {branch.ref: note._asdict()}).encode()
        )


def forget(repo: Repo) -> None:
    _memory_file(repo).unlink(missing_ok=True)


def _memory(repo: Repo) -> Json:
    return dict(json.loads(_memory_file(repo).read_bytes())) if _memory_file(repo).exists() else {}


def _memory_file(repo: Repo) -> Path:
    return repo.data_dir / "verified.json"
