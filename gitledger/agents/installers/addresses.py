"""One spelling for each source, and whether a list of allowed sources covers it.

An *address* is `HOST/PATH` for https and ssh, `http://…` or `git://…` for a transport that anyone on the way
can alter, a local path, or `KIND:NAME` for a name in a registry. It never holds a credential. What two
programs might read in two ways starts with `?`, and no list covers it.
"""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import unquote

from gitledger.text import shortened, visible

UNCLEAR = "?"
DEFAULT_HOST = "github.com"
_LONGEST = 1000
_HOST = r"(?P<host>[A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:]+\])"
_REST = r"(?::(?P<port>\d{1,5}))?(?P<path>/.*)?"
# Git decodes an ssh URL before it splits it, so only a plain name may stand before its host.
_FORMS = (
    rf"(?i:(?:git\+)?(?P<scheme>https?))://(?:[\w.~%!$&'()*+,;=:{{}}-]*@)?{_HOST}{_REST}",
    rf"(?i:(?:git\+)?(?P<scheme>ssh|git))://(?:[\w.-]+@)?{_HOST}{_REST}",
    rf"(?=[^/:]*\.){_HOST}{_REST}",
    rf"(?=[^/:]*[.@])(?:[\w.-]+@)?{_HOST}:(?P<path>[^:@]*)",
)
_NAMED = r"(npm|pip|apm|marketplace):(@?[\w*][\w.*/-]*)"
_USUAL_PORTS = {"https": "443", "http": "80", "ssh": "22", "git": "9418"}
_BLIND_TO_CASE = (DEFAULT_HOST, "gitlab.com", "bitbucket.org", "codeberg.org", "dev.azure.com")


@lru_cache(maxsize=4096)
def address(url: str, folder: str = "") -> str:
    """`owner/repo` is on GitHub, and a relative path starts from `folder`. An address is its own address."""
    url = url.strip()
    if (found := _spelt(url, folder)) and found in (url, _spelt(found.strip(), "")):
        return found
    harmless = re.split(r"[?#]", url.removeprefix(UNCLEAR).rpartition("@")[2])[0]
    return UNCLEAR + shortened(visible(harmless[:_LONGEST]), 100)


def is_own(source: str) -> bool:
    """Whether this address is a folder of the repository itself."""
    return source == "." or source.startswith("./")


def is_allowed(url: str, allowed: Iterable[str] | None) -> bool:
    """`allowed` is the policy's `allowed_sources`. Without that list, everything is."""
    source = address(url)
    return allowed is None or is_own(source) or any(covers(pattern, source) for pattern in allowed)


def covers(pattern: str, source: str) -> bool:
    """Whether the address is at or below the pattern, in whole parts. `*` stays within one part."""
    if pattern_fault(pattern) or source.startswith(UNCLEAR):
        return False
    wanted, parts = address(pattern).removesuffix("/").split("/"), source.split("/")
    below = parts[len(wanted) :]
    return len(wanted) <= len(parts) and ".." not in below and all(map(_fits, wanted, parts))


def pattern_fault(pattern: str) -> str | None:
    """Why an item of `allowed_sources` can match nothing."""
    if address(pattern).startswith(UNCLEAR):
        return "is not a host with a path, such as github.com/acme"
    if re.search(r"[?#]|://[^/]*:[^/]*@|^https?://[^/]*@", pattern):
        return "has a credential, a query or a ref, and may only name a place"
    return None


def _fits(wanted: str, part: str) -> bool:
    return wanted == part or (part != ".." and fnmatchcase(part, wanted.replace("[", "[[]")))


def _spelt(url: str, folder: str) -> str | None:
    if len(url) > _LONGEST or not url.isprintable():
        return None
    return _local(url, folder) if _is_path(url) else _remote(url) if url.isascii() else None


def _is_path(url: str) -> bool:
    return bool(re.match(r"file:///|[/~]|\.\.?(?:$|[/\\])|[A-Za-z]:[/\\]", url))


def _local(url: str, folder: str) -> str | None:
    path = (unquote(url.removeprefix("file://")) if url.startswith("file:") else url).replace("\\", "/")
    if path.startswith("."):
        path = posixpath.normpath(posixpath.join(folder, path))
        return path if path.partition("/")[0] in (".", "..") else f"./{path}"
    # Two slashes name another machine, and `..` after a link leads anywhere.
    is_plain = not path.startswith("//") and ".." not in path.split("/") and path.isprintable()
    return posixpath.normpath(path) if is_plain else None


def _remote(url: str) -> str | None:
    decoded = unquote(url)
    if re.search(r"[\\ ]", url) or "\\" in decoded or re.search(r"[/:]\.(?:\.|/|$)", decoded):
        return None
    if named := re.fullmatch(_NAMED, url):
        return f"{named[1]}:{named[2].rstrip('/')}"
    if re.fullmatch(r"[\w-]+/[\w.*/-]+", url):
        url = f"{DEFAULT_HOST}/{url}"
    match = next(filter(None, (re.fullmatch(form, url) for form in _FORMS)), None)
    if match is None:
        return None
    found = match.groupdict("")
    scheme, host, port = found.get("scheme", "").lower() or "https", found["host"].lower(), found.get("port")
    path = re.split(r"[?#]", found["path"])[0]
    if re.search(r"(?i)%(?:2f|25|[01].)", path) or (port and "@" in path):  # That may be half a password.
        return None
    host = host[4:] if host.startswith("www.") and host[4:] in _BLIND_TO_CASE else host
    path = path.lower() if host in _BLIND_TO_CASE else path
    place = host if port in ("", None, _USUAL_PORTS[scheme]) else f"{host}:{port}"
    opening = f"{scheme}://" if scheme in ("http", "git") else "" if "." in host else "https://"
    return opening + "/".join([place, *filter(None, re.sub(r"(?:\.git|/)+$", "", path).split("/"))])
