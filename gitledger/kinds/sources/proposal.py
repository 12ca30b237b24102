"""What a proposal does to sources, worked out from its files and from what was approved beside them."""

from contextlib import suppress
from functools import cache

from gitledger.agents.installers.origin import Files
from gitledger.changes.contents import Content
from gitledger.changes.under_assessment import Draft
from gitledger.errors import ChgError, Refused
from gitledger.gate.policy import Policy, parse_policy
from gitledger.gate.trust import rules_text
from gitledger.kinds.skills import origin as statements
from gitledger.kinds.skills.content import File, digest, is_skill_file, skill_file
from gitledger.kinds.sources import allowing
from gitledger.kinds.sources.compare import Comparison, SourceChange, compare, records_near
from gitledger.kinds.sources.flags import flags_of
from gitledger.kinds.sources.stated import stated_changes
from gitledger.ledger.versions import mode_of
from gitledger.paths import folders_above


def annotate(draft: Draft) -> None:
    sides = Sides(draft)
    found = sides.of_installers()
    found.changes.extend(sides.stated())
    edits_policy = draft.view.layout.policy in sides.edits
    if not (any(found) or edits_policy):
        return
    policy = sides.policy()
    draft.flags += flags_of(found, policy.allowed_sources)
    # A recorded change is only flagged, and so is a carry of one. The gates stop it.
    if draft.fields.keys().isdisjoint(("entry_hash", "carries")):
        if edits_policy:
            allowing.check_new_list(draft.view, policy)
        for one in allowing.refusals(found, policy.allowed_sources, draft.view.layout)[:1]:
            raise Refused(one.code, f"{one.path}: {one.message}", one.fix)


class Sides:
    """Only approved files count: beside an ungoverned lock, each update would look like an edit."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._files = draft, draft.files
        self.edits = {edit.path: edit for edit in draft.edits if edit.path in self._files}
        self._beside = cache(draft.approved_beside_it)
        self._near = records_near(self.edits, draft.view.state.approved.__contains__)

    def of_installers(self) -> Comparison:
        if not self._near:
            return Comparison([], [])
        return compare(self._side(False), self._side(True), self.edits, self._near)

    def stated(self) -> list[SourceChange]:
        draft, name = self._draft, self._draft.fields.get("entry_hash", "")
        store = draft.record_store
        carried = store.get(draft.fields.get("carries") or "")
        stated = statements.stated_by(store, carried) if carried else statements.stated_in(draft.fields)
        # Finding the earlier sources takes a walk over every landing.
        if not (stated or any(map(is_skill_file, self._near))):
            return []
        earlier = {folder: one.origin for folder, one in statements.origins(draft.view, name).items()}
        # A change may state another source for the very same files.
        if not (folders := (folders_above(self.edits) & earlier.keys()) | stated.keys()):
            return []
        after = self._side(True)
        skills = {folder: self._skill(folder, after) for folder in folders}
        digests = {one: digest(files) for one, files in skills.items() if skill_file(files) or one in stated}
        return list(stated_changes(earlier, stated, digests))

    def policy(self) -> Policy:
        """As the change leaves it, so that a source can come together with its place on the list."""
        view = self._draft.view
        with suppress(ChgError):
            if content := self._content(view.layout.policy, True):
                return parse_policy(rules_text(view.layout.policy, content.data))
        return view.trust.policy

    def _skill(self, folder: str, side: Files) -> dict[str, File]:
        held = ((path, self._content(path, True)) for path in side.below(folder))
        return {path[len(folder) + 1 :]: File(*content) for path, content in held if content}

    def _side(self, is_after: bool) -> Files:
        def read(path: str) -> bytes | None:
            content = self._content(path, is_after)
            return content.data if content else None

        def exists(path: str) -> object:
            if path in self.edits:
                return self._files[path].after if is_after else self._files[path].before
            return self._draft.version_beside_it(path).version

        return Files(filter(exists, {*self._draft.view.state.approved, *self.edits}), read)

    def _content(self, path: str, is_after: bool) -> Content | None:
        if (edit := self.edits.get(path)) is None:
            return self._beside(path)
        file = self._files[path]
        version, data = (file.after, edit.after) if is_after else (file.before, edit.before)
        return Content(mode_of(version), data) if version and data is not None else None
