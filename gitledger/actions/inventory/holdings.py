"""What one verified branch runs with: its skills, servers, packages and keys."""

from collections.abc import Iterator
from typing import NamedTuple

from gitledger.agents.installers.addresses import address, covers
from gitledger.agents.installers.origin import Origin
from gitledger.agents.settings import is_server_file
from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.query import is_within
from gitledger.gate.trust import Trust
from gitledger.git.view import View
from gitledger.kinds.skills.listing import installers_in, skills_in
from gitledger.kinds.skills.managed import Installers
from gitledger.kinds.skills.source import loosely_parsed
from gitledger.kinds.sources.stated import as_origin
from gitledger.ledger import sshsig
from gitledger.live.servers import approved_servers, servers_among

SKILL, SERVER, PACKAGE, KEY, UNREADABLE = "skill", "server", "package", "key", "unreadable"
APPROVED, UNAPPROVED, UNGOVERNED = "approved", "unapproved", "ungoverned"


class Holding(NamedTuple):
    kind: str
    name: str
    state: str
    path: str  # The folder or file that has it.
    source: str = ""  # Where it came from, or what a server runs.
    version: str = ""
    ids: tuple[str, ...] = ()  # A skill's hashes and its source's, or a key's fingerprint and the key.
    notes: tuple[str, ...] = ()
    source_path: str = ""  # Its folder within the source, where that is known.

    def matches(self, text: str) -> bool:
        """A file that could not be read may hold whatever is asked for."""
        fields = (self.name, self.path, self.source, self.source_path, self.version, *self.ids)
        is_named = any(text.casefold() in field.casefold() for field in fields)
        is_named = is_named or is_within(text.removeprefix("./").rstrip("/"), self.path or ".")
        return is_named or self.kind == UNREADABLE or self._is_same_key(text) or self._is_from(text)

    def _is_same_key(self, line: str) -> bool:
        return self.kind == KEY and not set(self.ids).isdisjoint(line.split())

    def _is_from(self, text: str) -> bool:
        if self.kind == SERVER:
            return any(covers(address(text), address(one)) for one in self.source.split())
        if self.kind == KEY or not self.source:
            return False
        url, _, path = loosely_parsed(text.partition("#")[0])
        wanted, place = _joined(url, path), _joined(self.source, self.source_path)
        # What was installed from a whole repository or plugin may hold the folder that is asked for.
        return covers(address(text), place) or covers(wanted, place) or covers(place, wanted)


def _joined(url: str, path: str) -> str:
    return address(f"{address(url)}/{path}" if path else url)


def holdings_of(view: View) -> list[Holding]:
    """All that the tree has, approved or not: an agent loads both."""
    installers, scope = installers_in(view), view.state.scope()

    def state_of(path: str) -> str:
        return UNAPPROVED if path in view.state.drift else APPROVED if scope.governs(path) else UNGOVERNED

    origins, doubts = installers.origins
    skills = list(_skills(view, installers))
    folders = {skill.path for skill in skills}
    packages = [
        Holding(
            PACKAGE,
            one.name,
            state_of(one.record),
            one.record,
            one.url,
            one.pin,
            (),
            (one.installer,),
            one.path,
        )
        for one in origins
        if not (one.installed and folders.issuperset(one.installed))
    ]
    configs = [path for path in installers.files.paths if scope.governs(path) or is_server_file(path)]
    servers, unread = servers_among(configs, Checkout(view.source, view.tree).content)
    approved = {(one.config, one.name): one for one in approved_servers(view).servers}
    found = [*skills, *packages]
    for server in servers:
        known = approved.get((server.config, server.name))
        if known and known.definition == server.definition:
            state, notes = APPROVED, ["not pinned" if known.pin is None else "pinned"]
        else:
            state, notes = UNGOVERNED if state_of(server.config) == UNGOVERNED else UNAPPROVED, []
        notes += ["turned off"] * server.definition.is_off + ["no agent loads it"] * (server.agent is None)
        found.append(Holding(SERVER, server.name, state, server.config, server.target, notes=tuple(notes)))
    unread |= {doubt.record: doubt.reason for doubt in doubts if doubt.is_unread}
    found += [Holding(UNREADABLE, "", state_of(path), path, notes=(why,)) for path, why in unread.items()]
    return [*found, *_keys(view.trust)]


def _skills(view: View, installers: Installers) -> Iterator[Holding]:
    installed = {folder: origin for origin in installers.origins.found for folder in origin.installed}
    for skill in skills_in(view, installers):
        origin = as_origin(skill.folder, skill.source.origin) if skill.source else installed.get(skill.folder)
        origin = origin or (skill.managed.origin if skill.managed else Origin("", "", "", ""))
        state = APPROVED if skill.is_approved else UNGOVERNED if skill.ungoverned else UNAPPROVED
        edited = "edited" if skill.is_edited else "may be edited" if skill.is_unconfirmed else ""
        notes = ("attested" if skill.attested_by else "", edited, skill.fault)
        yield Holding(
            SKILL,
            skill.name,
            UNAPPROVED if skill.unapproved else state,
            skill.folder,
            origin.url,
            origin.commit or origin.pin or skill.version,
            tuple(dict.fromkeys(filter(None, (skill.digest, skill.content_hash, origin.digest)))),
            tuple(filter(None, notes)),
            origin.path,
        )


def _keys(trust: Trust) -> Iterator[Holding]:
    """Those of the approved rules, since no other key counts."""
    layout, forge = trust.layout, trust.policy.forge
    for key, name in sorted(trust.key_owners.items(), key=lambda pair: pair[::-1]):
        ids = sshsig.fingerprint(key), key
        yield Holding(KEY, name, APPROVED, layout.signers, ids=ids, notes=_roles(name, trust))
    if forge:
        for name, number in sorted(forge.accounts.items()):
            account = f"account {number}"
            yield Holding(KEY, name, APPROVED, layout.policy, forge.url, "", (account,), _roles(name, trust))
        ids = sshsig.fingerprint(forge.witness), forge.witness
        yield Holding(KEY, "witness", APPROVED, layout.policy, forge.url, ids=ids, notes=("witness",))


def _roles(name: str, trust: Trust) -> tuple[str, ...]:
    owned = (f"owner of {', '.join(one.paths)}" for one in trust.policy.owners if name in one.reviewers)
    return (*["reviewer"] * (name in trust.reviewers), *owned) or ("proposer",)
