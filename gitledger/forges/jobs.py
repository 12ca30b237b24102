"""The CI jobs that run `git chg forge sync`, and the settings that a person must make for them."""

import json
import re
from importlib import metadata, resources
from textwrap import indent
from urllib.parse import urlsplit

from gitledger.errors import BadInput
from gitledger.forges import job_settings

_FILES = {
    "github": {
        ".github/workflows/git-chg-events.yml": "github-events.yml",
        ".github/workflows/git-chg.yml": "github.yml",
    },
    "gitea": {
        ".gitea/workflows/git-chg-events.yml": "gitea-events.yml",
        ".gitea/workflows/git-chg.yml": "gitea.yml",
    },
    "gitlab": {job_settings.GITLAB_JOB: "gitlab.yml"},
}
_WITNESSED_FILES = _FILES | {"gitea": {job_settings.GITEA_WITNESS: "gitea-witness.yml"}}
_CHOICE = re.compile(r"^ *@if witnessed@\n(.*?)(?:^ *@else@\n(.*?))?^ *@end@\n", re.MULTILINE | re.DOTALL)
_SCRIPT = re.compile(r"^( *)@(\w+\.sh)@\n", re.MULTILINE)
# A forge reads `$`, quotes and braces in a job's file as its own syntax, however they are quoted.
_SOURCE = re.compile(r"(?:git-chg(?:\[[\w,]+\])? *@ *)?(?P<url>[a-z][a-z+]*://[\w.~:/?#@%&=+-]+)", re.ASCII)


def job_files(kind: str, branch: str, source: str, witnessed: bool) -> dict[str, bytes]:
    """Contents by path. With an empty `source`, the job needs the CI variable CHG_SOURCE."""
    if source:
        _check_source(source)
    values = {"kind": kind, "source": f'"{source}"'}
    files = (_WITNESSED_FILES if witnessed else _FILES)[kind]
    return {path: _render(name, values, witnessed).encode() for path, name in files.items()}


def own_source() -> str | None:
    """A pip requirement for the running copy, if it came from a URL that pins its content."""
    try:
        origin = json.loads(metadata.distribution("git-chg").read_text("direct_url.json") or "")
        url = urlsplit(origin["url"])
        if "vcs_info" in origin:
            scheme = f"{origin['vcs_info']['vcs']}+{url.scheme}"
            pin, fragments = f"@{origin['vcs_info']['commit_id']}", []
        else:
            scheme, pin, fragments = url.scheme, "", [f"sha256={origin['archive_info']['hashes']['sha256']}"]
    except (metadata.PackageNotFoundError, ValueError, KeyError, TypeError):
        return None
    host = url.netloc.rpartition("@")[2]
    if url.scheme == "ssh":  # A runner has no SSH key, and a forge serves the same path over HTTPS.
        scheme, host = "git+https", re.sub(r":\d*$", "", host)
    elif url.scheme not in ("https", "http") or url.query:  # A query may hold a token.
        return None
    if folder := origin.get("subdirectory"):
        fragments.append(f"subdirectory={folder}")
    source = f"{scheme}://{host}{url.path}{pin}#{'&'.join(fragments)}".removesuffix("#")
    return source if _SOURCE.fullmatch(source) else None


def steps_left(
    kind: str, branch: str, repository_url: str, key_file: str | None, source: str | None = None
) -> list[str]:
    """`key_file` holds the witness key, if there is one. `source` is what `job_files` was given."""
    has_source = bool(own_source() if source is None else source)
    setup = job_settings.Setup(branch, repository_url.rstrip("/"), key_file, has_source)
    return list(job_settings.STEPS[kind](setup))


def _check_source(source: str) -> None:
    fix = "give --source as git+https://HOST/PATH@COMMIT"
    if not (found := _SOURCE.fullmatch(source)):
        raise BadInput("bad-source", "the source of git chg must be a URL that a runner can reach", fix)
    scheme, _, rest = found["url"].partition("://")
    login = rest.partition("/")[0].rpartition("@")[0]
    if ":" in login or (login and not scheme.endswith("ssh")):
        raise BadInput("bad-source", "the source holds a login, which would be committed", fix)


def _render(name: str, values: dict[str, str], witnessed: bool) -> str:
    text = _CHOICE.sub(lambda found: found[1] if witnessed else found[2] or "", _template(name))
    text = _SCRIPT.sub(lambda found: indent(_template(found[2]), found[1]), text)
    return re.sub(r"@(\w+)@", lambda found: values[found[1]], text)


def _template(name: str) -> str:
    return (resources.files("gitledger.forges") / "templates" / name).read_text("utf-8")
