"""What `propose` takes when files move out of the patterns, lie behind links, or are hidden from git."""

import pytest

RULES = "Never push to main.\nAsk before deleting files.\nBe brief.\n"
PROMPTS = {"prompts/clerk.txt": "You are a clerk.\n" + RULES, "prompts/judge.txt": "You are a judge.\n"}


def proposed(repo, *arguments):
    done = repo.chg("propose", *arguments, "-m", "why", "--json")
    return done.json["change_id"], sorted(done.json["files"])


@pytest.mark.slow
def test_a_file_that_moves_out_of_the_patterns_stays_governed(world):
    repo = world.repo(files={**PROMPTS, "a/AGENTS.md": RULES + "A.\n", "b/AGENTS.md": "Speak French.\n"})
    repo.chg("init", "--no-hooks", "--exclude", "/attic/")
    repo.git("mv", "prompts", "texts")
    repo.commit()
    repo.git("mv", "a/AGENTS.md", "a/rules.txt")
    repo.write("attic/.keep", "")
    repo.git("mv", "b/AGENTS.md", "attic/b.txt")
    repo.write("b.bak", "Speak French.\n")

    change, files = proposed(repo, "a/AGENTS.md", "a/rules.txt")
    assert files == ["a/AGENTS.md", "a/rules.txt", "ledger/policy.toml"]
    assert "moved from a/AGENTS.md" in repo.chg("approve", change, "-m", "fine").out
    repo.chg("apply", change)

    change, files = proposed(repo)
    assert files == ["b/AGENTS.md", "ledger/policy.toml", *PROMPTS, "texts/clerk.txt", "texts/judge.txt"]
    repo.approve(change)
    repo.chg("apply", change)
    assert repo.verify()["ok"]
    repo.write("texts/later.txt", "Anything.\n")
    assert repo.chg("status", "--json").json["unproposed"] == ["texts/later.txt"]


def test_naming_only_the_old_path_proposes_the_deletion(solo):
    solo.git("mv", "CLAUDE.md", "old.txt")
    assert solo.chg("propose", "CLAUDE.md", "app.py", "-m", "why", code=2).codes == {"not-governed"}
    assert proposed(solo, "CLAUDE.md")[1] == ["CLAUDE.md"]


@pytest.mark.slow
def test_a_path_may_lead_through_a_link(world):
    page, linked = "skills/notes/SKILL.md", ".claude/skills/notes/SKILL.md"
    repo = world.repo(files={"AGENTS.md": RULES, page: "Keep notes.\n", ".claude/rules/a.md": "Be kind.\n"})
    (repo.path / ".claude/skills").symlink_to("../skills")
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit()
    repo.chg("init", "--no-hooks")
    for typed, meant in ((".claude/skills/notes", page), (".claude/skills", ".claude/skills")):
        assert [one["path"] for one in repo.chg("files", typed, "--json").json["governed"]] == [meant]
    assert repo.chg("blame", linked, "--json").json[0]["text"] == "Keep notes."
    assert repo.chg("show", "--at", "HEAD", linked, "--json").json["path"] == page
    repo.append(linked, "Date them.\n")
    repo.append("CLAUDE.md", "Be kind.\n")
    assert proposed(repo, "CLAUDE.md")[1] == ["AGENTS.md"]
    change, files = proposed(repo, linked)
    assert files == [page]
    assert repo.chg("log", linked, "--json").json[0]["change_id"] == change


@pytest.mark.parametrize("mark", ["assume-unchanged", "skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_is_named(solo, mark):
    way_on = f"git update-index --no-{mark} -- CLAUDE.md"
    solo.git("update-index", f"--{mark}", "CLAUDE.md")
    solo.append("CLAUDE.md", "Be kind.\n")
    assert way_on in solo.chg("propose", "-m", "why", code=1).err
    solo.write("AGENTS.md", RULES)
    partly = solo.chg("propose", "-m", "why", "--json")
    assert list(partly.json["files"]) == ["AGENTS.md"] and way_on in partly.err
    solo.git(*way_on.split()[1:])
    assert proposed(solo)[1] == ["CLAUDE.md"]
