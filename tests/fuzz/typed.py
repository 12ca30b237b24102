"""What people type or paste."""

import tempfile
from contextlib import suppress
from pathlib import Path

from gitledger.changes.pasted_keys import read_keys
from gitledger.dates import Period, parse_day
from gitledger.errors import ChgError
from gitledger.forges.connect import address_of
from gitledger.kinds.skills import source
from gitledger.ledger.signers import parse_signers, signer_line
from tests.fuzz.registry import target, text_of
from tests.gate.simulator import ALICE, BOB


@target("2026-01-02T03:04:05+01:00", "Mon, 2nd Jan 2026 3:04 PM", "13.01.2026", "2026年1月2日", "3 hours ago")
def date(data):
    """A day that is read reads the same again."""
    with suppress(ChgError):
        Period.of(text := text_of(data), "now")
        assert parse_day(day := parse_day(text)) == day


@target(
    f"# c\n{ALICE.line}{BOB.line}",
    f"> ssh-ed25519 {ALICE.base64[:30]}\n> {ALICE.base64[30:]} alice",
    f"---- BEGIN SSH2 PUBLIC KEY ----\nComment: a\\\nb\n{ALICE.base64}\n---- END SSH2 PUBLIC KEY ----",
)
def pasted_key(data):
    """A key that is accepted can stand in `allowed_signers`."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "key")).write_bytes(data)
        try:
            keys = read_keys("alice", file)
        except ChgError:
            return
    assert list(parse_signers("".join(signer_line("alice", key) for key in keys))) == keys


@target(
    "https://h.example/a/b/-/tree/main/c?d", "u@h.example:a/b.git@v1:c/SKILL.md", f"ssh://h:1/a@{'ab' * 20}:b"
)
def repository_url(data):
    """Of a skill's source, and of `origin`. Nothing that is accepted could pass for an option of git."""
    text = text_of(data)
    source.loosely_parsed(text)
    for parse in (source.parse_wanted, source.parse_source, address_of):
        with suppress(ChgError):
            assert not any(part.startswith("-") for part in parse(text)[: 1 if parse is address_of else 2])
