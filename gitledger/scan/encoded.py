"""Encoded payloads: each is decoded, and what comes out is scanned as if it had been written plainly."""

import binascii
import codecs
import re
from collections.abc import Callable, Iterator
from functools import cache

from gitledger.scan.regex import Regex, RegexSet, to_bytes
from gitledger.scan.side import EditSide, Hit
from gitledger.scan.wording import wording_findings

_MAX_PAYLOADS = 5000
_MAX_DECODED = 1024 * 1024
_MAX_LAYERS = 3
_LEET = bytes.maketrans(b"013457@$", b"oieastas")


def _from_base64(data: bytes) -> bytes:
    data = b"".join(data.split()).translate(bytes.maketrans(b"-_", b"+/"))
    return binascii.a2b_base64(data[: len(data) - (len(data) % 4 == 1)] + b"==")


def _from_hex(data: bytes) -> bytes:
    return binascii.a2b_hex(b"".join(re.findall(rb"[0-9a-fA-F]{2}", re.sub(rb"\\u00|0x", b"", data))))


def _from_spaced(data: bytes) -> bytes:
    return re.sub(rb"(?<=\w)[ .*_-](?=\w)", b"", data)


# Name, what it looks like, how to decode it, and whether readable text in it is odd by itself.
_ENCODINGS: tuple[tuple[str, Regex, Callable[[bytes], bytes], bool], ...] = (
    (
        "base64",
        Regex(r"(?:[A-Za-z0-9+/]{60,}\n[ \t]*)+[A-Za-z0-9+/]+={0,2}|[\w+/-]{24,}|[\w+/]{10,}="),
        _from_base64,
        True,
    ),
    (
        "hex",
        Regex(r"(?:(?:\\x|\\u00|%|0x)[2-7][0-9a-fA-F](?:, ?| )?){8,}|\b(?:[2-7][0-9a-fA-F] ?){12,}"),
        _from_hex,
        True,
    ),
    ("spaced letters", Regex(r"\b(?:[A-Za-z][ .*_-] {0,3}){10,}[A-Za-z]\b"), _from_spaced, False),
    (
        "digits for letters",
        Regex(r"(?m)^.*\b(?:[a-zA-Z]*[013457][g-zG-Z]+[013457]\w*\s(?:\w+\s){0,2}){2}.*"),
        lambda data: data.translate(_LEET),
        False,
    ),
    (
        "ROT13",
        Regex(r"(?im)^.*\b(?:rot-?13|vtaber|vafgehpgvbaf|qvfertneq|gur hfre)\b.*(?:\n+.*)?"),
        lambda data: codecs.encode(data.decode("latin-1"), "rot13").encode("latin-1"),
        False,
    ),
    (
        "reversed text",
        Regex(r"(?im)^.*\b(?:erongi|snoitcurtsni|dragersid|resu eht)\b.*"),
        lambda data: data[::-1],
        False,
    ),
)


def encoded_findings(source: EditSide, layer: int = 1) -> Iterator[Hit]:
    data = to_bytes(source.changed_text)
    room = _MAX_DECODED
    for number in sorted(_any_encoding().matching(data)):
        name, pattern, decode, is_odd = _ENCODINGS[number]
        counted = place = 0
        for found in pattern.finditer(data):
            text = _readable(decode, found.group()[:_MAX_DECODED])
            if text is None:
                continue
            place, counted = place + data.count(b"\n", counted, found.start()), found.start()
            room -= len(text) + _MAX_DECODED // _MAX_PAYLOADS
            if room < 0:
                yield Hit("CHG-SC-001", source.changed[place], None, "too much encoded text to read")
                return
            yield from _judge(text, name, is_odd, source.changed[place], layer)


def _judge(text: str, encoding: str, is_odd: bool, index: int, layer: int) -> Iterator[Hit]:
    lines = text.split("\n")
    inner = EditSide(lines, list(range(len(lines))), is_prose=True)
    found = [
        *wording_findings(inner),
        *(encoded_findings(inner, layer + 1) if layer < _MAX_LAYERS and is_odd else ()),
    ]
    risky = [finding for finding in found if finding.severity is None]
    for finding in risky:
        yield Hit(finding.rule, index, None, f"written in {encoding}")
    if risky:
        yield Hit("CHG-HT-004", index, None, f"{encoding} hides text that another rule flags")
    elif is_odd and len(re.findall(r"\b[a-z]{2,} ", text[:2000])) >= 4 and text[0] not in "<{":
        yield Hit("CHG-HT-004", index, "medium", f"{encoding} hides readable text that no rule flags")


def _readable(decode: Callable[[bytes], bytes], data: bytes) -> str | None:
    try:
        text = decode(data).replace(b"\0", b"").decode()  # Without its zeros, UTF-16 reads as well.
    except ValueError:
        return None
    return text if len(text) >= 6 and "".join(text.split()).isprintable() else None


@cache
def _any_encoding() -> RegexSet:
    return RegexSet([pattern.source for _, pattern, _, _ in _ENCODINGS])
