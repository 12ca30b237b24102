"""Asking git what a set of attributes files would do to some paths at checkout."""

import re
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from pathlib import Path

from gitledger.gate.sources import Node
from gitledger.git.objects import ObjectStore
from gitledger.git.repo import new_bare
from gitledger.git.worktree import index_info, nul_joined
from gitledger.ledger.schema import is_safe_path
from gitledger.ledger.versions import FILE
from gitledger.system import from_git

NAME, ENCODING = ".gitattributes", "working-tree-encoding"
# `text` and `eol=lf` leave a file as it is stored, or as the user's own settings would have it anyway.
_HARMLESS_VALUES = {ENCODING: ("utf-8", "utf8"), "filter": (), "ident": (), "eol": ("lf",)}

Effect = tuple[str, str, str, bool]  # A path, an attribute, its value, and whether letter case was ignored.


def changed_effects(
    before: Mapping[str, bytes], after: Mapping[str, bytes], paths: Iterable[str]
) -> set[Effect]:
    """Git is asked in an empty repository, so that neither this one's settings nor the user's have a say."""
    asked = nul_joined(filter(is_safe_path, paths))
    with tempfile.TemporaryDirectory(prefix="git-chg-") as folder:
        store = ObjectStore(new_bare(Path(folder)))
        old, new = (
            {
                effect
                for reading in _readings(files)
                for blind in (False, True)
                for effect in _effects(store, reading, asked, blind)
            }
            for files in (before, after)
        )
    return old ^ new


def _readings(files: Mapping[str, bytes]) -> list[Mapping[str, bytes]]:
    """In the work tree, unlike the index, git skips a byte order mark and reads on after a NUL."""
    on_disk = {path: re.sub(rb"\0.*", b"", data.removeprefix(BOM_UTF8)) for path, data in files.items()}
    return [files] if on_disk == files else [files, on_disk]


def _effects(store: ObjectStore, files: Mapping[str, bytes], asked: bytes, blind: bool) -> Iterable[Effect]:
    texts: dict[str, bytes] = {}
    for path, data in sorted(files.items()):
        if blind or path.endswith(NAME):
            name = path[: -len(NAME)] + NAME
            texts[name] = texts.get(name, b"") + data + b"\n"
    repo, nodes = store.repo, {path: Node(FILE, store.write(data)) for path, data in texts.items()}
    repo.git("read-tree", "--empty")
    repo.git("update-index", "-z", "--index-info", stdin=index_info(nodes))
    settings = ("-c", f"core.ignoreCase={blind}", "-c", "core.attributesFile=")
    question = ("check-attr", "--cached", "--stdin", "-z", *_HARMLESS_VALUES)
    words = from_git(repo.git(*settings, *question, stdin=asked, env={"GIT_ATTR_NOSYSTEM": "1"})).split("\0")
    for path, attribute, value in zip(words[::3], words[1::3], words[2::3], strict=False):
        if value.lower() not in ("unspecified", "unset", *_HARMLESS_VALUES[attribute]):
            yield path, attribute, value, blind
