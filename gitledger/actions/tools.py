"""Pinning what the configured MCP servers say, and checking them against their pins."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.propose import Proposal, Reason, propose
from gitledger.actions.work_tree_edits import on_disk, replaced
from gitledger.agents.pins import PINS, is_pin
from gitledger.audit.approved_file import need_standing
from gitledger.changes.draft import need_reason
from gitledger.changes.policy_file import with_governed
from gitledger.changes.signer_files import working_rules
from gitledger.errors import Refused
from gitledger.git.ledger import Ledger
from gitledger.ledger.versions import FILE, version_of
from gitledger.live.asking import FAILED, SAME, SKIPPED, Asked, Choice, ask_all
from gitledger.live.disk import Disk, read_disk
from gitledger.live.servers import approved_servers
from gitledger.live.waiting import next_steps
from gitledger.text import plural


class Checked(NamedTuple):
    servers: list[Asked]
    unused_pins: list[str]  # Approved, of servers that are no longer configured.

    @property
    def ok(self) -> bool:
        return all(one.status in (SAME, SKIPPED) for one in self.servers)


class Pinned(NamedTuple):
    servers: list[Asked]
    proposal: Proposal | None  # None where the approved pins say it all.


def check(folder: Path | None, choice: Choice) -> Checked:
    ledger = Ledger.open(folder)
    need_standing(ledger)
    return check_servers(ledger, read_disk(ledger), choice)


def check_servers(ledger: Ledger, disk: Disk, choice: Choice) -> Checked:
    used = {one.pin_path for one in approved_servers(ledger.view).servers}
    unused = sorted(path for path in ledger.state.approved_paths() if is_pin(path) and path not in used)
    top = ledger.repo.need_work_tree()
    waiting = next_steps(ledger, set(filter(is_pin, disk.unapproved)))

    def with_next_step(asked: Asked) -> Asked:
        path = asked.server.pin_path
        is_proposed = path in waiting and asked.says and on_disk(top / path) == asked.says.encode()
        return asked._replace(next_step=waiting[path]) if is_proposed else asked

    return Checked(list(map(with_next_step, ask_all(ledger, disk, choice))), [] if choice.names else unused)


def pin(
    folder: Path | None,
    why: Reason,
    choice: Choice,
    *,
    agent: str | None = None,
    allow_secret: bool = False,
    with_files: bool | None = None,
) -> Pinned:
    """The pins go into the work tree and are proposed, as if the user had edited them."""
    if isinstance(why, str):
        need_reason(why, allow_secret)
    ledger = Ledger.open(folder)
    need_standing(ledger)
    top, disk = ledger.repo.need_work_tree(), read_disk(ledger)
    if (top / PINS).is_symlink():
        raise Refused("bad-path", f"{PINS} is a link, and pins are kept in the repository", "remove the link")
    servers, unused = check_servers(ledger, disk, choice)
    _need_every_answer(servers)
    pins: dict[str, bytes | None] = dict.fromkeys(unused)
    pins |= {one.server.pin_path: one.says.encode() for one in servers if one.says is not None}
    new = [
        path
        for path, data in pins.items()
        if (data and version_of(FILE, data)) != ledger.state.approved_at(path).version
    ]
    # Where a server says again what was approved, that undoes an earlier attempt.
    edits = {path: pins[path] for path in pins if path in new or path in disk.differing}
    edits |= _governing(ledger, [path for path in new if pins[path]])
    with replaced(ledger, {path: data for path, data in edits.items() if data != on_disk(top / path)}):
        if not new:
            return Pinned(servers, None)
        named = [top / path for path in edits]
        proposal = propose(folder, why, named, agent=agent, allow_secret=allow_secret, with_files=with_files)
        return Pinned(servers, proposal)


def _need_every_answer(servers: list[Asked]) -> None:
    failed = [(one.server, one.failure) for one in servers if one.status == FAILED and one.failure]
    for server, failure in failed:
        message = f"nothing was pinned, because of {server.name} in {server.config}: {failure.message}"
        if others := [one.name for one, _ in failed[1:]]:
            message += f" ({plural(len(others), 'other server')} failed too: {', '.join(others)})"
        fix = f"{failure.fix or 'mend that'}; or pin the others with --skip NAME"
        raise Refused(failure.code, message, fix)


def _governing(ledger: Ledger, pins: list[str]) -> Mapping[str, bytes]:
    """The policy of a ledger that is older than pins, with their folder added."""
    path = ledger.layout.policy
    if all(map(ledger.state.scope().governs, pins)):
        return {}
    approved = ledger.trust.texts[path]
    wider = with_governed(approved, [PINS])
    if not all(map(ledger.state.scope(trust=ledger.trust.with_files({path: wider.encode()})).governs, pins)):
        fix = f"take it out of `exclude` in {path}, land that, and run this again"
        raise Refused("not-governed", f"the policy leaves out {PINS}, so no pin could be approved", fix)
    if working_rules(ledger)[path].splitlines() not in (approved.splitlines(), wider.splitlines()):
        message = f"this change has to add {PINS} to {path}, and that file has other edits"
        raise Refused("unapproved-edits", message, "land them first (`git chg status`), or set them aside")
    return {path: wider.encode()}
