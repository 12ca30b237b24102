"""An edit as a reviewer first reads it: the instructions that it adds, drops and alters."""

from typing import NamedTuple

from gitledger.changes.hunks import readable
from gitledger.formats.diff import split_lines
from gitledger.formats.sentence_diff import SentenceChange, diff_sentences
from gitledger.formats.sentences import CODE, Sentence, read_sentences
from gitledger.scan.content import MAX_BYTES, MAX_LINES, is_prose
from gitledger.scan.model import Edit
from gitledger.scan.secrets import mask_secrets


class InstructionChanges(NamedTuple):
    """With no changes and nothing `unread`, only spacing, bullets, order or the encoding can differ."""

    changes: list[SentenceChange]
    reordered: int = 0  # Sentences that only moved, and are left out.
    is_prose: bool = False  # If not, each line is compared exactly, as code.
    unread: str | None = None  # Why the texts were not compared: such as "binary" or "too long".


def instruction_changes(edit: Edit, masking: bool = False) -> InstructionChanges:
    """The texts are the author's, hidden characters included, so whoever shows them must escape them."""
    if max(len(edit.before or b""), len(edit.after or b"")) > MAX_BYTES:
        return InstructionChanges([], unread="too long")
    texts = readable(edit)
    if texts is None:
        return InstructionChanges([], unread="binary")
    if any(text.count("\n") > MAX_LINES for text in texts):
        return InstructionChanges([], unread="too long")
    if masking:
        before, after = map(mask_secrets, texts)
        if before == after and texts[0] != texts[1]:
            return InstructionChanges([], unread="a change of a likely secret")
        texts = before, after
    if all(is_prose(edit.path, text) for text in texts):
        old, new = (read_sentences(split_lines(text.replace("\r\n", "\n"))) for text in texts)
        return InstructionChanges(*diff_sentences(old, new), is_prose=True)
    old, new = (
        [Sentence(line, number, number, CODE) for number, line in enumerate(split_lines(text), 1)]
        for text in texts
    )
    return InstructionChanges(*diff_sentences(old, new))
