"""Which files a plan covers.

A pattern is a path from the top of the repository. A leading `**/` stands for any folders or none, a trailing
`/` for everything below, and a trailing `.*` for any extension. No other character is special.
"""

from collections.abc import Iterable


def outside(patterns: Iterable[str], paths: Iterable[str]) -> list[str]:
    scope = set(patterns)
    return sorted(path for path in paths if scope.isdisjoint(_patterns_matching(path)))


def _patterns_matching(path: str) -> Iterable[str]:
    parts = path.split("/")
    stems = parts[-1].split(".")
    for first in range(len(parts)):
        folders = parts[first:-1]
        tails = ["/".join(parts[first:])]
        tails += ["/".join(folders[:count]) + "/" for count in range(1, len(folders) + 1)]
        tails += ["/".join([*folders, ".".join(stems[:count])]) + ".*" for count in range(1, len(stems))]
        yield from (f"**/{tail}" for tail in tails)
        if first == 0:
            yield from tails
