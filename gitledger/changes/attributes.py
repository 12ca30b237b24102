"""Git attributes that make a governed file differ on disk from the bytes that were approved.

An attributes file is not governed as a whole. What counts is its effect on each governed file. That must be
as under the approved attributes files, which are those of the adoption's commit until a change sets them.
"""

import posixpath
from collections.abc import Iterable

from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.contents import approved_content
from gitledger.git.attributes import ENCODING, NAME, Effect, changed_effects
from gitledger.git.view import View
from gitledger.paths import folders_above


def new_effects(before: Checkout, after: Checkout, governed: list[str], added: list[str]) -> set[Effect]:
    """What a change does to files on disk: by editing attributes, or by adding a file under an encoding."""
    old, new = (
        {
            path: content.data
            for folder in {"", *folders_above(governed)}
            for path in checkout.spellings(folder, NAME)
            if (content := checkout.content(path))
        }
        for checkout in (before, after)
    )
    effects = changed_effects(old, new, governed) if old != new else set()
    if added and any(ENCODING.encode() in data for data in new.values()):
        effects |= {one for one in changed_effects({}, new, added) if one[1] == ENCODING}
    return effects


def unapproved_attributes(view: View, checkout: Checkout, governed: Iterable[str]) -> dict[str, str]:
    """Each attributes file that needs approval, with a governed file that it affects."""
    governed = list(governed)
    adopted = Checkout(view.source, view.source.store.tree(view.state.adopted_at or None))
    approved, present = {}, {}
    for folder in {"", *folders_above(governed)}:
        plain = posixpath.join(folder, NAME)
        for path in {plain, *checkout.spellings(folder, NAME), *adopted.spellings(folder, NAME)}:
            if content := checkout.content(path):
                present[path] = content.data
            if path in view.state.approved:
                approved[path] = approved_content(view, path) or b""
            elif content := adopted.content(path):
                approved[path] = content.data
    differing = [
        path for path in sorted(present | approved) if present.get(path, b"") != approved.get(path, b"")
    ]
    if not differing:
        return {}
    affected = sorted({path for path, *_ in changed_effects(approved, present, governed)})
    below = ((path, [one for one in affected if one.startswith(path[: -len(NAME)])]) for path in differing)
    return {path: files[0] for path, files in below if files}
