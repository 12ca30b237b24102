"""Signer lists, seals and their keys, record names, and order among records."""

import random
from types import SimpleNamespace

import pytest

from gitledger.errors import BadInput
from gitledger.ledger import seal
from gitledger.ledger.chain import ancestors_since, behind, parents_first
from gitledger.ledger.layout import Layout
from gitledger.ledger.signers import parse_signers, signer_line
from gitledger.ledger.versions import digest_of, mode_of, version_from_json, version_to_json
from tests.gate.simulator import ALICE, BOB, SEALER, TIME, version

KEY = f"ssh-ed25519 {ALICE.base64}"
HASH = "ab" * 32


@pytest.mark.parametrize(
    "text",
    [
        f"a@x {KEY}",
        f"A@X {KEY} a comment\n",
        f'\n  # note\n\ta@x\tnamespaces="git-chg"  {KEY}\n',
        f"a@x {KEY}\nA@x {KEY}\n#b@x ssh-ed25519 {BOB.base64}",
        signer_line("a@x", ALICE.base64),
    ],
)
def test_signer_lines_as_people_write_them(text):
    assert parse_signers(text) == {ALICE.base64: "a@x"}


@pytest.mark.parametrize(
    "line",
    [
        *(f"{name} {KEY}" for name in ("*@x", "a?@x", "a@x,b@x", "!a@x", '"a@x"', "a\x1b@x", "a\x9b@x")),
        *(f"a@x {option} {KEY}" for option in ("cert-authority", 'namespaces="git"', 'valid-before="2020"')),
        "a@x",
        "a@x ssh-ed25519",
        KEY,
        f"a@x ssh-rsa {ALICE.base64}",
        f"a@x {KEY[:-4]}",
        f"a@x {KEY}!",
        f"a@x ssh-ed25519 {BOB.base64}",
    ],
)
def test_a_line_that_is_not_one_person_and_their_key_is_refused(line):
    with pytest.raises(BadInput) as refusal:
        parse_signers(f"{BOB.line}{line}\n")
    assert refusal.value.code == "bad-signers"
    assert "line 2" in refusal.value.message
    if BOB.base64 not in line:
        with pytest.raises(BadInput):
            parse_signers(line)


SEAL = seal.make_seal(HASH, 3, TIME, "alice", SEALER.sign_plain)


def test_a_seal_binds_its_four_fields_and_its_key():
    assert seal.is_seal(SEAL)
    assert seal.is_signed_by(SEAL | {"note": "not signed"}, SEALER.public)
    assert not seal.is_signed_by(SEAL, ALICE.public)
    for name, value in {"tip_hash": "cd" * 32, "count": 4, "sealed_at": "", "issuer": "\ud800"}.items():
        assert not seal.is_signed_by(SEAL | {name: value}, SEALER.public)
    for text in ("", "é", "!" + SEAL["signature"]["sig"]):
        assert not seal.is_signed_by(SEAL | {"signature": {"sig": text}}, SEALER.public)


@pytest.mark.parametrize(
    "value",
    [
        [],
        SEAL | {"signature": {"alg": "Ed25519"}},
        SEAL | {"count": True},
        SEAL | {"signature": SEAL["signature"] | {"alg": "RSA"}},
    ],
)
def test_what_is_no_seal(value):
    assert not seal.is_seal(value)


@pytest.mark.parametrize(
    ("pem", "key"),
    [
        (SEALER.pem, SEALER.public),
        ("a title\n" + SEALER.pem.replace("\n", " \r\n"), SEALER.public),
        (SEALER.pem.partition("-----END")[0], None),
        (SEALER.pem.replace("K2Vw", "K2Vu"), None),  # X25519
        (SEALER.pem.replace("MCow", "MC!ow"), None),
        (SEALER.pem.replace("PUBLIC", "PRIVATE"), None),
        (seal.key_to_pem(bytes(33)), None),
        (seal.key_to_pem(bytes(31)), None),
    ],
)
def test_the_seal_key(pem, key):
    assert seal.key_from_pem(pem) == key


@pytest.mark.parametrize("prefix", ["", ".chg/"])
def test_a_record_has_one_name(prefix):
    layout = Layout(prefix)
    assert layout.record_folders == (f"{prefix}ledger/entries/", f"{prefix}ledger/blobs/")
    names = ("ledger/policy.toml", "keys/allowed_signers", "keys/ed25519.pub")
    assert layout.trust_files == tuple(prefix + name for name in names)
    entry, blob = layout.entry_path(HASH), layout.blob_path(HASH)
    assert entry == f"{layout.prefix}ledger/entries/ab/{HASH}.jsonl"
    assert layout.named_hash(entry) == layout.named_hash(blob) == HASH
    for path in (entry + "\n", entry[:-1], blob + ".jsonl", entry.replace("/ab/", "/cd/"), "x" + entry[1:]):
        assert layout.named_hash(path) is None
    assert layout.named_hash(layout.entry_path(HASH.upper())) is None


def test_versions_go_to_json_and_back():
    link = version(("120000", "target"))
    assert version_to_json(link) == {"mode": mode_of(link), "sha256": digest_of(link)}
    assert (mode_of(link), len(digest_of(link))) == ("120000", 64)
    assert [version_from_json(version_to_json(one)) for one in (link, None)] == [link, None]


def graph(links, times=None):
    return {
        name: SimpleNamespace(hash=name, links=tuple(to), time=(times or {}).get(name, ""))
        for name, to in links.items()
    }


def test_order_agrees_with_plain_reachability_on_random_graphs():
    rng = random.Random(1)
    for _ in range(100):
        names, links, past = [str(n) for n in rng.sample(range(100), 10)], {}, {"lost": set()}
        for name in names:
            links[name] = rng.sample(list(past), min(len(past), rng.randrange(3)))
            past[name] = set(links[name]).union(*(past[link] for link in links[name]))
        records = graph(links, {name: str(rng.random()) for name in names})
        tip, floor = names[-1], rng.choice(names)
        found, missing = behind([tip], records.get)
        assert (set(found), missing) == (past[tip] - {"lost"} | {tip}, past[tip] & {"lost"})
        since = ancestors_since([records[tip]], floor, records.get)
        assert past[tip] - past[floor] - {floor} <= since <= past[tip]
        order = [record.hash for record in parents_first(records.values())]
        assert sorted(order) == sorted(names)
        assert all(past[name] - {"lost"} <= set(order[:place]) for place, name in enumerate(order))


def test_each_record_is_visited_once_however_many_ways_lead_to_it():
    records = graph({str(n): [str(n - 1), str(n - 2)] for n in range(20)})
    asked = []
    behind(["19"], lambda name: asked.append(name) or records.get(name))
    assert len(asked) == 22
    ancestors_since([records["19"]], "none", lambda name: asked.append(name) or records.get(name))
    assert len(asked) == 44


def test_concurrent_records_go_by_claimed_time_and_then_hash():
    records = graph({"d": "", "c": "", "a": "", "b": "d"}, {"a": "2", "b": "0", "c": "1", "d": "1"})
    assert [record.hash for record in parents_first(records.values())] == list("cdba")


def test_a_side_branch_round_the_floor_does_not_walk_to_genesis():
    records = graph({str(n): [str(n - 1)] if n else [] for n in range(1000)} | {"tip": ["999", "990"]})
    asked = []
    ancestors_since([records["tip"]], "998", lambda name: asked.append(name) or records.get(name))
    assert len(asked) < 100
