"""Adopts a real repository some commits back, and replays the rest as a team's pull requests.

    python -m tests.bench.adoption CLONE [--commits 60] [--overlap 10] [--way merge] [--keep FOLDER]

Each first-parent commit is one pull request, through a server with the hook in `enforce` mode. If it edits a
governed file that one of the last few pull requests edited, it is branched from before that one wherever git
can apply it there. So the two overlap, as they would have if both had been open at once. A last pull request
governs the agent files that have turned up in new places, as `doctor` advises. CLONE is only read.
"""

import argparse
import json
import statistics
import sysconfig
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from tests.support.world import World

WAYS = {"merge": "--no-ff", "fast-forward": "--ff-only", "squash": "--squash"}
OURS = (":!ledger", ":!keys", ":!.chg")


class Replay:
    def __init__(self, source, folder, way, overlap):
        world, self.way, self.overlap = World(folder, Path(sysconfig.get_path("scripts"))), way, overlap
        self.author, self.reviewer = world.folder("author"), world.folder("reviewer")
        self.server, self.source = world.folder("server.git", "lead"), source
        self.counts, self.levels, self.extra = Counter(), Counter(), Counter()
        self.seconds, self.lines = defaultdict(list), defaultdict(list)
        self.landed = []  # For each pull request: where main was before it, and its governed paths.

    def adopt(self, commit):
        author, reviewer = self.author, self.reviewer
        self.server.git("clone", "-q", "--bare", "--shared", self.source, ".")
        refs = self.server.git("for-each-ref", "--format=delete %(refname)").out
        self.server.git("update-ref", "--stdin", stdin=refs)
        self.server.git("update-ref", "refs/heads/main", commit)
        self.server.git("symbolic-ref", "HEAD", "refs/heads/main")
        for clone in (author, reviewer):
            clone.git("clone", "-q", "--shared", self.server.path, ".")
        self.server.chg("hooks", "install", "--server")
        options = ("--enforce", "--reviewer", f"{reviewer.email}={reviewer.key_file()}")
        self._timed("init", author.chg, "init", *options)
        author.push()
        reviewer.pull()

    def pull_request(self, commit):
        author, start = self.author, self.author.head()
        paths = set(
            author.git("diff", "--name-only", "--no-renames", "-z", f"{commit}^", commit).out.split("\0")
        )
        earlier = [before for before, governed in self.landed[-self.overlap :] if governed & paths]
        overlaps = bool(self.overlap and earlier) and self._branch(commit, earlier[-1]) and self._merges()
        if not overlaps and not self._branch(commit, start):
            raise RuntimeError(f"{commit} does not apply")
        change = self._propose(commit)
        if change:
            self.levels[change["risk_level"]] += 1
            self.counts["that edit the policy"] += any(
                path.endswith("policy.toml") for path in change["files"]
            )
            self._review(change["change_id"])
        if overlaps:
            self._catch_up(change)
        self._land()
        self.counts.update({"pull requests": 1, "with governed files": bool(change)})
        self.landed.append((start, set(change["files"]) if change else set()))
        if author.git("diff", "--quiet", commit, "HEAD", "--", *OURS, code=None).code:
            raise RuntimeError(f"main does not have the files of {commit}")

    def govern_the_rest(self):
        self.counts["agent files that turned up in new places"] = found = len(self._files("missing"))
        if found:
            self.extra["files --propose"] += 1
            self.author.git("switch", "-qC", "topic")
            self._review(self.author.chg("files", "--propose", "--json").json["change_id"])
            self._land()

    def _branch(self, commit, start):
        self.author.git("switch", "-qC", "topic", start)
        if self.author.git("cherry-pick", "-m1", "--keep-redundant-commits", commit, code=None).code:
            self.author.git("cherry-pick", "--abort", code=None)
            return False
        self.wanted = commit
        return True

    def _merges(self):
        """Cleanly, and to the files that the project really had."""
        merged = self.author.git("merge-tree", "--write-tree", "main", "topic", code=None)
        tree = merged.out.partition("\n")[0]
        return not (
            merged.code or self.author.git("diff", "--quiet", self.wanted, tree, "--", *OURS, code=None).code
        )

    def _propose(self, commit, *options):
        command = ("propose", "-m", f"As {commit}", "--json", *options)
        started, done = time.monotonic(), self.author.chg(*command, code=None)
        if done.codes == {"nothing-to-propose"}:
            return None
        if done.codes == {"secret"}:
            self.extra["propose --allow-secret"] += 1
            return self._propose(commit, *options, "--allow-secret")
        self.seconds["propose"].append(time.monotonic() - started)
        return done.expecting(0).json

    def _review(self, change):
        self._timed("push of the branch", self.author.push, "-qu", "origin", "topic")
        self.reviewer.git("fetch", "-qp")
        self._timed("approve", self.reviewer.chg, "approve", change, "-m", "Fine", "--push")
        self.author.pull()

    def _catch_up(self, change):
        author = self.author
        patch = author.git("diff", "--no-renames", "--binary", "main...topic", "--", *OURS).out
        if author.git("merge" if self.way != "fast-forward" else "rebase", "-q", "main", code=None).code:
            raise RuntimeError("two proposals conflict in the policy")
        if not change:
            return
        # By git's own measure, an edit is clear of the others if its patch applies with all of its context.
        governed = [f"--include={path}" for path in change["files"]]
        index = {"GIT_INDEX_FILE": str(author.home / "index")}
        author.git("read-tree", "main", env=index)
        is_clear = not author.git(
            "apply", "--check", "--cached", *governed, stdin=patch, env=index, code=None
        ).code
        self.extra["sync"] += 1
        carried = self._timed("sync", author.chg, "sync", "--json").json["carried"]
        is_carried = bool(carried) and not any(one["lacking"] for one in carried)
        self.counts.update({"clean merges": 1, "of them carried": is_carried})
        self.counts["second reviews of edits that were clear of each other"] += is_clear and not is_carried
        if not is_carried:
            self.extra.update(["propose --refresh", "second approve"])
            again = carried[-1] if carried else self._propose(self.wanted, "--refresh")
            author.push("-qf", "origin", "topic")
            self._review(again["change_id"])

    def _land(self):
        author = self.author
        author.git("switch", "-q", "main")
        author.git("merge", "-q", "--no-edit", WAYS[self.way], "topic")
        if self.way == "squash":
            author.git("commit", "-qm", "Squashed", "--allow-empty")
        was_pushed = not author.git("rev-parse", "-q", "--verify", "origin/topic", code=None).code
        self._timed("push of main", author.push, "-q", "origin", "main", *[":topic"] * was_pushed)
        self.reviewer.pull()

    def _timed(self, name, run, *arguments):
        started, done = time.monotonic(), run(*arguments)
        self.seconds[name].append(time.monotonic() - started)
        if "--json" not in arguments:
            self.lines[name].append(done.text.count("\n"))
        return done

    def result(self):
        started, audit = time.monotonic(), self.reviewer.chg("verify", "--strict", "--json", code=None).json
        self.seconds["verify --strict"].append(time.monotonic() - started)
        return {
            "governed files": len(self._files("governed")),
            "agent files not governed": len(self._files("missing")),
            **self.counts,
            "risk levels": dict(self.levels.most_common()),
            "extra commands": dict(self.extra),
            "verify --strict": audit["ok"]
            or Counter(one["code"] for one in audit["problems"] + audit["warnings"]),
            "lines printed (median, most)": {name: _spread(found) for name, found in self.lines.items()},
            "seconds (median, most)": {name: _spread(found) for name, found in self.seconds.items()},
        }

    def _files(self, group):
        return self.author.chg("files", "--json").json[group]


def _spread(values):
    return f"{round(statistics.median(values), 2):g}, {round(max(values), 2):g}"


def run(source, folder, commits, way="merge", overlap=10):
    replay = Replay(source, folder, way, overlap)
    line = replay.server.git(
        "-C", source, "rev-list", "--first-parent", f"-{commits + 1}", "HEAD"
    ).out.split()
    replay.adopt(line.pop())
    for commit in reversed(line):
        replay.pull_request(commit)
    replay.govern_the_rest()
    return replay.result()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=lambda typed: Path(typed).resolve())
    parser.add_argument("--commits", type=int, default=60)
    parser.add_argument("--overlap", type=int, default=10, help="how many pull requests may be open at once")
    parser.add_argument("--way", choices=WAYS, default="merge")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the repositories")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="git-chg-bench-") as scratch:
        folder = (given.keep or Path(scratch, "team")).resolve()
        folder.mkdir()
        print(json.dumps(run(given.clone, folder, given.commits, given.way, given.overlap), indent=2))


if __name__ == "__main__":
    main()
