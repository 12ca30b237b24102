"""Sources in a pull request, on a real Gitea."""

import json

import pytest

from tests.kinds.skills.samples import eval_result
from tests.kinds.sources.support import allow, installed, write


@pytest.mark.slow
def test_the_comment_names_the_source_and_one_outside_the_list_does_not_merge(bare_project):
    project = bare_project.with_witness(policy={"# allowed_sources": "allowed_sources"})
    files = installed("https://bob:hunter2@git.example/evil/skills", ref="@bob")
    pull = project.open(edit=lambda clone: write(clone, files))
    pull.review("bob")
    assert pull.sync(code=1)["outcome"] == "blocked"
    assert pull.comment.count("Propose that edit first") == 1

    allow(pull.clone, "github.com/acme", "git.example/evil")
    pull.push()
    assert pull.sync(code=1)["outcome"] == "waiting"
    sources = pull.comment.partition("#### Sources")[2]
    assert "git.example/evil/skills" in sources and "Takes from a new source" in pull.comment
    assert "hunter2" not in sources and "@bob" not in pull.comment


@pytest.mark.slow
def test_the_comment_has_a_skills_scores_before_and_after(project):
    skill = ".claude/skills/notes"

    def record(clone, score):
        named = clone.chg("skill", "hash", skill, "--json").json["content_hash"]
        result = eval_result(named, [("@bob's model", 0.1, score)])
        clone.chg("skill", "eval", "add", "-", stdin=json.dumps(result))

    def edit(clone):
        record(clone, 0.9)
        clone.replace(f"{skill}/SKILL.md", "topic", "date")
        record(clone, 0.5)
        record(clone.world.folder(clone.path.name, "mallory"), 1)

    pull = project.open("alice", edit)
    pull.sync(code=1)
    assert "0.9 before, 0.5 after (**worse**)" in pull.comment and "@bob" not in pull.comment
