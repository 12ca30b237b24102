"""Text from outside: reading it as people save it, and showing it so that it stays text."""

import codecs
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence

WITNESSED = "witnessed by the CI key"
# UTF-32 first: its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_NOT_PLAIN_ASCII = re.compile(r"[^\t -~]")
_HIDDEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Co", "Cn", "Zl", "Zp", "Zs"})
# Letters, symbols and marks that draw nothing: fillers, the blank Braille cell, variation selectors.
_BLANK_RANGES = (
    (0x034F, 0x034F),
    (0x115F, 0x1160),
    (0x17B4, 0x17B5),
    (0x180B, 0x180F),
    (0x2800, 0x2800),
    (0x3164, 0x3164),
    (0xFE00, 0xFE0F),
    (0xFFA0, 0xFFA0),
    (0xE0100, 0xE01EF),
)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|#~&!@$]")


def decode(data: bytes) -> str | None:
    """The text of UTF-8, or of UTF-16 or UTF-32 with a byte order mark. None for anything else."""
    mark, encoding = _encoding_of(data)
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def loosely_decoded(data: bytes) -> str | None:
    """With Unix newlines, and with what can be read of a legacy encoding. None for a binary file."""
    text = decode(data)
    if text is None and b"\0" not in data:
        text = data.decode(errors="replace")
    return text and with_unix_newlines(text)


def encoded_like(text: str, original: bytes) -> bytes:
    """In the encoding that `decode` finds in the original, and with its byte order mark."""
    mark, encoding = _encoding_of(original)
    return mark + text.encode(encoding)


def with_unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def visible(text: str) -> str:
    """One line in which every control or invisible character, newline included, is spelt `<U+200B>`."""
    return _NOT_PLAIN_ASCII.sub(_spell_if_hidden, text)


def shortened(text: str, most: int) -> str:
    """At most so many characters, the ellipsis included."""
    return text if len(text) <= most else text[: most - 1] + "…"


def some_of(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def markdown_text(text: str) -> str:
    """Text that stays text in a Markdown line or table cell."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", visible(text))


def names_text(approvers: Iterable[str], witnessed: Container[str]) -> str:
    return ", ".join(f"{name} (review {WITNESSED})" if name in witnessed else name for name in approvers)


def level_in_words(level: str) -> str:
    """A bare "none" would read as "safe"."""
    return "none (no rule matched)" if level == "none" else level


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def _encoding_of(data: bytes) -> tuple[bytes, str]:
    return next((one for one in _BYTE_ORDER_MARKS if data.startswith(one[0])), (b"", "utf-8"))


def _spell_if_hidden(match: re.Match[str]) -> str:
    character = match.group()
    point = ord(character)
    blank = any(first <= point <= last for first, last in _BLANK_RANGES)
    if blank or unicodedata.category(character) in _HIDDEN_CATEGORIES:
        return f"<U+{point:04X}>"
    return character
