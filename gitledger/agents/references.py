"""The files that an agent file imports, runs or links to. The caller checks which of them exist."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from gitledger.agents.definitions import known
from gitledger.agents.keys import plain, plain_set
from gitledger.formats import shell
from gitledger.formats.config import config_format, parse_config
from gitledger.formats.limits import ConfigError
from gitledger.formats.markdown import is_markdown, parse_markdown
from gitledger.formats.yaml import parse_yaml
from gitledger.text import decode

_MAX_CHARACTERS = 4 * 1024 * 1024
_MAX_CANDIDATES = 2000
_AT_IMPORT = r"(?<![^\s(*_])@((?:[\w./~+-]|\\ ){1,300})"
# Where this is not found in Markdown, nor a vendor's own syntax, the file loads nothing.
_MAY_LOAD = r"@|file:|```!|\nhooks:"
# `$CLAUDE_PROJECT_DIR/`, `${workspaceFolder}/`, `$(git rev-parse --show-toplevel)/` and their like.
_FOLDER_VARIABLE = r"(?:\$\{[^{}]{1,80}\}|\$\w{1,80}|\$\([^()]{1,80}\))/"


def references(path: str, content: bytes) -> list[str]:
    """Repository-relative paths that the agent loads or runs because of this file. A glob stays a glob."""
    text = (decode(content) or "")[:_MAX_CHARACTERS]
    if config_format(path):
        try:
            names = [*_named_in_config(parse_config(path, text).data)]
        except ConfigError:
            names = [*_templated(text)]
        return _resolve(path, names, _bases(path))
    if not is_markdown(path, text):
        return _resolve(path, _command_words(text), _bases(path)) if text.startswith("#!") else []
    return _named_in_markdown(path, text)


def configured_paths(path: str, content: bytes) -> list[str]:
    """Those of the references that a setting names by itself, and that are not just words of a command."""
    with suppress(ConfigError):
        if config_format(path):
            data = parse_config(path, (decode(content) or "")[:_MAX_CHARACTERS]).data
            return _resolve(path, _named_in_config(data, commands=False), _bases(path))
    return []


def may_load(markdown: str) -> bool:
    """False where parsing the page for `references` would be wasted."""
    return bool(re.search("|".join((_MAY_LOAD, *known().imports, *known().run_on_load)), markdown))


def runs_on_load(markdown: str) -> bool:
    """Whether the agent runs a command in these lines as it loads them."""
    return any(re.search(pattern, markdown, re.MULTILINE) for pattern in known().run_on_load_lines)


def links(path: str, content: bytes) -> list[str]:
    """Repository-relative paths that this file's Markdown links point at. Images are left out."""
    from urllib.parse import unquote

    text = decode(content) or ""
    if not is_markdown(path, text) or ("](" not in text and "]:" not in text):
        return []
    found: list[str] = []
    for link in parse_markdown(text).links[:_MAX_CANDIDATES]:
        target = unquote(re.split(r"[#?]", link.target)[0])
        from_root = target.startswith(("/", "mdc:")) and not target.startswith("//")
        if from_root:
            target = target.removeprefix("mdc:").lstrip("/")
        if not link.is_image:
            found += _resolve(path, [target], [""] if from_root else [posixpath.dirname(path)])
    return list(dict.fromkeys(found))


def _named_in_markdown(path: str, text: str) -> list[str]:
    document = parse_markdown(text)
    lines = text.split("\n")
    for fence in document.fences:
        lines[fence.line - 1 : fence.end_line] = [""] * (fence.end_line - fence.line + 1)
    prose = re.sub(r"`[^`\n]*`", " ", "\n".join(lines))
    imports = [name.replace("\\ ", " ").rstrip(".") for name in re.findall(_AT_IMPORT, prose)]
    others = [*_templated(text)]
    for fence in document.fences:
        if fence.language == "!":
            others += _command_words(fence.text)
    if document.frontmatter:
        with suppress(ConfigError):
            others += _named_in_config(parse_yaml(document.frontmatter.text).data)
    # In a vendor folder `@file` may start from the project; elsewhere it starts from the importer.
    in_vendor_folder = "/." in "/" + posixpath.dirname(path)
    bases = _bases(path) if in_vendor_folder else [posixpath.dirname(path)]
    return list(dict.fromkeys(_resolve(path, imports, bases) + _resolve(path, others, _bases(path))))


def _named_in_config(value: Any, key: str = "", commands: bool = True) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _named_in_config(item, plain(name), commands)
    elif isinstance(value, list):
        for item in value:
            yield from _named_in_config(item, key, commands)
    elif isinstance(value, str):
        yield from _templated(value)
        if key in plain_set(known().script_keys):
            yield from _command_words(value) if commands else ()
        elif key in plain_set(known().path_keys) and "\n" not in value:
            yield value


def _templated(text: str) -> Iterator[str]:
    for name in _captured(known().imports, text):
        yield name.strip()
    for command in _captured(known().run_on_load, text):
        yield from _command_words(command)


def _captured(patterns: Sequence[str], text: str) -> Iterator[str]:
    return ("".join(match.groups("")) for match in re.finditer("|".join(patterns), text))


def _command_words(command: str) -> list[str]:
    """The words of a command that could name a file of the repository."""
    command = re.sub(r"(?m)^[ \t]*#.*", "", command)
    quoted = re.findall(r'"([^"\n]{1,300} [^"\n]{1,300})"', command[:2000])
    words = shell.loose_words(re.sub(_FOLDER_VARIABLE, "./", shell.without_quotes(command)))
    words += [re.sub(_FOLDER_VARIABLE, "./", phrase) for phrase in quoted if "/" in phrase]
    return [word for word in words if ("/" in word or "." in word[1:]) and not word.startswith(("-", "@"))]


def _bases(path: str) -> list[str]:
    """The file's folder and each one above it: any may be the project or plugin that commands run in."""
    folders = path.split("/")[:-1]
    return ["/".join(folders[:depth]) for depth in range(len(folders), -1, -1)]


def _resolve(path: str, names: Iterable[str], bases: list[str]) -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        if not name or len(name) > 300 or name.startswith(("/", "~")) or re.search(r"[:$\0]", name):
            continue
        for base in bases:
            candidate = posixpath.normpath(posixpath.join(base, name))
            if candidate not in (".", "..", path, *bases) and not candidate.startswith("../"):
                found[candidate] = None
        if len(found) >= _MAX_CANDIDATES:
            break
    return list(found)
