"""Which new text is an old one with edits, by libgit2's rename detection."""

import tempfile
from collections.abc import Sequence

import pygit2
from pygit2.enums import DeltaStatus, DiffFind, FileMode

_LEAST_SIMILAR = 50  # Per cent, as in git.


def similar_pairs(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """Places in `old` and `new`, each at most once. The work grows with the product of their lengths."""
    # A repository of its own, with numbers for names, so that no setting or attribute has a say.
    with tempfile.TemporaryDirectory(prefix="git-chg-") as folder:
        objects, scratch = pygit2.Odb(), pygit2.Repository()
        objects.add_backend(pygit2.OdbBackendLoose(folder, 1, False), 1)
        scratch.set_odb(objects)
        diff = _tree(scratch, old, 0).diff_to_tree(_tree(scratch, new, len(old)))
        diff.find_similar(DiffFind.FIND_RENAMES, rename_threshold=_LEAST_SIMILAR, rename_limit=len(old))
        return [
            (int(delta.old_file.path), int(delta.new_file.path) - len(old))
            for delta in diff.deltas
            if delta.status == DeltaStatus.RENAMED
        ]


def _tree(scratch: pygit2.Repository, texts: Sequence[bytes], first: int) -> pygit2.Tree:
    builder = scratch.TreeBuilder()
    for number, text in enumerate(texts, first):
        builder.insert(f"{number:08}", scratch.create_blob(text), FileMode.BLOB)
    return scratch[builder.write()].peel(pygit2.Tree)
