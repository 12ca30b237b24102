"""The CI jobs that run `git chg forge sync`, and the settings that a person must make for them."""

import json
import re
from importlib import metadata, resources
from pathlib import Path
from textwrap import indent
from urllib.parse import urlsplit
from urllib.request import url2pathname

from gitledger.errors import BadInput, ChgError
from gitledger.forges import job_settings
from gitledger.git.repo import Repo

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
_WORKFLOWS = (".gitea/workflows", ".github/workflows")
_CHOICE = re.compile(r"^ *@if witnessed@\n(.*?)(?:^ *@else@\n(.*?))?^ *@end@\n", re.MULTILINE | re.DOTALL)
_SCRIPT = re.compile(r"^( *)@(\w+\.sh)@\n", re.MULTILINE)
_SCP = re.compile(r"^(?:[^/]*@)?([\w.-]{2,}):(?!//)/?")
# A forge reads `$`, quotes and braces in a job's file as its own syntax, however they are quoted.
_SOURCE = re.compile(r"(?:git-chg(?:\[[\w,]+\])? *@ *)?(?P<url>[a-z][a-z+]*://[\w.~:/?#@%&=+-]+)", re.ASCII)


def job_files(kind: str, source: str, witnessed: bool, top: Path | None = None) -> dict[str, bytes]:
    """Contents by path. With an empty `source`, the job needs the CI variable CHG_SOURCE."""
    if source:
        _check_source(source)
    values = {"kind": kind, "source": f'"{source}"'}
    files = (_WITNESSED_FILES if witnessed else _FILES)[kind]
    # Gitea reads only the first of these folders that exists, so a new one would stop the project's own jobs.
    folder = next((one for one in _WORKFLOWS if top and any((top / one).glob("*.y*ml"))), _WORKFLOWS[0])
    return {
        path.replace(_WORKFLOWS[0], folder): _render(name, values, witnessed).encode()
        for path, name in files.items()
    }


def own_source() -> str | None:
    """A pip requirement for the running copy, if a URL can be found that pins its content."""
    try:
        origin = json.loads(metadata.distribution("git-chg").read_text("direct_url.json") or "")
        url, commit = origin["url"], origin.get("vcs_info", {}).get("commit_id")
        fragments = [f"subdirectory={origin['subdirectory']}"] if "subdirectory" in origin else []
        if "archive_info" in origin:
            fragments.insert(0, f"sha256={origin['archive_info']['hashes']['sha256']}")
        elif url.startswith("file:"):
            url, commit = _published(Path(url2pathname(urlsplit(url).path)), commit or "HEAD")
        parts = urlsplit(_SCP.sub(r"ssh://\1/", url))
    except (metadata.PackageNotFoundError, ChgError, ValueError, KeyError, TypeError):
        return None
    scheme, host = parts.scheme, parts.netloc.rpartition("@")[2]
    if scheme == "ssh":  # A runner has no SSH key, and a forge serves the same path over HTTPS.
        scheme, host = "https", re.sub(r":\d*$", "", host)
    if scheme not in ("https", "http") or parts.query:  # A query may hold a token.
        return None
    source = f"{scheme}://{host}{parts.path}"
    source = f"git+{source}@{commit}" if commit else source
    source = f"{source}#{'&'.join(fragments)}".removesuffix("#")
    return source if _SOURCE.fullmatch(source) else None


def steps_left(kind: str, branch: str, repository_url: str, key_file: str | None, source: str) -> list[str]:
    """`key_file` holds the witness key, if there is one. `source` is what `job_files` was given."""
    setup = job_settings.Setup(branch, repository_url.rstrip("/"), key_file, bool(source))
    return list(job_settings.STEPS[kind](setup))


def _published(checkout: Path, revision: str) -> tuple[str, str]:
    """The `origin` of the clone that git chg was installed from, if that has the commit too."""
    repo = Repo(checkout)
    commit = repo.commit(revision)
    is_there = repo.text("for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes/origin")
    # Unpacked inside another project's work tree, git chg must not pass for that project.
    if not is_there or repo.work_tree != checkout.resolve():
        raise ValueError(checkout)
    return repo.config["remote.origin.url"], commit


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
