"""Which model to ask, from the environment or git's configuration. No file in a repository has a say."""

import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from gitledger.errors import BadInput
from gitledger.system import from_git, run_nothing_from_here

_CONFIG_KEYS = {
    "CHG_MODEL_URL": "chg.modelUrl",
    "CHG_MODEL": "chg.model",
    "CHG_MODEL_KEY": "chg.modelKey",
    "CHG_MODEL_TIMEOUT": "chg.modelTimeout",
    "CHG_MODEL_CHARS": "chg.modelChars",
}
_TURN_OFF = "an empty CHG_MODEL_URL turns the second reader off"


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    model: str
    key: str = field(repr=False)
    seconds: int  # For one request.
    characters: int  # Of the diff in one request.


def configured_endpoint(folder: Path | None = None) -> Endpoint | None:
    if not os.environ.get("CHG_MODEL_URL", "unset").strip():
        return None
    given = _from_git((folder or Path()).resolve())
    given |= {name: os.environ[name].strip() for name in _CONFIG_KEYS if name in os.environ}
    url, model, key = (given.get(name, "") for name in ("CHG_MODEL_URL", "CHG_MODEL", "CHG_MODEL_KEY"))
    if not url and (not model or "CHG_MODEL_URL" in given):
        return None
    if not _is_address(url):
        raise _bad("CHG_MODEL_URL", "the server's address, such as http://localhost:11434/v1")
    if not (model and model.isprintable()):
        raise _bad("CHG_MODEL", "the name of the model")
    if not re.fullmatch(r"[!-~]*", key):
        raise _bad("CHG_MODEL_KEY", "the key alone, with no spaces or accents")
    seconds = _number(given, "CHG_MODEL_TIMEOUT", default=120, least=1)
    return Endpoint(url, model, key, seconds, _number(given, "CHG_MODEL_CHARS", default=32_000, least=1000))


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _number(given: dict[str, str], name: str, default: int, least: int) -> int:
    value = given.get(name) or str(default)
    if not re.fullmatch(r"[0-9]{1,7}", value) or int(value) < least:
        raise _bad(name, f"a whole number from {least} to 9999999")
    return int(value)


def _bad(name: str, wanted: str) -> BadInput:
    message = f"{name}, or {_CONFIG_KEYS[name]} in git's configuration, must be {wanted}"
    return BadInput("bad-model-setting", message, f"set it so; {_TURN_OFF}")


def _from_git(here: Path) -> dict[str, str]:
    """By the name of its variable, each setting that the environment leaves open."""
    names = {key.lower(): name for name, key in _CONFIG_KEYS.items() if name not in os.environ}
    listed = _git(here, "config", "-z", "--show-scope", "--show-origin", "--get-regexp", r"^chg\.model")
    items, last = listed.split("\0"), {}
    for scope, origin, setting in zip(items[0::3], items[1::3], items[2::3], strict=False):
        key, _, value = setting.partition("\n")
        if key in names:
            last[names[key]] = scope, origin, value.strip()
    for name, (scope, origin, _) in last.items():
        if origin.startswith("file:") and _could_be_committed(here, scope, file := origin[len("file:") :]):
            raise BadInput(
                "model-set-in-repository",
                f"{_CONFIG_KEYS[name]} is set in {file}, which a commit could change",
                f"remove it there, and use `git config` or {name}; {_TURN_OFF}",
            )
    return {name: value for name, (_, _, value) in last.items()}


def _could_be_committed(here: Path, scope: str, file: str) -> bool:
    """Git also reads files that its configuration includes, and a folder that poses as a bare repository."""
    tops = [folder for folder in (here, *here.parents) if (folder / ".git").exists()]
    if scope in ("local", "worktree"):
        own = Path(_git(here, "rev-parse", "--path-format=absolute", "--git-common-dir").removesuffix("\n"))
        path = (tops[0] if file.startswith(".git/") and tops else here).joinpath(file).resolve()
        if not path.is_relative_to(own.resolve()):
            return True
    else:
        path = (here / file).resolve()
    return bool(tops) and path.is_relative_to(tops[0]) and not path.is_relative_to(tops[0] / ".git")


def _git(here: Path, *arguments: str) -> str:
    """`scan` works with no repository, and even with no git."""
    run_nothing_from_here()
    try:
        done = subprocess.run(["git", *arguments], cwd=here, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return from_git(done.stdout)
