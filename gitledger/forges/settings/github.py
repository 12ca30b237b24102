"""On GitHub a branch obeys all of its rulesets and its classic protection at once."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from gitledger.forges.api import FORBIDDEN, Api
from gitledger.forges.model import Setting
from gitledger.forges.settings import wording
from gitledger.forges.settings.wording import WITNESS_KEY, every, some

_ENVIRONMENT = "git-chg"
_SECRETS = (WITNESS_KEY, "CHG_APP_KEY")
_ACTIONS_APP = 15368  # Every workflow's own token is this app's.
_STOP_A_PUSH = {
    *("update", "pull_request", "merge_queue", "required_status_checks"),
    *("required_signatures", "required_deployments", "workflows", "code_scanning"),
}


def github_settings(api: Api, repo: str, branch: str, status: str) -> Iterator[Setting]:
    rules = _Rules(api, repo, branch)
    history = every(
        rules.forbid("non_fast_forward", "allow_force_pushes"), rules.forbid("deletion", "allow_deletions")
    )
    fix = f"add a ruleset for {branch} that blocks force pushes and restricts deletions, with no bypass list"
    yield wording.history_kept(history, branch, fix)

    givers = rules.givers_of(status)
    fix = f"require the status check {status} in a ruleset for {branch}"
    yield wording.status_required(bool(givers), branch, status, fix)
    apps = {app for app in givers if app and app > 0 and app != _ACTIONS_APP}
    if givers:
        right = f"the status {status} is accepted from one app only"
        wrong = f"anybody who can push a branch can set the status {status}"
        fix = "choose the witness's app as the source of that status check"
        yield wording.judged("witness-status", bool(apps), right, wrong, fix)

    fix = (
        f"put the witness's app on the bypass list, as 'Always allow', of each ruleset that stops a push to "
        f"{branch}, and move such rules from classic branch protection to a ruleset"
    )
    yield wording.witness_pushes(rules.let_push(apps), branch, fix)
    fix = "turn off 'Require branches to be up to date before merging'"
    yield wording.may_be_behind(rules.allow_behind(), branch, fix)
    yield _key(api, repo, branch)


class _Rules:
    def __init__(self, api: Api, repo: str, branch: str) -> None:
        name = quote(branch, safe="")
        # Anyone may read the rules. A plan that has no rulesets refuses, and then there are none.
        self._rules = api.pages(f"{repo}/rules/branches/{name}", FORBIDDEN, per_page=100)
        self._bypassers = {
            ruleset: (api.get(f"{repo}/rulesets/{ruleset}", FORBIDDEN) or {}).get("bypass_actors")
            for ruleset in dict.fromkeys(rule["ruleset_id"] for rule in self._rules)
        }
        # Only an administrator sees more of classic protection than this summary.
        self._summary = api.get(f"{repo}/branches/{name}")["protection"]
        is_classic = self._summary.get("enabled")
        self._classic = api.get(f"{repo}/branches/{name}/protection", FORBIDDEN) if is_classic else {}

    def forbid(self, kind: str, classic_permit: str) -> bool | None:
        bypassers = [self._bypassers[rule["ruleset_id"]] for rule in self._rules if rule["type"] == kind]
        by_rules = [None if actors is None else not _always(actors) for actors in bypassers]
        by_classic = (
            None if self._classic is None else bool(self._classic) and not self._is_on(classic_permit)
        )
        return some(by_classic, *by_rules)

    def givers_of(self, status: str) -> list[int | None]:
        """For each rule that requires the status, the app that must give it."""
        checks = [check for one in self._status_rules() for check in one["required_status_checks"]]
        checks += (self._summary.get("required_status_checks") or {}).get("checks", ())
        return [
            one.get("integration_id") or one.get("app_id")
            for one in checks
            if one["context"].lower() == status.lower()
        ]

    def let_push(self, apps: set[int]) -> bool | None:
        """With no `apps`, it is not known which one is the witness, and any will do."""

        def has_witness(actors: list[Any]) -> bool:
            allowed = {one["actor_id"] for one in _always(actors) if one["actor_type"] == "Integration"}
            return bool(allowed & apps if apps else allowed)

        stopping = [self._bypassers[one["ruleset_id"]] for one in self._rules if one["type"] in _STOP_A_PUSH]
        by_rules = [None if actors is None else has_witness(actors) for actors in stopping]
        return every(self._classic_lets_push(apps), *by_rules)

    def allow_behind(self) -> bool | None:
        if any(rule["type"] == "merge_queue" for rule in self._rules):
            return True
        if any(one["strict_required_status_checks_policy"] for one in self._status_rules()):
            return False
        if not self._has_classic_checks():
            return True
        return None if self._classic is None else not self._classic["required_status_checks"].get("strict")

    def _classic_lets_push(self, apps: set[int]) -> bool | None:
        if self._has_classic_checks():  # No app can bypass them.
            return False
        if self._classic is None:
            return None
        lists = [self._classic["restrictions"]] if self._classic.get("restrictions") else []
        if reviews := self._classic.get("required_pull_request_reviews"):
            lists.append(reviews.get("bypass_pull_request_allowances") or {})
        allowed = [{app["id"] for app in one.get("apps", ())} for one in lists]
        is_open = not (self._is_on("lock_branch") or self._is_on("required_signatures"))
        return is_open and all(one & apps if apps else one for one in allowed)

    def _has_classic_checks(self) -> bool:
        return bool((self._summary.get("required_status_checks") or {}).get("contexts"))

    def _status_rules(self) -> list[Any]:
        return [rule["parameters"] for rule in self._rules if rule["type"] == "required_status_checks"]

    def _is_on(self, classic: str) -> bool:
        return bool(self._classic.get(classic, {}).get("enabled"))


def _always(actors: list[Any]) -> list[Any]:
    return [one for one in actors if one.get("bypass_mode") != "pull_request"]


def _key(api: Api, repo: str, branch: str) -> Setting:
    def names(path: str, within: str) -> set[str] | None:
        found = api.pages_if_allowed(f"{repo}/{path}", within, per_page=100)
        return None if found is None else {one["name"] for one in found}

    own = names("actions/secrets", "secrets")
    # A person's repository has no organisation, and GitHub then answers 422.
    is_shared = own is not None and api.get(repo)["owner"]["type"] == "Organization"
    shared = names("actions/organization-secrets", "secrets") if is_shared else set()
    for secret in _SECRETS:
        if secret in (own or ()) or secret in (shared or ()):
            wrong = f"anybody who can push a branch can read the secret {secret}"
            fix = f"delete it, replace the key, and keep the new one in the environment {_ENVIRONMENT} alone"
            return wording.key_out_of_reach(False, wrong, fix)
    if (is_limited := _is_limited(api, repo, branch)) is False:
        wrong = f"there is no environment {_ENVIRONMENT} that only {branch} may use"
        fix = f"make that environment, and under 'Selected branches and tags' name the branch {branch} alone"
        return wording.key_out_of_reach(False, wrong, fix)
    kept = names(f"environments/{_ENVIRONMENT}/secrets", "secrets")
    is_right = every(
        is_limited, None if None in (own, shared) else True, None if kept is None else WITNESS_KEY in kept
    )
    wrong = f"the environment {_ENVIRONMENT} has no secret {WITNESS_KEY}"
    return wording.key_out_of_reach(is_right, wrong, "store the witness key's file as that secret")


def _is_limited(api: Api, repo: str, branch: str) -> bool | None:
    """'Protected branches only' is not enough: where there are only rulesets, it admits every branch."""
    if (environments := api.pages_if_allowed(f"{repo}/environments", "environments", per_page=100)) is None:
        return None
    ours: Any = next((one for one in environments if one["name"].lower() == _ENVIRONMENT), {})
    if not (ours.get("deployment_branch_policy") or {}).get("custom_branch_policies"):
        return False
    path = f"{repo}/environments/{_ENVIRONMENT}/deployment-branch-policies"
    if (policies := api.pages_if_allowed(path, "branch_policies", per_page=100)) is None:
        return None
    return {(one.get("type", "branch"), one["name"]) for one in policies} == {("branch", branch)}
