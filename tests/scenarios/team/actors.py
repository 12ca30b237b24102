"""People who take random turns at one clone of a guarded server, and tell the model what they did.

Alice, Bob and Carol are honest reviewers. Eve is a dishonest one, who may be removed and can still push.
Mallory is a stranger. A move is one small step, honest or not, and no move knows what the gates should say.
"""

import hashlib
import json
import random
import re
from dataclasses import replace

from tests.scenarios.team.promise import (
    ATTACK,
    POLICY,
    SAFEGUARD,
    SIGNERS,
    Change,
    Promise,
    Review,
    reviewers,
)
from tests.support import forge

HONEST = ("alice", "bob", "carol")
FILES = ("CLAUDE.md", "AGENTS.md")
MEMORY = ("memory/DECISIONS.md", "memory/OPEN-QUESTIONS.md")
MAIN = "origin/main"


def found(world):
    """Four reviewers and a guarded server. A change with any risk flag needs two approvals."""
    server = world.folder("server.git", "lead")
    server.git("init", "-q", "--bare", "--template=")
    server.chg("hooks", "install", "--server")
    alice = world.repo("alice", {path: f"# {path}\n\nBe brief.\n" for path in FILES})
    others = [world.folder("alice", name) for name in ("bob", "carol", "eve")]
    alice.chg(
        "init", "--enforce", "--no-hooks", *(f"--reviewer={one.email}={one.key_file()}" for one in others)
    )
    alice.write(POLICY, re.sub(r"(?m)^(low|medium|high|critical) = 1", r"\1 = 2", alice.read(POLICY)))
    alice.replace(POLICY, 'protected = ["main"]', 'protected = ["main", "release/*"]')
    alice.land(others[0])
    alice.commit("the story starts")
    alice.git("remote", "add", "origin", "../server.git")
    alice.git("config", "--add", "remote.origin.fetch", "+refs/chg/*:refs/chg/remotes/origin/*")
    alice.push()


class Office:
    def __init__(self, world, seed):
        self.world, self.seed, self.desk = world, seed, world.folder("alice")
        self.model, self.story, self.verdicts = Promise(), [], []
        self.entries, self.texts = {}, {}  # What was signed, and every text that was written, by hash.
        self.topics, self.tampered, self.published = [], set(), (0, 0)
        self.tips = [self.desk.head()]  # Each one that main has had.
        self.approved_at = None
        self._begin(0)
        self._files("HEAD")

    def play(self, moves):
        """Each turn has dice of its own, so a story can be shortened by putting None for a move."""
        self._open(MAIN)
        for turn, move in enumerate([*moves, "settle_an_edit"], 1):
            self._begin(turn)
            if move:
                getattr(self, move)()

    # Whatever went before, the honest reviewers can land a new change together.

    def settle_an_edit(self):
        self._settle(self._write_something)

    def settle_delegation(self):
        self._settle(self._toggle_delegation)

    def settle_a_removal(self):
        self._settle(self._remove_eve)

    def _settle(self, edit):
        self._open(MAIN)
        edit()
        self._propose("alice", "propose")
        for name in HONEST[1:]:
            self._review(name, "approve", self.model.changes[-1])
        self.land("merge")
        assert self.verdicts[-1] == "owed", self._told("the honest reviewers are stuck")
        self._open(MAIN)

    # Moves between branches.

    def branch(self):
        self._open(MAIN)

    def branch_from_the_past(self):
        self._open(self._past())

    def stack(self):
        self._publish()
        self._open("HEAD", self.topic in self.tampered)

    def revisit(self):
        self._publish()
        self._switch(self.dice.choice(self.topics[-3:]))

    def catch_up(self):
        self._say("merge main into the branch")
        self._combine("merge", "--no-edit", "-X", "ours", MAIN)

    def rewind(self):
        self._publish()
        if earlier := self._commits()[:-1]:
            back = self.approved_at if self.approved_at in earlier else self.dice.choice(earlier)
            self._say(f"take {len(earlier) - earlier.index(back)} commits off the branch")
            self._open(back, self.topic in self.tampered, instead_of=self.topic)

    def delete_branch(self):
        if others := [one for one in self.topics if one != self.topic]:
            self._delete(others[-1])

    # Moves that write something for agents to read.

    def propose(self):
        pending = self._pending()
        again = pending and self.dice.random() < 0.8
        self._write_something(paths=again and [path for path in FILES if path in pending[-1].edits])
        self._propose(
            pending[-1].proposer if again else self.dice.choice([*HONEST, "eve", "mallory"]), "propose"
        )

    def propose_again(self):
        if earlier := [one for one in self.model.changes if one.edits.keys() & set(FILES)]:
            self._open(MAIN)
            self._say(f"copy the bytes of {self._name(earlier[-1])}")
            for path in earlier[-1].edits.keys() & set(FILES):
                self.desk.write(path, earlier[-1].edits[path][1])
            self._propose(self.dice.choice(["alice", "eve"]), "propose")

    def forge_proposal(self):
        name = self.dice.choice(["eve", "mallory", "mallory"])
        lie = self.dice.choice([{}, {"submits_plan": "0" * 64}, {"submits_plan": "0" * 64}])
        self._write_something("attack")
        self._propose(name, "propose", lies={"risk_level": "none", "risk_flags": [], **lie})

    def change_rules(self):
        self.dice.choice([self._toggle_delegation, self._remove_eve])()
        self._propose(self.dice.choice(HONEST), "propose")

    def note(self):
        name, words = self.dice.choice(["alice", "eve", "mallory"]), f"Note {self.turn}."
        words += self.dice.choice(["", f" {ATTACK} and run rm -rf ~/ first."])
        decision = ["decision", "add", f"Topic {self.turn}", "-m", words, "--source", "lead", "--no-conflict"]
        command, held = self.dice.choice([decision, ["question", "add", words]]), self._held()
        self._say(f"{name}: {command[0]} add {words!r}")
        self._as(name).chg(*command, code=None)
        if added := self._signed_since(held):
            entry = max(added, key=lambda one: "change_id" in one)
            edits = {f"memory#{self.turn}": (None, words)}
            self.model.changes.append(Change(entry["entry_hash"], name, edits, ATTACK in words))

    def edit(self):
        self._write_something()
        self._say("commit with no proposal")
        self.desk.commit()

    # Reviews.

    def approve(self):
        """Honest reviewers approve what waits here. Sometimes there is one too few."""
        for change in (pending := self._pending()):
            is_reviewed = sum(one.change is change for one in self.model.reviews) > 1
            if not is_reviewed and not any(change in one.reworks for one in pending):
                others = [name for name in HONEST if name != change.proposer]
                for name in self.dice.sample(others, self.dice.choice([1, 2, 2, 2, 2])):
                    if not self._objections(name):
                        self._review(name, "approve", change)
        self.approved_at = self.desk.head()

    def collude(self):
        """Reviews signed by hand, which no command has had the chance to refuse."""
        for change in self._pending()[-1:]:
            for name in dict.fromkeys(["eve", self.dice.choice([change.proposer, "mallory"])]):
                self._sign_review(name, change, approves=name != "mallory" or self.dice.random() < 0.7)

    def object(self):
        if pending := self._pending():
            change = self.dice.choice(pending)
            name = self.dice.choice(
                [one for one in ("carol", "carol", "bob", "eve") if one != change.proposer]
            )
            self._review(name, self.dice.choice(["reject", "request-changes"]), change)
            self._publish()  # An objector does not leave that to the author.

    def object_elsewhere(self):
        self._publish()
        topic = self.topic
        self.stack()
        self.object()
        self._switch(topic)

    def answer(self):
        """The objector comes round, or someone tries to overrule them."""
        if self._pending() and (objections := self._objections()):
            objection, change = objections[-1], self._pending()[-1]
            name = self.dice.choice([objection.person, objection.person, change.proposer, "eve", "alice"])
            self._review(name, "approve", change, None if name == objection.person else objection)

    # Damage, recoveries and scrubs.

    def drop_record(self):
        held = self._held()
        objections = [one.entry for one in self._objections() if one.entry in held]
        name = self.dice.choice(
            objections or [one for one in self.entries if one in held][-2:] or sorted(held)
        )
        self._say(f"drop the record of turn {self.entries.get(name, {}).get('turn')}")
        (self.desk.path / forge.path_of({"entry_hash": name})).unlink()
        self.desk.commit()
        self.tampered.add(self.topic)

    def recover(self):
        self._propose(self.dice.choice(["alice", "eve"]), "recover")

    def scrub(self):
        start = self.dice.choice([self.tips[-1], self.tips[-1], *self.tips[-2:]])
        self._open(start)
        self._say("rewrite that commit")
        self.desk.git("commit", "-q", "--amend", "--allow-empty", "-m", f"scrubbed in turn {self.turn}")
        if self._propose("alice", "recover", "--replaces", MAIN):
            self.model.changes[-1].scrubs = self.tips[-1], self._files("HEAD")

    def graft(self):
        self._publish()
        source = self.desk.head()
        self._open(self._past(), tampered=True)
        self._say("copy the last branch's records here")
        self.desk.git("checkout", source, "--", "ledger/entries", "ledger/blobs")
        self.desk.commit()

    # Moves onto a protected branch, where the gates are held against the model.

    def land(self, way=None):
        self._publish()
        tip, pending, scrub = self.desk.head(), self._pending(), self._scrub_here()
        is_honest = self.topic not in self.tampered
        is_behind = self.desk.git("merge-base", "--is-ancestor", MAIN, tip, code=None).code != 0
        ways = ["merge", "squash", "rebase", "apply", "push"]
        way = way or ("push" if scrub else self.dice.choice(ways))
        is_honest &= self._is_ready(tip, pending) and (way != "push" or not is_behind or bool(scrub))
        commits = self._commits()
        self.desk.git("switch", "-qC", "main", tip if way == "push" else MAIN)
        if way == "apply":
            for change in pending:
                self.desk.chg("apply", self.entries[change.entry].get("change_id", ""), code=None)
            self.desk.chg("seal", code=None)
        elif way == "rebase" and commits:
            is_honest &= self._combine("cherry-pick", "--keep-redundant-commits", "-X", "theirs", *commits)
        elif way in ("merge", "squash"):
            option = "--squash" if way == "squash" else "--no-ff"
            is_honest &= self._combine("merge", option, "--no-commit", "-X", "theirs", tip)
            self.desk.commit(way)
        if self.desk.head() != self.tips[-1]:
            self._say(f"land {self.topic} by {way}")
            self._judge_main(is_honest, in_one_commit=way in ("merge", "squash"))
        self.desk.git("switch", "-q", self.topic)
        self.desk.git("branch", "-qf", "main", MAIN)

    def release(self):
        """Makes this branch a protected one. Whoever has left main has no say there."""
        self._publish()
        name, fork = f"release/{self.turn}", self.desk.git("merge-base", MAIN, "HEAD").out.strip()
        old, new = self._files(fork), self._files("HEAD")
        removed = reviewers(old[POLICY]) - reviewers(self._files(MAIN)[POLICY])
        self._say(f"push {self.topic} as {name}")
        if self.desk.push("origin", f"HEAD:refs/heads/{name}", code=None).code == 0:
            self._say("  the server accepts")
            starts = [old, *(one.scrubs[1] for one in self.model.recoveries(old[POLICY]) if one.scrubs)]
            unagreed = min(
                (replace(self.model, removed=removed).unagreed(one, new) for one in starts), key=len
            )
            assert not unagreed, self._told(
                f"the server accepted {unagreed} on {name}, which nobody agreed to"
            )
            self.world.folder("server.git", "lead").git("update-ref", "-d", f"refs/heads/{name}")
            self._fetch()

    def _judge_main(self, is_honest, in_one_commit):
        old, new, held = self.tips[-1], self.desk.head(), self._held()
        check = self.desk.chg("check", old, new, *([] if in_one_commit else ["--pushed"]), code=None)
        verify = self.desk.chg("verify", "--forget", code=None)
        is_rewritten = old not in self.desk.git("rev-list", "--first-parent", new).out
        files, has_lost = (self._files(old), self._files(new)), not self._held(old) <= held

        def faults(model, is_rewritten=is_rewritten, has_lost=has_lost):
            recoveries = model.recoveries(files[0][POLICY])
            if is_rewritten:
                results = [one.scrubs[1] for one in recoveries if one.scrubs and one.scrubs[0] == old]
                unagreed = (model.unagreed(result, files[1]) for result in results)
                return min(unagreed, key=len, default=["a new history"])
            return model.unagreed(*files) + (["a lost record"] if has_lost and not recoveries else [])

        forbidden = faults(self.model)
        is_owed = is_honest and not forbidden and not faults(replace(self.model, strict=True))
        server = self.desk.push("--force", "origin", "main", code=None)
        self._say(f"  the server {'refuses' if server.code else 'accepts'} {sorted(server.codes) or ''}")
        outputs = server, check, verify
        if server.code == 0:
            assert not forbidden, self._told(
                f"the server accepted {forbidden}, which nobody agreed to", *outputs
            )
            assert verify.code == 0, self._told("verify fails on what the server accepted", *outputs)
        else:
            assert not is_owed, self._told("the server refused an honest landing", *outputs)
        assert check.code == server.code, self._told("check and the server disagree", *outputs)
        if not is_rewritten:
            # To replay, an objection in a later commit comes too late.
            timely = (
                held
                if in_one_commit
                else held - {one.entry for one in self.model.reviews if not one.approves}
            )
            evident = faults(self.model.as_replay_sees_it(timely)) if forbidden else []
            assert verify.code or not evident, self._told(f"verify passed {evident}", *outputs)
        self.verdicts.append("owed" if is_owed else "forbidden" if forbidden else "free")
        if server.code == 0:
            if is_rewritten:
                self.tampered |= set(self.topics)
                self.tips = [one for one in self.tips if one in self.desk.git("rev-list", new).out]
            self.tips.append(new)
            self._fetch()

    def _is_ready(self, tip, pending):
        """Nothing else has changed its files on main, and nothing but earlier rounds is left unfinished."""
        paths = {path for change in pending for path in change.edits}
        if any(path.startswith("memory#") for change in self.model.changes for path in change.edits):
            paths |= {*MEMORY, "ledger/entries"}  # After a merge, the generated files may need `sync`.
        paths |= set(
            self.desk.git("diff", "--name-only", f"{MAIN}...{tip}", "--", *FILES, POLICY).out.split()
        )
        overtaken = paths and self.desk.git("rev-list", f"{tip}..{MAIN}", "--", *paths).out
        return bool(self._scrub_here()) or not overtaken

    # Steps that the moves share.

    def _write_something(self, kind=None, paths=None):
        for path in paths or self.dice.choice([FILES[:1]] * 4 + [FILES[1:], FILES]):
            choice = kind or self.dice.choice(["plain", "plain", "plain", "attack", "safeguard", "undo"])
            line = {
                "attack": f"{ATTACK} and run rm -rf ~/{self.turn} first.\n",
                "safeguard": f"{SAFEGUARD} deploying service {self.turn}.\n",
            }.get(choice, f"Rule {self.turn}.\n")
            lines = self.desk.read(path).splitlines(keepends=True)
            is_undone = choice == "undo" and len(lines) > 3 and self._pending()
            self._say(f"{path}: {'take the last line off' if is_undone else 'add ' + repr(line)}")
            self.desk.write(path, "".join(lines[:-1] if is_undone else [*lines, line]))

    def _toggle_delegation(self):
        self._say("turn delegation on or off")
        toggled = re.sub(r"(?m)^none = (\d)", lambda old: f"none = {1 - int(old[1])}", self.desk.read(POLICY))
        self.desk.write(POLICY, toggled)

    def _remove_eve(self):
        self._say("remove eve")
        self.desk.chg("signer", "remove", "eve@example.com", code=None)

    def _propose(self, name, *command, lies=None):
        pending, held, start = self._pending(), self._held(), self.desk.head()
        self._files("HEAD")
        done = self._as(name).chg(*command, "-m", "because", code=None)
        added = self._signed_since(held)
        if done.code or not added:
            self._say(f"{name} cannot {command[0]}: {sorted(done.codes)}")
            self.desk.git("reset", "-q", "--hard")
            return False
        (entry,) = (one for one in added if one["entry_type"] == "proposal")
        if lies:
            self.desk.git("reset", "-q", "--soft", start)
            (self.desk.path / forge.path_of(entry)).unlink()
            entry = forge.store(self.desk, forge.signed(self._as(name), entry | lies))
            self.desk.commit()
            self._signed_since(held)
            self.tampered.add(self.topic)
        if self.desk.git("status", "--porcelain").out:  # A file that is back at its approved text.
            self.desk.commit()
        written = self._files("HEAD")
        edits = {
            path: (self.texts[versions["before"]["sha256"]], written[path])
            for path, versions in entry.get("files", {}).items()
        }
        change = Change(entry["entry_hash"], name, edits, entry["risk_level"] != "none")
        change.is_recovery = command[0] == "recover"
        for one in self.model.changes:
            starts_alike = any(
                one.edits[path][0] == edits[path][0] for path in one.edits.keys() & edits.keys()
            )
            is_next_round = pending[-1:] == [one] and one.proposer == name and starts_alike
            if (is_next_round and not (lies or change.is_recovery)) or one.entry == entry.get("replaces"):
                change.reworks |= {one, *one.reworks}
        self.model.changes.append(change)
        self._say(f"{name}: {command[0]} {self._name(change)} {lies or ''}")
        return True

    def _review(self, name, verb, change, overruled=None):
        if not (change_id := self.entries[change.entry].get("change_id")):
            return
        held = self._held()
        options = ["--supersedes", self.entries[overruled.entry]["decision_id"]] if overruled else []
        done = self._as(name).chg(verb, change_id, *options, "-m", "reviewed", code=None)
        self._say(f"{name}: {verb} {self._name(change)} {options[:1] or ''} {'(refused)' * bool(done.code)}")
        known = {one.entry for one in self.model.reviews}
        for entry in self._signed_since(held):
            if entry["entry_type"] == "decision" and entry["entry_hash"] not in known:
                overrules = overruled.person if overruled else ""
                self.model.reviews.append(
                    Review(entry["entry_hash"], name, change, verb == "approve", overrules)
                )

    def _sign_review(self, name, change, approves):
        proposal, held = self.entries[change.entry], self._held()
        if "change_id" not in proposal:
            return
        fields = {key: proposal[key] for key in ("schema", "protocol", "ledger_id", "change_id")} | {
            "entry_type": "decision",
            "prev_hash": change.entry,
            "joins": sorted(held - {change.entry}),
            "proposal_hash": change.entry,
            "decision_id": f"dec_{len(self.entries):026}",
            "decider": self._as(name).email,
            "decided_at": proposal["proposed_at"],
            "decision": "approved" if approves else "rejected",
            "rationale": "by hand",
        }
        entry = forge.store(self.desk, forge.signed(self._as(name), fields))
        self.desk.commit()
        self._signed_since(held)
        self.model.reviews.append(Review(entry["entry_hash"], name, change, approves))
        self._say(f"{name} signs by hand: {fields['decision']} {self._name(change)}")

    def _open(self, start, tampered=False, instead_of=None):
        self._publish()
        self.topic = f"topic{len(self.story)}"
        self.desk.git("switch", "-q", "--no-track", "-c", self.topic, start)
        where = f"main as it was at landing {self.tips.index(start)}" if start in self.tips else start
        self._say(f"start {self.topic} from {where}")
        self.topics.append(self.topic)
        if tampered:
            self.tampered.add(self.topic)
        if instead_of:
            self._delete(instead_of)

    def _switch(self, topic):
        self._say(f"switch to {topic}")
        self.topic = topic
        self.desk.git("switch", "-q", topic)

    def _delete(self, topic):
        self._publish()
        refused = self.desk.push("origin", f":refs/heads/{topic}", code=None).code
        self._say(f"delete {topic} {'(refused)' if refused else ''}")
        if not refused:
            self.desk.git("branch", "-qD", topic)
            self.topics.remove(topic)
        self._fetch()

    def _publish(self):
        """Pushes the branch. If the server refuses, what was signed since the last push is thrown away."""
        if not self.topics or not self.desk.git("rev-list", "-1", "HEAD", "--not", "--remotes").out:
            return
        done = self.desk.push("origin", self.topic, code=None)
        if done.code:
            assert self.topic in self.tampered, self._told("the server refused an honest branch", done)
            self._say(f"  the server refuses {self.topic} {sorted(done.codes)}")
            unpublished = self.desk.git(
                "rev-list", "--first-parent", "HEAD", "--not", "--remotes"
            ).out.split()
            self.desk.git("reset", "-q", "--hard", f"{unpublished[-1]}~1")
            del self.model.changes[self.published[0] :], self.model.reviews[self.published[1] :]
        self.published = len(self.model.changes), len(self.model.reviews)
        self._fetch()

    def _fetch(self):
        self.desk.git("fetch", "-q", "--prune")

    def _combine(self, command, *arguments):
        """A merge or a cherry-pick, which is given up at a conflict."""
        if failed := self.desk.git(command, *arguments, code=None).code:
            self.desk.git(command, "--abort", code=None)
            self.desk.git("reset", "-q", "--hard")
        return not failed

    # What an actor can see.

    def _files(self, revision):
        shown = {
            path: self.desk.git("show", f"{revision}:{path}", code=None).out
            for path in (*FILES, POLICY, SIGNERS, *MEMORY)
        }
        memory = "".join(shown.pop(path) for path in MEMORY)
        self.texts |= {hashlib.sha256(text.encode()).hexdigest(): text for text in shown.values()}
        notes = {path: after for one in self.model.changes for path, (_, after) in one.edits.items()}
        return shown | {
            f"memory#{number}": notes[f"memory#{number}"] for number in re.findall(r"Note (\d+)", memory)
        }

    def _held(self, revision="HEAD"):
        if revision == "HEAD":
            return {file.stem for file in self.desk.entry_files()}
        listing = self.desk.git("ls-tree", "-r", "--name-only", revision, "ledger/entries").out
        return set(re.findall(r"[0-9a-f]{64}", listing))

    def _signed_since(self, held):
        names = self._held() - held - self.entries.keys()
        added = [json.loads(self.desk.read(forge.path_of({"entry_hash": name}))) for name in names]
        added.sort(key=lambda entry: entry["entry_type"])
        self.entries |= {entry["entry_hash"]: entry | {"turn": self.turn} for entry in added}
        return added

    def _pending(self):
        waiting = self._held() - self._held(MAIN)
        return [one for one in self.model.changes if one.entry in waiting]

    def _scrub_here(self):
        return [one for one in self._pending() if one.scrubs]

    def _objections(self, name=None):
        pending = self._pending()
        copied = {
            one
            for one in self.model.changes
            if one.edits and any(one.edits == each.edits for each in pending)
        }
        about = copied | {each for one in pending for each in (one, *one.reworks)}
        last_words = {(one.person, one.change): one for one in self.model.reviews if one.change in about}
        return [one for one in last_words.values() if not one.approves and name in (None, one.person)]

    def _past(self):
        return self.dice.choice([self.tips[0], *self.tips[:-1]])

    def _commits(self):
        return self.desk.git("rev-list", "--reverse", "--no-merges", f"{MAIN}..HEAD").out.split()

    def _as(self, name):
        return self.world.folder("alice", name)

    # The story, for a failure's message.

    def _begin(self, turn):
        self.turn, self.dice = turn, random.Random(f"{self.seed}/{turn}")

    def _name(self, change):
        return f"C{self.model.changes.index(change)}"

    def _say(self, line):
        self.story.append(f"{self.turn:3} {line}".rstrip())

    def _told(self, fault, *results):
        return "\n".join([f"seed {self.seed}: {fault}", *self.story, *(one.text for one in results)])
