"""The trusted core, and git's objects."""

import io
import json
import os
from collections import Counter
from contextlib import suppress
from functools import cache

import orjson
import rfc8785

from gitledger.audit.review_runs import drafts_of
from gitledger.audit.server import parse_updates
from gitledger.changes.same_edit import hunks_for
from gitledger.errors import ChgError
from gitledger.gate.hunks import lines_of, same_edit_on
from gitledger.gate.patterns import Patterns
from gitledger.gate.policy import parse_policy
from gitledger.gate.records import index_keys
from gitledger.git import objects, steps
from gitledger.kinds.skills.origin import stated_in
from gitledger.ledger import seal, sshsig
from gitledger.ledger.canonical import NotCanonical, canonical
from gitledger.ledger.entry import read_entry, stored_form, with_hash
from gitledger.ledger.schema import InvalidRecord
from gitledger.ledger.signers import parse_signers, person, signer_line
from gitledger.reader.reading import recorded_reading
from gitledger.scan.settings.our_rules import rules_changes
from tests.fuzz.registry import sides_of, table_of, target, text_of
from tests.gate.simulator import EVE, POLICY, SEALER, TIME, Branch, owners, policy, signers
from tests.gate.witnessed import ACCOUNTS, WITNESS, Forged, rules
from tests.ledger.samples import resigned, samples
from tests.ledger.test_signatures import HONEST, MESSAGE

OID, ZERO = "ab" * 20, "0" * 40
TEAM_RULE = '[[rules]]\nid = "T-1"\ntitle = "t"\nseverity = "low"\npattern = "x+"\n[regrade]\nT-1 = "high"\n'


@target(*(stored_form(sample) for sample in samples().values()))
def entry(data):
    """Whatever is an object is hashed and signed afresh, or the fuzzer would never pass those checks."""
    with suppress(InvalidRecord):
        read_entry(data, "")
    with suppress(orjson.JSONDecodeError, NotCanonical, InvalidRecord):
        if isinstance(fields := orjson.loads(data), dict):
            signed = resigned(fields)
            record = read_entry(stored_form(signed), signed["entry_hash"])
            assert all(isinstance(key, str) for key in index_keys(record))
            assert rfc8785.dumps(json.loads(stored_form(signed), parse_int=float)) + b"\n" == stored_form(
                signed
            )
            branch = Branch()
            branch.store(signed)
            branch.commit({"a.md": "a1"})


@cache
def honest_signatures():
    blobs = [sshsig.dearmour(make()) for make in HONEST.values()]
    return {blob: sshsig.verify(sshsig.armour(blob), MESSAGE) for blob in blobs}


@target(*honest_signatures())
def signature(data):
    """Without the private key, no second signature may verify under the same key."""
    with suppress(sshsig.BadSignature):
        sshsig.normalised(sshsig.armour(data))
    with suppress(sshsig.BadSignature):
        sshsig.verify(data.decode("latin-1"), MESSAGE)
    with suppress(sshsig.BadSignature):
        key = sshsig.verify(sshsig.armour(data), MESSAGE)
        assert data in honest_signatures() or key not in honest_signatures().values()


@target(signers(), SEALER.pem, *("# c\n" + signer_line("A@x", key) for key in honest_signatures().values()))
def keys(data):
    if key := seal.key_from_pem(text_of(data)):
        assert seal.key_from_pem(seal.key_to_pem(key)) == key
    with suppress(ChgError):
        people = parse_signers(text_of(data))
        assert parse_signers("".join(signer_line(name, key) for key, name in people.items())) == people


@target(
    policy(owners(["a/[b-d]*"], ["bob"]) + TEAM_RULE, 2, mode="enforce", plan_required_from="high"),
    rules(
        owners(["a/"], ["bob"]) + "personal_keys = true\n",
        'personal_keys_from = "high"\npersonal_keys_for_rules = false',
        exempt=["a.md"],
        carry_approvals=False,
        allowed_sources=["github.com/acme/*", "npm:@acme"],
    ),
)
def policy_file(data):
    """What parses is compared with another policy, in both directions. No policy weakens itself."""
    with suppress(ChgError):
        parse_policy(text := text_of(data)).protects("main")
        rules_changes(POLICY, rules(), text), rules_changes(POLICY, text, rules())
        assert not rules_changes(POLICY, text, text)


def _page(**edits):
    return "".join(edits.get(f"n{number}", f"line {number}") + "\n" for number in range(12))


def _with_fields(branch, key, record, fields):
    """The entry again, with other fields and a new signature. None if it is then no entry."""
    body = branch.entries[record.hash] | fields
    del branch.files[branch.path(record)]
    branch.tips = list(record.links)
    signed = {name: value for name, value in body.items() if name not in ("signature", "entry_hash")}
    with suppress(NotCanonical, InvalidRecord):
        return branch.store(with_hash(signed | {"signature": key.sign(canonical(signed))}))


SEEN = {"account": 2, "login": "bob", "repository": 7, "pull": 1, "url": "", "commit": OID, "review": "1"}
DRAFTS = {"drafts": {"a.md": [{"mode": "100644", "sha256": "ab" * 32}, None]}}
READING = {"model": "m", "prompt_version": 1, "summary": "s", "complete": False, "gaps": ["g"]}
FLAG = {"rule": "CHG-RD-001", "severity": "low", "title": "t", "evidence": "e", "path": "a.md", "line": 1}


@target(
    {"review": {"witnessed": SEEN, "decider": "bob", "decision": "approved", "decided_at": TIME}},
    {"proposal": {"witnessed": SEEN | DRAFTS | {"account": 4}, "proposer": "dave", "admits": ["a"]}},
    {"proposal": {"second_reading": READING, "risk_flags": [FLAG], "skill_sources": {"a": {"url": "u"}}}},
    {"dismissal": {"witnessed": SEEN, "author": "bob", "rationale": "r"}},
)
def witnessed(data):
    """The input replaces fields of the witness's entries. Only a tied reviewer's approval lands a change."""
    given = {name: fields for name, fields in table_of(data).items() if isinstance(fields, dict)}
    branch = Forged()
    change = _with_fields(branch, WITNESS, branch.pull({"a.md": "new"}), given.get("proposal", {}))
    if not change or change.kind != "proposal":
        return
    entry = branch.entries[change.hash]
    drafts_of(entry), recorded_reading(entry), stated_in(entry)
    review = _with_fields(branch, WITNESS, branch.review("bob", change), given.get("review", {}))
    if review and "dismissal" in given:
        _with_fields(branch, WITNESS, branch.dismiss(review), given["dismissal"])
    if branch.commit({"a.md": "new"}):
        said = branch.entries[review.hash]
        assert said["decision"] == "approved"
        assert said["witnessed"]["account"] == ACCOUNTS[person(said["decider"])]


@target(
    {"hunks": {"a.md": [[0, 5, 5]]}, "after": _page(n1="first", n10="second"), "masked": False},
    {"hunks": {"a.md": [[0, 2, 2], [2, 3, 3]]}, "rationale": "why", "agent": "a", "replaces": None},
)
def carry(data):
    """A stranger's carry, whatever its fields, lands no text but the one that has both approved edits."""
    fields, both = table_of(data), _page(n1="first", n10="second")
    text = fields.pop("after", both)
    branch = Branch(policy(format=2), {"a.md": _page()})
    first = branch.approved({"a.md": _page(n1="first")})
    branch.land({"a.md": _page(n10="second")})
    if isinstance(text, str) and text.isascii():
        claim = branch.propose({"a.md": text}, by=EVE, carries=first.hash, proposer=first.author)
        _with_fields(branch, EVE, claim, fields)
        assert not branch.commit({"a.md": text}) or text == both


@target(f"{_page()}\f{_page(n1='first')}\f{_page(n10='second')}\f\0\5\5", "a\na\n\fa\nb\fa\na\na\f\0\2\2")
def hunks(data):
    """Our hunks give the edit back on its own base. Any hunks add and drop just the lines that it does."""
    before, after, base, numbers = sides_of(data, 4)
    if before and before != after:
        assert same_edit_on(before, before, after, hunks_for(before, before, after)) == after
    for given in (hunks_for(base, before, after), list(zip(*[iter(numbers)] * 3, strict=False))):
        if (result := same_edit_on(base, before, after, given)) is not None:
            assert Counter(lines_of(result) + lines_of(before)) == Counter(lines_of(base) + lines_of(after))


@target("a/**/[!x-z]?\\*\na/b/cd*", "/É*.md\né.md", "[]a-]\n-")
def pattern(data):
    written, _, path = os.fsdecode(data).partition("\n")
    try:
        patterns = Patterns([written])
    except ValueError:
        return
    patterns.lead_through(path)
    assert not patterns.match(path) or patterns.match(path + "/below")


@target(f"{ZERO} {OID} refs/heads/main\n", f"HEAD@{{1 day ago}} {OID} refs/heads/a {ZERO}\n")
def hook_input(data):
    for pushing in (False, True):
        with suppress(ChgError):
            for update in parse_updates(os.fsdecode(data), pushing=pushing):
                assert all(oid is None or len(bytes.fromhex(oid)) == 20 for oid in update[1:])


class OneTree(objects.ObjectStore):
    def __init__(self, data):
        self.size, self.read, self.listing = lambda _: len(data), lambda *_: data, self._listing


@target(b"100644 a\0" + bytes(20) + b"040755 b c\0" + b"\n" * 20 + b"120000 d\0" + b"1" * 20)
def tree(data):
    """A tree that is accepted was read to its last byte, as a plain walk over it reads it."""
    with suppress(ChgError):
        listing, rest = OneTree(data).listing(OID), data
        for name, (mode, raw) in listing.items():
            written, _, rest = rest.partition(b" ")
            assert rest.startswith(name + b"\0" + raw)
            assert (mode == objects.FOLDER) == (int(written, 8) & 0o170000 == 0o040000)
            rest = rest[len(name) + 21 :]
        assert not rest


@target(b"a\0b\nc\0\0\0:100644 x\0", f"{OID} {OID}\n\0é")
def tree_difference(data):
    """Git writes the frame and a pusher the paths, so the paths must come back whatever they hold."""
    answers = [list(dict.fromkeys(filter(None, part.split(b"\0")))) for part in data.split(b"\0\0")]
    header, added = f"{OID} {OID}\n".encode(), f":000000 100644 {ZERO} {OID} A\0".encode()
    output = b"".join(header + b"".join(added + path + b"\0" for path in paths) for paths in answers)
    parsed = steps._parse(io.BytesIO(output), lambda: None)
    assert [list(map(os.fsencode, changes)) for changes in parsed] == answers
