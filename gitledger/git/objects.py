"""The object database, read raw: libgit2's own commit parser would honour grafts, and so hide history."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from functools import lru_cache

import pygit2
from pygit2.enums import ObjectType

from gitledger.errors import BadInput, ChgError, Refused
from gitledger.gate.sources import Node
from gitledger.git.repo import Repo
from gitledger.ledger.versions import EXECUTABLE, FILE, SUBMODULE, SYMLINK
from gitledger.system import from_git, to_git

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
MAX_OBJECT_BYTES = 16 * 1024 * 1024  # Of a tree, or of a commit that is pushed.
MAX_PATHS = 1_000_000
MAX_PATH_BYTES = 128 * 1024 * 1024  # All the paths of one tree, or of one difference, together.

FOLDER = b"40000"
_USUAL_MODES = frozenset({FOLDER, b"100644", b"100755"})
# What is no entry is taken whole, as one with no name.
_TREE_ENTRY = re.compile(rb"([0-7]++) ([^\0]++)\0(.{20})|.+", re.DOTALL)
_CACHED_TREES = 600  # Every shard of the entries, twice over.

Listing = dict[bytes, tuple[bytes, bytes]]  # Name: mode, raw object id.


class Oversized(Refused):
    """A tree that stands for more than anyone could check out."""

    def __init__(self, code: str, fault: str, tree: str, holder: str = "a commit") -> None:
        super().__init__(
            code, f"{holder} {fault}", "drop that commit from the branch, or split the repository"
        )
        self._fault, self.tree = fault, tree

    def in_commit(self, commit: str) -> "Oversized":
        return Oversized(self.code, self._fault, self.tree, f"the commit {commit[:10]}")

    def __reduce__(self) -> tuple[type[Refused], tuple[str, str, str]]:
        return Refused, (self.code, self.message, self.fix)  # As a worker process hands it back.


class ObjectStore:
    def __init__(self, repo: Repo) -> None:
        # Replay reads each commit once. Kept, 150,000 of them would take 50 MB.
        pygit2.settings.cache_object_limit(ObjectType.COMMIT, 0)
        self.repo = repo
        self._odb = pygit2.Odb(str(repo.objects_dir))
        # In pre-receive, the pushed objects are in quarantine and all the others are alternates.
        for folder in _alternates(repo.environment.get("GIT_ALTERNATE_OBJECT_DIRECTORIES", "")):
            self._odb.add_disk_alternate(str(repo.start / folder))
        self.is_receiving = "GIT_QUARANTINE_PATH" in repo.environment
        self.listing = lru_cache(maxsize=_CACHED_TREES)(self._listing)
        self.size = lru_cache(maxsize=16)(self._size)  # Each guard on the way to a read asks again.

    def has(self, oid: str) -> bool:
        return self._odb.exists(oid)

    def _size(self, oid: str) -> int:
        try:
            return self._odb.read_header(oid)[1]
        except (KeyError, OSError, pygit2.GitError):
            return int(self._ask_git("-s", oid))

    def read(self, oid: str, kind: ObjectType = ObjectType.BLOB) -> bytes:
        try:
            found, data = self._odb.read(oid)
        except KeyError:
            return self._ask_git(kind.name.lower(), oid)
        except (OSError, pygit2.GitError) as error:
            raise _damaged(oid, str(error)) from None
        if found != kind:
            raise _damaged(oid, f"it is not a {kind.name.lower()}")
        return data

    def _ask_git(self, question: str, oid: str) -> bytes:
        """In a partial clone, git fetches what is missing."""
        done = self.repo.attempt("cat-file", question, oid)
        if done.returncode:
            raise _damaged(oid, "it is not in this clone")
        return done.stdout

    def promisors(self) -> list[str]:
        """The remotes that a partial clone fetches from."""
        return [name for name in self.repo.remotes if self.repo.enabled(f"remote.{name}.promisor")]

    def prefetch(self, oids: list[str]) -> None:
        """In a partial clone, one request for all of these in place of one for each."""
        promisors = self.promisors()
        if promisors and (missing := [oid for oid in oids if not self.has(oid)]):
            quietly = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none")
            fetch = (
                "-c",
                "fetch.negotiationAlgorithm=noop",
                "fetch",
                *quietly,
                "--stdin",
                "--",
                promisors[0],
            )
            self.repo.attempt(*fetch, stdin="\n".join(missing).encode())

    def write(self, data: bytes, kind: ObjectType = ObjectType.BLOB) -> str:
        try:
            return str(self._odb.write(kind, data))
        except (OSError, pygit2.GitError) as error:
            message = f"cannot write to the repository: {error}"
            raise ChgError("write-failed", message, "free some space, and run the command again") from None

    def write_commit(
        self, tree: "GitTree", parent: str | None, people: tuple[bytes, bytes], message: str
    ) -> str:
        head = f"tree {tree.oid}\n" + (f"parent {parent}\n" if parent else "")
        body = b"author %b\ncommitter %b\n\n%b" % (*people, message.encode())
        return self.write(head.encode() + body, ObjectType.COMMIT)

    def tree_and_parent(self, commit: str) -> tuple[str, str | None]:
        if self.is_receiving:
            self._refuse_oversized(commit)
        data = self.read(commit, ObjectType.COMMIT)
        return data[5:45].decode(), data[53:93].decode() if data.startswith(b"parent ", 46) else None

    def tree(self, commit: str | None) -> "GitTree":
        return GitTree(self, self.tree_and_parent(commit)[0] if commit else EMPTY_TREE)

    def _listing(self, oid: str) -> Listing:
        if oid == EMPTY_TREE:
            return {}
        self._refuse_oversized(oid)
        entries = _TREE_ENTRY.findall(self.read(oid, ObjectType.TREE))
        listing = {
            name: (mode if mode in _USUAL_MODES else _as_git_reads(mode), raw) for mode, name, raw in entries
        }
        # A checkout and a look-up could pick different files from such a tree.
        if len(listing) != len(entries) or b"" in listing or b"/" in b"".join(listing):
            raise malformed_tree(oid)
        return listing

    def _refuse_oversized(self, oid: str) -> None:
        if self.size(oid) > MAX_OBJECT_BYTES:
            message = f"the tree or commit {oid} is over the limit of {MAX_OBJECT_BYTES // 2**20} MiB"
            raise Refused("object-too-large", message, "split the folder, or shorten the commit's message")


class GitTree:
    def __init__(self, store: ObjectStore, oid: str) -> None:
        self.oid = oid
        self.store = store

    def node(self, path: str) -> Node | None:
        folder, _, name = to_git(path).rpartition(b"/")
        mode, raw = self.store.listing(self._folder_oid(folder)).get(name, (FOLDER, b""))
        return None if mode == FOLDER else Node(mode.decode(), raw.hex())

    def subtree(self, folder: str) -> "GitTree":
        """Empty where there is no such folder."""
        return GitTree(self.store, self._folder_oid(to_git(folder.rstrip("/"))))

    def names(self) -> list[str]:
        return list(map(from_git, self.store.listing(self.oid)))

    def has_folder(self, folder: str) -> bool:
        return self.subtree(folder).oid != EMPTY_TREE

    def walk(self, folder: str = "", skip: tuple[str, ...] = ()) -> Iterator[tuple[str, Node]]:
        waiting, seen, path_bytes = [(folder, self.subtree(folder).oid)], 0, 0
        while waiting:
            prefix, oid = waiting.pop()
            listing = self.store.listing(oid)
            path_bytes += len(prefix) * len(listing) + sum(map(len, listing))
            if (seen := seen + len(listing)) > MAX_PATHS or path_bytes > MAX_PATH_BYTES:
                raise too_many_paths(self.oid)
            for name, (mode, raw) in listing.items():
                path = prefix + from_git(name)
                if mode != FOLDER:
                    yield path, Node(mode.decode(), raw.hex())
                elif f"{path}/" not in skip:
                    waiting.append((f"{path}/", raw.hex()))

    def edited(self, nodes: Mapping[str, Node | None]) -> "GitTree":
        """Writes a tree with these paths set, or removed where the node is None."""
        listing = dict(self.store.listing(self.oid))
        below: dict[str, dict[str, Node | None]] = {}
        for path, node in nodes.items():
            name, slash, rest = path.partition("/")
            if slash:
                below.setdefault(name, {})[rest] = node
            elif node:
                listing[to_git(name)] = (node.mode.encode(), bytes.fromhex(node.oid))
            elif self.node(name):
                del listing[to_git(name)]
        for name, inner in below.items():
            subtree, key = self.subtree(name).edited(inner), to_git(name)
            if subtree.oid != EMPTY_TREE:
                listing[key] = (FOLDER, bytes.fromhex(subtree.oid))
            elif key in listing and listing[key][0] == FOLDER:
                del listing[key]
        ordered = sorted(listing.items(), key=lambda item: item[0] + (b"/" if item[1][0] == FOLDER else b""))
        data = b"".join(b"%b %b\0%b" % (mode, name, raw) for name, (mode, raw) in ordered)
        return GitTree(self.store, self.store.write(data, ObjectType.TREE))

    def _folder_oid(self, folder: bytes) -> str:
        oid = self.oid
        for name in folder.split(b"/") if folder else ():
            mode, raw = self.store.listing(oid).get(name, (b"", b""))
            if mode != FOLDER:
                return EMPTY_TREE
            oid = raw.hex()
        return oid


def malformed_tree(oid: str) -> ChgError:
    message = f"the tree {oid} is cut short, or lists a name twice or out of order, which git never writes"
    return Refused("malformed-tree", message, "run `git fsck`, and drop the commit that brought it")


def too_many_paths(tree: str) -> Oversized:
    return Oversized("too-many-paths", f"holds more than {MAX_PATHS:,} paths, or very long ones", tree)


def _as_git_reads(mode: bytes) -> bytes:
    """Git goes by the type bits alone: it checks out 40755 as a folder, so we must look inside it too."""
    bits = int(b"0" + mode[-6:], 8) & 0o177777
    regular = EXECUTABLE if bits & stat.S_IXUSR else FILE
    kinds = {stat.S_IFREG: regular, stat.S_IFLNK: SYMLINK, stat.S_IFDIR: FOLDER.decode()}
    return kinds.get(stat.S_IFMT(bits), SUBMODULE).encode()


def _alternates(variable: str) -> list[str]:
    """Git quotes a path in this list, C style, when it holds the separator."""
    paths = re.findall(rf'"(?:\\.|[^"\\])*"|[^{os.pathsep}]+', variable)
    return [_unquoted(path) if path.startswith('"') else path for path in paths]


def _unquoted(path: str) -> str:
    return from_git(to_git(path[1:-1]).decode("unicode_escape").encode("latin-1"))


def _damaged(oid: str, reason: str) -> ChgError:
    return BadInput(
        "object-unreadable", f"cannot read the git object {oid}: {reason}", "run `git fsck`, or clone again"
    )
