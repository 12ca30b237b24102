"""The manual page and the command reference, made from the help: `python -m gitledger.cli.manual docs`."""

import inspect
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from gitledger.cli.commands import GROUPS
from gitledger.cli.loading import load_command
from gitledger.cli.usage import arguments_of, options_of, subcommands, walk
from gitledger.files import write_atomically
from gitledger.formats.tables import table

_REGENERATE = "Generated from the help by `python -m gitledger.cli.manual docs`. Do not edit."
_DESCRIPTION = (
    "`git chg` records each edit to the files that steer an AI agent as a signed proposal, scans it for "
    "risk, and keeps reviewers' decisions in a ledger that anyone can audit from a clone. "
    "`git chg COMMAND -h` prints one command's help."
)
_FIRST_CHANGE = {
    "git chg init": "put this repository's agent files under control",
    "git chg propose -m WHY": "record an edit, with its diff and risk flags",
    "git chg approve ID -m WHY": "sign a decision on it",
    "git chg apply ID": "commit the approved files",
    "git chg verify": "audit the whole history, offline",
}
_EXIT_CODES = {
    "0": "Fine.",
    "1": "A check failed, or the request was refused.",
    "2": "The arguments or the input cannot be used.",
    "130": "Interrupted.",
    "141": "The reader of the output went away.",
}
_SETTINGS = {
    "user.email": "Who you are in the ledger.",
    "chg.key": "The SSH key that you sign with. Default: git's SSH signing key, or one made on first use.",
    "CHG_MODEL_URL, chg.modelUrl": "An OpenAI-compatible server for the second reader. Unset or empty: off.",
    "CHG_MODEL, chg.model": "The name of the model there.",
    "CHG_MODEL_KEY, chg.modelKey": "The key for that server, if it needs one.",
    "CHG_MODEL_TIMEOUT, chg.modelTimeout": "Seconds to wait for one answer. Default: 120.",
    "CHG_MODEL_CHARS, chg.modelChars": "Characters of diff in one request. Default: 32000.",
    "XDG_CACHE_HOME": "The second reader's answers are kept in its git-chg folder.",
    "core.pager, GIT_PAGER, PAGER": "The pager of the commands that only read.",
    "color.chg, color.ui, NO_COLOR": "Turn colour off.",
    "COLUMNS": "The width to fold lines to, in place of the terminal's.",
    "GIT_PROGRESS_DELAY": "Seconds before progress is shown. Default: 1.",
    "XDG_CONFIG_HOME": "Keys that are made for you are kept in its git-chg folder.",
}
_CODE = re.compile(r"(`[^`]+`)")


class Page(NamedTuple):
    name: str
    usage: str
    paragraphs: list[str]
    parameters: dict[str, str]


def documents() -> dict[str, str]:
    """By file name."""
    sections = {
        title: [_page(*found) for name in commands for found in walk(name, load_command(name))]
        for title, commands in GROUPS.items()
    }
    return {"commands.md": _markdown(sections), "git-chg.1": _roff(sections)}


def _page(name: str, command: Any) -> Page:
    arguments, options = arguments_of(command), options_of(command)
    words = ["COMMAND"] if subcommands(command) else [_metavar(argument) for argument in arguments]
    usage = " ".join(["git chg", name, *(["[OPTIONS]"] if options else []), *words])
    paragraphs = [" ".join(text.split()) for text in inspect.cleandoc(command.help or "").split("\n\n")]
    parameters = {_metavar(one): one.help for one in arguments if one.help}
    parameters |= {_spellings(one): one.help or "" for one in options}
    return Page(name, usage, paragraphs, parameters)


def _metavar(parameter: Any) -> str:
    return str(parameter.metavar or parameter.name.upper())


def _spellings(option: Any) -> str:
    names = ", ".join([*option.opts, *option.secondary_opts])
    return names if option.is_flag else f"{names} {_metavar(option)}"


def _markdown(sections: dict[str, list[Page]]) -> str:
    groups = [
        (title, ", ".join(f"[`{name}`](#git-chg-{name})" for name in commands))
        for title, commands in GROUPS.items()
    ]
    lines = ["# Commands", "", f"<!-- {_REGENERATE} -->", "", _DESCRIPTION, "", *table(("To", "Use"), groups)]
    for title, pages in sections.items():
        lines += ["", f"## {title}"]
        for page in pages:
            lines += ["", f"### git chg {page.name}", "", "```text", page.usage, "```"]
            lines += [line for text in page.paragraphs for line in ("", _as_markdown(text))]
            lines += _table("Argument", page.parameters)
    lines += ["", "## Exit codes", *_table("Code", _EXIT_CODES)]
    lines += ["", "## Settings", *_table("Git setting or variable", _SETTINGS)]
    return "\n".join(lines) + "\n"


def _table(heading: str, rows: dict[str, str]) -> list[str]:
    cells = ([f"`{name}`", _as_markdown(text)] for name, text in rows.items())
    return ["", *table((heading, "Meaning"), cells)] if rows else []


def _as_markdown(text: str) -> str:
    pieces = _CODE.split(text)
    pieces[::2] = [re.sub(r"[\\<*\[]", r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)


def _roff(sections: dict[str, list[Page]]) -> str:
    lines = [f'.\\" {_REGENERATE}', '.TH GIT-CHG 1 "" git-chg "Git Manual"', ".nh", ".ad l"]
    lines += [".SH NAME", r"git\-chg \- change control for AI\-agent behaviour"]
    lines += [".SH SYNOPSIS", _as_roff("`git chg` COMMAND [OPTIONS]")]
    lines += [".SH DESCRIPTION", _as_roff(_DESCRIPTION), ".SH A FIRST CHANGE", *_terms(_FIRST_CHANGE)]
    for title, pages in sections.items():
        lines.append(f".SH COMMANDS: {title.upper()}")
        for page in pages:
            lines.append(f".SS {_as_roff(page.usage)}")
            lines += "\n.PP\n".join(map(_as_roff, page.paragraphs)).splitlines()
            lines += _terms(page.parameters)
    lines += [".SH EXIT STATUS", *_terms(_EXIT_CODES), ".SH SETTINGS", *_terms(_SETTINGS)]
    return "\n".join([*lines, ".SH SEE ALSO", ".BR git (1),", ".BR ssh\\-keygen (1)"]) + "\n"


def _terms(rows: dict[str, str]) -> list[str]:
    return [line for name, text in rows.items() for line in (".TP", _as_roff(f"`{name}`"), _as_roff(text))]


def _as_roff(text: str) -> str:
    for plain, escape in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ('"', r"\(dq")):
        text = text.replace(plain, escape)
    text = "".join(one if one.isascii() else f"\\[u{ord(one):04X}]" for one in text)
    text = _CODE.sub(lambda match: rf"\fB{match[0][1:-1]}\fR", text)
    return rf"\&{text}" if text.startswith(".") else text


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m gitledger.cli.manual DIR")
    for file_name, document in documents().items():
        write_atomically(Path(sys.argv[1], file_name), document.encode())
