"""What the commands say next must fit the situation."""


def test_init_names_the_pages_that_it_takes_in_and_files_takes_several_paths(world):
    rules = {f".claude/rules/{number}.md": "Be kind.\n" for number in range(20)}
    page = {"AGENTS.md": "See the [overview](README.md).\n", "README.md": "Hello.\n", "app.py": ""}
    repo = world.repo(files=rules | page)
    assert "README.md  used by AGENTS.md" in repo.chg("init", "--no-hooks").out
    found = repo.chg("files", "README.md", "app.py", "--json").json
    assert [[one["path"] for one in found[key]] for key in found] == [["README.md"], [], ["app.py"]]


def test_a_ledger_on_a_side_branch_waits_for_its_merge_and_apply_asks_only_for_the_approval(world):
    repo = world.repo(files={"AGENTS.md": "Be kind.\n"})
    repo.git("switch", "-qc", "adopt")
    repo.chg("init", "--no-hooks")
    repo.append("ledger/policy.toml", "# A remark.\n")
    change = repo.propose()
    assert repo.chg("apply", change, code=1).err.endswith(f"next: git chg approve {change} -m WHY\n")
    assert "merged into main" in repo.chg("approve", change, "-m", "fine").out
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "adopt")
    assert "merged into main" not in repo.chg("show", change).out


def test_much_past_drift_is_counted_and_status_knows_of_a_merge(solo):
    approved = solo.read("CLAUDE.md")
    for text in ("One.\n", "Two.\n", "Three.\n", "Four.\n", approved):
        solo.write("CLAUDE.md", text)
        solo.commit()
    assert solo.chg("verify").out.count("[past-drift]") == 1
    assert solo.chg("verify", "--strict", code=1).out.count("[past-drift]") == 4
    assert len(solo.verify()["warnings"]) == 4
    solo.git("switch", "-qc", "topic", "HEAD~2")
    solo.write("CLAUDE.md", "Other.\n")
    solo.commit()
    assert "operation-in-progress" not in solo.chg("status").codes
    solo.git("merge", "main", code=1)
    assert "operation-in-progress" in solo.chg("status").codes
