"""What people do on either forge, to one real repository. `who` is always a login."""

import itertools
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace as Row

from tests.support.standins.server import Server

ZEROS = "0" * 40


class StandIn(Server):
    path = "acme/agents"
    pull_ref = ""

    def __init__(self, host):
        super().__init__(host)
        self.url = f"{self.site}/{self.path}.git"
        host.git("init", "-q", "--bare", "--template=", f"{self.path}.git")
        self.bare = host.at(f"{self.path}.git")
        self.now, self.step = datetime(2026, 3, 2, tzinfo=UTC), timedelta(minutes=5)  # Between two events.
        self.people, self.pulls, self.pushes, self.statuses, self.comments = {}, {}, [], [], []
        self.teams, self.private_forks, self.administrators = {}, set(), set()
        self._ids = itertools.count(2**31 + 1)

    def new_id(self):
        return next(self._ids)

    def tick(self):
        self.now += self.step
        return self.now

    def person(self, login, is_bot=False):
        """The account is made on first use, with the address that `Clone` gives to that name."""
        if login not in self.people:
            number = 100 + len(self.tokens)
            made = Row(id=number, login=login, is_bot=is_bot, email=f"{login}@example.com", is_deleted=False)
            self.people[login] = self.tokens[f"token-{number}"] = made
        return self.people[login]

    def token(self, who):
        return f"token-{self.person(who).id}"

    def url_for(self, who):
        return self.url.replace("://", f"://{who}:{self.token(who)}@")

    def rename(self, old, new):
        self.people[new] = self.people.pop(old)
        self.people[new].login = new

    def push(self, clone, branch, who=None, fork=None, force=False):
        """Pushes the clone's HEAD. `fork` is the login of a fork's owner."""
        ref = _ref(branch, fork)
        before, after = self.tip(ref), clone.head()
        clone.git("push", "-q", "--no-verify", self.bare.path, f"{'+' if force else ''}HEAD:{ref}")
        pusher = self.person(who or clone.name)
        push = Row(who=pusher, branch=branch, fork=fork, before=before, after=after, is_forced=force)
        push.time = self.tick()
        self.pushes.append(push)
        for pull in self.pulls.values():
            if (pull.branch, pull.fork, pull.state) == (branch, fork, "open"):
                self._follow_branch(pull)
                self.on_push(pull, push)
        return after

    def open_pull(self, who, branch, base="main", fork=None, title="Tell the agent more", body=None):
        pull = Row(number=len(self.pulls) + 1, author=self.person(who), title=title, body=body, state="open")
        pull.branch, pull.fork, pull.base, pull.opened = branch, fork, base, self.tick()
        pull.merged, pull.merge_commit, pull.how = None, None, None
        pull.requested, pull.reviews, pull.events, pull.versions = [], [], [], []
        self.pulls[pull.number] = pull
        self._follow_branch(pull)
        return pull.number

    def retarget(self, who, number, base):
        pull, old = self.pulls[number], self.pulls[number].base
        pull.base = base
        self.tick()
        self._follow_branch(pull)
        self.on_retarget(pull, self.person(who), old)

    def close(self, number):
        self.pulls[number].state = "closed"

    def reopen(self, number):
        self.pulls[number].state = "open"
        self.tick()
        self._follow_branch(self.pulls[number])

    def merge(self, number, how="squash"):
        """`how` is squash, merge, rebase or fast-forward. No setting is enforced."""
        pull = self.pulls[number]
        return self.land(pull, self.merged_commit(pull, how), how)

    def merged_commit(self, pull, how, onto=None):
        """It is in the repository, and on no branch."""
        base, message = onto or self.tip(_ref(pull.base)), f"{pull.title} (#{pull.number})"
        self.bare.git(
            "worktree", "add", "-q", "--detach", "../scratch", pull.head if how == "rebase" else base
        )
        scratch = self.bare.at("../scratch")
        if how == "rebase":
            scratch.git("rebase", "-q", "--force-rebase", base)
        else:
            option = {"squash": "--squash", "merge": "--no-ff", "fast-forward": "--ff-only"}[how]
            scratch.git("merge", "-q", option, "-m", message, pull.head)
        commit = scratch.commit(message) if how == "squash" else scratch.head()
        self.bare.git("worktree", "remove", "../scratch")
        return commit

    def land(self, pull, commit, how):
        self.bare.git("merge-base", "--is-ancestor", _ref(pull.base), commit)
        self.bare.git("update-ref", _ref(pull.base), commit)
        pull.state, pull.merged, pull.merge_commit, pull.how = "merged", self.tick(), commit, how
        return commit

    def comment(self, who, number, body):
        made = Row(id=self.new_id(), number=number, who=self.person(who), body=body, time=self.tick())
        self.comments.append(made)
        return made

    def comments_on(self, number):
        return [one for one in self.comments if one.number == number]

    def status(self, commit, name="git-chg"):
        return next(
            (one for one in reversed(self.statuses) if (one.commit, one.name) == (commit, name)), None
        )

    def tip(self, ref):
        return self.bare.git("rev-parse", "-q", "--verify", ref, code=None).out.strip() or ZEROS

    def on_push(self, pull, push):
        raise NotImplementedError

    def on_retarget(self, pull, who, old):
        raise NotImplementedError

    def _follow_branch(self, pull):
        pull.head, pull.base_tip = self.tip(_ref(pull.branch, pull.fork)), self.tip(_ref(pull.base))
        self.bare.git("update-ref", self.pull_ref.format(pull.number), pull.head)
        fork_point = self.bare.git("merge-base", pull.base_tip, pull.head).out.strip()
        pull.versions.append(Row(id=self.new_id(), head=pull.head, fork_point=fork_point, time=self.now))


def _ref(branch, fork=None):
    return f"refs/forks/{fork}/{branch}" if fork else f"refs/heads/{branch}"
