"""Fetching and pushing branches of one remote, for decisions made with no checkout."""

import re
from collections.abc import Collection, Mapping

from gitledger.errors import Refused
from gitledger.git.repo import FETCHED_KEPT_REFS, KEPT_REF, Branch, Repo
from gitledger.system import from_git, to_git

# What comes before the last @ is a user or a password, and a query may hold a token.
_URL = re.compile(r"(?:https?|ssh|git|git\+ssh)://(?:[^?#]*@)?([\w.-]+)(?::\d*)?/([^@?#;]+)(?:[?#;][^@]*)?")
_SCP_LIKE = re.compile(r"(?:[^/]*@)?([\w.-]{2,}):(?!//|:)([^@]+)")


def public_address(repo: Repo, preferred: str = "") -> str | None:
    """A remote as `host/owner/name`, with no credentials. None for a local path, or any form not known."""
    remote = next((one for one in (preferred, "origin", *repo.remotes) if one in repo.remotes), None)
    url = repo.config.get(f"remote.{remote}.url", "")
    found = _URL.fullmatch(url) or _SCP_LIKE.fullmatch(url)
    path = found[2].strip("/").removesuffix(".git").rstrip("/") if found else ""
    return f"{found[1]}/{path}" if found and path else None


def fetch_branches(repo: Repo, branches: Collection[Branch]) -> None:
    (remote,) = {branch.remote for branch in branches}
    refspecs = [f"+refs/heads/{branch.name}:{branch.ref}" for branch in branches]
    done = repo.attempt("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, *refspecs)
    if done.returncode:
        raise Refused(
            "fetch-failed", f"cannot fetch {labels(branches)}: {said(done.stderr)}", "git fetch --prune"
        )


def push_commits(repo: Repo, commits: Mapping[Branch, str]) -> bool:
    """All or none. False when a branch moved meanwhile, so that the caller can build on its new tip."""
    (remote,) = {branch.remote for branch in commits}
    refspecs = [f"{commit}:refs/heads/{branch.name}" for branch, commit in commits.items()]
    atomic = ["--atomic"] if len(commits) > 1 else []
    done = repo.attempt("push", "--porcelain", *atomic, "--", remote, *refspecs)
    if done.returncode == 0:
        # In a single-branch clone git leaves these refs behind.
        moves = "".join(f"update {branch.ref} {commit}\n" for branch, commit in commits.items())
        repo.attempt("update-ref", "--stdin", stdin=to_git(moves))
        return True
    if b"[rejected]" in done.stdout or b"cannot lock ref" in done.stderr:
        return False
    raise Refused(
        "push-failed",
        f"cannot push to {labels(commits)}, so nothing was recorded: {said(done.stdout + done.stderr)}",
        "mend that, or run the command without --push to record it on this branch",
    )


def labels(branches: Collection[Branch]) -> str:
    return ", ".join(branch.label for branch in branches)


def said(output: bytes) -> str:
    return " ".join(from_git(output).split())[-1200:]


def fetch_kept_reviews(repo: Repo, remote: str) -> bool:
    """False where the remote did not answer. One that keeps none is no failure."""
    source = KEPT_REF.rpartition("/")[0]
    refspec = f"+{source}/*:{FETCHED_KEPT_REFS}/{remote}/*"
    options = (
        "--quiet",
        "--no-tags",
        "--no-write-fetch-head",
        "--no-auto-maintenance",
        "--recurse-submodules=no",
    )
    return not repo.attempt(
        "fetch", *options, "--", remote, refspec, env={"GIT_TERMINAL_PROMPT": "0"}
    ).returncode
