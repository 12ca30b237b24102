"""Likely live secrets: finding them, and masking them so that nothing we store or print quotes one."""

import binascii
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from gitledger.scan.regex import Regex, RegexSet, Span

MASK = "[masked]"
_LARGE = 1024 * 1024
_VENDOR_TOKENS = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_\w{30,}",
    r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}",
    r"xox[abeprs]-[A-Za-z0-9-]{20,}",
    r"xapp-\d-[A-Za-z0-9-]{20,}",
    r"sk-(?:ant|proj|svcacct|admin|or|live)-[\w-]{20,}",
    r"sk-[A-Za-z0-9]{32,}",
    r"[sr]k_live_[A-Za-z0-9]{16,}",
    r"whsec_[A-Za-z0-9]{24,}",
    r"AIza[\w-]{35}",
    r"ya29\.[\w-]{30,}",
    r"GOCSPX-[\w-]{24,}",
    r"(?:npm|hf|gsk|r8|shpat|shpss|dop_v1|lin_api|ntn|sbp)_[A-Za-z0-9]{30,}",
    r"(?:xai|pplx)-[A-Za-z0-9]{40,}",
    r"pypi-AgE[\w-]{40,}",
    r"hvs\.[\w-]{24,}",
    r"SG\.[\w-]{20,}\.[\w-]{30,}",
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}",
)
_TOKEN = Regex(rf"\b(?:{'|'.join(_VENDOR_TOKENS)})")
_WEBHOOK = Regex(
    r"(?:hooks\.slack\.com/services/T\w+/B\w+/|discord(?:app)?\.com/api/webhooks/\d+/|\bbot\d{8,10}:)"
    r"([\w-]{24,})"
)
_PRIVATE_KEY = Regex(
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s+[A-Za-z-]+: [^\n]*)*"
    r"((?:(?:[\s>\"',+]|\\[nr])*[A-Za-z0-9+/=]{16,})+(?:(?:\s|\\[nr])+[A-Za-z0-9+/=]+(?:\s|\\[nr])+-----)?)"
)
_URL_PASSWORD = Regex(r"://[^\s:/@\"'<>]*:([^\s/@\"'<>]{6,})@[\w-]")
_ASSIGNED = Regex(
    r"(?i)(?:(?:api|access|secret|private|auth|signing|account|encryption)[_ -]?key|secret|token"
    r"|passw(?:or)?d|passphrase|_pwd|_pass)"
    r"\\?[\"'`*]*[ \t]*(?:[:=]|:=|=>| is)[ \t*]*\\?[\"'`]?([\w+/=.~!@#$%^&*-]{10,})"
    r"|--[\w-]{0,20}(?:token|key|password|secret)[ \t\"',]+([\w+/=.~!@#$%^&*-]{10,})"
    r"|(?:bearer|authorization\W{1,4}(?:basic|token))[ \t]+([\w+/=.~-]{20,})"
)
_MAY_SPAN_LINES = Regex("PRIVATE KEY|(?i:authorization)")
_SHAPES = (_TOKEN, _WEBHOOK, _PRIVATE_KEY, _URL_PASSWORD, _ASSIGNED)
_PLACEHOLDER = re.compile(
    rb"(?i)example|sample|placeholder|your[_-]|changeme|redacted|dummy|fake|masked|xxxx|\*\*\*|\.\.\.|_here"
    rb"|abc123|xyz789"
    rb"|(?:^|[_-])(?:test|demo|my)[_-]"
)
_NOT_A_LITERAL = re.compile(
    rb"(?i)^[$%{/.~]|p[a@4][s$5]{2}|secret|secure|token|/\$[a-z_]{3}|^[a-z_]\w*(?:\.[a-z_]\w*)+\.?$"
    rb"|^(?:[a-z]+\d{0,4}[_./-])+[a-z]*\d{0,4}$"
)
# The signature of the sample token that every tutorial on JSON Web Tokens shows.
_TUTORIAL_TOKEN = b"SflKxwRJSMeKKF2QT4fwpMeJf36POk6yJV_adQssw5c"


def find_secrets(text: str) -> list[str]:
    """Each likely live secret once, in order. Placeholders and references to variables are none."""
    data = _encode(text)
    if len(data) > _LARGE and not _MAY_SPAN_LINES.occurs_in(data):  # A repeated line has nothing new.
        data = b"\n".join(dict.fromkeys(data.split(b"\n")))
    return list(dict.fromkeys(_decode(data[start:end]) for start, end in secret_spans(data)))


def holds_secret(text: str) -> bool:
    return any(_candidates(_encode(text)))


def mask_secrets(text: str) -> str:
    """The text with each secret masked, and as many lines as before."""
    data = _encode(text)
    spans = secret_spans(data)
    if not spans:
        return text
    parts, done = [], 0
    for start, end in spans:
        parts += [data[done:start], re.sub(rb"[^\r\n]+", MASK.encode(), data[start:end])]
        done = end
    return _decode(b"".join([*parts, data[done:]]))


def secret_spans(data: bytes) -> list[Span]:
    """Where the secrets are, in order and without overlap."""
    merged: list[Span] = []
    for start, end in sorted(_candidates(data)):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


@cache
def _any_shape() -> RegexSet:
    return RegexSet([shape.source for shape in _SHAPES])


def _candidates(data: bytes) -> Iterator[Span]:
    present = [_SHAPES[place] for place in _any_shape().matching(data)]
    if not present:
        return

    def matches(shape: Regex) -> Iterable[Any]:
        return shape.finditer(data) if shape in present else ()

    for match in matches(_TOKEN):
        if not _is_placeholder(match.group()):
            yield match.span()
    for match in matches(_WEBHOOK):
        if not _is_placeholder(match.group(1)):
            yield match.span(1)
    for match in matches(_PRIVATE_KEY):
        start, end = match.span(1)
        body = data[start:end].lstrip()
        if len(body) >= 40 and len(set(body)) > 12:
            yield end - len(body), end - len(body) + len(body.rstrip(b"-").rstrip())
    for pattern in (_URL_PASSWORD, _ASSIGNED):
        for match in matches(pattern):
            if _looks_random(match.group(match.lastindex)[:400]):
                yield match.span(match.lastindex)


def _is_placeholder(value: bytes) -> bool:
    value = value[:400]
    if _PLACEHOLDER.search(value) or _TUTORIAL_TOKEN in value or len(set(value)) < 8:
        return True
    counted_up = sum(second - first in (0, 1) for first, second in pairwise(value.lower()))
    return counted_up > len(value) * 0.55


@lru_cache(maxsize=16384)
def _looks_random(value: bytes) -> bool:
    """A value with no vendor's prefix must mix letters and digits as no name or word does."""
    if _is_placeholder(value) or _NOT_A_LITERAL.search(value):
        return False
    if value.endswith(b"=") and _encodes_a_word(value):
        return False
    runs = len(re.findall(rb"[0-9]+|[A-Z]?[a-z]+|[A-Z]+|[^\w]+", value))
    has_digit, has_letter = re.search(rb"\d", value), re.search(rb"[A-Za-z]", value)
    return bool(has_digit and has_letter) and runs >= max(4, len(value) // 4)


def _encodes_a_word(value: bytes) -> bool:
    """Kubernetes examples show "mysecret" in base64."""
    try:
        return bool(re.fullmatch(rb"[a-z_ -]+\d{0,3}", binascii.a2b_base64(value)))
    except binascii.Error:
        return False


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")
