"""What `status` says of decisions and readings."""

from collections.abc import Sequence

from gitledger.cli.terminal.output import Styled, say, table
from gitledger.gate.findings import Finding
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory import STATUS_KEYS, guard
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import Decision, Item

_MOST = 20


def read(ledger: Ledger, problems: list[Finding]) -> Memory:
    """Adds to `problems` each generated file that is wrong, as committed or on disk."""
    memory = Memory(ledger.view)
    committed = guard.problems(ledger.view, None, memory)
    problems += committed
    for path in sorted(set(guard.edited_on_disk(ledger, memory)) - {one.path for one in committed}):
        fix = "git chg sync" if guard.is_mid_merge(ledger.repo) else f"git stash push -- {path}"
        problems.append(
            Finding("generated-file-edited", "this file is not as the ledger writes it", path, fix=fix)
        )
    return memory


def to_json(memory: Memory) -> dict[str, list[str]]:
    groups: Sequence[Sequence[Item]] = (memory.waiting, memory.unswept, memory.due)
    return {name: [one.id for one in items] for name, items in zip(STATUS_KEYS, groups, strict=True)}


def print_pending(memory: Memory) -> None:
    groups: Sequence[tuple[str, Sequence[Item], str]] = (
        ("Decisions that wait for a reviewer (git chg decision confirm ID):", memory.waiting, "title"),
        ("Supersessions not swept (git chg decision sweep ID):", memory.unswept, "title"),
        ("Readings that are due (git chg reading due):", memory.due, "assumption"),
    )
    for title, items, field in groups:
        if items:
            say(Styled(title, "bold"))
            table(("", Styled(one.id, "yellow"), one[field] + _replacing(one)) for one in items[-_MOST:])
            if len(items) > _MOST:
                say(f"  ... and {len(items) - _MOST:,} older ones")


def _replacing(item: Item) -> str:
    older = item.supersedes if isinstance(item, Decision) else []
    return f" (supersedes {', '.join(one.id for one in older)})" if older else ""
