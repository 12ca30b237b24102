"""A change's diff in the terminal, with each flag under its line and nothing left invisible."""

import re
import sys
from collections.abc import Sequence
from itertools import groupby

from gitledger.changes.hunks import DiffLine, hunks, readable
from gitledger.cli.terminal import screen
from gitledger.cli.terminal.output import Styled, folded, risk, say
from gitledger.cli.views.findings import flag_title
from gitledger.formats.diff import diff_lines
from gitledger.ledger.versions import FileChange, mode_of, sha256
from gitledger.scan.model import Edit, Flag

_STYLES = {"+": "green", "-": "red", " ": ""}
_KINDS = {"100644": "file", "100755": "executable file", "120000": "symlink", "160000": "submodule"}
_MARKS = {"+": "added", "-": "removed"}
# Chinese and Japanese have no spaces between words, so there each character stands alone.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|.", re.DOTALL)
_MOST_CHARACTERS = 50_000


def print_diff(edit: Edit, flags: Sequence[Flag] = (), file: FileChange | None = None) -> None:
    say()
    say(Styled(edit.path, "bold"), Styled(_what_happens(file), "dim"))
    if file and file.before and edit.before is None:
        say(
            Styled(
                "  The earlier text is masked and not in this clone, so removals cannot be shown.", "yellow"
            )
        )
    unplaced = [flag for flag in flags if flag.path == edit.path]
    texts = readable(edit)
    if texts is None:
        for sign, data in (("-", edit.before), ("+", edit.after)):
            if data is not None:
                say(Styled(f"{sign} binary, {len(data):,} bytes, SHA-256 {sha256(data)}", _STYLES[sign]))
    found = hunks(*texts) if texts else []
    if texts and not found and None not in edit and edit.before != edit.after:
        folded(["  "], [Styled("The words are the same; the encoding or the line ends differ.", "yellow")])
    for number, hunk in enumerate(found):
        if number:
            say(Styled("   ...", "dim"))
        marked = _changed_words(hunk) if screen.is_screen(sys.stdout) else {}
        for line in hunk:
            style = _STYLES[line.sign]
            lead = [Styled(f"{line.number:>5} ", "dim"), Styled(f"{line.sign} ", style)]
            folded(lead, marked.get(line) or [Styled(line.text, style)], f"{line.sign:>7} ")
            for flag in [flag for flag in unplaced if _is_at(flag, line)]:
                unplaced.remove(flag)
                print_flag(flag)
    for flag in unplaced:
        print_flag(flag, with_evidence=True)


def print_flag(flag: Flag, with_evidence: bool = False) -> None:
    evidence = f": {flag.evidence}" if with_evidence and flag.evidence else ""
    folded(
        ["      ^ "], [risk(flag.severity), " ", Styled(flag.rule, "bold"), " ", flag_title(flag), evidence]
    )


def _changed_words(hunk: list[DiffLine]) -> dict[DiffLine, list[Styled]]:
    """Each run of changed lines is compared as one text, so that a refilled paragraph shows its real edit."""
    marked: dict[DiffLine, list[Styled]] = {}
    for is_context, run in groupby(hunk, key=lambda line: line.sign == " "):
        lines = list(run)
        if is_context or sum(len(line.text) for line in lines) > _MOST_CHARACTERS:
            continue
        words = {line: _WORD.findall(line.text) for line in lines}
        old, new = (
            [(line, place) for line in lines if line.sign == sign for place in _not_spaces(words[line])]
            for sign in "-+"
        )
        opcodes = diff_lines(*([words[line][place] for line, place in side] for side in (old, new)))
        changed = {word for tag, a, b, c, d in opcodes if tag != "equal" for word in (*old[a:b], *new[c:d])}
        kept = len(old) - len(changed.intersection(old))
        if kept and 3 * kept >= min(len(old), len(new)):  # In a rewrite, what is shared is chance.
            for line in lines:
                marks = [(line, place) in changed for place in range(len(words[line]))]
                marked[line] = _styled(words[line], marks, line.sign)
    return marked


def _not_spaces(words: list[str]) -> list[int]:
    return [place for place, word in enumerate(words) if word != " "]


def _styled(words: list[str], marks: list[bool], sign: str) -> list[Styled]:
    for place in range(1, len(words) - 1):
        marks[place] |= words[place] == " " and marks[place - 1] and marks[place + 1]
    return [
        Styled("".join(word for word, _ in run), _MARKS[sign] if is_marked else _STYLES[sign])
        for is_marked, run in groupby(zip(words, marks, strict=True), key=lambda pair: pair[1])
    ]


def _is_at(flag: Flag, line: DiffLine) -> bool:
    return flag.line == line.number and line.sign == ("-" if flag.added_line is None else "+")


def _what_happens(file: FileChange | None) -> str:
    if file is None:
        return ""
    before, after = (version and _KINDS[mode_of(version)] for version in file[1:])
    if before and after:
        return (
            f"  ({before} becomes {after})" if before != after else "" if after == "file" else f"  ({after})"
        )
    return f"  (new {after})" if after else f"  ({before} deleted)"
