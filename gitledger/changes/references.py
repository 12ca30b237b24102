"""Files that a governed file imports, links to or runs. They steer the agent too."""

import posixpath
from collections.abc import Callable, Iterable, Iterator

from gitledger.agents.paths import agent_name
from gitledger.agents.references import links, references
from gitledger.changes.contents import Content
from gitledger.gate.patterns import compile_patterns
from gitledger.gate.scope import Scope
from gitledger.gate.trust import Trust
from gitledger.ledger.versions import SUBMODULE, SYMLINK

_READ_AS_INSTRUCTIONS = (".md", ".mdc", ".mdx", ".txt")


def ungoverned_references(
    files: Iterable[tuple[str, Content]], trust: Trust, scope: Scope, exists: Callable[[str], bool]
) -> Iterator[tuple[str, str]]:
    """Pairs of a governed file and what it names. What the policy excludes was left out on purpose."""
    excluded = compile_patterns(trust.policy.exclude)
    for path, content in files:
        if not trust.layout.holds_rules(path):
            for target in dict.fromkeys(_named_by(path, content, scope)):
                if not scope.governs(target) and not excluded.match(target) and exists(target):
                    yield path, target


def _named_by(path: str, content: Content, scope: Scope) -> list[str]:
    if content.mode == SUBMODULE:
        return []
    if content.mode == SYMLINK:
        target = posixpath.normpath(
            posixpath.join(posixpath.dirname(path), content.data.decode(errors="replace"))
        )
        return [] if target == "." or target.startswith(("/", "..")) else [target]
    named = references(path, content.data)
    # Links are followed from the agent's own files alone, or a manual would be governed page by page.
    if agent_name(path) or scope.in_marked_folder(path):
        named += [link for link in links(path, content.data) if link.lower().endswith(_READ_AS_INSTRUCTIONS)]
    return named
