"""A person's public keys, from a file in any of the forms in which people pass them on."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.ledger import sshsig
from gitledger.ledger.signers import parse_public_key, person

_MAX_BYTES = 64 * 1024
_ASK_AGAIN = "have them run `git chg signer me > me.pub`, and use that file"
_KIND = r"(?<![\w@.-])(?:ssh|ecdsa|sk)-[a-z0-9@.-]{3,50}"
# Mail and chat wrap a long key, and may quote each of its lines.
_KEY = rf"({_KIND})[\s>]+(AAAA[A-Za-z0-9+/=]*(?:[ \t]*\n[ \t>]*[A-Za-z0-9+/=]+(?![^\s`\"'])){{0,60}})"
_RFC_4716 = r"(?s)---- BEGIN SSH2 PUBLIC KEY ----(.*?)(?:---- END SSH2 PUBLIC KEY ----|\Z)"
_RFC_4716_HEADER = r"(?m)^[^:\n]*:(?:.*\\\n)*.*"
# What a file with no key of ours in it is likely to be.
_MISTAKES = {
    "BEGIN PGP": "is an OpenPGP key, and reviews are signed with SSH keys",
    "PUBLIC KEY-----": "is in PEM form; `ssh-keygen -i -m PKCS8 -f FILE` converts an SSH key from that",
    "SHA256:": "holds a key's fingerprint, and not the key",
}
# Options that narrow a key's use. The ledger could not honour them, and to drop them would trust it further.
_LIMITS = r"(?i)(?<![\w@.-])(cert-authority|valid-after|valid-before|expiry-time|@revoked)(?=[=,\s]|$)"


class _Found(NamedTuple):
    kind: str
    pieces: list[str]  # Of base64. The last ones may be the next lines' words.
    before: str  # On its line: names and options.
    comment: str


def read_keys(email: str, file: Path) -> list[str]:
    """In base64. Of a file that lists several people's keys, only those that it gives to `email`."""
    if re.match(rf"{_KIND} AAAA", str(file)):
        raise BadInput("bad-key", "a key was given in place of its file", "save it, or pipe it in and give -")
    text = read_text(file, limit=_MAX_BYTES)
    if "PRIVATE KEY" in text or "PuTTY-User-Key-File" in text:
        fix = "use the .pub file beside it; if somebody sent you this one, they need a new key"
        raise BadInput("bad-key", f"{file} is a private key", fix)
    text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    found = [*_in_rfc_4716(text), *_in_lines(text)]
    if not found:
        what = next((what for sign, what in _MISTAKES.items() if sign in text), "holds no SSH public key")
        raise BadInput("bad-key", f"{file} {what}", _ASK_AGAIN)
    return list(dict.fromkeys(_checked(one, file) for one in _theirs(email, found, file)))


def _in_lines(text: str) -> Iterator[_Found]:
    for key in re.finditer(_KEY, text):
        before = text[text.rfind("\n", 0, key.start()) + 1 : key.start()]
        comment = text[key.end() :].partition("\n")[0]
        yield _Found(key[1], key[2].replace(">", " ").split(), before.strip(), comment.strip())


def _in_rfc_4716(text: str) -> Iterator[_Found]:
    for block in re.findall(_RFC_4716, text):
        headers = re.findall(_RFC_4716_HEADER, block)
        yield _Found("", re.sub(_RFC_4716_HEADER, "", block).split(), "", " ".join(headers))


def _theirs(email: str, found: list[_Found], file: Path) -> list[_Found]:
    """A forge lists one account's keys all alike. Any other list may hold several people's."""
    if len({(one.before, one.comment) for one in found}) == 1:
        return found
    named = [one for one in found if person(email) in _words(one.before)]
    remarked = [one for one in found if "@" not in one.before and person(email) in _words(one.comment)]
    if named or remarked:
        return named or remarked
    message = f"{file} holds {len(found)} keys, and does not say which belong to {email}"
    raise BadInput("bad-key", message, "keep only their key in the file")


def _words(text: str) -> list[str]:
    return re.split(r"""[\s,"'<>()]+""", person(text))


def _checked(found: _Found, file: Path) -> str:
    if limit := re.search(_LIMITS, found.before):
        message = f"the key in {file} is marked {limit[1]}, which the ledger cannot honour"
        raise BadInput("bad-key", message, "to trust the key itself until it is removed, delete that option")
    if "-cert-" in found.kind:
        raise BadInput("bad-key", f"{file} is an SSH certificate", "use the .pub file of the key itself")
    first, *longer = accumulate(found.pieces or [""])
    for key in longer:
        with suppress(sshsig.BadSignature):
            return _parsed(found.kind, key)
    try:
        return _parsed(found.kind, first)
    except sshsig.BadSignature as error:
        raise BadInput("bad-key", f"the key in {file} {error}", _ASK_AGAIN) from None


def _parsed(kind: str, key: str) -> str:
    return parse_public_key(f"{kind or sshsig.key_type(key)} {key}")
