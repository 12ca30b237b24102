"""`agent uninstall` gives each file back as it was."""

import json
import random

import pytest

from gitledger.actions.agent.merge import with_json_item, with_json_member, with_toml_table
from gitledger.actions.agent.removal import without_json_items, without_json_member, without_toml_table
from gitledger.agents.install import installable
from gitledger.formats.config import parse_config

KEYS, CALL = ["hooks", "Start"], "chg agent hook session-start"
OURS = {"hooks": [{"command": f"git {CALL}"}]}
THEIRS = {
    "AGENTS.md": "# Ours\n\nCafé rules.\n",
    "GEMINI.md": "Be kind.\n",
    ".mcp.json": '{\n  "mcpServers": {\n    "db": {"command": "db"}\n  }\n}\n',
    ".claude/settings.json": '{\n  "hooks": {\n    "PreToolUse": [\n      {"hooks": []}\n    ]\n  }\n}\n',
    ".gemini/settings.json": '// "mcpServers": {\n{\n\t"mcpServers": { // ours\n\t\t"db": {},\n\t}\n}\n',
    ".codex/config.toml": '# Ours\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "db"\n',
}


def run_and_land(clone, *command):
    change = clone.chg("agent", *command, "--json").json["change_id"]
    clone.approve(change)
    clone.chg("apply", change)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16"], ids=["new-files", "theirs", "utf-16-crlf"])
def test_every_file_comes_back_byte_for_byte(solo, encoding):
    if encoding:
        for path, text in THEIRS.items():
            solo.write(path, (text.replace("\n", "\r\n") if encoding == "utf-16" else text).encode(encoding))
        solo.land()
    start = solo.head()
    for command in ("install", "uninstall"):
        for vendor in installable():
            run_and_land(solo, command, vendor)
    assert solo.git("diff", "--text", start, "--", ":!ledger").out == ""
    assert solo.git("clean", "-nd").out == ""
    assert solo.chg("agent", "uninstall", "claude", "--json").json is None
    solo.verify("--strict")


def test_instructions_that_another_agent_shares_stay_for_it(solo):
    solo.write("AGENTS.md", "Ours.\n")
    (solo.path / "GEMINI.md").symlink_to("AGENTS.md")
    solo.land()
    run_and_land(solo, "install", "codex")
    run_and_land(solo, "install", "gemini")
    run_and_land(solo, "uninstall", "gemini")
    assert "--agent codex" in solo.read("GEMINI.md")
    run_and_land(solo, "uninstall", "codex")
    assert solo.read("GEMINI.md") == "Ours.\n"


def test_a_refusal_changes_no_file(solo):
    run_and_land(solo, "install", "codex")
    solo.append("AGENTS.md", "Not proposed.\n")
    before = solo.snapshot()
    assert solo.chg("agent", "uninstall", "codex", code=1).codes == {"unapproved-edits"}
    assert solo.snapshot() == before


def test_their_hooks_beside_and_around_ours_stay():
    theirs = [{"command": "lint"}, {"command": f"lint && git {CALL}"}]
    shared = {"hooks": [theirs[0], {"command": f"/opt/bin/git-{CALL}"}, theirs[1]]}
    text = json.dumps({"hooks": {"Start": [OURS, shared, OURS]}})
    assert json.loads(without_json_items("a.json", text, KEYS, CALL)) == {
        "hooks": {"Start": [{"hooks": theirs}]}
    }


def test_json_in_any_layout_keeps_its_meaning_and_its_comments():
    rng = random.Random(3)
    for _ in range(300):
        members = [("a", {"git-chg": {}}), ("b", "//,}"), ("git-chg", {"x": [1]})]
        rng.shuffle(members)
        tokens = ["{", '"s"', ":", "{"]
        for key, value in members:
            tokens += [json.dumps(key) + ": " + json.dumps(value), ","]
        tokens = [*(tokens if rng.random() < 0.3 else tokens[:-1]), "}", "}"]
        text = "".join(token + rng.choice(["", " ", "\n  ", " // c,\n", "/* c, */"]) for token in tokens)
        rest = without_json_member("a.json", text, ["s", "git-chg"])
        assert parse_config("a.json", rest).data == {"s": {"a": {"git-chg": {}}, "b": "//,}"}}, text
        assert rest.count(" c,") == text.count(" c,")


@pytest.mark.parametrize("text", ['{"a": 1}', '{\n  "a": 1\n}\n', '{"hooks": {"Start": [{"b": 2}]}}'])
def test_removing_undoes_adding(text):
    added = with_json_member(
        "a.json", with_json_item("a.json", text, KEYS, OURS, CALL), ["s", "us"], {"c": 1}
    )
    assert without_json_items("a.json", without_json_member("a.json", added, ["s", "us"]), KEYS, CALL) == text


@pytest.mark.parametrize(
    "below", ["\n# About the next.\n[next]\nb = 2\n", "# The end.\n", "\n[s.db]\nb = 2\n"]
)
def test_toml_that_was_added_below_ours_stays(below):
    text = with_toml_table("a.toml", "a = 1\n", ["s", "us"], {"c": 1}) + below
    assert without_toml_table("a.toml", text, ["s", "us"]) == "a = 1\n\n" + below.lstrip("\n")
