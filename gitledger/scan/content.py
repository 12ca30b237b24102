"""A file's bytes as lines to scan, with whatever had to be left out."""

import re
from typing import NamedTuple

from gitledger.agents.plain_files import is_plain_config
from gitledger.formats.config import config_format
from gitledger.formats.diff import split_lines
from gitledger.formats.markdown import is_markdown
from gitledger.scan.side import Hit
from gitledger.text import decode

MAX_BYTES = 4 * 1024 * 1024
MAX_LINES = 100_000
UNREADABLE = b"\xff" * 64  # Stands in for a file that cannot be read. Being binary, it is flagged so.
_MEDIA_NAME = r"(?i)\.(?:png|jpe?g|gif|webp|ico|bmp|avif|ttf|otf|woff2?|mp[34]|wav|ogg|webm|pdf)$"
_MEDIA_MARKS = (
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"RIFF",
    b"\0\0",
    b"BM",
    b"\0\1\0\0",
    b"OTTO",
    b"wOF",
    b"ID3",
    b"OggS",
    b"%PDF",
    b"\x1aE",
)


class Content(NamedTuple):
    lines: list[str]
    unscanned: Hit | None = None


def is_prose(path: str, text: str) -> bool:
    """Neither settings nor a script. The start of the text is enough."""
    return is_markdown(path, text) and not (config_format(path) or is_plain_config(path))


def read_content(path: str, data: bytes | None) -> Content:
    if not data:
        return Content([])
    text, problem = decode(data), None
    if text is None:
        if re.search(_MEDIA_NAME, path) and data.startswith(_MEDIA_MARKS):
            return Content([], _unscanned("a picture, font, recording or PDF", "medium"))
        text, problem = _salvage(data[:MAX_BYTES])
    if len(text) > MAX_BYTES or (len(data) > MAX_BYTES and problem):
        text, problem = text[:MAX_BYTES], _unscanned(f"only the first {MAX_BYTES >> 20} MiB were read")
    if "\r" in text:
        text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        lines = text.split("\n", MAX_LINES)[:MAX_LINES]
        return Content(lines, _unscanned(f"only the first {MAX_LINES:,} lines were read"))
    return Content(split_lines(text), problem)


def _salvage(data: bytes) -> tuple[str, Hit]:
    """One bad byte must not hide the rest of a prompt, so whatever is legible is still scanned."""
    text = data.replace(b"\0", b"").decode("utf-8", "replace")
    sample = text[:8192]
    if sum(character == "\ufffd" or character < "\t" for character in sample) > max(len(sample) // 4, 8):
        return "", _unscanned("binary, or could not be read")
    if b"\0" in data:
        return text, _unscanned("holds zero bytes, so only its legible parts were read")
    return text, _unscanned("not UTF-8, so only its legible parts were read", "medium")


def _unscanned(reason: str, severity: str | None = None) -> Hit:
    return Hit("CHG-SC-001", None, severity, reason)
