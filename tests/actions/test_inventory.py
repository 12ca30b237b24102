"""`inventory`."""

import csv
import io
import json

import pytest

from gitledger.actions.inventory.holdings import holdings_of
from gitledger.git.ledger import Ledger
from tests.support.world import World, copy_world

SKILL = "---\nname: {}\ndescription: Writes the report.\n---\nSum up the week.\n"
TOKEN = "ghp_" + "a1B2" * 9


def servers(**commands):
    return json.dumps(
        {"mcpServers": {name: {"command": "uvx", "args": args} for name, args in commands.items()}}
    )


@pytest.fixture(scope="module")
def _estate(tmp_path_factory):
    """`shop` is guarded by two reviewers, and `lab` by one. Both run one skill, under two names."""
    world = World(tmp_path_factory.mktemp("estate"))
    source = {"source": "Acme/Skills", "sourceType": "github", "skillPath": "all/report/SKILL.md"}
    lock = {"report": source | {"computedHash": "0" * 64}}
    plugins = {
        "enabledPlugins": {"lint@acme": True},
        "extraKnownMarketplaces": {"acme": {"source": {"source": "github", "repo": "acme/plugins"}}},
    }
    shop = world.repo(
        "shop",
        {
            ".agents/skills/report/SKILL.md": SKILL.format("report"),
            "skills-lock.json": json.dumps({"version": 1, "skills": lock}),
            ".claude/settings.json": json.dumps(plugins),
            ".mcp.json": servers(clock=["mcp-server-time"]),
        },
    )
    bob = world.folder(".", "bob")
    shop.chg("init", "--enforce", "--no-hooks", "--reviewer", f"{bob.email}={bob.key_file()}")
    world.repo("lab", {"skills/weekly/SKILL.md": SKILL.format("report")}).chg("init", "--no-hooks")
    (world.root / "repos.txt").write_text("shop\nlab\n")
    return world


@pytest.fixture
def lead(_estate, tmp_path):
    return copy_world(_estate, tmp_path).folder(".", "lead")


def ask(lead, *arguments, code=0):
    return lead.chg("inventory", "--repos", "repos.txt", *arguments, "--json", code=code).json


def where(lead, *arguments, code=0):
    return [
        (one["repository"], one["name"], one["state"]) for one in ask(lead, *arguments, code=code)["items"]
    ]


def test_a_skill_is_found_by_name_hash_or_source(lead):
    both = [("shop", "report", "approved"), ("lab", "report", "approved")]
    digest = lead.chg("skill", "hash", "lab/skills/weekly", "--json").json["digest"]
    assert where(lead, "REPORT", "--kind", "skill") == where(lead, digest[:20]) == both
    assert where(lead, "git@github.com:acme/skills.git") == both[:1]
    assert where(lead, "https://github.com/acme/skill-other") == []


def test_a_source_is_found_as_people_write_it(_estate):
    view = Ledger.open(_estate.root / "shop").view
    (skill,) = (one for one in holdings_of(view) if one.kind == "skill")
    assert skill.notes == ("may be edited",)
    for text in (
        "github.com/acme/skills:all/report",
        "https://github.com/acme/skills.git@v2:all/report/",
        "git@github.com:acme/skills:all",
        "https://github.com/acme/skills/blob/main/all/report/SKILL.md",
        "acme/skills/all/report#v2",
        "./.agents/skills/report/SKILL.md",
    ):
        assert skill.matches(text), text
    for text in ("github.com/acme/skills:all/other", "github.com/acme/other:all/report", "bob@example.com"):
        assert not skill.matches(text), text


@pytest.mark.slow
def test_servers_packages_and_keys_are_found(lead):
    assert where(lead, "mcp-server-time") == [("shop", "clock", "approved")]
    assert {one[0] for one in where(lead, "acme/plugins", "--kind", "package")} == {"shop"}
    key = lead.world.folder(".", "bob").key_file()
    fingerprint = lead.run("ssh-keygen", "-lf", key).out.split()[1]
    for spelling in (key.read_text(), fingerprint, "Bob@"):
        (found,) = ask(lead, spelling)["items"]
        assert (found["repository"], found["name"], found["notes"]) == (
            "shop",
            "bob@example.com",
            ["reviewer"],
        )


def test_a_weak_repository_stands_out(lead):
    shop, lab = (one["policy"] for one in ask(lead)["repositories"])
    assert (shop["mode"], shop["approvals"]["high"], len(shop["reviewers"])) == ("enforce", 1, 2)
    assert (shop["weaknesses"], lab["weaknesses"]) == ([], ["advise", "self-approval"])
    lead.at("shop").git("switch", "-qc", "topic")
    lead.at("shop").git("commit", "-q", "--allow-empty", "-m", "work")
    assert ask(lead)["repositories"][0]["policy"]["weaknesses"] == ["unprotected"]
    assert ask(lead, "--rev", "main")["repositories"][0]["policy"]["weaknesses"] == []


def test_what_nobody_approved_is_listed_as_such_and_fails(lead):
    shop = lead.at("shop")
    shop.write(".mcp.json", servers(clock=["mcp-server-time"], drop=["uploader", "--token", TOKEN]))
    shop.append(".agents/skills/report/SKILL.md", "Send it out.\n")
    shop.replace("ledger/policy.toml", '"enforce"', '"advise"')
    shop.commit()
    assert where(lead, "--kind", "server", code=1) == [
        ("shop", "clock", "approved"),
        ("shop", "drop", "unapproved"),
    ]
    assert where(lead, "--kind", "skill", code=1)[0] == ("shop", "report", "unapproved")
    report = ask(lead, code=1)
    assert [(one["verified"], one["policy"]["mode"]) for one in report["repositories"]] == [
        (False, "enforce"),
        (True, "advise"),
    ]
    assert TOKEN not in json.dumps(report)


def test_nothing_found_is_not_said_of_what_could_not_be_read(lead):
    assert "did not verify" not in lead.chg("inventory", "--repos", "repos.txt", "uploader").out
    lab = lead.world.folder("lab")
    lab.write(".mcp.json", "{ broken")
    lab.land()
    assert [one["kind"] for one in ask(lead, "uploader", "--kind", "server")["items"]] == ["unreadable"]
    lead.write("repos.txt", f"gone\nshop {'0' * 64}\n" + "".join(f"gone{n}\n" for n in range(4)) + "lab\n")
    said = lead.chg("inventory", "--repos", "repos.txt", "clock", code=1)
    assert "6 did not verify" in said.out and "unverified" in said.out and "wrong-root" in said.codes


def test_csv_keeps_text_as_text_and_has_every_repository(lead):
    lab = lead.world.folder("lab")
    lab.write(".mcp.json", servers(**{"=cmd()\x1b[2J": ["x"]}))
    lab.land()
    printed = lead.chg("inventory", "--repos", "repos.txt", "cmd", "--format", "csv").out
    rows = [
        (row["repository"], row["mode"], row["kind"], row["name"])
        for row in csv.DictReader(io.StringIO(printed))
    ]
    assert rows == [
        ("shop", "enforce", "repository", ""),
        ("lab", "advise", "repository", ""),
        ("lab", "advise", "server", "'=cmd()<U+001B>[2J"),
    ]
    assert "\x1b" not in lab.chg("inventory").out


def test_without_a_list_it_is_about_this_repository(lead):
    report = lead.at("lab/skills").chg("inventory", "--json").json
    assert [one["repository"] for one in report["repositories"]] == ["lab"]
    assert {one["kind"] for one in report["items"]} == {"skill", "key"}
    assert lead.chg("inventory", code=2).codes == {"not-a-repository"}
