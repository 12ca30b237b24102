"""A stand-in for GitLab."""

from datetime import timedelta
from types import SimpleNamespace as Row

from tests.support.standins.forge import ZEROS, StandIn
from tests.support.standins.server import Reply, refusal, route

PROJECT = "/projects/{id}"
REQUEST = PROJECT + "/merge_requests/{merge_request_iid}"
_ID = 7
_FORBIDDEN = refusal(403, "403 Forbidden")


class GitLab(StandIn):
    kind, api_prefix, pull_ref = "gitlab", "/api/v4", "refs/merge-requests/{}/head"
    path = "acme/tools/agents"

    def __init__(self, host):
        super().__init__(host)
        self.note_delay = timedelta(seconds=1)  # Of an approval's note. With None it is not yet written.
        self.tells_approval_times, self.resets_approvals = True, False
        self.pipelines = {}  # By the number of a merge request.
        self.projects = {self.path: new_project()}

    def review(self, who, number, verdict="approve"):
        pull, person = self.pulls[number], self.person(who)
        self.tick()
        pull.reviews = [one for one in pull.reviews if one.who is not person]
        if verdict == "request changes":
            return self._note(pull, person, "requested changes")
        pull.reviews.append(Row(who=person, time=self.now))
        if self.note_delay is None:
            return None
        return self._note(pull, person, "approved this merge request", self.note_delay)

    def dismiss(self, number, review):
        """Its author revokes an approval."""
        pull = self.pulls[number]
        (person,) = (one.who for one in pull.events if str(one.id) == review)
        self.tick()
        pull.reviews = [one for one in pull.reviews if one.who is not person]
        self._note(pull, person, "unapproved this merge request")

    def remove_reviewers(self, who, number, *reviewers):
        self.tick()
        names = " and ".join(f"@{one}" for one in reviewers)
        self._note(self.pulls[number], self.person(who), f"removed review request for {names}")

    def start_pipeline(self, number, of_trial_merge=False):
        pull = self.pulls[number]
        commit = self.merged_commit(pull, "merge") if of_trial_merge else pull.head
        ref = f"refs/merge-requests/{number}/{'merge' if of_trial_merge else 'head'}"
        made = {"id": self.new_id(), "project_id": _ID, "sha": commit, "ref": ref}
        self.pipelines[number] = made | {"created_at": _time(self.tick())}
        return self.pipelines[number]

    def on_push(self, pull, push):
        link = f"/{self.path}/-/merge_requests/{pull.number}/diffs?diff_id={pull.versions[-1].id}"
        title = self.bare.git("log", "-1", "--format=%s", push.after).out.strip()
        commits = f"added 1 commit\n\n<ul><li>{push.after} - {title}</li></ul>"
        self._note(
            pull, push.who, f"{commits}\n\n[Compare with previous version]({link}&start_sha={push.before})"
        )
        if self.resets_approvals:
            pull.reviews = []

    def on_retarget(self, pull, who, old):
        self._note(pull, who, f"changed target branch from `{old}` to `{pull.base}`")

    @route("GET", PROJECT)
    def get_project(self, request, path):
        if path not in self.projects:
            return refusal(404, "404 Project Not Found")
        about = {"id": _ID, "web_url": f"{self.site}/{path}", "default_branch": "main"}
        return about | self.projects[path].settings

    @route("GET", REQUEST)
    def get_request(self, request, path, number):
        if not (pull := self.pulls.get(int(number))):
            return refusal(404, "404 Not found")
        return {
            "iid": pull.number,
            "web_url": f"{self.site}/{self.path}/-/merge_requests/{number}",
            "title": pull.title,
            "description": pull.body,
            "author": _user(pull.author),
            "state": "opened" if pull.state == "open" else pull.state,
            "created_at": _time(pull.opened),
            "updated_at": _time(self.now),
            "merged_at": pull.merged and _time(pull.merged),
            "source_project_id": self.person(pull.fork).id if pull.fork else _ID,
            "target_project_id": _ID,
            "source_branch": pull.branch,
            "target_branch": pull.base,
            "sha": pull.head,
            "merge_commit_sha": pull.merge_commit if pull.how == "merge" else None,
            "squash_commit_sha": pull.merge_commit if pull.how == "squash" else None,
            "reviewers": [_user(self.person(one)) for one in pull.requested],
            "head_pipeline": self.pipelines.get(pull.number),
        }

    def merge(self, number, how="squash"):
        """GitLab rebases the request's own branch, and then moves the target forward."""
        pull = self.pulls[number]
        if how == "rebase":
            self.bare.git("worktree", "add", "-q", "--detach", "../rebased", self.merged_commit(pull, how))
            self.push(self.bare.at("../rebased"), pull.branch, pull.author.login, pull.fork, force=True)
            self.bare.git("worktree", "remove", "../rebased")
        return super().merge(number, "fast-forward" if how == "rebase" else how)

    @route("GET", REQUEST + "/approvals")
    def get_approvals(self, request, path, number):
        approvals = [
            {"user": _user(one.who)} | ({"approved_at": _time(one.time)} if self.tells_approval_times else {})
            for one in self.pulls[int(number)].reviews
        ]
        return {"approved_by": approvals}

    @route("GET", REQUEST + "/versions")
    def list_versions(self, request, path, number):
        versions = [
            {
                "id": one.id,
                "head_commit_sha": one.head,
                "base_commit_sha": one.fork_point,
                "created_at": _time(one.time),
            }
            for one in reversed(self.pulls[int(number)].versions)
        ]
        return self.paged(request, versions)

    @route("GET", REQUEST + "/notes")
    def list_notes(self, request, path, number):
        own = self.pulls[int(number)].events
        notes = [
            {
                "id": one.id,
                "author": _user(one.who),
                "body": one.body,
                "system": system,
                "created_at": _time(one.time),
            }
            for system, listed in ((True, own), (False, self.comments_on(int(number))))
            for one in listed
        ]
        notes.sort(key=lambda one: (one["created_at"], one["id"]), reverse=request.query.get("sort") != "asc")
        return self.paged(request, notes)

    @route("POST", REQUEST + "/notes")
    def add_note(self, request, path, number):
        if "/close" in request.body["body"].splitlines():
            self.close(int(number))
        return Reply(
            201, {"id": self.comment(request.who.login, int(number), request.body["body"].rstrip()).id}
        )

    @route("PUT", REQUEST + "/notes/{note_id}")
    def edit_note(self, request, path, number, note):
        (found,) = (one for one in self.comments_on(int(number)) if one.id == int(note))
        found.body = request.body["body"].rstrip()
        return {"id": found.id}

    @route("DELETE", REQUEST + "/notes/{note_id}")
    def delete_note(self, request, path, number, note):
        before, self.comments = self.comments, [one for one in self.comments if one.id != int(note)]
        return refusal(404, "404 Not found") if before == self.comments else Reply(204)

    @route("POST", PROJECT + "/statuses/{sha}")
    def set_status(self, request, path, commit):
        sent, last = request.body, self.status(commit, request.body["name"])
        if sent["state"] not in ("pending", "running", "success", "failed", "canceled", "skipped"):
            return refusal(400, "state does not have a valid value")
        if len(sent["description"]) > 255:
            return refusal(400, "description is too long")
        if last and last.state == sent["state"] == "pending":
            return refusal(400, "Cannot transition status via :enqueue from :pending")
        if not (sent.get("ref") or self.bare.git("branch", "--contains", commit).out):
            return refusal(404, "404 References for commit Not Found")
        made = Row(commit=commit, name=sent["name"], state=sent["state"], text=sent["description"])
        made.ref, made.pipeline = sent.get("ref"), sent.get("pipeline_id")
        self.statuses.append(made)
        return Reply(201, {"status": sent["state"]})

    @route("GET", PROJECT + "/events")
    def list_events(self, request, project):
        fork = next((one.login for one in self.people.values() if one.id == int(project)), None)
        if fork in self.private_forks:
            return refusal(404, "404 Project Not Found")
        events = [
            {
                "author_id": one.who.id,
                "created_at": _time(one.time),
                "push_data": {
                    "action": "created" if one.before == ZEROS else "pushed",
                    "ref_type": "branch",
                    "ref": one.branch,
                    "commit_from": None if one.before == ZEROS else one.before,
                    "commit_to": one.after,
                },
            }
            for one in reversed(self.pushes)
            if one.fork == fork and one.time.date().isoformat() < request.query["before"]
        ]
        return self.paged(request, events)

    @route("GET", "/user")
    def get_me(self, request):
        return self.get_user(request, request.who.id)

    @route("GET", "/users")
    def find_users(self, request):
        found = self.people.get(request.query["username"].lower())
        return [_user(found)] if found else []

    @route("GET", "/users/{id}")
    def get_user(self, request, number):
        (found,) = (one for one in self.people.values() if one.id == int(number))
        return _user(found) | {"bot": found.is_bot, "public_email": None}

    @route("GET", "/groups/{id}/members")
    def list_members(self, request, path):
        if (members := self.teams.get(path.removeprefix("acme/"))) is None:
            return refusal(404, "404 Group Not Found")
        return self.paged(request, [_user(self.person(one)) for one in members])

    @route("GET", PROJECT + "/protected_branches")
    def list_protected_branches(self, request, path):
        return self._for_maintainers(request, path, "branches")

    @route("GET", PROJECT + "/protected_tags")
    def list_protected_tags(self, request, path):
        return self._for_maintainers(request, path, "tags")

    @route("GET", PROJECT + "/variables")
    def list_variables(self, request, path):
        return self._for_maintainers(request, path, "variables")

    def _for_maintainers(self, request, path, name):
        if path not in self.projects:
            return refusal(404, "404 Project Not Found")
        is_allowed = request.who.login in self.administrators
        return self.paged(request, getattr(self.projects[path], name)) if is_allowed else _FORBIDDEN

    def _note(self, pull, who, body, delay=timedelta()):
        pull.events.append(Row(id=self.new_id(), who=who, body=body, time=self.now + delay))
        return str(pull.events[-1].id)


def new_project():
    settings = {"merge_method": "merge", "only_allow_merge_if_pipeline_succeeds": False}
    return Row(
        settings=settings | {"allow_merge_on_skipped_pipeline": None}, branches=[], tags=[], variables=[]
    )


def _user(person):
    return {"id": person.id, "username": person.login, "state": "active"}


def _time(moment):
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
