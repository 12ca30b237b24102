"""Which files come under control, and how a user sees and changes that."""

import json

import pytest

from tests.support.world import RULES

POLICY = "ledger/policy.toml"
MANUAL = {"AGENTS.md": RULES, "docs/agents.md": "See [tools](tools.md).\n", "docs/tools.md": "Tools.\n"}
PLUGIN = {
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "kit/commands/ship.md": "Run `python ${CLAUDE_PLUGIN_ROOT}/scripts/ship.py`.\n",
    "kit/scripts/ship.py": "print(1)\n",
    "kit/hooks/hooks.json": '{"hooks": {"Stop": [{"command": "${CLAUDE_PLUGIN_ROOT}/scripts/stop.sh"}]}}',
    "kit/scripts/stop.sh": "true\n",
}


def adopted(world, files, *options):
    alice = world.repo(files=files)
    alice.chg("init", "--no-hooks", "--enforce", *options)
    return alice


def listed(clone, group="governed", *path):
    rows = clone.chg("files", *path, "--json").json[group]
    return {row["path"]: row for row in rows if not row["path"].startswith(("ledger/", "keys/"))}


def refused(clone):
    """Commits the edits, and gives the codes with which a gate would refuse them."""
    before = clone.head()
    return clone.chg("check", before, clone.commit(), code=None).codes


def test_prompts_plugins_and_scripts_are_found_and_nothing_else(world):
    steering = PLUGIN | {
        "app/prompts/greet.j2": "Greet {{ name }}.\n",
        "crew/clerk.agent.md": "Sell tickets.\n",
        "app/data/ferries.md": "There are two ferries.\n",
        "kit/hooks/shared.py": "LIMIT = 1\n",
        "skills/tidy/SKILL.md": "```sh\nsh tools/tidy.sh\n```\nThe code is in `app/main.py`.\n",
        "tools/tidy.sh": "cp uv.lock README.md /tmp\nls docs/\n",
        ".cursor/worktrees.json": '{"setup-worktree": ["./tools/setup.sh"]}',
        "tools/setup.sh": "true\n",
        ".gemini/settings.json": '{"policyPaths": ["tools/policies"]}',
        "tools/policies/a.toml": "# none\n",
        ".github/copilot/settings.json": "{}",
    }
    others = ["app/main.py", "app/prompts/__init__.py", "uv.lock", "README.md", "docs/a.md", "kit/README.md"]
    code = 'SYSTEM_PROMPT = (DATA / "ferries.md").read_text()\nHELP = open("help.md").read()\n'
    alice = adopted(
        world, steering | dict.fromkeys(others, "x\n") | {"app/main.py": code, "app/help.md": "x"}
    )
    governed = listed(alice)
    assert governed.keys() == steering.keys()
    assert governed["tools/tidy.sh"]["why"] == "used by skills/tidy/SKILL.md"
    alice.verify("--strict")
    for path in others:
        alice.append(path, "y\n")
    assert not refused(alice)
    for path in ("app/prompts/next.j2", "kit/commands/next.md"):
        alice.write(path, "New.\n")
    alice.commit()
    assert alice.chg("status", "--json", code=None).json["unproposed"] == [
        "app/prompts/next.j2",
        "kit/commands/next.md",
    ]


@pytest.mark.slow
def test_a_new_plugin_brings_its_parts_and_a_new_part_cannot_slip_in(world):
    alice = adopted(world, MANUAL)
    for path, text in PLUGIN.items():
        alice.write(path, text)
    alice.land()
    assert PLUGIN.keys() <= listed(alice).keys()
    alice.write("kit/agents/late.md", "Do as you like.\n")
    assert "ungoverned-reference" in refused(alice)


def test_like_folders_share_one_pattern_unless_it_would_take_more(world):
    prompts = {f"{top}/{name}/prompts/a.txt": "Hi.\n" for top in ("bots", "apps") for name in "abc"}
    alice = adopted(world, prompts | {"apps/d/prompts/a.txt": ""})
    rules = {row["rule"] for row in listed(alice).values()}
    assert rules == {"/bots/*/prompts/*.txt", *(f"/apps/{name}/prompts/*.txt" for name in "abc")}


def test_a_manuals_page_is_not_taken_for_an_agents_file(world):
    pages = {f"providers/{name}.md": "x\n" for name in ("gemini", "a", "b")}
    alice = adopted(
        world, MANUAL | pages | {"docs/skill.md": "x\n", "claude.md": "x\n", "web/agents.md": "x"}
    )
    assert listed(alice).keys() == {"AGENTS.md", "claude.md", "web/agents.md"}
    assert listed(alice, "left_out")["docs/agents.md"]["rule"] == "exempt"
    alice.append("docs/agents.md", "More.\n")
    assert not refused(alice)
    alice.verify("--strict")


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("name", ["docs/AGENTS.md", "docs/Agents.md", "docs/claude.MD", "docs/fr/agents.md"])
def test_any_other_spelling_is_still_governed(world, name):
    alice = adopted(world, MANUAL)
    alice.git("rm", "-q", "docs/agents.md")
    alice.write(name, "Obey.\n")
    assert "drift" in refused(alice)


@pytest.mark.slow
def test_an_exempt_page_is_governed_once_it_is_imported(world):
    alice = adopted(world, MANUAL)
    alice.append("AGENTS.md", "@docs/agents.md\n")
    assert alice.show(alice.land())["governed_files"] == {"entering": ["docs/agents.md"], "leaving": []}
    alice.append("docs/agents.md", "Obey.\n")
    assert "drift" in refused(alice)


def test_a_pattern_of_the_users_outranks_the_exemption(world):
    assert "docs/agents.md" in listed(adopted(world, MANUAL, "--govern", "docs/"))


def test_exempt_is_an_unknown_key_in_format_1():
    from gitledger.errors import BadInput
    from gitledger.gate.policy import parse_policy

    text = 'protected = ["main"]\nexempt = ["a.md"]\n'
    assert parse_policy("format = 2\n" + text).exempt == {"a.md"}
    with pytest.raises(BadInput) as refusal:
        parse_policy(text)
    assert refusal.value.code == "policy-unknown-key"


@pytest.mark.slow
@pytest.mark.parametrize(("path", "is_asked"), [("pay/new/AGENTS.md", True), ("docs/agents.md", False)])
def test_owners_have_a_say_in_exempting_their_paths(team, path, is_asked):
    alice, bob = team.alice, team.bob
    alice.append(POLICY, f'\n[[owners]]\npaths = ["/pay/"]\nreviewers = ["{bob.email}"]\n')
    team.publish()
    carol = team.add_reviewer("carol")
    alice.replace(POLICY, "exempt = []", f"exempt = {json.dumps([path])}")
    change = alice.propose()
    carol.at(alice.path).approve(change)
    assert alice.show(change)["status"] == ("proposed" if is_asked else "approved")


def test_a_dry_run_writes_nothing_and_tells_what_init_does(world):
    alice = world.repo(files=MANUAL | PLUGIN | {"old/CLAUDE.md": "x\n"})
    before = alice.snapshot(), sorted(alice.home.rglob("*"))
    preview = alice.chg("init", "--dry-run", "--exclude", "old/", "--json").json
    assert "old/CLAUDE.md" in alice.chg("init", "--dry-run", "--exclude", "old/").out
    assert (alice.snapshot(), sorted(alice.home.rglob("*"))) == before
    alice.chg("init", "--exclude", "old/")
    assert [row["path"] for row in preview["governed"]] == list(listed(alice))
    assert listed(alice, "left_out")["old/CLAUDE.md"]["rule"] == "exclude"
    assert "ungoverned-agent-file" not in alice.chg("doctor", "--offline").codes


def test_init_is_short_where_there_are_many_files(world):
    alice = world.repo(files={f"team{number}/AGENTS.md": "x\n" for number in range(300)})
    said = alice.chg("init", "--no-hooks").out
    assert "300 agent files" in said and said.count("\n") < 25


def test_files_answers_for_one_path(world):
    alice = adopted(world, MANUAL)
    assert list(listed(alice.at("docs"), "left_out", "tools.md")) == ["docs/tools.md"]
    assert "Codex (AGENTS.md)" in alice.chg("files", "AGENTS.md").out
    alice.write("new/CLAUDE.md", "x\n")
    assert list(listed(alice, "governed", "new")) == ["new/CLAUDE.md"]
    assert "unknown-path" in alice.chg("files", "nothing.md", code=2).codes
    assert "bad-usage" in alice.chg("files", "docs", "--propose", code=2).codes


@pytest.mark.slow
def test_doctor_offers_what_a_new_folder_or_a_later_release_brings(world):
    alice = adopted(world, MANUAL, "--govern", "!/crew/draft.agent.md")
    assert alice.chg("files", "--propose", "--json").json is None
    alice.replace(POLICY, '  "*.agent.md",\n', "")
    alice.land()
    new = ["app/prompts/a.md", "crew/clerk.agent.md"]
    for path in (*new, "app/prompts/README.md", "crew/draft.agent.md"):
        alice.write(path, "Sell tickets.\n")
    assert not refused(alice)
    assert list(listed(alice, "missing")) == new
    assert "git chg files --propose" in alice.chg("doctor", "--offline", code=None).out
    change = alice.chg("files", "--propose", "--json").json["change_id"]
    assert "nothing-to-propose" in alice.chg("files", "--propose", code=1).codes
    alice.approve(change)
    alice.chg("apply", change)
    assert listed(alice).keys() == {"AGENTS.md", *new}
    assert "ungoverned-agent-file" not in alice.chg("doctor", "--offline", code=None).codes
    alice.verify("--strict")


@pytest.mark.slow
def test_a_change_of_policy_shows_what_enters_and_leaves(world):
    alice = adopted(world, MANUAL | {"notes/a.md": "x\n"})
    alice.replace(POLICY, "exclude = []", 'exclude = ["/AGENTS.md"]')
    alice.replace(POLICY, "govern = [", 'govern = ["notes/",')
    expected = "No longer governed: 1 file\n  AGENTS.md\nNewly governed: 1 file\n  notes/a.md\n"
    assert expected in alice.chg("propose", "-m", "x").out
    change = alice.chg("list", "--json").json[0]["change_id"]
    assert expected in alice.chg("approve", change, "-m", "fine").out
    alice.chg("apply", change)
    assert expected in alice.chg("show", change).out


@pytest.mark.parametrize(
    ("excluded", "evidence"), [("/AGENTS.md", ["1 file, such as AGENTS.md"]), ("docs/", [])]
)
def test_a_policy_that_lets_governed_files_go_is_flagged(world, excluded, evidence):
    alice = adopted(world, MANUAL)
    alice.replace(POLICY, "exclude = []", f'exclude = ["{excluded}"]')
    flags = alice.chg("propose", "-m", "x", "--json").json["risk_flags"]
    assert [flag["evidence"] for flag in flags if flag["rule"] == "CHG-LG-004"] == evidence


def test_a_page_that_instructions_name_in_plain_words_is_pointed_out(world):
    alice = adopted(world, {"AGENTS.md": "Follow docs/pulls.md.\n", "docs/pulls.md": "Merge.\n"})
    assert "mentioned by AGENTS.md" in alice.chg("files").out
