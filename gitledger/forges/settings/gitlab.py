"""On GitLab the most permissive of the rules that match a branch holds."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from gitledger.forges.api import Api
from gitledger.forges.model import Setting
from gitledger.forges.settings import wording
from gitledger.forges.settings.wording import WITNESS_KEY

_DEVELOPER = 30
_SECRETS = (WITNESS_KEY, "CHG_FORGE_TOKEN")


def gitlab_settings(api: Api, path: str, branch: str, status: str) -> Iterator[Setting]:
    project, rules = api.get(_project(path)), _protected(api, path, "branches")
    ours = [rule for rule in rules or () if _matches(rule["name"], branch)]
    pushers = [level for rule in ours for level in rule["push_access_levels"]]

    is_kept = None if rules is None else bool(ours) and not any(rule["allow_force_push"] for rule in ours)
    yield wording.history_kept(is_kept, branch, f"protect {branch}, and turn off 'Allowed to force push'")

    is_needed = project.get("only_allow_merge_if_pipeline_succeeds")
    is_closed = None if rules is None else bool(ours) and not _has_developers(pushers)
    is_right = wording.every(is_needed, not project.get("allow_merge_on_skipped_pipeline"), is_closed)
    fix = (
        "turn on 'Pipelines must succeed', turn off 'Skipped pipelines are considered successful', "
        f"and let no developer push to {branch}"
    )
    yield wording.status_required(is_right, branch, status, fix)

    can_push = not ours or any(one.get("access_level") or one.get("user_id") for one in pushers)
    fix = f"under 'Allowed to push and merge' for {branch}, add the token's account or its role"
    yield wording.witness_pushes(None if rules is None else can_push, branch, fix)

    method = project.get("merge_method")
    may_be_behind = method and (method == "merge" or bool(project.get("merge_trains_enabled")))
    yield wording.may_be_behind(may_be_behind, branch, "use the merge method 'Merge commit', or merge trains")
    yield _key(api, path)


def _key(api: Api, path: str) -> Setting:
    """The job has a project of its own beside this one, but the key may be in either."""
    is_found, is_known = False, True
    for one in (path, f"{path}-chg"):
        variables = api.pages_if_allowed(f"{_project(one)}/variables", per_page=100)
        secrets = [variable for variable in variables or () if variable["key"] in _SECRETS]
        if secrets and (leak := _leak(api, one, secrets)):
            return leak
        is_found |= any(secret["key"] == WITNESS_KEY for secret in secrets)
        is_known &= variables is not None
    if not (is_found or is_known):
        return wording.key_out_of_reach(None, "", "")
    wrong = f"neither {path} nor {path}-chg has the variable {WITNESS_KEY}"
    return wording.key_out_of_reach(
        is_found, wrong, f"store the witness key as a protected variable of {path}-chg"
    )


def _leak(api: Api, path: str, secrets: list[Any]) -> Setting | None:
    name = secrets[0]["key"]
    if exposed := [one["key"] for one in secrets if not one["protected"]]:
        wrong = f"anybody who can push a branch to {path} can read the variable {exposed[0]}"
        return wording.key_out_of_reach(False, wrong, "replace it, and make the new one a protected variable")
    for kind, levels in (("branches", "push_access_levels"), ("tags", "create_access_levels")):
        for rule in _protected(api, path, kind) or ():
            if _has_developers(rule[levels]):
                wrong = f"developers can push the protected {rule['name']} of {path}, whose jobs get {name}"
                return wording.key_out_of_reach(False, wrong, "let only maintainers push there")
    if api.get(_project(path)).get("ci_pipeline_variables_minimum_override_role") == "developer":
        wrong = (
            f"developers of {path} can set a pipeline's variables, and so choose the code that gets {name}"
        )
        fix = "raise 'Minimum role to use pipeline variables' to Maintainer"
        return wording.key_out_of_reach(False, wrong, fix)
    return None


def _project(path: str) -> str:
    return f"projects/{quote(path, safe='')}"


def _protected(api: Api, path: str, kind: str) -> list[Any] | None:
    return api.pages_if_allowed(f"{_project(path)}/protected_{kind}", per_page=100)


def _matches(pattern: str, branch: str) -> bool:
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), branch))


def _has_developers(levels: list[Any]) -> bool:
    return any(one.get("access_level") == _DEVELOPER and not one.get("user_id") for one in levels)
