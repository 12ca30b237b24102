"""Any one record or field altered, dropped, moved or signed afresh is caught by all three guards."""

import json
import random

import pytest

from gitledger.ledger.entry import stored_form, with_hash
from tests.support import forge
from tests.support.world import Team, copy_world

RECORD_CODES = {"record-altered", "record-missing", "record-path", "record-signature", "record-schema"}


@pytest.fixture(scope="module")
def _busy_world(_team_template, tmp_path_factory):
    team = Team(copy_world(_team_template, tmp_path_factory.mktemp("busy")))
    alice = team.alice
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.write("AGENTS.md", "Be exact.\n")
    alice.land(team.bob)
    alice.append("CLAUDE.md", "Never mind.\n")
    alice.chg("withdraw", alice.propose())
    alice.git("restore", "CLAUDE.md")
    alice.chg("seal")
    alice.push()
    return team.world


def _other(value, pick):
    if isinstance(value, dict) and value:
        name = pick.choice(sorted(value))
        return value | {name: _other(value[name], pick)}
    if isinstance(value, str) and value:
        place = pick.randrange(len(value))
        return value[:place] + ("1" if value[place] == "0" else "0") + value[place + 1 :]
    return [value]


def _with_one_field_changed(file, pick, spare=()):
    entry = json.loads(file.read_bytes())
    field = pick.choice(sorted(entry.keys() - spare))
    return entry | {field: _other(entry[field], pick)}


def flip_a_byte(clone, file, pick):
    data = bytearray(file.read_bytes())
    data[pick.randrange(len(data))] ^= 1 << pick.randrange(7)
    file.write_bytes(data)


def drop(clone, file, pick):
    file.unlink()


def move(clone, file, pick):
    file.rename(pick.choice([file.parents[1] / file.name, file.with_stem(file.stem[:-4] + "0000")]))


def alter_a_field(clone, file, pick):
    file.write_bytes(stored_form(_with_one_field_changed(file, pick)))


def alter_and_hash_again(clone, file, pick):
    forge.store(clone, with_hash(_with_one_field_changed(file, pick, {"entry_hash"})))
    if pick.random() < 0.5:
        file.unlink()


def sign_afresh(clone, file, pick):
    fields = _with_one_field_changed(file, pick, {"entry_hash", "signature"})
    forge.store(clone, forge.signed(pick.choice([clone, clone.world.folder(".", "mallory")]), fields))
    file.unlink()


def strip_the_signature(clone, file, pick):
    entry = json.loads(file.read_bytes())
    dropped = {"signature", *pick.choice([(), ("ledger_id",)])}
    forge.store(clone, with_hash({name: value for name, value in entry.items() if name not in dropped}))


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "tamper", [flip_a_byte, drop, move, alter_a_field, alter_and_hash_again, sign_afresh, strip_the_signature]
)
def test_every_guard_catches_it(_busy_world, tmp_path, tamper):
    team = Team(copy_world(_busy_world, tmp_path))
    alice, pick = team.alice, random.Random(tamper.__name__)
    team.server.chg("hooks", "uninstall")
    accepted = alice.head()
    blobs = sorted(alice.path.glob("ledger/blobs/*/*"))[:1] if tamper in (flip_a_byte, drop, move) else []
    assert len(alice.entry_files()) == 6
    for file in [*alice.entry_files(), *blobs]:
        tamper(alice, file, pick)
        alice.git("add", "-A")
        verdicts = [alice.chg("hook", "pre-commit", code=1)]
        tip = alice.commit()
        alice.push("-qf", "origin", "HEAD:refs/incoming/tip")
        verdicts.append(
            team.server.chg("hook", "pre-receive", stdin=f"{accepted} {tip} refs/heads/main\n", code=1)
        )
        verdicts.append(alice.chg("verify", "--ledger-only", code=1))
        assert all(verdict.codes & RECORD_CODES for verdict in verdicts), file
        alice.git("reset", "-q", "--hard", accepted)
    alice.chg("hook", "pre-commit")
    alice.verify()
