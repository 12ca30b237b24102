import pytest

from tests.support.world import RULES

TOKEN = "ghp_" + "x7Kq2LmN9pRs4TuV8wYz1AbC5dEf3GhJ6kM0"


def test_init_from_a_subfolder_names_the_repository_and_its_agent_files(world):
    alice = world.repo("alice", {"CLAUDE.md": RULES, "src/AGENTS.md": "x\n", "src/app.py": "1\n"})
    said = alice.at("src").chg("init").out
    assert all(
        word in said for word in ("alice", "CLAUDE.md", "src/AGENTS.md", "git chg propose", "passphrase")
    )
    assert "app.py" not in said
    assert alice.git("status", "--porcelain").out == ""
    assert alice.git("rev-list", "--count", "HEAD").out == "2\n"
    assert "PRIVATE" not in alice.git("log", "-p").out
    assert alice.verify("--strict")["count"] == 1
    assert alice.chg("status", "--json").json["hooks_installed"]
    assert "git chg hooks install" in world.clone("fresh", source="alice").chg("status").out


def test_init_on_an_unborn_branch_takes_in_new_agent_files_but_no_private_ones(world):
    alice = world.folder("alice")
    alice.git("init", "-q", "-b", "trunk")
    files = {"CLAUDE.md": RULES, "CLAUDE.local.md": "x", ".gitignore": "AGENTS.md\n", "AGENTS.md": "x"}
    for path, text in (files | {".mcp.json": f'{{"token": "{TOKEN}"}}'}).items():
        alice.write(path, text)
    alice.git("add", ".gitignore")
    baseline = alice.chg("init", "--json").json["baseline"]
    assert [path for path in baseline if "/" not in path] == ["CLAUDE.md"]
    assert 'protected = ["trunk"]' in alice.read("ledger/policy.toml")
    assert alice.git("diff", "--cached", "--name-only").out == ".gitignore\n"
    alice.verify()


def test_an_uncommitted_edit_is_left_to_be_proposed(world):
    alice = world.repo()
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.chg("init")
    assert alice.chg("status", "--json").json["unproposed"] == ["CLAUDE.md"]


@pytest.mark.slow
def test_what_agent_files_import_or_link_to_is_governed_too(world):
    alice = world.repo(
        "alice", {"CLAUDE.md": "See @docs/a.md\n", "docs/a.md": "@b.md\n", "docs/b.md": "x", "c.md": "x"}
    )
    (alice.path / "AGENTS.md").symlink_to("c.md")
    assert {"docs/a.md", "docs/b.md", "c.md"} <= alice.chg("init", "--json").json["baseline"].keys()
    alice.write("docs/later.md", "x")
    alice.commit()
    alice.append("CLAUDE.md", "And @docs/later.md\n")
    proposed = alice.chg("propose", "-m", "x", "--with-files", "--json")
    assert "docs/later.md" in proposed.err
    alice.approve(proposed.json["change_id"])
    assert {"docs/later.md", "ledger/policy.toml"} <= proposed.json["files"].keys()
    assert alice.verify()["ok"]
    alice.write("docs/later.md", "y")
    alice.commit()
    assert "drift" in alice.chg("verify", code=1).codes


def test_taken_names_lead_to_hidden(world):
    alice = world.repo("alice", {"CLAUDE.md": RULES, "ledger/entries/2026.csv": "1,2\n"})
    assert "--hidden" in alice.chg("init", code=1).err
    alice.chg("init", "--hidden", "--no-hooks")
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.land()
    alice.append("ledger/entries/2026.csv", "3,4\n")
    alice.commit()
    assert alice.verify("--strict")["count"] == 3


def test_a_second_init_is_refused(solo):
    assert "already-adopted" in solo.chg("init", code=1).codes


@pytest.mark.parametrize("content", ["", "ssh-ed25519 AAAA", "-----BEGIN OPENSSH PRIVATE KEY-----\n"])
def test_a_reviewers_key_file_must_hold_one_public_key(world, content):
    alice = world.repo()
    (world.root / "bob.pub").write_text(content)
    before = alice.snapshot()
    assert "bad-key" in alice.chg("init", "--reviewer", "bob@example.com=../bob.pub", code=2).codes
    assert alice.snapshot() == before


def test_a_key_file_saved_by_powershell_is_read(world):
    alice, bob = world.repo(), world.folder(".", "bob")
    (world.root / "bob.pub").write_text(bob.key_file().read_text() + "\n", "utf-16", newline="\r\n")
    alice.chg("init", "--reviewer", "Bob@Example.com=../bob.pub")
    assert [row["email"] for row in alice.chg("signer", "list", "--json").json] == [alice.email, bob.email]


def test_no_private_key_is_made_inside_the_repository(world):
    alice = world.repo()
    assert (
        "key-inside-repository"
        in alice.chg("init", env={"XDG_CONFIG_HOME": str(alice.path / "c")}, code=2).codes
    )
