"""What a command that a config starts brings in from outside."""

import re
from collections.abc import Iterator

from gitledger.formats import shell
from gitledger.scan.settings.change import Change

NETWORK = r"\b(?:curl|wget|nc|ncat|ssh|scp|iwr|irm)\s|https?://(?!localhost[:/]|127\.0\.0\.1[:/])|/tmp/"
_RUNNER = (
    r"\b(npx|bunx|pnpx|uvx|(?:pnpm|yarn) dlx|npm exec|pipx run|uv tool run|(?:docker"
    r"|podman) run)(?:\.cmd)? ([^|;&]{1,2000})"
)
_TAKES_VALUE = {
    "-e",
    "--env",
    "-v",
    "--volume",
    "--name",
    "--network",
    "--mount",
    "-w",
    "--python",
    "--with",
    "--env-file",
}
_TAKES_VALUE |= {"-u", "--user", "--registry", "--entrypoint", "--platform", "--index-url", "--directory"}
VERSION = r"(?:@|==|:)v?\d+(?:\.\d+)+[\w.+-]*|@sha256:\w+|[@#][0-9a-f]{40}"


def unpinned(
    command: str, earlier: str, marks: tuple[str, ...], in_project: bool = False
) -> Iterator[Change]:
    used = set(_loose_packages(earlier))
    for package in _loose_packages(command):
        # In a hook, a bare `npx tool` mostly finds the project's own locked copy.
        may_be_local = in_project and not re.search(r"\s(?:-y|--yes)\b|@latest|uvx|dlx|pipx", command)
        if package not in used:
            reason = f"runs whatever version of {package} is newest"
            yield Change("CHG-CF-007", reason, (marks[0], package), "medium" if may_be_local else None)


def _loose_packages(command: str) -> Iterator[str]:
    for runner, rest in re.findall(_RUNNER, command):
        words = iter(shell.without_quotes(rest).split())
        for word in words:
            if word in ("--no-install", "--no", "--offline"):
                break
            if word in _TAKES_VALUE or (word == "-p" and runner.startswith(("docker", "podman", "uv"))):
                next(words, None)
                continue
            package = re.sub(r"^--(?:package|from|spec)=", "", word)
            if not package.startswith("-"):
                if not package.startswith((".", "/", "$")) and not re.search(
                    f"(?:{VERSION})$", package[-200:]
                ):
                    yield package
                break
