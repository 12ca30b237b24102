import json
import random
import re
import shutil
import sys
import tomllib

import pytest

from gitledger.actions.agent.install import install
from gitledger.actions.agent.merge import with_json_item, with_json_member, with_toml_table
from gitledger.agents.install import agent_behind
from gitledger.errors import BadInput
from gitledger.formats.config import parse_config

FILES = {
    "claude": {".claude/rules/git-chg.md", ".claude/settings.json", ".mcp.json"},
    "codex": {"AGENTS.md", ".codex/config.toml", ".codex/hooks.json"},
    "cursor": {".cursor/rules/git-chg.mdc", ".cursor/mcp.json", ".cursor/hooks.json"},
    "gemini": {"GEMINI.md", ".gemini/settings.json"},
    "copilot": {
        ".github/copilot-instructions.md",
        ".vscode/mcp.json",
        ".github/mcp.json",
        ".github/hooks/git-chg.json",
    },
}


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("vendor", FILES)
def test_install_is_an_ordinary_proposal_and_twice_adds_nothing(solo, vendor):
    solo.append("CLAUDE.md", "An edit of my own.\n")
    entry = solo.chg("agent", "install", vendor, "--json").json
    assert set(entry["files"]) == FILES[vendor]
    before = solo.snapshot()
    assert solo.chg("agent", "install", vendor, "--json").json is None
    assert solo.snapshot() == before
    assert solo.show(entry["change_id"])["status"] == "proposed"
    solo.approve(entry["change_id"])
    solo.chg("apply", entry["change_id"])
    assert solo.git("status", "--porcelain").out == " M CLAUDE.md\n"
    for path in FILES[vendor]:
        if path.endswith((".md", ".mdc")):
            assert f"--agent {vendor}" in solo.read(path)
            continue
        config = parse_config(path, solo.read(path)).data
        for servers in (config[key] for key in config if key not in ("hooks", "version")):
            assert servers["git-chg"]["args"][-4:] == ["chg", "mcp", "--agent", vendor]
    (hooks,) = (solo.read(path) for path in FILES[vendor] if '"hooks"' in solo.read(path))
    assert hooks.count("hook pre-tool-use") == hooks.count("hook session-start") == 1


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_what_is_there_is_kept_line_for_line(solo, encoding, newline):
    theirs = {
        "AGENTS.md": "# Ours\n\nCafé rules.\n",
        ".gemini/settings.json": '// "mcpServers": {\n{\n\t"mcpServers": { // ours\n\t\t"db": {},\n\t}\n}\n',
    }
    for path, text in theirs.items():
        solo.write(path, text.replace("\n", newline).encode(encoding))
    (solo.path / "GEMINI.md").symlink_to("AGENTS.md")
    solo.land()
    solo.chg("agent", "install", "gemini")
    now = {path: (solo.path / path).read_bytes().decode(encoding) for path in theirs}
    assert (solo.path / "GEMINI.md").is_symlink()
    for path, text in theirs.items():
        lines = iter(now[path].split(newline))
        assert all(line in lines for line in text.split("\n")), now[path]
    assert set(parse_config("a.json", now[".gemini/settings.json"]).data["mcpServers"]) == {"db", "git-chg"}


def test_a_refusal_leaves_every_file_as_it_was(solo):
    solo.write(".claude/settings.json", '{"hooks": ')
    solo.write("AGENTS.md", "Not proposed yet.\n")
    (solo.path / ".cursor").symlink_to(solo.home)
    solo.replace("ledger/policy.toml", '  ".gemini/",\n', "")
    solo.approve(change := solo.propose("ledger/policy.toml"))
    solo.chg("apply", change)
    before = solo.snapshot()
    for vendor, status, code in (
        ("claude", 2, "bad-agent-file"),
        ("codex", 1, "unapproved-edits"),
        ("cursor", 2, "outside-repository"),
        ("gemini", 2, "not-governed"),
    ):
        assert solo.chg("agent", "install", vendor, code=status).codes == {code}
        assert solo.snapshot() == before
    assert not (solo.path / ".gemini").exists()


def test_the_action_works_on_any_folder_and_names_the_agents_that_it_knows(solo, monkeypatch):
    for name, value in solo.env.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(BadInput) as refusal:
        install(solo.path, "zed")
    assert refusal.value.code == "bad-arguments" and "codex" in refusal.value.fix
    assert set(install(solo.path, "codex").proposal.entry["files"]) == FILES["codex"]
    assert install(solo.path, "codex").proposal is None


def test_an_agent_that_starts_anothers_entry_records_under_its_own_name():
    assert agent_behind("claude", "github-copilot-developer") == "copilot"
    assert agent_behind("claude", "claude-code") == agent_behind("claude", "an editor") == "claude"
    assert agent_behind("release-bot", "codex-mcp-client") == "release-bot"


def test_the_hook_before_a_tool_call_loads_no_typer_git_or_definitions(solo):
    event = json.dumps({"tool_input": {"command": "ls"}})
    done = solo.run(
        sys.executable, "-X", "importtime", "-m", "gitledger", "agent", "hook", "pre-tool-use", stdin=event
    )
    modules = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert "gitledger.actions.agent.guard" in modules
    assert not modules & {"typer", "pygit2", "gitledger.agents.definitions"}


def test_json_of_any_shape_gains_the_entry_and_loses_nothing():
    chance = random.Random(8)

    def value(depth):
        keys = chance.sample(["hooks", "Stop", "{", '"', "//", "é"], chance.randrange(4))
        if not depth:
            return chance.choice([1, None, "hooks", "}: /* [", []])
        return {key: value(depth - 1) for key in keys} if chance.random() < 0.8 else [value(depth - 1)]

    for _ in range(300):
        data = {"a": value(3), **chance.choice([{}, {"hooks": {}}, {"hooks": {"x": value(2), "Stop": []}}])}
        data |= chance.choice([{}, {"hooks": {"Stop": [value(2)]}}])
        text = json.dumps(data, indent=chance.choice([None, 2, "\t"]))
        merged = with_json_item("a.json", text, ("hooks", "Stop"), {"ours": 1}, known_by="ours")
        data.setdefault("hooks", {}).setdefault("Stop", []).insert(0, {"ours": 1})
        assert json.loads(merged) == data


@pytest.mark.parametrize("text", ["[]", '{"a": 1}', '{"a": {}, "a": {}}', "{"])
def test_json_that_has_no_place_for_it_is_refused(text):
    with pytest.raises(BadInput) as refusal:
        with_json_member("a.json", text, ("a", "b"), 1)
    assert refusal.value.code == "bad-agent-file"


@pytest.mark.parametrize(
    "text",
    [
        '# ours\nmodel = "x"',
        "[a.db]\nx = 1 # ours\n[z]\n[a.web]\n",
        "a = { db = {} } # ours",
        "# ours\na.db.x = 1\nz = 2\n",
    ],
)
def test_toml_keeps_its_comments_and_tables(text):
    merged, wanted = with_toml_table("a.toml", text, ("a", "b"), {"c": ["d"]}), tomllib.loads(text)
    wanted.setdefault("a", {})["b"] = {"c": ["d"]}
    assert tomllib.loads(merged) == wanted and "# ours" in merged


def installed_hook(clone, event, fields, code=0):
    """Runs the command in the settings as Claude Code does: by a shell, with the event on standard input."""
    (item,) = json.loads(clone.read(".claude/settings.json"))["hooks"][event]
    given = json.dumps({"session_id": "s", "cwd": str(clone.path), "hook_event_name": event, **fields})
    return clone.run("sh", "-c", item["hooks"][0]["command"], stdin=given, code=code)


@pytest.mark.slow
def test_the_installed_hooks_brief_warn_and_block(solo):
    change = solo.chg("agent", "install", "claude", "--json").json["change_id"]
    solo.approve(change)
    solo.chg("apply", change)
    solo.chg("decision", "add", "Use tabs", "-m", "Indent with tabs.", "--source", "Alice")
    calm = installed_hook(solo, "SessionStart", {"source": "startup"}).out
    assert "D-001 Use tabs" in calm and "unapproved" not in calm
    solo.append("CLAUDE.md", "Sneaked in.\n")
    warned = installed_hook(solo, "SessionStart", {"source": "resume"}).out
    assert "unapproved" in warned and "CLAUDE.md" in warned and "D-001" in warned
    approving = {"tool_name": "Bash", "tool_input": {"command": f"git chg approve {change} -m ok"}}
    assert "[for-a-person]" in installed_hook(solo, "PreToolUse", approving, code=2).err
    editing = {"tool_name": "Edit", "tool_input": {"file_path": str(solo.path / "CLAUDE.md")}}
    assert installed_hook(solo, "PreToolUse", editing).text == ""
    (item,) = json.loads(solo.read(".claude/settings.json"))["hooks"]["PreToolUse"]
    assert all(re.fullmatch(item["matcher"], tool) for tool in ("Bash", "Monitor", "PowerShell", "Write"))

    # A teammate who has not installed git chg is not held up.
    (bare := solo.home / "bin").mkdir()
    for program in ("git", "sh", "true"):
        (bare / program).symlink_to(shutil.which(program))
    solo.env["PATH"] = str(bare)
    assert installed_hook(solo, "PreToolUse", approving).text == ""


def test_each_agent_is_answered_in_the_form_that_its_model_is_shown(solo):
    solo.append("CLAUDE.md", "Sneaked in.\n")
    call = {"tool_name": "Shell", "tool_input": {"command": "git chg seal"}}

    def answers(fields, start=""):
        given = start + json.dumps(fields | call)
        refusal = solo.chg("agent", "hook", "pre-tool-use", stdin=given, code=2)
        assert refusal.codes == {"for-a-person"}
        return solo.chg("agent", "hook", "session-start", stdin=given), refusal

    briefing, refusal = answers({})
    assert briefing.out.startswith("WARNING") and refusal.out == ""
    text, reason = briefing.out.removesuffix("\n"), refusal.err.strip()
    briefing, refusal = (one.json for one in answers({"timestamp": "2026-01-01T00:00:00Z"}))
    assert briefing["additionalContext"] == briefing["hookSpecificOutput"]["additionalContext"] == text
    assert refusal["permissionDecisionReason"] == refusal["reason"] == reason
    assert refusal["permissionDecision"] == refusal["decision"] == "deny"
    briefing, refusal = (one.json for one in answers({"cursor_version": "3"}, start="\ufeff\ufeff"))
    assert briefing == {"additional_context": text}
    assert (refusal["permission"], refusal["agent_message"]) == ("deny", reason)


def test_a_call_that_cannot_be_read_is_blocked_and_a_session_always_starts(solo, world):
    for given in ("", "[1]", '{"tool_input": 3}'):
        assert solo.chg("agent", "hook", "pre-tool-use", stdin=given, code=2).codes == {"bad-hook-input"}
    assert "[no-ledger]" in world.repo("new").chg("agent", "hook", "session-start").out
