"""From a remote's address to its forge. No file in the repository has a say in where the token goes."""

import os
import re
from typing import NamedTuple

from gitledger.errors import BadInput
from gitledger.forges.api import Api
from gitledger.forges.gitea import Gitea
from gitledger.forges.github import GitHub
from gitledger.forges.gitlab import GitLab
from gitledger.forges.model import Forge

_FORGES = {forge.kind: forge for forge in (GitHub, GitLab, Gitea)}
_HOST_HINTS = {"github": "github|\\.ghe\\.com$", "gitlab": "gitlab", "gitea": "gitea|forgejo|codeberg"}
_WEB = re.compile(r"(https?)://(?:[^/?#]*@)?([\w.:\[\]-]+)/([^@?#]+)")
_SSH = re.compile(
    r"(?:git\+)?ssh://(?:[^/]*@)?([\w.-]+)(?::\d*)?/(.+)|(?:[^/]*@)?([\w.-]{2,}):(?!//|:)/?(.+)"
)


class Address(NamedTuple):
    site: str  # With its scheme and port.
    path: str


class Connection(NamedTuple):
    forge: Forge
    site: str
    token: str


def address_of(url: str) -> Address:
    if web := _WEB.fullmatch(url):
        site, path = f"{web[1]}://{web[2]}", web[3]
    elif ssh := _SSH.fullmatch(url):
        site, path = f"https://{ssh[1] or ssh[3]}", ssh[2] or ssh[4]
    else:
        site = path = ""
    path = path.strip("/").removesuffix(".git")
    if "/" not in path:
        raise BadInput("no-forge", "`origin` is not a repository on a forge", "git remote add origin URL")
    return Address(site, path)


def kind_of(address: Address, given: str | None) -> str:
    if given:
        if given.lower() not in _HOST_HINTS:
            raise BadInput("unknown-forge", f"'{given}' is no forge", "use --kind github, gitlab or gitea")
        return given.lower()
    for kind, hint in _HOST_HINTS.items():
        if re.search(hint, address.site, re.IGNORECASE):
            return kind
    # Gitea tells its version to anyone, and the others have nothing at that place.
    if Api(_api_url("gitea", address), "").answers("version"):
        return "gitea"
    message = f"cannot tell which forge {address.site} is"
    raise BadInput("unknown-forge", message, "add --kind github, gitlab or gitea")


def connect(address: Address, kind: str) -> Connection:
    forge = _FORGES[kind]
    names = ("CHG_FORGE_TOKEN", *forge.token_variables)
    token = next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")
    if not re.fullmatch(r"[!-~]+", token):
        message = f"there is no usable token for {address.site}"
        raise BadInput("no-token", message, f"set {names[0]}, or {names[1]}")
    path = "/".join(address.path.split("/")[-2:]) if kind == "gitea" else address.path
    return Connection(forge(Api(_api_url(kind, address), token), path), address.site, token)


def _api_url(kind: str, address: Address) -> str:
    if given := os.environ.get("CHG_FORGE_API", "").strip():
        if not _WEB.fullmatch(f"{given}/api"):
            raise BadInput("bad-api-url", "CHG_FORGE_API is not an http or https address", "correct it")
        return given
    site, path = address
    if kind == "gitea":  # It may be served from a folder of its host.
        return "/".join([site, *path.split("/")[:-2], "api/v1"])
    if kind == "gitlab":
        return f"{site}/api/v4"
    is_hosted = site.lower() == "https://github.com" or site.lower().endswith(".ghe.com")
    return site.replace("://", "://api.") if is_hosted else f"{site}/api/v3"
