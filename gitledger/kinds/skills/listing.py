"""Every skill of a branch: where it came from, and whether its bytes are approved, attested or edited."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from gitledger.errors import BadInput, ChgError
from gitledger.gate.scope import Scope
from gitledger.git.objects import GitTree
from gitledger.git.view import View
from gitledger.kinds.skills import content, lfs, trees
from gitledger.kinds.skills.content import Files
from gitledger.kinds.skills.managed import Installers, Managed
from gitledger.kinds.skills.origin import Landed, origins
from gitledger.kinds.skills.scanner import name_and_version
from gitledger.kinds.skills.validation import attesters
from gitledger.kinds.sources.trees import files_of_tree
from gitledger.ledger.canonical import Json
from gitledger.ledger.versions import version_of
from gitledger.paths import folders_above
from gitledger.text import visible


class Listed(NamedTuple):
    name: str
    version: str
    folder: str  # Empty for the top of the repository.
    content_hash: str | None  # The hashes are None where the skill could not be read.
    digest: str | None
    source: Landed | None  # As the last approved change that states one has it. Nothing was fetched.
    unapproved: tuple[str, ...] = ()  # Paths within the skill that are not as approved.
    ungoverned: tuple[str, ...] = ()  # Those that the policy leaves out or git ignores, so nobody approved.
    attested_by: tuple[str, ...] = ()  # Registered signers with a sound attestation of exactly these bytes.
    is_edited: bool | None = None  # Whether it differs from what its source held. None if that is not known.
    fault: str = ""  # Why it could not be read.
    managed: Managed | None = None  # By another installer.
    attested_digest: str = ""  # Not `digest`, where git holds these files in another form.

    @property
    def is_approved(self) -> bool:
        return not (self.unapproved or self.ungoverned or self.fault)

    @property
    def is_unconfirmed(self) -> bool:
        """Whether an installer put it here, and no hash in its record tells if it was edited since."""
        return self.managed is not None and self.is_edited is None

    def to_json(self) -> Json:
        source = self.source
        return {
            "name": self.name,
            "version": self.version,
            "path": visible(self.folder),
            "content_hash": self.content_hash,
            "digest": self.digest,
            "source": source and source.origin._asdict() | {"change_id": source.change.change_id},
            "installer": self.managed and self.managed.origin.to_json(),
            "approved": self.is_approved,
            "unapproved_files": list(map(visible, self.unapproved)),
            "ungoverned_files": list(map(visible, self.ungoverned)),
            "attested": bool(self.attested_by),
            "attested_by": list(self.attested_by),
            "edited": self.is_edited,
            "fault": self.fault or None,
        }


def installers_in(view: View) -> Installers:
    return Installers(files_of_tree(view.source, view.tree))


def skills_in(view: View, installers: Installers | None = None) -> list[Listed]:
    """Those in the view's tree, by folder. It needs no work tree and no network."""
    installers = installers or installers_in(view)
    lister, mains = Lister(view, installers), filter(content.is_skill_file, installers.files.paths)
    return [lister.in_tree(view.tree, one) for one in sorted({path.rpartition("/")[0] for path in mains})]


class Lister:
    def __init__(self, view: View, installers: Installers) -> None:
        self._view, self._installers = view, installers

    def in_tree(self, tree: GitTree, folder: str) -> Listed:
        view = self._view
        try:
            skip = () if folder else view.layout.record_folders
            files = trees.tree_files(view.source.store, tree, folder, skip)
        except BadInput as error:
            return self.unreadable(folder, error)
        return self.listed(folder, files, files)

    def listed(self, folder: str, files: Files, stored: Files) -> Listed:
        """`files` are what an agent reads, and `stored` those of them that git holds, as it holds them."""
        prefix, source = f"{folder}/".lstrip("/"), self._origins.get(folder)
        governed = {path for path, file in stored.items() if self._scope.governs(prefix + path, file.mode)}
        approved = self._approved.get(folder, {})
        missing = {path for path in approved.keys() - stored.keys() if self._scope.governs(prefix + path)}
        altered = {path for path in governed if version_of(*stored[path]) != approved.get(path)}
        attested_digest, signers = self._attested(files, stored)
        managed = self._installers.of(folder)
        as_fetched = source and source.origin.digest == content.digest(stored)
        return Listed(
            *name_and_version(files, folder.rpartition("/")[2] or None),
            folder,
            content.content_hash(files),
            content.digest(files),
            source,
            tuple(sorted(missing | altered)),
            tuple(sorted(files.keys() - governed)),
            tuple(signers),
            not as_fetched if source else managed and managed.is_edited,
            managed=managed,
            attested_digest=attested_digest,
        )

    def _attested(self, files: Files, stored: Files) -> tuple[str, list[str]]:
        """An LFS pointer and its file are the same skill, as each fixes the other's bytes."""
        forms: dict[str, Files | None] = {lfs.checked_out_digest(files): None, content.digest(files): files}
        if stored != files and lfs.checked_out_digest(stored) == content.digest(files):
            forms[content.digest(stored)] = stored
        found = ((digest, attesters(self._view, digest, form)) for digest, form in reversed(forms.items()))
        return next((one for one in found if one[1]), ("", []))

    def unreadable(self, folder: str, error: ChgError) -> Listed:
        name = visible(folder.rpartition("/")[2])
        return Listed(name, "", folder, None, None, self._origins.get(folder), fault=error.message)

    @cached_property
    def _origins(self) -> Mapping[str, Landed]:
        return origins(self._view)

    @cached_property
    def _scope(self) -> Scope:
        return self._view.state.scope()

    @cached_property
    def _approved(self) -> Mapping[str, Mapping[str, str]]:
        """Each folder's approved versions, by their paths within it."""
        folders: dict[str, dict[str, str]] = {}
        for path, (version, _) in self._view.state.approved.items():
            for folder in folders_above([path]) if version else ():
                folders.setdefault(folder, {})[path[len(folder) :].lstrip("/")] = version or ""
        return folders
