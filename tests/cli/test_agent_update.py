"""`agent install` on what is there already: an earlier release's entries, and files that hide each other."""

import json
import tomllib

import pytest

from gitledger.agents.install import installable
from tests.scenarios.releases.installing import install_release
from tests.support.world import World

BLOCK = "git chg propose --agent"
FALLBACK = 'project_doc_fallback_filenames = ["NONE.md", "CLAUDE.md"]\n'


def landed(clone, *command):
    done = clone.chg("agent", *command, "--json")
    clone.approve(done.json["change_id"])
    clone.chg("apply", done.json["change_id"])
    return done


def settings(clone):
    files = [file for file in clone.path.glob(".*/**/*") if file.suffix in (".json", ".toml")]
    return {
        file.relative_to(clone.path).as_posix(): (json if file.suffix == ".json" else tomllib).loads(
            file.read_text()
        )
        for file in files
        if ".git" not in file.parts
    }


def test_what_release_0_1_0_installed_works_is_updated_and_can_be_removed(tmp_path, solo):
    (tmp_path / "release").mkdir()
    old = World(tmp_path, install_release("0.1.0", tmp_path / "release")).repo("old")
    old.chg("init", "--no-hooks")
    changes = [old.chg("agent", "install", vendor, "--json").json["change_id"] for vendor in installable()]
    today = solo.world.folder("old")
    for change in changes:
        today.approve(change)
        today.chg("apply", change)
    (item,) = settings(today)[".claude/settings.json"]["hooks"]["PreToolUse"]
    event = json.dumps({"tool_name": "Bash", "tool_input": {"command": "git chg seal"}})
    assert today.run("sh", "-c", item["hooks"][0]["command"], stdin=event, code=2).codes == {"for-a-person"}

    leaving = today.world.clone("leaving", person="old", source="old")
    assert set(leaving.chg("uninstall", "--json").json["proposal"]["files"]) > set(settings(today))
    assert settings(leaving) == {}

    for vendor in installable():
        assert "has been edited" not in landed(today, "install", vendor).err
        solo.chg("agent", "install", vendor)
    assert settings(today) == settings(solo)
    assert "**/.github/mcp.json" in today.read("ledger/policy.toml")
    today.verify("--strict")


def test_an_entry_that_was_edited_stays_and_is_named(solo):
    entry = '[mcp_servers.git-chg]\ncommand = "/opt/git-chg"\nargs = ["mcp"]\n'
    solo.write(".codex/config.toml", entry)
    solo.land()
    assert "`mcp_servers.git-chg` in .codex/config.toml" in solo.chg("agent", "install", "codex").err
    assert solo.read(".codex/config.toml") == entry


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "read"),
    [
        ({"AGENTS.md": "A.\n", "AGENTS.override.md": "B.\n"}, "AGENTS.override.md"),
        ({"AGENTS.md": "A.\n", ".codex/config.toml": FALLBACK}, "AGENTS.md"),
        ({".codex/config.toml": FALLBACK}, "CLAUDE.md"),
    ],
)
def test_the_instructions_go_where_codex_reads_and_hide_nothing(solo, files, read):
    for path, text in files.items():
        solo.write(path, text)
    solo.land()
    start = solo.head()
    changed = landed(solo, "install", "codex").json["files"]
    assert [path for path in changed if path.endswith(".md")] == [read] and BLOCK in solo.read(read)
    landed(solo, "uninstall", "codex")
    assert solo.git("diff", start, "--", ":!ledger").out == ""


def test_it_says_where_the_instructions_will_not_be_read(solo):
    solo.write(".gitignore", "AGENTS.override.md\n")
    solo.commit()
    solo.write("AGENTS.md", "Be brief.\n" * 3200)
    solo.land()
    solo.write("AGENTS.override.md", "Mine.\n")
    notes = solo.chg("agent", "install", "codex").err
    assert "AGENTS.override.md" in notes and "32,768" in notes and "/hooks" in notes
    assert solo.read("AGENTS.override.md") == "Mine.\n" and BLOCK in solo.read("AGENTS.md")
