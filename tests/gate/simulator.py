"""A branch in memory: real entries and signatures, and gate/sources.py over dictionaries."""

import hashlib
import json
from functools import cache

from nacl.signing import SigningKey

from gitledger.gate.records import Held
from gitledger.gate.replay import AtStep, Replay
from gitledger.gate.sources import Node, Step
from gitledger.gate.status import judge
from gitledger.ledger import schema, seal, sshsig
from gitledger.ledger.entry import make_entry, read_entry, stored_form, with_hash
from gitledger.ledger.layout import PLAIN
from gitledger.ledger.schema import InvalidRecord
from gitledger.ledger.versions import FILE, sha256, version_of, version_to_json

TIME = "2026-01-02T03:04:05Z"
POLICY, SIGNERS, SEAL_KEY = PLAIN.trust_files
checked_entry = cache(read_entry)


class Key:
    def __init__(self, seed, name=None):
        self.name = name or seed
        self._secret = SigningKey(hashlib.sha256(seed.encode()).digest())
        self.public = bytes(self._secret.verify_key)
        self.base64 = sshsig.verify(self.sign(b""), b"")
        self.line = f"{self.name} ssh-ed25519 {self.base64}\n"
        self.pem = seal.key_to_pem(self.public)

    def sign_plain(self, data):
        return self._secret.sign(data).signature

    def sign(self, message):
        return sshsig.sign_ed25519(self.public, self.sign_plain, message)


ALICE, BOB, CAROL = map(Key, ("alice", "bob", "carol"))  # Reviewers.
DAVE, EVE = Key("dave"), Key("eve")  # Registered and no reviewer; not registered.
DAVE_LAPTOP, SEALER = Key("laptop", "dave"), Key("sealer")
REGISTERED = (ALICE, BOB, CAROL, DAVE, DAVE_LAPTOP)


def policy(tail="", need=None, **keys):
    """`need` is one number for every risk level, or numbers by level."""
    table = {
        "protected": ["main"],
        "govern": ["*.md", ".claude/rules/"],
        "govern_folders_with": ["SKILL.md"],
        "reviewers": ["alice", "bob", "carol"],
    } | keys
    levels = dict.fromkeys(schema.RISK_LEVELS, need) if isinstance(need, int) else need or {}
    lines = [f"{key} = {json.dumps(value)}" for key, value in table.items()]
    lines += ["[approvals]", *(f"{level} = {number}" for level, number in levels.items())]
    return "\n".join([*lines, tail])


def signers(*keys):
    return "".join(key.line for key in keys or REGISTERED)


def owners(paths, reviewers, approvals=1):
    return f"[[owners]]\npaths = {json.dumps(paths)}\nreviewers = {json.dumps(reviewers)}\n{approvals=}\n"


def content(value):
    """A test gives text, or a mode and text."""
    mode, data = value if isinstance(value, tuple) else (FILE, value)
    return mode, data.encode() if isinstance(data, str) else data


def version(value):
    return None if value is None else version_of(*content(value))


class Tree:
    def __init__(self, nodes):
        self.nodes = nodes
        self.node = nodes.get

    def walk(self, folder="", skip=()):
        return (
            pair for pair in self.nodes.items() if pair[0].startswith(folder) and not pair[0].startswith(skip)
        )


class Objects(dict):
    def store(self, value):
        mode, data = content(value)
        self[oid := sha256(data)] = data
        return Node(mode, oid)

    def content(self, node):
        return self[node.oid]

    def version(self, node):
        return f"{node.mode} {node.oid}"

    def record(self, layout, path, node):
        if (named := layout.named_hash(path)) is None:
            raise InvalidRecord("record-path", "is not named by its hash")
        if not path.startswith(layout.blobs):
            return checked_entry(self[node.oid], named)
        if named != node.oid:
            raise InvalidRecord("record-hash", "does not have its hash")
        return None


class Branch:
    """Writing methods put records in `files`, the next commit's tree. `commit` replays one step."""

    def __init__(self, rules=None, files=None, *, layout=PLAIN, adopt=True):
        self.layout, self.objects = layout, Objects()
        self.replay = Replay(self.objects, Held())
        self.steps, self.tips, self.entries, self._edits = [], [], {}, {}
        self.files = dict(zip(layout.trust_files, (rules or policy(), signers(), SEALER.pem), strict=True))
        self.files |= {"a.md": "a0", "b.md": "b0", "app.py": "code"} if files is None else files
        if adopt:
            self.root = self.adopt()
            self.commit()

    def commit(self, edits=None):
        """Returns the changes that landed, in order. An edit of None deletes."""
        self.files = {
            path: value for path, value in (self.files | (edits or {})).items() if value is not None
        }
        old = self.steps[-1].tree.nodes if self.steps else {}
        new = {path: self.objects.store(value) for path, value in self.files.items()}
        changes = {p: (old.get(p), new.get(p)) for p in sorted(old | new) if old.get(p) != new.get(p)}
        self.steps.append(Step(f"c{len(self.steps)}", Tree(new), changes))
        earlier = len(self.events.landings)
        self.replay.advance(self.steps[-1])
        return [self.replay.held.get(landing.change) for landing in self.events.landings[earlier:]]

    def apply(self, *changes):
        return self.commit({path: new for one in changes for path, new in self._edits[one.hash].items()})

    def land(self, edits, **fields):
        change = self.approved(edits, **fields)
        assert self.apply(change) == [change]
        return change

    @property
    def state(self):
        return self.replay.state

    @property
    def records(self):
        return AtStep(self.state, self.replay.held, self.objects, self.steps[-1].tree)

    @property
    def events(self):
        return self.replay.events

    @property
    def drift(self):
        return set(self.state.drift)

    @property
    def problems(self):
        return sorted((problem.code, problem.path) for problem in self.state.custody.problems())

    def verdict(self, change, found_level=None):
        self.commit()
        return judge(change, self.records, self.state.trust, found_level)

    def path(self, record):
        return self.layout.entry_path(record.hash)

    def store(self, entry):
        record = checked_entry(stored_form(entry), entry["entry_hash"])
        self.entries[record.hash] = entry
        self.files[self.path(record)] = stored_form(entry)
        self.tips = [*(tip for tip in self.tips if tip not in record.links), record.hash]
        return record

    def write(self, key, fields, after=None):
        """`after` lists the records to link to, in place of every tip."""
        links = self.tips if after is None else [record.hash for record in after]
        return self.store(make_entry(fields, links, key.sign))

    def authored(self, key, kind, after=None, **fields):
        common = {"schema": kind, "entry_type": kind[8:-2], "author": key.name, "created_at": TIME}
        ours = {} if kind == schema.ADOPTION else {"ledger_id": self.root.hash}
        return self.write(key, common | ours | fields, after)

    def adopt(self, key=ALICE, after=None, instead=None, **fields):
        files = self.files | (instead or {})
        skipped = (*self.layout.record_folders, "app.py")
        baseline = {p: version_to_json(version(v)) for p, v in files.items() if not p.startswith(skipped)}
        texts = {path: files[path] for path in self.layout.trust_files if path in files}
        return self.authored(key, schema.ADOPTION, after, baseline=baseline, trust_files=texts, **fields)

    def propose(self, edits, by=DAVE, on=(), after=None, starts=None, quoting="", **fields):
        """Builds on the last of `on` that has each path, else on what is approved, or on `starts`."""
        files, texts = {}, {}
        for path, new in edits.items():
            old, base = self.state.approved_at(path)
            for earlier in on:
                if path in earlier.files:
                    base, old = earlier.hash, earlier.files[path].after
            base, old = (starts or {}).get(path, (base, old))
            files[path] = {
                "base": base,
                "before": version_to_json(old),
                "after": version_to_json(version(new)),
            }
            new_bytes = b"" if new is None else self.objects[self.objects.store(new).oid]
            texts[path] = (self.objects[old[7:]] if old else b"", new_bytes)
        body = self._proposal(by.name) | {"ledger_id": self.root.hash, "files": files, "after": quoting}
        if len(edits) > 1 or fields.get("in_blobs"):
            body["in_blobs"] = True
            self.files |= {self.layout.blob_path(sha256(d)): d for pair in texts.values() for d in pair if d}
        else:
            for before, after_text in texts.values():
                body |= {"before": before.decode(), "after": after_text.decode()}
        record = self.write(by, body | fields, after)
        self._edits[record.hash] = edits
        return record

    def approved(self, edits, approvers=(ALICE,), **fields):
        change = self.propose(edits, **fields)
        for key in approvers:
            self.decide(key, change)
        return change

    def decide(self, key, change, verdict="approved", after=None, **fields):
        body = self._decision(key.name, change, verdict) | ({"saw_admitted": True} if change.admits else {})
        return self.write(
            key, body | {"ledger_id": self.root.hash, "proposal_hash": change.hash} | fields, after
        )

    def withdraw(self, key, change, **fields):
        about = {"change_id": change.change_id, "proposal_hash": change.hash, "rationale": "no"}
        return self.authored(key, schema.WITHDRAWAL, **about | fields)

    def recovery(self, problems, edits=None, **fields):
        excuses = [dict(zip(("code", "path", "object"), one.identity, strict=True)) for one in problems]
        return self.approved(edits or {}, excuses=excuses, **fields)

    def seal(self, count, key=SEALER, tip=None, **fields):
        (tip_hash,) = [tip.hash] if tip else self.tips
        sealed = seal.make_seal(tip_hash, count, TIME, "alice", key.sign_plain)
        return self.authored(ALICE, schema.SEAL, tip and [tip], seal=sealed, **fields)

    def foreign_chain(self):
        """An unsigned proposal and decision, as another change/1.0 ledger holds them."""
        ours = self.tips
        first = self.store(with_hash(self._proposal("zoe") | {"prev_hash": schema.GENESIS}))
        second = self.store(with_hash(self._decision("yan", first, "approved") | {"prev_hash": first.hash}))
        self.tips = ours
        return first, second

    def vouch_for(self, tip):
        self.tips = [*self.tips, tip.hash]
        sealed = seal.make_seal(tip.hash, 2, TIME, "zoe", EVE.sign_plain)
        return self.authored(ALICE, schema.IMPORT, seal=sealed, seal_key=EVE.pem)

    def _proposal(self, name):
        return self._change_record("proposal", f"chg_{len(self.entries):026}") | {
            "proposer": name,
            "proposed_at": TIME,
            "change_type": "prompt_edit",
            "target": "files",
            "before": "",
            "after": "",
            "diff_summary": {"added_lines": 1, "removed_lines": 0},
            "risk_flags": [],
            "risk_level": "none",
        }

    def _decision(self, name, change, verdict):
        return self._change_record("decision", change.change_id) | {
            "decision_id": f"dec_{len(self.entries):026}",
            "decider": name,
            "decided_at": TIME,
            "decision": verdict,
        }

    @staticmethod
    def _change_record(entry_type, change_id):
        fixed = {"schema": schema.CHANGE_SCHEMA, "protocol": schema.PROTOCOL, "rationale": "why"}
        return fixed | {"entry_type": entry_type, "change_id": change_id}
