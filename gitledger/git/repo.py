"""One repository: where it is, its configuration and its refs, all as `git` itself reports them."""

import os
import re
import subprocess
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

from gitledger.errors import BadInput, ChgError
from gitledger.system import from_git, run_nothing_from_here

# Grafts, replace refs and the commit graph can each tell another history than the objects do.
_PLAIN_HISTORY = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_GRAFT_FILE": os.devnull + "/none"}
NO_COMMIT_GRAPH = ("-c", "core.commitGraph=false")
_QUIET_READER = {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "0", "GIT_ICASE_PATHSPECS": "0"}
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
)
# Where a server keeps the reviews that it has accepted, and where a clone has those of each remote.
KEPT_REF, FETCHED_KEPT_REFS = "refs/chg/reviews", "refs/chg/remotes"
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Branch(NamedTuple):
    ref: str
    commit: str
    name: str  # Without `refs/heads/` or the remote.
    remote: str  # Empty for a local branch.
    upstream: str
    is_current: bool

    @property
    def label(self) -> str:
        return f"{self.remote}/{self.name}" if self.remote else self.name


class Repo:
    def __init__(self, path: Path | None = None) -> None:
        """The repository at `path`; without one, that which git would use here, hooks' variables and all."""
        run_nothing_from_here()
        self.environment = {**os.environ, **_PLAIN_HISTORY, **_QUIET_READER}
        if path is not None:
            for name in _REPOSITORY_VARIABLES:
                self.environment.pop(name, None)
        self.cwd = self.start = (path or Path()).resolve()
        lines = self._discover()
        self.git_dir, self.common_dir, self.objects_dir = map(Path, lines[:3])
        self.is_shallow = lines[4] == "true"
        self.work_tree = (self.start / lines[6]).resolve() if lines[5] == "true" else None
        self.cwd = self.work_tree or self.git_dir
        self.data_dir = self.common_dir / "chg"
        for name in ("GIT_DIR", "GIT_WORK_TREE"):
            if name in self.environment:
                self.environment[name] = str(self.start / self.environment[name])
        if lines[3] != "sha1":
            raise BadInput(
                "sha256-repository",
                "this repository names its objects with SHA-256, which libgit2 cannot open yet",
                "use a repository made by `git init --object-format=sha1`",
            )

    def _discover(self) -> list[str]:
        if not self.start.is_dir():
            raise BadInput("not-a-repository", f"{self.start} is not a folder", "check the path")
        paths = ("--path-format=absolute", "--git-dir", "--git-common-dir", "--git-path", "objects")
        facts = ("--show-object-format", "--is-shallow-repository", "--is-inside-work-tree", "--show-cdup")
        done = self.attempt("rev-parse", *paths, *facts, env={"LC_ALL": "C"})
        if b"dubious ownership" in done.stderr:
            raise BadInput(
                "unsafe-repository",
                "git does not trust this repository, because another user owns it",
                "run `git status`, and follow its advice on safe.directory",
            )
        if b"not a git repository" in done.stderr:
            raise BadInput(
                "not-a-repository", f"{self.start} is not in a git repository", "cd to one, or `git init`"
            )
        lines = from_git(_output(done)).split("\n")
        if lines[3] in ("sha1", "sha256"):
            return lines
        # A folder's name holds a newline, so each path is asked for alone.
        questions = (paths[1:2], paths[2:3], paths[3:])
        folders = [self.text("rev-parse", paths[0], *question) for question in questions]
        return folders + (self.text("rev-parse", *facts) + "\n").split("\n")

    def attempt(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs git, and leaves its exit code to the caller."""
        environment = {**self.environment, **env} if env else self.environment
        return subprocess.run(
            ["git", *arguments], input=stdin, capture_output=True, cwd=self.cwd, env=environment
        )

    def git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        return _output(self.attempt(*arguments, stdin=stdin, env=env))

    def text(self, *arguments: str) -> str:
        return from_git(self.git(*arguments)).removesuffix("\n")

    def stream(self, *arguments: str, stdin: IO[bytes], stderr: IO[bytes]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["git", *arguments],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=self.cwd,
            env=self.environment,
        )

    @cached_property
    def config(self) -> dict[str, str]:
        return parse_config(self.git("config", "-lz"))

    def enabled(self, key: str) -> bool:
        return self.config.get(key, "").lower() not in ("", "false", "no", "off", "0")

    @property
    def name(self) -> str:
        folder = (
            self.common_dir.parent if self.common_dir.name == ".git" else self.work_tree or self.common_dir
        )
        return folder.name.removesuffix(".git")

    @property
    def remotes(self) -> list[str]:
        return [key[7:-4] for key in self.config if key.startswith("remote.") and key.endswith(".url")]

    def unignored_paths(self, *pathspecs: str) -> list[str]:
        """Those in the index, which may be gone from disk, and the others that git would let you add."""
        return self.text("ls-files", "-zco", "--exclude-standard", "--", *pathspecs).split("\0")[:-1]

    def branches(self) -> list[Branch]:
        """Local branches, then fetched ones."""
        return self.branches_and_kept()[0]

    def branches_and_kept(self) -> tuple[list[Branch], list[str]]:
        """With the commits that hold the reviews which a server has kept."""
        form = "--format=%(refname)%00%(objectname)%00%(upstream)%00%(HEAD)%00%(symref)%00%(objecttype)"
        found, kept = [], []
        listed = self.text("for-each-ref", form, "refs/heads", "refs/remotes", KEPT_REF, FETCHED_KEPT_REFS)
        for line in filter(None, listed.split("\n")):
            ref, commit, upstream, marker, symbolic, kind = line.split("\0")
            if kind == "commit" and ref.startswith((KEPT_REF, FETCHED_KEPT_REFS)):
                kept.append(commit)
            elif kind == "commit" and not symbolic:
                found.append(Branch(ref, commit, *self._name_and_remote(ref), upstream, marker == "*"))
        return found, kept

    def _name_and_remote(self, ref: str) -> tuple[str, str]:
        if ref.startswith("refs/heads/"):
            return ref.removeprefix("refs/heads/"), ""
        label = ref.removeprefix("refs/remotes/")
        known = [remote for remote in self.remotes if label.startswith(f"{remote}/")]
        remote = max(known, key=len, default=label.partition("/")[0])
        return label.removeprefix(f"{remote}/"), remote

    def head_ref(self) -> str | None:
        """The branch that HEAD names, born or not. None when HEAD is detached."""
        return from_git(self.attempt("symbolic-ref", "-q", "HEAD").stdout).strip() or None

    def find_commit(self, revision: str) -> str | None:
        done = self.attempt("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        name = done.stdout.decode().strip()
        return name if done.returncode == 0 and name.isalnum() else None

    def commit(self, revision: str) -> str:
        """As a user names it. Anyone who can push can make a tag that has a branch's name."""
        if found := self.find_commit(revision):
            self.refuse_ambiguous(revision)
            return found
        if revision == "HEAD":
            raise BadInput("no-ledger", "this branch has no commit yet, and so no ledger", "git chg init")
        raise BadInput(
            "unknown-revision", f"'{revision}' is not a commit here", "check the name, or `git fetch`"
        )

    def refuse_ambiguous(self, revision: str) -> None:
        name = re.split(r"[~^:]|@\{", revision)[0]
        if name in ("", "@", "HEAD") or re.fullmatch(r"[0-9a-f]{40}", name):
            return
        refs = [name, *(f"refs/{kind}{name}" for kind in ("", "tags/", "heads/", "remotes/"))]
        elsewhere = [f"refs/remotes/{remote}/{name}" for remote in self.remotes]
        present = self.text("for-each-ref", "--format=%(refname)", "--", *refs, *elsewhere).split("\n")
        meanings = [ref for ref in refs if ref in present]
        if name in meanings:  # A full name always wins.
            return
        if meanings and not meanings[0].startswith(("refs/heads/", "refs/remotes/")):
            meanings += [ref for ref in elsewhere if ref in present]
        if (
            meanings
            and re.fullmatch(r"[0-9a-f]{4,}", name)
            and self.text("rev-parse", f"--disambiguate={name}")
        ):
            meanings.append(f"the object that starts with {name}")
        if meanings and name.startswith("refs/"):
            meanings.append("a ref of that full name, which is not here")
        if meanings[1:]:
            message = f"'{name}' could be {' or '.join(meanings)}"
            raise BadInput("ambiguous-revision", message, "give the full name of the one that you mean")

    def merge_base(self, commit: str, *others: str) -> str | None:
        """The newest commit that `commit` shares with any of the others."""
        if commit in others:
            return commit
        done = self.attempt(*NO_COMMIT_GRAPH, "merge-base", commit, *others)
        return None if done.returncode == 1 else _output(done).decode().strip()

    def operation_in_progress(self) -> str | None:
        in_table = (self.common_dir / "reftable").is_dir()  # There, a marker that is a ref has no file.
        for marker, name in _OPERATIONS.items():
            if (self.git_dir / marker).exists() or (
                in_table and marker.isupper() and self.find_commit(marker)
            ):
                return name
        return None

    def need_work_tree(self) -> Path:
        if self.work_tree is None:
            raise BadInput("no-work-tree", "this command needs a work tree", "run it in a clone")
        return self.work_tree

    def need_whole_history(self) -> None:
        if self.is_shallow:
            raise BadInput(
                "shallow-clone",
                "this clone is shallow, and the ledger cannot be judged without its whole history",
                "git fetch --unshallow",
            )

    def relative(self, path: str | Path) -> str:
        """A path as the user typed it, from the top of the repository. Empty for the top itself."""
        top = self.work_tree or self.start
        typed = Path(os.path.normpath(self.start / path))
        # The last part stays as it is, for it may be a governed symlink.
        for candidate in (typed, typed.parent.resolve() / typed.name, typed.resolve()):
            if candidate.is_relative_to(top):
                return "/".join(candidate.relative_to(top).parts)
        raise BadInput("outside-repository", f"{path} is outside the repository", "name a path inside it")


def new_bare(folder: Path) -> Repo:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", "init", "-q", "--bare", "--template=", "--object-format=sha1", str(folder)]
    _output(subprocess.run(command, env=environment, capture_output=True))
    return Repo(folder)


def parse_config(listing: bytes) -> dict[str, str]:
    settings = (from_git(item).partition("\n") for item in listing.split(b"\0") if item)
    return {key: value if has_value else "true" for key, has_value, value in settings}


def _output(done: subprocess.CompletedProcess[bytes]) -> bytes:
    if done.returncode:
        raise git_failure(done.stderr)
    return done.stdout


def git_failure(stderr: bytes) -> ChgError:
    said = " ".join(from_git(stderr).split())[:600]
    return ChgError("git-failed", f"git says: {said}", "mend that, and run the command again")
