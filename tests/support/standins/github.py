"""A stand-in for GitHub."""

from types import SimpleNamespace as Row

from tests.support.standins import schemas
from tests.support.standins.forge import ZEROS, StandIn
from tests.support.standins.server import Reply, refusal, route

REPO = "/repos/{owner}/{repo}"
_STATES = {
    "approve": "APPROVED",
    "request changes": "CHANGES_REQUESTED",
    "comment": "COMMENTED",
    "start": "PENDING",
}
_NOT_FOR_APPS = refusal(403, "Resource not accessible by integration")


class GitHub(StandIn):
    kind, api_prefix, pull_ref = "github", "/api/v3", "refs/pull/{}/head"
    rate_limit = Reply(403, {"message": "API rate limit exceeded"}, (("x-ratelimit-remaining", "0"),))

    def __init__(self, host):
        super().__init__(host)
        self.moves_approvals = True  # GitHub has been seen to do so after some force pushes.
        self.signed_commits = set()
        self.rulesets, self.classic, self.environment = [], None, None
        self.secrets = {"repository": [], "organisation": [], "environment": []}

    def review(self, who, number, verdict="approve", commit=None):
        """`commit` is that of a page which was loaded before the last push."""
        pull = self.pulls[number]
        made = Row(id=self.new_id(), who=self.person(who), state=_STATES[verdict], time=self.tick())
        made.commit = commit or pull.head
        pull.reviews.append(made)
        return str(made.id)

    def dismiss(self, number, review):
        pull = self.pulls[number]
        (found,) = (one for one in pull.reviews if str(one.id) == review)
        self.tick()
        self._event(
            pull, "ReviewDismissedEvent", previousReviewState=found.state, review={"fullDatabaseId": review}
        )
        found.state = "DISMISSED"

    def enqueue(self, number):
        """Gives the branch that the merge queue makes."""
        pull, base = self.pulls[number], self.tip(self.pulls[number].base)
        branch = f"gh-readonly-queue/{pull.base}/pr-{number}-{base}"
        self.bare.git("update-ref", f"refs/heads/{branch}", self.merged_commit(pull, "squash"))
        return branch

    def land_queued(self, number, branch):
        self.land(self.pulls[number], self.tip(branch), "squash")
        self.bare.git("branch", "-D", branch)

    def land(self, pull, commit, how):
        super().land(pull, commit, how)
        self._event(pull, "MergedEvent", commit={"oid": commit})
        return commit

    def on_push(self, pull, push):
        if push.is_forced:
            commits = {"beforeCommit": {"oid": push.before}, "afterCommit": {"oid": push.after}}
            actor = {"__typename": "User", "databaseId": push.who.id}
            self._event(pull, "HeadRefForcePushedEvent", actor=actor, **commits)
            for review in pull.reviews:
                if review.state == "APPROVED" and self.moves_approvals:
                    review.commit = push.after

    def on_retarget(self, pull, who, old):
        self._event(pull, "BaseRefChangedEvent")

    def check(self, request, reply):
        if schemas.ARE_INSTALLED and request.template != "/api/graphql":
            schemas.check_rest(request.method, request.template, request.query, request.body, *reply[:2])

    @route("GET", REPO)
    def get_repository(self, request, owner, name):
        return self._repository() if f"{owner}/{name}" == self.path else refusal(404)

    @route("GET", REPO + "/pulls/{pull_number}")
    def get_pull(self, request, owner, name, number):
        if not (pull := self.pulls.get(int(number))):
            return refusal(404)
        return {
            "html_url": f"{self.site}/{self.path}/pull/{number}",
            "title": pull.title,
            "body": pull.body,
            "user": _user(pull.author),
            "state": "open" if pull.state == "open" else "closed",
            "created_at": _time(pull.opened),
            "merged": bool(pull.merged),
            "merged_at": pull.merged and _time(pull.merged),
            "merge_commit_sha": pull.merge_commit or "7e57" * 10,
            "base": {"ref": pull.base, "sha": pull.base_tip, "repo": self._repository()},
            "head": {"ref": pull.branch, "sha": pull.head, "repo": self._repository(pull.fork)},
            "requested_reviewers": [
                _user(self.person(one)) for one in pull.requested if one not in self.teams
            ],
            "requested_teams": [{"slug": one} for one in pull.requested if one in self.teams],
        }

    @route("GET", REPO + "/pulls/{pull_number}/reviews")
    def list_reviews(self, request, owner, name, number):
        reviews = [
            {
                "id": one.id,
                "user": _user(one.who),
                "state": one.state,
                "body": "",
                "commit_id": one.commit,
                "html_url": f"{self.site}/{self.path}/pull/{number}#pullrequestreview-{one.id}",
                **({} if one.state == "PENDING" else {"submitted_at": _time(one.time)}),
            }
            for one in self.pulls[int(number)].reviews
        ]
        return self.paged(request, reviews)

    @route("GET", REPO + "/pulls/{pull_number}/commits")
    def list_commits(self, request, owner, name, number):
        pull, known = self.pulls[int(number)], {one.email: _user(one) for one in self.people.values()}
        log = self.bare.git("log", "--reverse", "--format=%H %ae %ce %P", f"{pull.base_tip}..{pull.head}").out
        commits = [
            {
                "sha": commit,
                "author": known.get(author),
                "committer": known.get(committer),
                "parents": [{"sha": one} for one in parents],
                "commit": {"verification": {"verified": commit in self.signed_commits}},
            }
            for commit, author, committer, *parents in map(str.split, log.splitlines())
        ]
        return self.paged(request, commits[:250])

    @route("GET", REPO + "/activity")
    def list_activity(self, request, owner, name):
        fork = None if f"{owner}/{name}" == self.path else owner
        if fork in self.private_forks:
            return refusal(404)
        activity = [
            {
                "before": one.before,
                "after": one.after,
                "timestamp": _time(one.time),
                "actor": _user(one.who),
                "activity_type": "branch_creation"
                if one.before == ZEROS
                else "force_push"
                if one.is_forced
                else "push",
            }
            for one in reversed(self.pushes)
            if (one.fork, f"refs/heads/{one.branch}") == (fork, request.query["ref"])
        ]
        return self.paged(request, activity)

    @route("POST", "/api/graphql")
    def graphql(self, request):
        query, variables = request.body["query"], request.body["variables"]
        pull, start = self.pulls[variables["number"]], int(variables["after"] or 0)

        def page(nodes):
            info = {"hasNextPage": start + 100 < len(nodes), "endCursor": str(start + 100)}
            return {"nodes": nodes[start : start + 100], "pageInfo": info}

        def timeline(info, itemTypes, **others):
            wanted = {name.replace("_", "") for name in itemTypes}
            return page([one for one in pull.events if one["__typename"].upper() in wanted])

        comments = [
            {"fullDatabaseId": str(one.id), "body": one.body, "viewerDidAuthor": one.who is request.who}
            for one in self.comments_on(pull.number)
        ]
        if not schemas.ARE_INSTALLED:
            asked = page(pull.events if "timelineItems" in query else comments)
            return {"data": {"repository": {"pullRequest": {"list": asked}}}}
        root = {"repository": {"pullRequest": {"timelineItems": timeline, "comments": page(comments)}}}
        reply = schemas.run_graphql(query, variables, root)
        assert "errors" not in reply, reply["errors"]
        return reply

    @route("POST", REPO + "/issues/{issue_number}/comments")
    def add_comment(self, request, owner, name, number):
        if len(request.body["body"]) > 65536:
            return refusal(422, "Body is too long (maximum is 65536 characters)")
        return Reply(201, {"id": self.comment(request.who.login, int(number), request.body["body"]).id})

    @route("PATCH", REPO + "/issues/comments/{comment_id}")
    def edit_comment(self, request, owner, name, comment):
        (found,) = (one for one in self.comments if one.id == int(comment))
        found.body = request.body["body"]
        return {"id": found.id}

    @route("DELETE", REPO + "/issues/comments/{comment_id}")
    def delete_comment(self, request, owner, name, comment):
        before, self.comments = self.comments, [one for one in self.comments if one.id != int(comment)]
        return refusal(404) if before == self.comments else Reply(204)

    @route("POST", REPO + "/statuses/{sha}")
    def set_status(self, request, owner, name, commit):
        sent, text = request.body, request.body["description"]
        if len(text) > 140 or max(text, default=" ") > "\uffff" or self.tip(f"{commit}^{{commit}}") == ZEROS:
            return refusal(422, "Validation Failed")
        self.statuses.append(Row(commit=commit, name=sent["context"], state=sent["state"], text=text))
        return Reply(201, {"state": sent["state"]})

    @route("GET", "/user")
    def get_me(self, request):
        return _NOT_FOR_APPS if request.who.is_bot else self.get_user(request, request.who.login)

    @route("GET", "/users/{username}")
    def get_user(self, request, login):
        found = self.people.get(login.lower())
        return _user(found) | {"email": None} if found else refusal(404)

    @route("GET", "/orgs/{org}/teams/{team_slug}/members")
    def list_members(self, request, organisation, team):
        if team not in self.teams:
            return refusal(404)
        return self.paged(request, [_user(self.person(one)) for one in self.teams[team]])

    @route("GET", REPO + "/rules/branches/{branch}")
    def list_rules(self, request, owner, name, branch):
        rules = [
            rule | {"ruleset_id": number} for number, one in enumerate(self.rulesets) for rule in one["rules"]
        ]
        return self.paged(request, rules)

    @route("GET", REPO + "/rulesets/{ruleset_id}")
    def get_ruleset(self, request, owner, name, number):
        ruleset = {"bypass_actors": []} | self.rulesets[int(number)]
        return ruleset if request.who.login in self.administrators else {"rules": ruleset["rules"]}

    @route("GET", REPO + "/branches/{branch}")
    def get_branch(self, request, owner, name, branch):
        checks = (self.classic or {}).get("required_status_checks", {"contexts": [], "checks": []})
        summary = {"contexts": checks["contexts"], "checks": checks["checks"]}
        return {"protection": {"enabled": self.classic is not None, "required_status_checks": summary}}

    @route("GET", REPO + "/branches/{branch}/protection")
    def get_protection(self, request, owner, name, branch):
        if request.who.login not in self.administrators or self.classic is None:
            return refusal(404)
        return {
            "allow_force_pushes": {"enabled": False},
            "allow_deletions": {"enabled": False},
        } | self.classic

    @route("GET", REPO + "/environments")
    def list_environments(self, request, owner, name):
        """`environment` is None, "any branch", "protected branches", or a list of branch policies."""
        policy = {"protected_branches": self.environment == "protected branches"}
        policy["custom_branch_policies"] = isinstance(self.environment, list)
        ours = {"name": "git-chg", "deployment_branch_policy": policy if any(policy.values()) else None}
        return self.paged(request, [] if self.environment is None else [ours], "environments")

    @route("GET", REPO + "/environments/{environment_name}/deployment-branch-policies")
    def list_branch_policies(self, request, owner, name, environment):
        return self.paged(request, self.environment, "branch_policies")

    @route("GET", REPO + "/environments/{environment_name}/secrets")
    def list_environment_secrets(self, request, owner, name, environment):
        return self._secrets(request, "environment")

    @route("GET", REPO + "/actions/secrets")
    def list_secrets(self, request, owner, name):
        return self._secrets(request, "repository")

    @route("GET", REPO + "/actions/organization-secrets")
    def list_organisation_secrets(self, request, owner, name):
        return self._secrets(request, "organisation")

    def _secrets(self, request, home):
        if request.who.login not in self.administrators:
            return _NOT_FOR_APPS
        return self.paged(request, [{"name": one} for one in self.secrets[home]], "secrets")

    def _repository(self, fork=None):
        path = f"{fork}/agents" if fork else self.path
        about = {"id": 8 if fork else 7, "full_name": path, "html_url": f"{self.site}/{path}"}
        return about | {"default_branch": "main", "owner": {"type": "User" if fork else "Organization"}}

    def _event(self, pull, kind, **fields):
        pull.events.append({"__typename": kind, "createdAt": _time(self.now), **fields})


def _user(person):
    kind = "Bot" if person.is_bot else "User"
    return None if person.is_deleted else {"id": person.id, "login": person.login, "type": kind}


def _time(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
