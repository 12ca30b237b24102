"""The words of a command or a script that stand for a file which it runs or reads, and not for a mention."""

import posixpath
import re
from functools import lru_cache
from itertools import pairwise

from gitledger.agents.definitions import known
from gitledger.agents.paths import is_among, is_in_docs_or_tests
from gitledger.formats import shell

# `$CLAUDE_PROJECT_DIR/`, `${workspaceFolder}/`, `$(git rev-parse --show-toplevel)/` and their like.
_FOLDER_VARIABLE = r"(?:\$\{[^{}]{1,80}\}|\$\w{1,80}|\$\([^()]{1,80}\))/"
# What may stand before the program itself.
_LEAD = re.compile(
    r"\w+=.*|[$!{.]|\d+s?|if|then|elif|else|do|while|until|exec|time|timeout|sudo|env|nohup|xargs|source"
    r"|(?:.*/)?(?:(?:ba|z|da)?sh|python[\d.]*|py|node|tsx|ts-node|deno|bun|ruby|perl|php|pwsh|powershell|go)"
    r"|uvx?|poetry|pipenv|pdm|pipx|npx|bunx|pnpm|yarn|bundle|run"
)
_FOLDER_OPTIONS = ("--directory", "--project", "--prefix", "--cwd", "--from")
_OPTIONS_WITH_A_VALUE = (
    *_FOLDER_OPTIONS,
    *("--with", "--python", "--package", "--extra", "--group", "--env-file", "--import", "-ExecutionPolicy"),
)
_ENTERS_A_FOLDER = r"(?<![^\s;&(])(?:cd|pushd) +([\w.][\w./-]{0,300})"
_MOST_FOLDERS = 8
_READERS = ("cat", "head", "tail", "Get-Content")
_SHELL_SCRIPT = re.compile(r"#![^\n]{0,80}(?:sh|powershell)\b")
_SCRIPT_ENDINGS = (".sh", ".bash", ".zsh", ".ps1", ".py", ".js", ".cjs", ".mjs", ".ts", ".mts", ".rb")
_DATA_ENDINGS = (".md", ".txt", ".json", ".yaml", ".yml", ".toml", ".xml", ".lock", ".sum", ".mod")
_MESSAGE = r"(?m)(?<![^\s;&])(?:echo|printf) (?:[^\n;&|`$<]|\$(?!\())*+(.?)"
_COMMENT = r'(?m)^[ \t]*+(?:(?:#|//|\* ).*|"""(?s:.{0,20000}?)""")'
_STRING = r""""([^"\n]{1,300})"|'([^'\n]{1,300})'|`([^`\n]{1,300})`"""
_USES_A_FILE = (
    r"(?i)(?:open|read\w*|load\w*|join|path|resolve|require|run|call|exec\w*|spawn\w*)\("
    r"""|(?:/|from) ["']"""
)


def programs_in(command: str) -> list[str]:
    """The scripts that it starts, directly or through an interpreter."""
    return [words[0] for words in _started(command) if _may_be_a_program(words[0])]


def folders_run_by(argv: list[str]) -> list[str]:
    """A server may be a whole package, as in `node server/` or `uv --directory server run serve`."""
    parts = (part for word in argv for part in (word.split("=", 1) if word.startswith("--") else [word]))
    words = [re.sub(_FOLDER_VARIABLE, "./", part) for part in parts]
    named = [value for option, value in pairwise(words) if option in _FOLDER_OPTIONS]
    return named + programs_in(" ".join(argv))


def files_in_command(command: str) -> list[str]:
    """Any argument may be a program's rules or prompt, unless it is a file that every project has."""
    arguments = [word for word in _arguments(command) if not _is_common(word)]
    for words in _started(command):
        if len(words) > 1 and "/" in words[0] and words[1][0].isalpha():  # A wrapper, and what it starts.
            arguments.append(posixpath.join(posixpath.dirname(words[0]), words[1]))
    used = _used(command)
    entered = re.findall(_ENTERS_A_FOLDER, re.sub(_FOLDER_VARIABLE, "./", shell.without_quotes(command)))
    return [*used, *(f"{folder}/{name}" for folder in entered[:_MOST_FOLDERS] for name in used), *arguments]


def files_in_script(folder: str, text: str) -> list[str]:
    """`folder` holds the script. A long script names far more files than it depends on."""
    if _SHELL_SCRIPT.match(text) or not text.startswith("#!"):
        return [*_used(text), *filter(_may_be_a_dependency, _arguments(text))]
    found: list[str] = []
    for line in dict.fromkeys(re.sub(_COMMENT, "", text).split("\n")):
        uses_a_file = re.search(_USES_A_FILE, line[:2000])
        for string in map("".join, re.findall(_STRING, line[:2000])):
            name = re.sub(_FOLDER_VARIABLE + r"|^\{[^{}]{1,80}\}/", "./", string)
            if " " in name:
                found += _used(name) if uses_a_file or _LEAD.fullmatch(name.partition(" ")[0]) else ()
            elif not _may_be_a_path(name) or _is_common(name):
                continue
            elif (uses_a_file and not is_among(name, known().test_files)) or (
                "/" in name and _may_be_a_dependency(name)
            ):
                found.append(name)
            elif "/" not in name:
                found.append(f"./{folder}/{name}")
    return found


def texts_read_by(command: str) -> list[str]:
    return [name for name in _used(command) if name.lower().endswith((".md", ".txt"))]


def is_a_command(line: str) -> bool:
    """A path that stands alone may be a file to look at, or a line of a listing."""
    first, _, rest = line.strip().partition(" ")
    return first.startswith("./") or rest.startswith("-") or bool(rest and _LEAD.fullmatch(first))


def is_script(path: str, text: str) -> bool:
    return text.startswith("#!") or path.lower().endswith((".sh", ".bash", ".zsh"))


@lru_cache(maxsize=1)
def _started(command: str) -> list[list[str]]:
    """The words of each step, from its program on."""
    plain = re.sub(_FOLDER_VARIABLE, "./", shell.without_quotes(_without_talk(command)))
    steps = dict.fromkeys(shell.steps(plain, substitutions=True))
    programs = (
        _program(re.findall(r"[^\s<>()]+", step))
        for step in steps
        if "." in step or "/" in step or "-m " in step
    )
    return list(filter(None, programs))


def _without_talk(command: str) -> str:
    """Without comments, messages that only print, and the files that output goes to."""
    command = re.sub(r"(?m)^[ \t]*+#.*", "", command)
    command = re.sub(_MESSAGE, lambda said: said[1] if said[1] in ("", ";", "&") else said[0], command)
    return re.sub(r"(?<=[\s\d])>>?[ \t]*+[^\s;&|(]++", " ", command)


def _program(words: list[str]) -> list[str]:
    """The words from the program on."""
    for place, word in enumerate(words):
        before = words[place - 1] if place else ""
        if before == "-m":
            return [word.replace(".", "/") + ".py", *words[place + 1 :]]
        if not (word.startswith("-") or before in _OPTIONS_WITH_A_VALUE or _LEAD.fullmatch(word)):
            return words[place:]
    return []


def _used(command: str) -> list[str]:
    """What it starts, and what it prints: the output of a hook is put before the agent."""
    printed = (word for words in _started(command) if words[0] in _READERS for word in words[1:])
    return [*programs_in(command), *filter(_may_be_a_path, printed)]


def _arguments(command: str) -> list[str]:
    command = _without_talk(command)
    quoted = re.findall(r'"([^"\n]{1,300} [^"\n]{1,300})"', command[:2000])
    words = shell.loose_words(re.sub(_FOLDER_VARIABLE, "./", shell.without_quotes(command)))
    words += [re.sub(_FOLDER_VARIABLE, "./", phrase) for phrase in quoted if "/" in phrase]
    return list(filter(_may_be_a_path, dict.fromkeys(words)))


def _may_be_a_path(word: str) -> bool:
    return ("/" in word or "." in word[1:]) and not word.startswith(("-", "@"))


def _may_be_a_program(word: str) -> bool:
    """The patterns of a `case` and the lines of a list stand where a program would."""
    return _may_be_a_path(word) and "*" not in word and not word.lower().endswith(_DATA_ENDINGS)


def _is_common(word: str) -> bool:
    return "*" in word or is_among(word, known().project_files)


def _may_be_a_dependency(word: str) -> bool:
    return not _is_common(word) and (word.endswith(_SCRIPT_ENDINGS) or not is_in_docs_or_tests(word))
