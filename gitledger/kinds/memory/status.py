"""What `status` says of decisions and readings."""

from collections.abc import Sequence

from gitledger.gate.findings import Finding
from gitledger.git.ledger import Ledger
from gitledger.kinds.kind import KindStatus, Pending
from gitledger.kinds.memory import STATUS_KEYS, guard
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import Decision, Item


def status(ledger: Ledger) -> KindStatus:
    memory = Memory(ledger.view)
    groups: Sequence[tuple[str, Sequence[Item], str]] = (
        ("Decisions that wait for a reviewer (git chg decision confirm ID):", memory.waiting, "title"),
        ("Supersessions not swept (git chg decision sweep ID):", memory.unswept, "title"),
        ("Readings that are due (git chg reading due):", memory.due, "assumption"),
    )
    pending = [
        Pending(key, title, [(one.id, one[field] + _replacing(one)) for one in items])
        for key, (title, items, field) in zip(STATUS_KEYS, groups, strict=True)
    ]
    return KindStatus(pending, _wrong_files(ledger, memory))


def _wrong_files(ledger: Ledger, memory: Memory) -> list[Finding]:
    """Each generated file that is wrong, as committed or on disk."""
    problems = guard.problems(ledger.view, None, memory)
    for path in sorted(set(guard.edited_on_disk(ledger, memory)) - {one.path for one in problems}):
        fix = "git chg sync" if guard.is_mid_merge(ledger.repo) else f"git stash push -- {path}"
        problems.append(
            Finding("generated-file-edited", "this file is not as the ledger writes it", path, fix=fix)
        )
    return problems


def _replacing(item: Item) -> str:
    older = item.supersedes if isinstance(item, Decision) else []
    return f" (supersedes {', '.join(one.id for one in older)})" if older else ""
