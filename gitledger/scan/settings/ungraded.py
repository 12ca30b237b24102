"""In a file that grants permissions, each change that no other comparison reads.

Vendors add keys faster than we add rules, so a key passes in silence only where it is known to.
"""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from gitledger.agents.definitions import known
from gitledger.agents.grants import is_permission
from gitledger.agents.keys import Setting, flattened, matches
from gitledger.agents.settings import Settings
from gitledger.agents.settings_files import is_inert
from gitledger.scan.settings.change import Change, spelt
from gitledger.scan.settings.programs import is_program
from gitledger.scan.settings.switches import is_graded

_UNGRADED = "CHG-CF-016"


class _Owner(NamedTuple):
    """The server or hook that a setting is part of."""

    identity: Hashable  # None for a group of hooks, or a server that is only named.
    read_keys: tuple[str, ...]
    is_off: bool


_Values = dict[tuple[Hashable, str], dict[str, Setting]]  # By owner and name, and then by value.


def ungraded_changes(path: str, old: Settings, new: Settings) -> Iterator[Change]:
    old_owners, new_owners = _owners(old), _owners(new)
    before, after = _by_place(old, old_owners), _by_place(new, new_owners)
    # A server or a hook that comes or goes is judged as a whole.
    staying = {None} | _running(old_owners) & _running(new_owners)
    for place in {**after, **before}:
        was, now = before.get(place, {}), after.get(place, {})
        if place[0] not in staying or was.keys() == now.keys():
            continue
        gained, lost = [now[v] for v in now if v not in was], [was[v] for v in was if v not in now]
        if matches(place[1], known().only):
            yield from _limit_changes(gained, lost, was_limited=bool(was), is_limited=bool(now))
        else:
            yield from _unread(path, gained, lost, is_new=not was, is_gone=not now)


def _unread(
    path: str, gained: list[Setting], lost: list[Setting], is_new: bool, is_gone: bool
) -> Iterator[Change]:
    for setting in gained:
        if not _is_read(path, setting):
            how = "is now" if is_new or lost else "gains"
            yield Change(_UNGRADED, f"`{setting.dotted}` {how} {spelt(setting.value)}", _marks(setting))
    for setting in lost:
        is_replaced = len(gained) == 1 == len(lost) and not _is_read(path, gained[0])
        if not _is_read(path, setting) and not is_replaced:
            how = "is gone, and was" if is_gone else "loses"
            reason = f"`{setting.dotted}` {how} {spelt(setting.value)}"
            yield Change(_UNGRADED, reason, _marks(setting), removed=True)


def _limit_changes(
    gained: list[Setting], lost: list[Setting], was_limited: bool, is_limited: bool
) -> Iterator[Change]:
    """Of a list that names all that may be used."""
    if not is_limited:
        reason = f"is no longer held to the list `{lost[0].dotted}`"
        yield Change("CHG-CF-001", reason, _marks(lost[0]), "medium", removed=True)
    for setting in gained:
        if was_limited and not is_permission(setting):
            reason = f"may now use {spelt(setting.value)} (`{setting.dotted}`)"
            yield Change("CHG-CF-001", reason, _marks(setting), "medium")


def _is_read(path: str, setting: Setting) -> bool:
    return (
        is_permission(setting)
        or is_program(setting)
        or is_graded(path, setting)
        or is_inert(path, setting.name)
    )


def _marks(setting: Setting) -> tuple[str, ...]:
    return (*setting.keys[-1:], *([setting.value] if isinstance(setting.value, str) else []))


def _owners(config: Settings) -> dict[int, _Owner]:
    """By the id of each table that is part of one. A handler comes after its group, and so wins."""
    every = known()
    reached = (*every.command_keys, *every.url_keys, "args", "enabled")
    inputs = (f"{key}{below}" for key in every.server_inputs for below in ("", ".**"))
    server_keys, hook_keys = (*reached, *inputs, *every.server_keys), (*reached, *every.hook_keys)
    found = [(one.table, _Owner(one.target or None, server_keys, one.is_off)) for one in config.servers]
    for hook in config.hooks:
        identity = (hook.event, hook.action) if hook.action else None
        found.append((hook.table, _Owner(identity, hook_keys, hook.is_off)))
    return {id(setting.table): owner for table, owner in found for setting in flattened(table)}


def _running(owners: dict[int, _Owner]) -> set[Hashable]:
    return {owner.identity for owner in owners.values() if not owner.is_off}


def _by_place(config: Settings, owners: dict[int, _Owner]) -> _Values:
    places: _Values = {}
    for setting in config.values:
        owner = owners.get(id(setting.table), _Owner(None, (), False))
        is_compared = owner.identity is not None and matches(setting.name, owner.read_keys)
        is_group = owner.identity is None and owner.read_keys and setting.last == "matcher"
        if setting.keys and not (is_compared or is_group):
            places.setdefault((owner.identity, setting.name), {})[repr(setting.value)] = setting
    return places
