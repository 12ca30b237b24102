"""Each parser as a function of bytes, with inputs to start from. A target raises only on a bug."""

import io
import json
import os
from contextlib import suppress
from functools import cache

import orjson
import rfc8785

from gitledger.audit.server import parse_updates
from gitledger.errors import ChgError
from gitledger.formats.config import parse_config
from gitledger.gate.patterns import Patterns
from gitledger.gate.policy import parse_policy
from gitledger.gate.records import index_keys
from gitledger.git import objects, steps
from gitledger.kinds.journal import documents, intake
from gitledger.kinds.memory import parse as decisions
from gitledger.ledger import seal, sshsig
from gitledger.ledger.canonical import NotCanonical
from gitledger.ledger.entry import read_entry, stored_form
from gitledger.ledger.schema import InvalidRecord
from gitledger.ledger.signers import parse_signers, signer_line
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import Edit
from gitledger.text import decode, with_unix_newlines
from tests.gate.simulator import SEALER, Branch, owners, policy, signers
from tests.ledger.samples import resigned, samples
from tests.ledger.test_signatures import HONEST, MESSAGE

TARGETS = {}
OID, ZERO = "ab" * 20, "0" * 40
TEAM_RULE = '[[rules]]\nid = "T-1"\ntitle = "t"\nseverity = "low"\npattern = "x+"\n[regrade]\nT-1 = "high"\n'


def target(*seeds):
    def register(function):
        TARGETS[function.__name__] = (function, [s.encode() if isinstance(s, str) else s for s in seeds])
        return function

    return register


def text_of(data):
    return with_unix_newlines(decode(data) or "")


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


@target(policy(owners(["a/[b-d]*"], ["bob"]) + TEAM_RULE, 2, mode="enforce", plan_required_from="high"))
def policy_file(data):
    with suppress(ChgError):
        parse_policy(text_of(data)).protects("main")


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


@target(
    'j{"permissions": {"allow": ["Bash(*)",]}, /**/ "hooks": {"Stop": [{"hooks": [{"command": "x"}]}]}} //',
    'm{"mcpServers": {"a": {"command": "npx", "args": ["-y", "b"], "env": {"K": "v"}, "url": "http://a"}}}',
    'tapproval_policy = "never"\n[mcp_servers.a]\ncommand = "x"\nd = 2020-01-01\n',
    "ya: &x [1, !!int 2, {b: 1.5}]\nc: *x\n<<: {d: !!binary aGk=}\n---\n? [a]\n: 2020-01-01\n",
)
def config(data):
    """The first byte chooses the file's name. What parses is scanned too."""
    names = {b"m": ".mcp.json", b"t": ".codex/config.toml", b"y": ".aider.conf.yml"}
    path = names.get(data[:1], ".claude/settings.json")
    with suppress(ChgError):
        parse_config(path, text_of(data[1:]))
        scan_edits([Edit(path, None, data[1:])])


@target(
    "# DECISIONS - x\n<!-- c -->\n## D-001 · Title — 2026-01-02 (call)\nSupersedes: D-002 (2026-01-01)\n"
    "→ superseded by D-003 (2 Jan 2026)\nSweep: done (2026-01-03)\n```\ncode\n```\n",
    "| ID | Question | Raised | Status |\n|--|--|\n| Q-001 | Why \\| so? | 2026-01-02 | closed D-001 |\n"
    "| A-001 | quote | assumed: x | low | by Jan 2, 2026 | work |\n",
)
def decision_files(data):
    decisions.has_entries(text_of(data))
    for is_questions in (False, True):
        with suppress(ChgError):
            decisions.parse(text_of(data), "file", is_questions=is_questions)


@target(
    '{"date": "2 Jan 2026", "doc": "d", "item": "BR-1.a", "kind": "comment", "text": "c"}\n',
    "---\na: b\n---\n# T\n- **BR-1:** <!-- c -->\n  - [x] BR-1.a. two\n\n| BR-2 | x |\n|--|--|\n> [BR-3] y\n",
)
def journal_files(data):
    with suppress(ChgError):
        intake.accept(intake.json_lines(text_of(data), "file"))
    with suppress(ChgError):
        documents.parse_document(text_of(data), "file")
