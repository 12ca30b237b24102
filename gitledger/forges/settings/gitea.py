"""On Gitea one rule holds for a branch, and whoever may push to it needs no status."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import quote

from gitledger.forges.api import FORBIDDEN, Api
from gitledger.forges.model import Setting
from gitledger.forges.settings import wording
from gitledger.forges.settings.wording import WITNESS_KEY, every


def gitea_settings(api: Api, repo: str, branch: str, status: str) -> Iterator[Setting]:
    summary = api.get(f"{repo}/branches/{quote(branch)}")
    is_protected, rule = summary["protected"], _rule(api, repo, summary)

    def unless(name: str) -> bool | None:
        return None if rule is None else not rule.get(name)

    fix = f"protect {branch}, and choose 'Disable Force Push'"
    yield wording.history_kept(every(is_protected, unless("enable_force_push")), branch, fix)

    patterns = summary["enable_status_check"] and summary["status_check_contexts"]
    is_named = any(fnmatchcase(status, pattern) for pattern in patterns or ())
    is_closed = None if rule is None else not rule.get("enable_push") or rule["enable_push_whitelist"]
    fix = f"protect {branch}, enable the status check {status}, and let only the witness's account push"
    yield wording.status_required(every(is_named, is_closed), branch, status, fix)

    fix = (
        f"put the witness's account on the list of those who may push to {branch}, "
        "and do not require signed commits"
    )
    yield wording.witness_pushes(None if rule is None else not rule or _lets_push(rule), branch, fix)
    fix = "turn off 'Block merge if pull request is outdated', and allow a way to merge besides fast-forward"
    about = api.get(repo)
    ways = ("allow_merge_commits", "allow_squash_merge", "allow_rebase", "allow_rebase_explicit")
    is_right = every(unless("block_on_outdated_branch"), any(about.get(way) for way in ways))
    yield wording.may_be_behind(is_right, branch, fix)
    yield _key(api, repo, about["owner"]["login"])


def _rule(api: Api, repo: str, summary: Any) -> Any:
    """Empty if the branch has none. None if the token is not an administrator's."""
    if not summary["protected"]:
        return {}
    name = summary["effective_branch_protection_name"]
    rules = api.get(f"{repo}/branch_protections", FORBIDDEN) or ()
    return next((rule for rule in rules if rule["rule_name"] == name), None)


def _lets_push(rule: Any) -> bool:
    is_listed = rule["push_whitelist_usernames"] or rule["push_whitelist_teams"]
    is_open = rule["enable_push"] and (is_listed or not rule["enable_push_whitelist"])
    return bool(is_open) and not rule["require_signed_commits"]


def _key(api: Api, repo: str, owner: str) -> Setting:
    """Gitea cannot limit a secret to one branch, so the key belongs in another repository."""
    organisation = f"orgs/{quote(owner, safe='')}"
    homes = [repo, organisation] if api.get(organisation, FORBIDDEN) else [repo]
    found = [api.pages_if_allowed(f"{home}/actions/secrets", limit=50) for home in homes]
    is_right = every(*(None if one is None else WITNESS_KEY not in {s["name"] for s in one} for one in found))
    right = f"{WITNESS_KEY} is no secret of this repository or its organisation, which any branch could read"
    wrong = f"anybody who can open a pull request can read the secret {WITNESS_KEY}"
    fix = "delete it, replace the key, and run the witness from a private repository of its own"
    return wording.judged("witness-key", is_right, right, wrong, fix)
