"""A team on Gitea. Alice has the tool and a key. The others have git and the forge's buttons."""

import itertools

from tests.support.world import RULES

BOT = "witness"
SKILL = "---\nname: notes\ndescription: Writes release notes.\n---\n\nRead the log.\n\nGroup by topic.\n"
FILES = {"CLAUDE.md": RULES, "app.py": "print(1)\n", ".claude/skills/notes/SKILL.md": SKILL}


class Project:
    def __init__(self, world, gitea, files=FILES):
        self.world, self.gitea, self._numbers = world, gitea, itertools.count(1)
        self.forge = gitea.new_repository("alice", ["bob", "carol", "dave", BOT])
        self.alice = world.repo("alice", files)
        self.alice.git("remote", "add", "origin", self.forge.url_for("alice"))
        self.alice.push()
        self.alice.env["CHG_FORGE_TOKEN"] = gitea.token("alice")
        self.key = world.root / "witness.key"
        self.job = self.clone("job", url=self.forge.url)
        self.job.env |= {"CHG_FORGE_TOKEN": gitea.token(BOT), "CHG_WITNESS_KEY": str(self.key)}

    def with_witness(self, *reviewers, policy=None):
        """`policy` maps text of the policy to what replaces it."""
        arguments = [part for one in reviewers or ("bob", "carol") for part in ("--reviewer", one)]
        change = self.alice.chg("forge", "init", *arguments, "--key-out", self.key, "--json").json[
            "change_id"
        ]
        for old, new in (policy or {}).items():
            self.alice.replace("ledger/policy.toml", old, new)
        change = self.alice.propose("ledger/policy.toml", ".gitea") if policy else change
        self.alice.approve(change)
        self.alice.chg("apply", change)
        self.alice.push()
        return self

    def protect(self, **more):
        rule = {"rule_name": "main", "enable_status_check": True, "status_check_contexts": ["git-chg"]}
        pushing = {"enable_push": True, "enable_push_whitelist": True, "push_whitelist_usernames": [BOT]}
        self.forge.call("alice", "POST", "branch_protections", **rule | pushing | more)
        return self

    def clone(self, name, url=None):
        folder = f"{name}-{next(self._numbers)}"
        self.world.folder(".", name).git(
            "clone", "-q", "--template=", url or self.forge.url_for(name), folder
        )
        return self.world.folder(folder, name)

    def open(self, who="dave", edit=("Be brief.", "Be brief and kind."), base="main", forge=None, **texts):
        """`edit` is a replacement in CLAUDE.md, or a function that is given the clone."""
        clone = self.clone(who, forge and forge.url_for(who))
        branch = clone.path.name
        clone.git("switch", "-qc", branch, f"origin/{base}")
        edit(clone) if callable(edit) else clone.replace("CLAUDE.md", *edit)
        if clone.git("status", "--porcelain").out:
            clone.commit()
        clone.push()
        number = self.forge.open_pull(who, f"{who}:{branch}" if forge else branch, base, **texts)
        return PullRequest(self, clone, branch, number)

    def tip(self, branch="main"):
        return self.gitea.host.at(self.forge.folder).head(branch)

    def audited(self, *options, code=0):
        """A plain clone with no way to the forge, and what `verify --strict` says there."""
        clone = self.clone("auditor", self.forge.url)
        clone.git("remote", "set-url", "origin", "../nowhere")
        return clone, clone.verify("--strict", *options, code=code)


class PullRequest:
    def __init__(self, project, clone, branch, number):
        self.project, self.forge = project, project.forge
        self.clone, self.branch, self.number = clone, branch, number

    def sync(self, code=0, env=None):
        return self.run("--json", code=code, env=env).json

    def run(self, *options, code=0, env=None):
        return self.project.job.chg(
            "forge", "sync", self.number, "--kind", "gitea", *options, code=code, env=env
        )

    def review(self, who, event="APPROVED", **more):
        return self.forge.review(who, self.number, event, **more)

    def approved(self, who="bob"):
        self.review(who)
        assert self.sync()["outcome"] == "approved"
        return self

    def push(self, *options, clone=None):
        clone = clone or self.clone
        if clone.git("status", "--porcelain").out:
            clone.commit()
        clone.push(*options, "origin", f"HEAD:{self.branch}")
        self.forge.wait_for_head(self.number, clone.head())
        self.forge.wait_for_push_event(self.number, clone.head())

    def merge(self, how="squash", who="alice", **options):
        self.forge.merge(who, self.number, how, **options)

    def edit(self, **fields):
        self.forge.edit_pull(self.number, **fields)

    @property
    def comment(self):
        (only,) = self.forge.comments(self.number)
        return only

    @property
    def status(self):
        return self.forge.statuses(self.clone.head())["git-chg"]["status"]


def why_not(synced):
    return {one["login"]: one["why"] for one in synced["not_counted"]}
