"""Which files steer an agent, where no policy says so."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from fnmatch import fnmatchcase
from itertools import takewhile

from gitledger.agents import signs
from gitledger.agents.paths import agent_name
from gitledger.agents.references import may_load, references
from gitledger.formats.markdown import is_markdown

Reader = Callable[[str], bytes | None]


def named_so(paths: Collection[str]) -> set[str]:
    """Those that an agent finds by their paths, and the other files of each skill."""
    skills = tuple(path[: -len("skill.md")] for path in paths if f"/{path.lower()}".endswith("/skill.md"))
    return {path for path in paths if path.startswith(skills) or agent_name(path)}


def shown_to_be(path: str, read: Reader) -> str | None:
    """What its content surely shows it to be, such as "a prompt"."""
    data = read(path) if signs.is_worth_reading(path) else None
    sign = signs.sign_in(path, data) if data and len(data) <= signs.MAX_BYTES else None
    return sign.what if sign and sign.is_sure else None


def agent_files_among(wanted: Collection[str], paths: Collection[str], read: Reader) -> list[str]:
    """By their names or contents, or because such a file loads them. `paths` are all that there are."""
    found = named_so(paths)
    others = set(wanted) - found
    found.update(path for path in others if shown_to_be(path, read))
    waiting, ordered = sorted(found), sorted(paths)
    while waiting and not others <= found:
        path = waiting.pop()
        data = read(path) or b""
        if (
            not is_markdown(path)
            or data.startswith(b"#!")
            or b"\0" in data
            or may_load(data.decode("latin-1"))
        ):
            loaded = {one for name in references(path, data) for one in _matching(name, ordered)} - found
            found |= loaded
            waiting += loaded
    return [path for path in wanted if path in found]


def _matching(name: str, ordered: list[str]) -> Iterable[str]:
    start, glob = name.partition("*")[0], name.replace("[", "[[]").replace("**/", "")
    places = takewhile(
        lambda at: ordered[at].startswith(start), range(bisect_left(ordered, start), len(ordered))
    )
    return (ordered[at] for at in places if fnmatchcase(ordered[at], glob))
