"""Git objects that git's own commands would never write, and runs with memory and time capped."""

import hashlib
import subprocess
import sys
import zlib

from tests.support.world import Result

MIB = 2**20
_CAPPED = (
    "import os, resource, sys;"
    "resource.setrlimit(resource.RLIMIT_DATA, ({0}, {0}));"
    "resource.setrlimit(resource.RLIMIT_CPU, ({1}, {1}));"
    "os.execvp(sys.argv[1], sys.argv[1:])"
)


def capped(memory_mib, cpu_seconds):
    """Words to put before a command. The caps hold for each process that it starts, too."""
    return [sys.executable, "-Sc", _CAPPED.format(memory_mib * MIB, cpu_seconds)]


def run_capped(clone, *arguments, code, memory_mib=200, cpu_seconds=5):
    command = [*capped(memory_mib, cpu_seconds), "git-chg", *map(str, arguments)]
    done = subprocess.run(command, cwd=clone.path, env=clone.env, capture_output=True, text=True)
    return Result(done).expecting(code)


def store(clone, kind, data, padding_mib=0):
    """Writes a loose object: the data, and then that many MiB of spaces, which are never held at once."""
    digest, packer, packed = hashlib.sha1(), zlib.compressobj(1), []
    header = b"%b %d\0" % (kind.encode(), len(data) + padding_mib * MIB)
    for piece in (header, data, *[b" " * MIB] * padding_mib):
        digest.update(piece)
        packed.append(packer.compress(piece))
    oid = digest.hexdigest()
    clone.write(f".git/objects/{oid[:2]}/{oid[2:]}", b"".join(packed) + packer.flush())
    return oid


def tree_bytes(entries):
    return b"".join(f"{mode} {name}\0".encode() + bytes.fromhex(oid) for mode, name, oid in entries)


def tree(clone, entries):
    return store(clone, "tree", tree_bytes(entries))


def commit(clone, tree_oid, padding_mib=0):
    people = "author a <a@example.com> 0 +0000\ncommitter a <a@example.com> 0 +0000"
    text = f"tree {tree_oid}\nparent {clone.head()}\n{people}\n\nmade by hand\n"
    return store(clone, "commit", text.encode(), padding_mib)


def commit_adding(clone, mode, oid):
    """HEAD's tree and one more name, `zz`, which sorts last."""
    top = clone.git("ls-tree", "--format=%(objectmode) %(path) %(objectname)", "HEAD").out.splitlines()
    return commit(clone, tree(clone, [*(line.lstrip("0").split() for line in top), (mode, "zz", oid)]))


def nested(clone, levels, names, leaf):
    """A folder that holds the same subfolder under each name, that many levels deep."""
    for _ in range(levels):
        leaf = tree(clone, [("40000", name, leaf) for name in names])
    return leaf


def one_file(clone, name="file.md"):
    return tree(clone, [("100644", name, store(clone, "blob", b"x"))])


def placed(clone, top, path, oid):
    """The tree `top`, with the folder `oid` at `path`."""
    name, _, rest = path.partition("/")
    rows = clone.git("ls-tree", top).out.splitlines() if top else []
    if rest:
        oid = placed(
            clone, next((row.split()[2] for row in rows if row.endswith(f"\t{name}")), ""), rest, oid
        )
    rows = [row for row in rows if not row.endswith(f"\t{name}")]
    return clone.git("mktree", stdin="\n".join([*rows, f"040000 tree {oid}\t{name}\n"])).out.strip()


def commit_with(clone, path, oid):
    return commit(clone, placed(clone, "HEAD", path, oid))


def advance(clone, oid):
    clone.git("update-ref", "HEAD", oid)
    return oid


def pad(clone, count):
    """Commits that each change one ungoverned file."""
    header = "commit refs/heads/main\ncommitter a <a@example.com> 0 +0000\ndata 0\n"
    stream = f"reset refs/heads/main\nfrom {clone.head()}\n"
    stream += "".join(f"{header}M 644 inline count\ndata 4\n{number:04}\n" for number in range(count))
    clone.git("fast-import", "--quiet", stdin=stream)


SHAPES = {
    "files": lambda clone: nested(clone, 40, "ab", one_file(clone)),
    "empty folders": lambda clone: nested(clone, 40, "ab", store(clone, "tree", b"")),
    "long names": lambda clone: nested(clone, 15, ["a" * 50_000, "b" * 50_000], one_file(clone)),
}
