"""The files that an agent file imports, runs or links to. The caller checks which of them exist."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from gitledger.agents.commands import (
    files_in_command,
    files_in_script,
    folders_run_by,
    is_a_command,
    is_script,
    programs_in,
    texts_read_by,
)
from gitledger.agents.definitions import known
from gitledger.agents.keys import flattened, plain, plain_set, strings
from gitledger.agents.paths import is_among
from gitledger.agents.skill_format import OWN_FOLDER_VARIABLES
from gitledger.formats.config import config_format, parse_config
from gitledger.formats.frontmatter import frontmatter
from gitledger.formats.limits import ConfigError
from gitledger.formats.markdown import Markdown, is_markdown
from gitledger.formats.yaml import parse_yaml
from gitledger.text import decode

_MAX_CHARACTERS = 4 * 1024 * 1024
_MAX_CANDIDATES = 2000
_AT_IMPORT = r"@(?<![^\s(*_]@)((?:[\w./~+-]|\\ ){1,300})"
# Where this is not found in Markdown, nor a vendor's own syntax, the file loads nothing.
_MAY_LOAD = r"@|file:|```!|\nhooks:"
# An import may stand in a fence, or a fence's language may be `!`, which an entity can spell too.
_FENCES_MAY_MATTER = r"@|```[^`\n!&]*+[!&]|~~~[^~\n!&]*+[!&]"
_IN_OWN_FOLDER = rf"\$\{{?(?:{'|'.join(OWN_FOLDER_VARIABLES)})\}}?/([\w./-]{{0,300}}\w)"
_TOLD_TO_RUN = r"(?i)(?<!never )(?<!not )\b(?:run|execute|invoke):? (?:the )?(?:script )?`([^`\n]{1,300})`"
_parsed = lru_cache(maxsize=1)(Markdown)  # A page is read for its imports, its links and its commands.
_SHELL_FENCES = ("sh", "bash", "zsh", "shell", "console", "powershell", "pwsh")


def references(path: str, content: bytes) -> list[str]:
    """Repository-relative paths that the agent loads or runs because of this file. A glob stays a glob."""
    text = (decode(content) or "")[:_MAX_CHARACTERS]
    if config_format(path):
        try:
            data = parse_config(path, text).data
        except ConfigError:
            return _resolve(path, _templated(text), _bases(path)) + _plugin_parts(path, None)
        names = [*_named_in_config(data), *_prompts_of_job(path, content, data)]
        return _resolve(path, names, _bases(path)) + _plugin_parts(path, data)
    if is_script(path, text):
        return _resolve(path, files_in_script(posixpath.dirname(path), text), _bases(path))
    return _named_in_markdown(path, text) if is_markdown(path, text) else []


def configured_paths(path: str, content: bytes) -> list[str]:
    """Those of the references that may be a folder or a glob: a setting names it by itself, or runs it."""
    with suppress(ConfigError):
        if config_format(path):
            data = parse_config(path, (decode(content) or "")[:_MAX_CHARACTERS]).data
            names = _named_in_config(data, commands=False)
            return _resolve(path, names, _bases(path)) + _plugin_parts(path, data)
    return []


def called_for(path: str, content: bytes) -> list[str]:
    """The scripts that a skill or a command tells the agent to run, and its plugin's files that it names."""
    text = (decode(content) or "")[:_MAX_CHARACTERS]
    if not is_markdown(path, text):
        return []
    document = _parsed(text)
    commands = [fence.text for fence in document.fences if fence.language in _SHELL_FENCES]
    with_code = (line for line in text.split("\n") if " `" in line)  # The pattern is slow to try.
    commands += re.findall(_TOLD_TO_RUN, "\n".join(with_code))
    others = [span.text for span in document.code_spans]
    others += (line for fence in document.fences if not fence.language for line in fence.text.split("\n"))
    programs = programs_in("\n".join([*commands, *filter(is_a_command, others)]))
    own = [name for name in programs if not is_among(name, known().project_files)]
    return _resolve(path, dict.fromkeys([*re.findall(_IN_OWN_FOLDER, text), *own]), _bases(path))


def _prompts_of_job(path: str, content: bytes, data: Any) -> Iterator[str]:
    """The texts that a CI job hands to the agent that it runs, or that its steps read."""
    if not (isinstance(data, dict) and "jobs" in data):
        return
    from gitledger.agents.signs import sign_in

    for _, name, value, _ in flattened(data) if sign_in(path, content) else ():
        if isinstance(value, str) and name.endswith((".run", "promptfile")):
            named = texts_read_by(value) if name.endswith(".run") else [value]
            yield from (one for one in named if not is_among(one, known().project_files))


def _plugin_parts(path: str, data: Any) -> list[str]:
    """What an agent loads from a plugin's folder, though the manifest does not name it."""
    folders = []
    for name in sorted((*known().marketplaces, *known().plugin_manifests), key=len, reverse=True):
        if f"/{path.lower()}".endswith(f"/{name}"):
            sources = (one.value for one in flattened(data) if one.last == "source")
            local = [one for one in strings(list(sources)) if re.match(r"\./|\.$|\w[\w.-]*/", one)]
            folders = [path[: -len(name)] + one for one in (local if name in known().marketplaces else ["."])]
            break
    parts = (
        posixpath.normpath(f"{folder}/{part}")
        for folder in folders[:_MAX_CANDIDATES]
        for part in known().plugin_parts
    )
    return [part for part in dict.fromkeys(parts) if not part.startswith("../")]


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
    for link in _parsed(text).links[:_MAX_CANDIDATES]:
        target = unquote(re.split(r"[#?]", link.target)[0])
        from_root = target.startswith(("/", "mdc:")) and not target.startswith("//")
        if from_root:
            target = target.removeprefix("mdc:").lstrip("/")
        if not link.is_image:
            found += _resolve(path, [target], [""] if from_root else [posixpath.dirname(path)])
    return list(dict.fromkeys(found))


def _named_in_markdown(path: str, text: str) -> list[str]:
    fences = _parsed(text).fences if re.search(_FENCES_MAY_MATTER, text) else []
    lines = text.split("\n")
    for fence in fences:
        lines[fence.line - 1 : fence.end_line] = [""] * (fence.end_line - fence.line + 1)
    prose = re.sub(r"`[^`\n]*`", " ", "\n".join(lines)) if "@" in text else ""
    imports = [name.replace("\\ ", " ").rstrip(".") for name in re.findall(_AT_IMPORT, prose)]
    others = [*_templated(text)]
    for fence in fences:
        if fence.language == "!":
            others += files_in_command(fence.text)
    if header := frontmatter(text):
        with suppress(ConfigError):
            others += _named_in_config(parse_yaml(header.text).data)
    # In a vendor folder `@file` may start from the project; elsewhere it starts from the importer.
    in_vendor_folder = "/." in "/" + posixpath.dirname(path)
    bases = _bases(path) if in_vendor_folder else [posixpath.dirname(path)]
    return list(dict.fromkeys(_resolve(path, imports, bases) + _resolve(path, others, _bases(path))))


def _named_in_config(value: Any, key: str = "", commands: bool = True) -> Iterator[str]:
    if isinstance(value, dict):
        if "args" in value or isinstance(value.get("command"), list):
            yield from folders_run_by(strings([value.get("command"), value.get("args")]))
        for name, item in value.items():
            yield from _named_in_config(item, plain(name), commands)
    elif isinstance(value, list):
        for item in value:
            yield from _named_in_config(item, key, commands)
    elif isinstance(value, str):
        yield from _templated(value)
        if key in plain_set(known().script_keys):
            yield from files_in_command(value) if commands else () if key == "args" else programs_in(value)
        elif key in plain_set(known().path_keys) and "\n" not in value:
            yield value


def _templated(text: str) -> Iterator[str]:
    for name in _captured(known().imports, text):
        yield name.strip()
    for command in _captured(known().run_on_load, text):
        yield from files_in_command(command)


def _captured(patterns: Sequence[str], text: str) -> Iterator[str]:
    return ("".join(match.groups("")) for match in re.finditer("|".join(patterns), text))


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
