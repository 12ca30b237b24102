"""From a clone to its forge."""

from gitledger.forges.connect import Address, Connection, address_of, connect, kind_of
from gitledger.git.repo import Repo
from gitledger.pulls.origin import REMOTE


def origin_address(repo: Repo) -> Address:
    return address_of(repo.config.get(f"remote.{REMOTE}.url", ""))


def connect_origin(repo: Repo, kind: str | None) -> Connection:
    address = origin_address(repo)
    return connect(address, kind_of(address, kind))


def status_name(branch: str, default_branch: str) -> str:
    """A status belongs to a commit, so a pass for one base must not look like a pass for another."""
    return "git-chg" if branch == default_branch else f"git-chg/{branch}"
