"""Which language a file or code block is in, and the reader for it."""

import posixpath
import re

from gitledger.kinds.skills.capability import Place, word_set


def _table(names_by_language: dict[str, str]) -> dict[str, str]:
    return {name: language for language, names in names_by_language.items() for name in names.split()}


LANGUAGE_OF_PROGRAM = _table(
    {
        "shell": "sh bash zsh dash ksh",
        "python": "python uv",
        "javascript": "node",
        "typescript": "deno bun tsx ts-node",
    }
)
# File extensions and the tags of code fences.
LANGUAGE_OF_TAG = _table(
    {
        "shell": "sh bash zsh ksh shell command console shell-session terminal",
        "python": "py pyw python python3",
        "javascript": "js mjs cjs jsx javascript node",
        "typescript": "ts mts cts typescript",
        "tsx": "tsx",
    }
)
INTERPRETER_OF_LANGUAGE = {
    "shell": "bash",
    "python": "python",
    "javascript": "node",
    "typescript": "node",
    "tsx": "node",
}
_UNPARSED_CODE = word_set(
    """rb pl pm php ps1 psm1 bat cmd vbs lua r go rs c cc cpp java kt swift cs fish scpt applescript awk
    ipynb mk makefile dockerfile justfile"""
)
_SHEBANG = re.compile(r"#![ \t]*(?:\S*/env[ \t]+(?:-\S+[ \t]+)*)?(?:\S*/)?(\S+)")


def shebang_program(text: str) -> str | None:
    match = _SHEBANG.match(text[:300])
    return match.group(1) if match else None


def extension(path: str) -> str:
    """In lower case and without its dot; the whole name where there is none, as for `Makefile`."""
    return posixpath.basename(path).lower().rpartition(".")[2]


def is_unparsed_code(path: str) -> bool:
    return extension(path) in _UNPARSED_CODE


def read_code(at: Place, language: str, source: str) -> bool:
    """Note what the code does. False if there is no parser for it, or not all of it parsed."""
    # Imported here: each language can hold the others in a string, and a parser costs start-up time.
    if language == "shell":
        from gitledger.kinds.skills.readers.shell import read_shell

        return read_shell(at, source)
    if language == "python":
        from gitledger.kinds.skills.readers.python import read_python

        return read_python(at, source)
    if language in ("javascript", "typescript", "tsx"):
        from gitledger.kinds.skills.readers.javascript import read_javascript

        return read_javascript(at, source, language)
    return False
