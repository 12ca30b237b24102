"""The answers of forges, MCP servers and language models, and what is shown of them. Nothing is contacted."""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path

import httpx2
from markdown_it import MarkdownIt

from gitledger.changes.contents import Content
from gitledger.errors import ChgError
from gitledger.forges.api import Api
from gitledger.forges.gitea import Gitea
from gitledger.forges.github import GitHub
from gitledger.forges.gitlab import GitLab
from gitledger.ledger.canonical import canonical
from gitledger.ledger.versions import FILE
from gitledger.live.launch import launch_of
from gitledger.live.pin_file import Answer, names_in_pin, pin_text, sections_of
from gitledger.live.secrets import Secrets
from gitledger.live.servers import servers_among
from gitledger.pulls.comment import comment
from gitledger.pulls.summary import WAITING, Summary
from gitledger.reader import client, prompt
from gitledger.reader.excerpts import file_diff
from gitledger.reader.quotes import evidence, quoted_line
from gitledger.scan.model import Edit
from tests.fuzz.registry import sides_of, table_of, target, text_of

OLD, NEW, TIME, LATER = "ab" * 20, "cd" * 20, "2026-01-02T03:04:05Z", "2026-01-03T03:04:05Z"
USER = {"id": 2, "login": "bob", "username": "bob", "email": "", "type": "User"}
REPO = {"id": 7, "html_url": "u", "web_url": "u", "default_branch": "main", "full_name": "a/b"}
PULL = {
    "html_url": "u",
    "title": "t",
    "body": None,
    "user": USER,
    "state": "closed",
    "created_at": TIME,
    "merged": True,
    "merged_at": LATER,
    "merge_commit_sha": NEW,
    "merge_base": OLD,
    "base": {"repo": REPO, "ref": "main", "sha": OLD},
    "head": {"repo": REPO, "ref": "b", "sha": NEW},
    "requested_reviewers": [USER],
}
REVIEW = {"id": 1, "user": USER, "state": "APPROVED", "commit_id": NEW, "submitted_at": TIME, "body": "b"}
REVIEW |= {"html_url": "u", "dismissed": False}
COMMIT = {"sha": NEW, "author": USER, "committer": USER, "parents": [{"sha": OLD}]}
COMMIT |= {"commit": {"verification": {"verified": True}}}
PUSH = {"id": 2, "type": "pull_push", "user": USER}
PUSH |= {"body": json.dumps({"is_force_push": True, "commit_ids": [OLD, NEW]})}
FORCED = {"__typename": "HeadRefForcePushedEvent", "createdAt": LATER, "actor": {"databaseId": 2}}
FORCED |= {"beforeCommit": {"oid": OLD}, "afterCommit": None, "viewerDidAuthor": True}
FORCED |= {"fullDatabaseId": "1", "body": "b"}
REQUEST = {
    "iid": 1,
    "sha": NEW,
    "web_url": "u",
    "title": "t",
    "description": None,
    "author": USER,
    "state": "merged",
    "merged_at": LATER,
    "created_at": TIME,
    "merge_commit_sha": NEW,
    "reviewers": [USER],
    "source_branch": "b",
    "target_branch": "main",
    "source_project_id": 7,
    "target_project_id": 7,
}
NOTE = {"id": 1, "system": True, "author": USER, "created_at": TIME, "body": "approved this merge request"}
PUSHED = {"ref_type": "branch", "ref": "b", "commit_from": None, "commit_to": NEW}


@cache
def _api():
    return Api("http://127.0.0.1", "token")


def _ask(kind, data):
    """The input is the forge: each key is the last part of a path, and its value the answer."""
    answers, api = table_of(data), _api()

    def answer(request):
        name = request.url.path.rpartition("/")[2] if request.url.params.get("page", "1") == "1" else ""
        return httpx2.Response(200, content=json.dumps(answers.get(name, [])))

    api._client._transport, api._client._mounts = httpx2.MockTransport(answer), {}
    forge = kind(api, "a/b")
    with suppress(ChgError):
        pull = forge.pull(1)
        people = [pull.author, *(review.account for review in pull.reviews)]
        commits = [pull.head, pull.merge_commit, pull.fork_point, *(review.commit for review in pull.reviews)]
        texts = [pull.url, pull.title, pull.body, pull.base, *pull.requested, *(one.login for one in people)]
        assert all(isinstance(one, str) for one in (*commits, *texts, *(one.body for one in pull.reviews)))
        canonical([pull.repository.id, *(one.id for one in people)])
        assert all(type(one.id) is int for one in (pull.repository, *people))
        assert all(isinstance(end, str) for push in forge.pushes(pull) for end in push[1:])
        assert all(isinstance(one.body, str) for one in forge.own_comments(1))


@target(
    {
        "1": PULL,
        "reviews": [REVIEW],
        "commits": [COMMIT],
        "user": USER,
        "timeline": [{"id": 1, "type": "review", "review_id": 1}, PUSH],
        "comments": [{"id": 1, "body": "b", "user": USER}],
    },
    *({"1": PULL | odd} for odd in ({"title": None}, {"user": USER | {"id": float("nan")}})),
    {"1": PULL, "reviews": [REVIEW | {"submitted_at": "0001-01-01T00:00:00+14:00"}]},
)
def gitea(data):
    _ask(Gitea, data)


@target(
    {
        "1": PULL,
        "reviews": [REVIEW],
        "commits": [COMMIT],
        "activity": [
            {"timestamp": TIME, "activity_type": "push", "actor": USER, "before": OLD, "after": NEW}
        ],
        "graphql": {
            "data": {
                "repository": {
                    "pullRequest": {"list": {"nodes": [FORCED], "pageInfo": {"hasNextPage": False}}}
                }
            }
        },
    }
)
def github(data):
    _ask(GitHub, data)


@target(
    {
        "1": REQUEST,
        "2": USER,
        "b": REPO,
        "user": USER,
        "approvals": {"approved_by": [{"user": USER, "approved_at": TIME}]},
        "notes": [
            NOTE,
            NOTE | {"body": f"added 1 commit\n(?diff_id=1&start_sha={OLD})"},
            NOTE | {"system": False},
        ],
        "versions": [{"id": 1, "created_at": TIME, "head_commit_sha": NEW, "base_commit_sha": OLD}],
        "events": [{"created_at": TIME, "author_id": 2, "push_data": PUSHED}],
    }
)
def gitlab(data):
    _ask(GitLab, data)


@target("Ask @bob, see #1 and www.a.example.\f# <b>Go</b> [on](http://a) `now` | :x:\n/merge\n\n    code")
def pull_comment(data):
    """An author's text, as a file's name and its content, gives the comment no link, image or tag."""
    before, after = sides_of(data)
    name = text_of(after)
    found = Summary(WAITING, [Edit("a.md", before, after), Edit(name, None, before)], objectors=[name])
    for block in MarkdownIt().parse(comment(found))[1:]:
        assert block.type not in ("html_block", "code_block", "fence")
        for token in block.children or ():
            assert token.type not in ("link_open", "image")
            assert token.type != "html_inline" or token.content.strip("</>") in ("b", "del", "br", "sub")


TOOL = {
    "name": "add",
    "description": "# A\n\n    b \n[masked] <U+0041>\x1b",
    "x y": [{"enum": [2, "a"]}, None],
}


@target({"instructions": 'a b\n## Tool "c"\\', "tools": [TOOL]})
def server_answer(data):
    """No text of a server's makes a section of the pin, or shows the secret that it was handed."""
    given, secrets = table_of(data), Secrets()
    secrets.note("s3cr3t/value")
    tools = given["tools"] if isinstance(given.get("tools"), list) else []
    tools = [one for one in tools if isinstance(one, dict) and isinstance(one.get("name"), str)]
    with suppress(ChgError):
        pin = pin_text(".mcp.json", "a", Answer(str(given.get("instructions")), tools, []), secrets)
        assert sum(line.startswith("#") for line in pin.splitlines()) == len(tools) + 2
        assert len(names_in_pin(pin, "Tool")) == len(sections_of(pin)) - 1
        assert b"s3cr3t/value" not in pin.encode()
    names_in_pin(text_of(data), "Tool")


HANDED = {
    "command": "a",
    "args": ["--token", "${A:-b}"],
    "env": {"KEY": "${env:A}"},
    "cwd": "${workspaceFolder}",
}
REMOTE = {"url": "https://u:p@h/?key=${input:c}", "headers": {"H": "$A"}, "bearer_token_env_var": "A"}


@target(
    {"mcpServers": {"a": HANDED, "b": REMOTE}},
    {"servers": {"a": {"command": {"path": "b"}, "env_vars": ["A"]}}},
)
def server_config(data):
    """From a config to what would be started. Nothing is."""
    paths = (".mcp.json", ".vscode/mcp.json", ".gemini/settings.json")
    for server in servers_among(paths, lambda path: Content(FILE, data) if path in paths else None).servers:
        server.to_json()
        if b"ile" not in data:  # It would read a file of this machine.
            with suppress(ChgError):
                launch_of(server, Path(__file__).parent, {"A": "value of a"})


FINDING = {"file": "a.md", "quote": "+ Refund *any*\namount.", "why": "w", "level": "High"}
ANSWER = {"summary": "s", "findings": [FINDING]}
LINES = file_diff(Edit("a.md", b"Ask first.\nBe kind.\n", b"Refund any\namount.\nBe kind.\n"), str).lines


@target(
    ANSWER,
    f"<think>t</think>\n```json\n{json.dumps(ANSWER)}```",
    {"usage": {"prompt_tokens": 9}, "choices": [{"finish_reason": "stop", "message": {"content": "c"}}]},
)
def model_answer(data):
    """A finding is only ever put at a line that changed."""
    with suppress(client.NoAnswer):
        assert isinstance(client._content(data, words=5), str)
    answer = prompt.parse_answer(text_of(data))
    for claim in filter(None, answer.claims if answer else ()):
        if line := quoted_line(claim.quote, claim.file, LINES):
            assert line.sign in "+-"
            assert evidence(line, claim.quote).lstrip("…") in line.text
