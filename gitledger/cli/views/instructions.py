"""What a change does to the instructions, sentence by sentence."""

from collections import Counter
from collections.abc import Sequence

from gitledger.changes.instructions import InstructionChanges, instruction_changes
from gitledger.cli.terminal.output import Part, Styled, folded, print_some, say
from gitledger.formats.sentence_diff import ADDED, ALTERED, DROPPED, MOVED, SentenceChange
from gitledger.formats.sentences import CODE, COMMENT, QUOTE, Sentence
from gitledger.scan.model import Edit
from gitledger.text import plural

_STYLES = {DROPPED: "red", ALTERED: "yellow", ADDED: "green", MOVED: "cyan"}
_SETTINGS = {CODE: "in code", COMMENT: "in a comment", QUOTE: "in a quotation"}
_MOST_LISTED = 40


def print_instructions(edits: Sequence[Edit], below: str = "The exact lines:", masking: bool = False) -> None:
    """Says nothing unless some prose is edited: a new file or a script reads best as its lines."""
    edited = {edit.path: instruction_changes(edit, masking) for edit in edits if edit.before and edit.after}
    if not any(found.is_prose for found in edited.values()):
        return
    say()
    say(Styled("What changes, sentence by sentence:", "bold"))
    for edit in edits:
        found = edited.get(edit.path)
        if found and found.is_prose:
            folded(["  "], [Styled(edit.path, "bold"), Styled(f"  ({_counts(found)})", "dim")])
            print_some(found.changes, _print_one, _MOST_LISTED, "    ... and {:,} more")
    if others := sum(not (edit.path in edited and edited[edit.path].is_prose) for edit in edits):
        say(Styled(f"  {plural(others, 'other file')} (new, deleted or not prose): see below", "dim"))
    say()
    say(Styled(below, "bold"))


def _counts(found: InstructionChanges) -> str:
    kinds = Counter(change.kind for change in found.changes)
    counts = [f"{kinds[kind]:,} {kind}" for kind in _STYLES if kinds[kind]]
    counts += [f"{found.reordered:,} only reordered"] if found.reordered else []
    return ", ".join(counts) or "the same sentences"


def _print_one(change: SentenceChange) -> None:
    sentence, style = change.sentence, _STYLES[change.kind]
    parts: list[Part] = [Styled(sentence.text, style)]
    if change.was and change.now:
        parts = [_marked(sign, text) for sign, text in change.runs()]
    lead = [Styled(f"    {change.kind:<8}", style), Styled(f"{sentence.line:>4}  ", "dim")]
    folded(lead, parts)
    if change.was and change.now and change.is_displaced:
        folded([" " * 18], [Styled(f"was {_place(change.was)}, now {_place(change.now)}", "cyan")])


def _marked(sign: str, text: str) -> Part:
    """As `git diff --word-diff` marks them, so that they show without colour too."""
    return {"-": Styled(f"[-{text}-]", "red"), "+": Styled(f"{{+{text}+}}", "green")}.get(sign, text)


def _place(sentence: Sentence) -> str:
    if sentence.setting in (COMMENT, QUOTE) or not sentence.under:
        return _SETTINGS.get(sentence.setting, "under no heading")
    return f'{_SETTINGS.get(sentence.setting, "")} under "{sentence.under.text[:80]}"'.lstrip()
