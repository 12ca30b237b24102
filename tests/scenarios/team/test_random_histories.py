"""Seeded random team histories, held against a model that knows only who approved which bytes."""

import random

import pytest

from tests.support.world import codes

FILES = ("CLAUDE.md", "AGENTS.md", ".claude/rules/style.md")


class Office:
    """Main is in Alice's clone. The server's own entry point judges each new tip before it is accepted."""

    def __init__(self, team, seed):
        self.random, self.team, self.here = random.Random(seed), team, team.alice
        self.people = [team.alice, team.bob.at(team.alice.path)]
        self.approved_texts = {(path, self._text(path)) for path in FILES}
        self.branches, self.refusals, self.landings, self.number = {}, 0, 0, 0
        team.server.chg("hooks", "uninstall")

    def _text(self, path):
        return self.here.read(path) if (self.here.path / path).exists() else None

    def _edit(self):
        self.number += 1
        for path in self.random.sample(FILES, self.random.choice([1, 1, 2])):
            self.here.write(path, f"{self._text(path) or ''}Rule {self.number}.\n")

    def _approve(self, reviewer, change):
        reviewer.approve(change)
        self.approved_texts |= {
            (path, self._text(path)) for path in self.here.show(change)["proposal"]["files"]
        }

    def _pair(self):
        return self.random.sample(self.people, 2)

    def open_branch(self):
        proposer, reviewer = self._pair()
        name = f"topic{self.number}"
        self.here.git("switch", "-qc", name)
        for round_number in range(self.random.choice([1, 2]), 0, -1):
            self._edit()
            change = proposer.propose()
            self._approve(reviewer, change)
            if round_number > 1 and self.random.random() < 0.7:
                reviewer.chg("request-changes", change, "-m", "more")
        self.branches[name] = proposer, reviewer
        self.here.git("switch", "-q", "main")

    def land_branch(self):
        if not self.branches:
            self.open_branch()
        name = self.random.choice(sorted(self.branches))
        proposer, reviewer = self.branches.pop(name)
        self.here.git("switch", "-q", name)
        overtaken = self.here.chg("check", "main", "HEAD", code=None).code != 0
        if overtaken:
            self.here.git("merge", "-q", "--no-edit", "-X", "ours", "main")
            self._approve(reviewer, proposer.propose())
        self.here.git("switch", "-q", "main")
        way = self.random.choice(["merge", "squash"] if overtaken else ["merge", "squash", "rebase"])
        if way == "rebase":
            self.here.git("cherry-pick", f"main..{name}")
        else:
            self.here.git("merge", "-q", "--no-edit", "--squash" if way == "squash" else "--no-ff", name)
            self.here.commit(way)
        self.submit(honest=True)

    def change_on_main(self):
        proposer, reviewer = self._pair()
        self._edit()
        change = proposer.propose()
        self._approve(reviewer, change)
        proposer.chg("apply", change)
        if self.random.random() < 0.3:
            self.here.chg("seal")
        self.submit(honest=True)

    def cheat(self):
        proposer, reviewer = self._pair()
        trick = self.random.choice(["plain", "self", "stranger", "byte", "rejected", "drop"])
        self._edit()
        change = None if trick in ("plain", "drop") else proposer.propose()
        if trick == "self":
            proposer.approve(change)
        elif trick == "stranger":
            self.team.world.folder("alice", "mallory").approve(change)
        elif trick in ("byte", "rejected"):
            reviewer.approve(change)
            self._edit() if trick == "byte" else reviewer.chg("reject", change, "-m", "no")
        elif trick == "drop":
            self.random.choice(self.here.entry_files()).unlink()
        self.here.commit(trick)
        self.submit(honest=False)

    def submit(self, honest):
        here, old, new = self.here, self.here.head("origin/main"), self.here.head()
        here.push("-qf", "origin", "HEAD:refs/incoming/tip")
        verdicts = {
            "server": self.team.server.chg(
                "hook", "pre-receive", stdin=f"{old} {new} refs/heads/main\n", code=None
            ),
            "check": here.chg("check", old, new, code=None),
            "verify": here.chg("verify", code=None),
        }
        assert {name: one.code for name, one in verdicts.items()} == dict.fromkeys(
            verdicts, 0 if honest else 1
        ), [one.text for one in verdicts.values()]
        if honest:
            assert {(path, self._text(path)) for path in FILES} <= self.approved_texts
            here.push("-q", "origin", "main")
            self.landings += 1
        else:
            here.git("reset", "-q", "--hard", old)
            self.refusals += 1


@pytest.mark.parametrize("seed", range(4))
def test_the_server_check_and_verify_agree_with_the_model(team, seed):
    office = Office(team, seed)
    moves = (
        [office.open_branch] * 3 + [office.land_branch] * 3 + [office.change_on_main] * 2 + [office.cheat] * 3
    )
    office.random.shuffle(moves)
    for move in moves:
        move()
    assert (office.landings, office.refusals) == (5, 3)
    assert codes(team.world.clone("auditor").verify()["warnings"]) <= {"past-drift"}
