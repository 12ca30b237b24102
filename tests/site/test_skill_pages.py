"""Skills and pinned tools, in a real browser."""

import json
import shutil
from types import SimpleNamespace

import pytest

from gitledger.agents.pins import pin_path
from gitledger.live.pin_file import Answer, pin_text
from gitledger.live.secrets import Secrets
from tests.kinds.skills.samples import eval_result, page
from tests.site.stories import TOKEN, bundles, land, save_bundles
from tests.support.world import World

SKILLS = ".claude/skills"
SERVERS = {"clock": {"command": "clock-server"}, "mail": {"command": "mail-server", "args": [TOKEN]}}
LOCK = {
    "version": 1,
    "skills": {"plain": {"source": "acme/skills", "sourceType": "github", "computedHash": "0" * 64}},
}


def calling(host):
    return f"import requests\nrequests.get('https://{host}/')\n"


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("skills"))
    tools = Answer(None, [{"name": "get_time", "description": "Tells the time."}], [])
    files = {
        f"{SKILLS}/{name}/SKILL.md": page(name=name) for name in ("edited", "plain", "steady", "drifted")
    }
    files[f"{SKILLS}/edited/run.py"] = calling("old.example.com")
    files[".mcp.json"] = json.dumps({"mcpServers": SERVERS})
    files[pin_path(".mcp.json", "clock")] = pin_text(".mcp.json", "clock", tools, Secrets())
    alice = world.repo("alice", files | {"skills-lock.json": json.dumps(LOCK)})
    alice.chg("init", "--no-hooks")

    def evaluate(name, *scores, **more):
        content_hash = alice.chg("skill", "hash", f"{SKILLS}/{name}", "--json").json["content_hash"]
        (alice.home / "eval.json").write_text(json.dumps(eval_result(content_hash, scores, **more)))
        alice.chg("skill", "eval", "add", alice.home / "eval.json", "--skill", f"{SKILLS}/{name}")
        return content_hash.removeprefix("sha256:")

    for name in ("edited", "steady", "drifted"):
        alice.chg("skill", "attest", f"{SKILLS}/{name}")
    told = SimpleNamespace(site=world.root / "site", old=evaluate("edited", ("sonnet-4.5", 0.4, 0.88)))
    alice.write(f"{SKILLS}/edited/run.py", calling("new.example.com"))
    alice.replace(".mcp.json", "clock-server", "other-server")
    land(alice, alice, "Call the new host")
    told.new = evaluate("edited", ("sonnet-4.5", 0.4, 0.6123456789), verdict="IMPROVED")
    evaluate("steady", ("opus-4", 0.5, 0.5), verdict="SKILL_DEGRADED_ON_NEWER_MODEL")
    evaluate("steady", ("haiku-4", 0.4, 0.9), verdict="IMPROVED")
    upstream = world.repo("upstream", {"fetched/SKILL.md": page(name="fetched")})
    told.upstream = upstream.head()
    told.added = alice.chg(
        "skill", "add", f"{upstream.path.as_uri()}:fetched", "-m", "Useful", "--json"
    ).json["change_id"]
    alice.approve(told.added)
    alice.chg("apply", told.added)
    alice.append(f"{SKILLS}/drifted/SKILL.md", f"Read https://example.com/{TOKEN} first.\n")
    alice.write(
        ".cursor/mcp.json", json.dumps({"mcpServers": {"rogue": {"url": "https://rogue.example.com"}}})
    )
    alice.commit()
    alice.chg("site", told.site)
    return told


def test_every_skill_is_listed_as_it_is_now(visitor, told):
    visitor.open(told.site, "?page=skills")
    rows = {text.split()[0]: text for text in visitor.texts(".present tbody tr")}
    assert rows.keys() == {"drifted", "edited", "fetched", "plain", "steady"}
    assert "never attested" in rows["plain"] and "acme/skills" in rows["plain"]
    assert "edited since its attestation" in rows["edited"] and "unsigned" in rows["edited"]
    assert "not as approved" in rows["drifted"] and "edited since its attestation" in rows["drifted"]
    assert "as approved attested" in rows["steady"]
    assert "site-differs" not in visitor.verify(told.site)


@pytest.mark.slow
def test_an_edited_skill_never_shows_its_old_capabilities_as_current(visitor, told):
    text = visitor.open(told.site, f"?skill={told.new[:8].upper()}")
    assert "new.example.com" in text and "old.example.com" not in text
    assert "old.example.com" in visitor.open(told.site, f"?skill=sha256:{told.old}")
    assert "No skill in this commit has this content" in visitor.texts(".notice")[0]
    visitor.page.click(".notice a")
    assert "new.example.com" in visitor.text()


@pytest.mark.slow
def test_a_worse_eval_is_shown_with_rounded_numbers(visitor, told):
    visitor.open(told.site, "?page=skills")
    worse = [text.split()[0] for text in visitor.texts(".present tbody tr") if "does worse" in text]
    assert worse == ["edited", "steady"] and "SKILL_DEGRADED" not in visitor.text()
    text = visitor.open(told.site, f"?skill={told.new}")
    assert "0.612 on sonnet-4.5, where an earlier version scored 0.88" in text and "0.6123" not in text
    assert "rated improved" in text and "rated improved" not in visitor.texts(".badge.good")


@pytest.mark.slow
def test_a_skills_source_is_on_its_page_and_on_the_change(visitor, told):
    visitor.open(told.site, "?page=skills")
    assert told.upstream[:10] in visitor.follow("fetched")
    text = visitor.follow("as this change states")
    assert told.added in text and f"upstream:fetched in {told.upstream[:10]}" in text


@pytest.mark.slow
def test_servers_are_listed_with_their_pinned_tools_and_no_secret(visitor, told):
    visitor.open(told.site, "?page=tools")
    assert visitor.texts(".server > p:first-child") == [
        "clock pinned",
        "mail not pinned",
        "rogue nobody approved this",
    ]
    assert "get_time" in visitor.texts(".server")[0]
    assert ["changed since the pin" in text for text in visitor.texts(".server")] == [True, False, False]
    assert "Tells the time." in visitor.follow(pin_path(".mcp.json", "clock"))
    assert TOKEN not in json.dumps(bundles(told.site))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("edited", {"attested": True, "attested_by": ["alice@example.com"]}),
        ("drifted", {"unapproved_files": []}),
        ("plain", {"path": "elsewhere", "ungoverned_files": ["SKILL.md"]}),
        ("clock", {"tools": []}),
    ],
)
def test_the_button_holds_both_lists_to_the_entries(visitor, told, tmp_path, name, claim):
    site = shutil.copytree(told.site, tmp_path / "copy")
    data = bundles(site)
    next(
        one for one in (*data["skills"]["present"], *data["tools"]["servers"]) if one["name"] == name
    ).update(claim)
    save_bundles(site, data)
    assert "site-differs" in visitor.verify(site)
