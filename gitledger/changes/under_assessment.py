"""A change while its risk is being assessed."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property

from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.contents import Content, content_of, content_set_by, edits_of
from gitledger.changes.move_effects import Relocation, Surroundings
from gitledger.changes.moves import moves_among
from gitledger.errors import ChgError
from gitledger.gate.state import Approved
from gitledger.gate.team_rules import TeamRules
from gitledger.git.view import RecordStore, View
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.ledger.schema import RISK_LEVELS
from gitledger.ledger.versions import FileChange, version_from_json
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import Edit, Flag


@dataclass
class Draft:
    """A change under assessment: being proposed, or recorded and now scanned again by a reviewer or gate."""

    view: View  # Its tree has the files around the change, whose own may not be in it yet.
    record_store: RecordStore
    edits: list[Edit]
    fields: Json  # The entry so far, `files` included. What is added here is stored only when proposing.
    flags: list[Flag] = field(default_factory=list)

    @classmethod
    def of(cls, view: View, record_store: RecordStore, change: Record) -> "Draft":
        fields = {"files": {}, **record_store.entry(change)}
        return cls(view, record_store, edits_of(view, record_store, change), fields)

    @cached_property
    def relocation(self) -> Relocation:
        return Relocation(moves_among(self.edits, self.files), self._surroundings, self.view.trust)

    @cached_property
    def checkouts(self) -> tuple[Checkout, Checkout]:
        """The branch without the change, and with it."""
        files, view = self.files, self.view
        edits = [edit for edit in self.edits if edit.path in files]
        before = {edit.path: content_of(files[edit.path].before, edit.before) for edit in edits}
        after = {edit.path: content_of(files[edit.path].after, edit.after) for edit in edits}
        set_since = {path for path, one in view.state.approved.items() if self._is_later(one.set_by)}
        beside_it = cache(self.approved_beside_it)

        def checkout(own: dict[str, Content | None]) -> Checkout:
            def read(path: str) -> Content | None:
                return own[path] if path in own else beside_it(path)

            return Checkout(view.source, view.tree, set_since.union(own), read)

        return checkout(before), checkout(after)

    def approved_beside_it(self, path: str) -> Content | None:
        """As the file is approved now, or was when the change landed. Later changes answer for the rest."""
        version, set_by = self.version_beside_it(path)
        return content_of(version, content_set_by(self.view, self.view, set_by, path, version))

    def version_beside_it(self, path: str) -> Approved:
        version, set_by = self.view.state.approved_at(path)
        while self._is_later(set_by) and (setter := self.view.get(set_by)):
            set_by, version, _ = setter.files[path]
        return Approved(version, set_by)

    @cached_property
    def _is_later(self) -> Callable[[str], bool]:
        return self.view.landed_after(self.fields.get("entry_hash", ""))

    def _surroundings(self, side: int) -> Surroundings:
        state, paths, rules = self.view.state, self.files.keys(), self.view.trust
        if side and (edits := [edit for edit in self.edits if edit.path in self.view.layout.trust_files]):
            with suppress(ChgError):  # Then it cannot land.
                rules = rules.with_files({edit.path: edit.after for edit in edits})
        return Surroundings(
            self.checkouts[side], {*state.approved_paths(), *paths}, state.scope(paths, rules)
        )

    @cached_property
    def origins(self) -> dict[str, str]:
        """By its new path, the old path of each move that is followed."""
        return {move.new: move.old for move in self.relocation.moves if move.is_followed}

    @property
    def files(self) -> dict[str, FileChange]:
        return {
            path: FileChange(
                file["base"], version_from_json(file["before"]), version_from_json(file["after"])
            )
            for path, file in self.fields.get("files", {}).items()
        }

    def add_scan(
        self, edits: list[Edit], team: TeamRules, above: str = "none", real_paths: Mapping[str, str] = {}
    ) -> None:
        """Adds the flags that these edits raise and that it does not have yet, also at a link's real path."""
        graded = {(flag.rule, flag.path, flag.evidence, flag.severity) for flag in self.flags}
        known = {(flag.rule, flag.path, flag.evidence) for flag in self.flags}
        self.flags += [
            flag
            for flag in (scan_edits(edits, team=team).risk_flags if edits else ())
            if (flag.rule, flag.path, flag.evidence) not in known
            and (flag.rule, real_paths.get(flag.path), flag.evidence, flag.severity) not in graded
            and RISK_LEVELS.index(flag.severity) > RISK_LEVELS.index(above)
        ]


# Lets the other kinds of record add their flags and fields, though this package cannot import them.
Annotate = Callable[[Draft], None]
