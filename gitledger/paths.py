"""The folders that hold a path of a repository. Such a path has forward slashes on every system."""

import posixpath
from collections.abc import Iterable, Iterator


def folders_above(paths: Iterable[str]) -> set[str]:
    """The top of the repository is the empty string."""
    folders: set[str] = set()
    for path in paths:
        while path and (path := posixpath.dirname(path)) not in folders:
            folders.add(path)
    return folders


def prefixes_of(path: str) -> Iterator[str]:
    """`a/b/`, `a/` and the empty string, for `a/b/c`."""
    end = len(path)
    while end >= 0:
        end = path.rfind("/", 0, end)
        yield path[: end + 1]
