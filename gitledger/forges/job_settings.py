"""What a person must still set on each forge. A step is a paragraph, and then its commands, indented."""

import json
from collections.abc import Callable, Iterator
from shlex import quote
from typing import NamedTuple
from urllib import parse

GITEA_WITNESS = ".gitea/witness/git-chg.yml"
GITLAB_JOB = ".gitlab/git-chg.yml"
_ANY_SOURCE = "git+https://HOST/PATH@COMMIT"
_NO_SOURCE = "The job does not know where to get git chg, and stops until you set the variable CHG_SOURCE"


class Setup(NamedTuple):
    branch: str
    url: str
    key_file: str | None
    has_source: bool

    @property
    def host(self) -> str:
        return parse.urlsplit(self.url).netloc

    @property
    def site(self) -> str:
        """For forges whose repositories are named OWNER/NAME."""
        return self.url.rsplit("/", 2)[0]

    @property
    def path(self) -> str:
        return "/".join(self.url.split("/")[-2:])


def _step(words: str, *commands: str) -> str:
    return "\n  ".join([words, *commands])


def _github(setup: Setup) -> Iterator[str]:
    repo = f"--repo {quote(f'{setup.host}/{setup.path}')}"
    host = "" if setup.host == "github.com" else f" --hostname {quote(setup.host)}"

    def api(path: str) -> str:
        return f"gh api{host} {quote(f'repos/{setup.path}/{path}')}"

    def ruleset(name: str, *rules: object, **more: object) -> str:
        branch = {"ref_name": {"include": [f"refs/heads/{setup.branch}"], "exclude": []}}
        body = {"name": name, "target": "branch", "enforcement": "active", "conditions": branch}
        text = json.dumps({**body, "rules": rules, **more}, separators=(",", ":"))
        text = quote(text).replace('_id":0', '_id":\'"$APP_ID"\'')
        return f"printf %s {text} | {api('rulesets')} --input -"

    def status(**giver: int) -> object:
        required = {"required_status_checks": [{"context": "git-chg", **giver}]}
        parameters = {"strict_required_status_checks_policy": False, **required}
        return {"type": "required_status_checks", "parameters": parameters}

    def source(scope: str = "") -> Iterator[str]:
        if not setup.has_source:
            yield _step(f"{_NO_SOURCE}:", f"gh variable set CHG_SOURCE {repo}{scope} --body {_ANY_SOURCE}")

    if not setup.key_file:
        yield from source()
        yield _step(
            "The workflows start once they are on the default branch. To make a failed check block a merge "
            f"into {setup.branch}, then require the status git-chg:",
            ruleset("git chg check", status()),
        )
        return
    form = "settings/apps/new?webhook_active=false&contents=write&pull_requests=write&statuses=write"
    yield _step(
        "Create a GitHub App, since a job's own token cannot push to a protected branch. Use the first page "
        "for an organisation's repository, and the second for your own. Note the App ID and the Client ID, "
        "generate a private key, and install the app on this repository alone.",
        f"{setup.site}/organizations/{setup.path.partition('/')[0]}/{form}",
        f"{setup.site}/{form}",
    )
    only_named = "-F 'deployment_branch_policy[protected_branches]=false'"
    only_named += " -F 'deployment_branch_policy[custom_branch_policies]=true'"
    yield _step(
        f"Keep both keys in an environment that only {setup.branch} may use, which must be the default "
        "branch. Anyone who can push a branch could read a repository secret. Then delete both key files.",
        f"{api('environments/git-chg')} -X PUT {only_named}",
        f"{api('environments/git-chg/deployment-branch-policies')} -f name={quote(setup.branch)}",
        f"gh variable set CHG_APP_CLIENT_ID {repo} --env git-chg --body CLIENT_ID",
        f"gh secret set CHG_APP_KEY {repo} --env git-chg <APP_KEY.pem",
        f"gh secret set CHG_WITNESS_KEY {repo} --env git-chg <{quote(setup.key_file)}",
    )
    yield from source(" --env git-chg")  # Any writer can set a variable of the repository.
    app = {"actor_type": "Integration", "actor_id": 0, "bypass_mode": "always"}
    yield _step(
        f"Once this change is on {setup.branch}, require the app's status git-chg there, and forbid force "
        "pushes and deletion to everyone. Let the app bypass any other rule that stops a direct push.",
        "APP_ID=THE_APP_ID",
        ruleset("git chg", status(integration_id=0), bypass_actors=[app]),
        ruleset("git chg history", {"type": "non_fast_forward"}, {"type": "deletion"}),
    )


def _gitea(setup: Setup) -> Iterator[str]:
    runner = "a runner with the label ubuntu-latest, git, and Python 3.11 or later"
    if not setup.key_file:
        if not setup.has_source:
            yield _step(f"{_NO_SOURCE} to {_ANY_SOURCE}:", f"{setup.url}/settings/actions/variables")
        yield f"Turn on Actions, with {runner}."
        yield _step(
            "The workflows start once they are on the default branch. To make a failed check block a merge "
            f"into {setup.branch}, then require the status git-chg. Gitea starts no job when a review is "
            "dismissed, so run the workflow by hand after that.",
            f"{setup.url}/settings/branches",
        )
        return
    own = f"BOT/{setup.path.partition('/')[2]}-chg"
    yield (
        "Create an account for the job, called BOT below, and give it write access to this repository. As "
        "BOT, make a token that can write repositories and issues, and read users."
    )
    yield (
        f"As BOT, create the private repository {own}, with the branch main and {runner}. Copy "
        f"{GITEA_WITNESS} into it as .gitea/workflows/git-chg.yml. Never keep the key or the token in "
        f"{setup.path}: anyone who can open a pull request there, even from a fork, can read its secrets."
    )
    yield _step(
        f"In the Actions settings of {own}, set these, and then delete the key file:",
        f"variable CHG_REPOSITORY: {setup.path}",
        *([] if setup.has_source else [f"variable CHG_SOURCE, without which the job stops: {_ANY_SOURCE}"]),
        "secret CHG_FORGE_TOKEN: the token",
        f"secret CHG_WITNESS_KEY: the text of {setup.key_file}",
    )
    yield _step(
        f"Add a Gitea webhook at {setup.url}/settings/hooks. If Gitea has a private address, its "
        "administrator must allow that in [webhook] ALLOWED_HOST_LIST. A dismissed review sends no webhook, "
        "and is noticed within ten minutes.",
        f"Target URL: {setup.site}/api/v1/repos/{own}/actions/workflows/git-chg.yml/dispatches?ref=main",
        "POST Content Type: application/x-www-form-urlencoded",
        "Custom Events: Pull Request, Pull Request Reviewed, Pull Request Synchronized",
        "Authorization Header: token THE_TOKEN",
    )
    yield (
        f"Once this change is on {setup.branch}, protect that branch at {setup.url}/settings/branches: let "
        "only BOT push, require the status git-chg, and require one approval, since any writer can set a "
        "status."
    )


def _gitlab(setup: Setup) -> Iterator[str]:
    path = parse.urlsplit(setup.url).path.strip("/")
    own, own_url = f"{path}-chg", f"{setup.url}-chg"
    own_id = parse.quote(own, safe="")
    host = "" if setup.host == "gitlab.com" else f" --hostname {quote(setup.host)}"
    api, own_api = (f"glab api{host} projects/{one}" for one in (parse.quote(path, safe=""), own_id))

    def variable(name: str) -> str:
        return f"glab variable set {name} --repo {quote(own_url)} --protected --scope git-chg"

    yield _step(
        "GitLab starts no pipeline for an approval, and a merge request's own pipeline must hold no token. "
        f"So create the private project {own}, with a README on the protected branch main, and have it run "
        f"{GITLAB_JOB} from this one:",
        f"{own_api} -X PUT -f {quote(f'ci_config_path={GITLAB_JOB}@{path}:{setup.branch}')}"
        " -f ci_pipeline_variables_minimum_override_role=maintainer",
    )
    role = "Maintainer" if setup.key_file else "Developer"
    yield _step(
        f"A job's own token cannot comment. Make an access token for {path} with the role {role} and the "
        f"scope api, save it as TOKEN.txt, and set these variables. Then delete the "
        f"{'token and key files' if setup.key_file else 'file'}."
        + ("" if setup.has_source else f" {_NO_SOURCE}."),
        f"{variable('CHG_REPOSITORY')} --value {quote(path)}",
        *([] if setup.has_source else [f"{variable('CHG_SOURCE')} --value {_ANY_SOURCE}"]),
        f"{variable('CHG_FORGE_TOKEN')} --masked <TOKEN.txt",
        *([f"{variable('CHG_WITNESS_KEY')} --type file <{quote(setup.key_file)}"] if setup.key_file else []),
    )
    site = setup.url.removesuffix(f"/{path}")
    trigger = f"url={site}/api/v4/projects/{own_id}/ref/main/trigger/pipeline?token=TRIGGER_TOKEN"
    yield _step(
        "Make a trigger token, and put it in a webhook for merge request events:",
        f"{own_api}/triggers -X POST -f description=git-chg",
        f"{api}/hooks -X POST -F merge_requests_events=true -F push_events=false -f {quote(trigger)}",
    )
    pushing = f" Protect {setup.branch} so that only the token's account may push, and nobody by force."
    yield _step(
        f"Once this change is on {setup.branch}, let a failed pipeline block a merge. The status git-chg "
        f"counts as part of the pipeline.{pushing if setup.key_file else ''}",
        f"{api} -X PUT -F only_allow_merge_if_pipeline_succeeds=true",
    )


STEPS: dict[str, Callable[[Setup], Iterator[str]]] = {"github": _github, "gitea": _gitea, "gitlab": _gitlab}
