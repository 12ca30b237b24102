"""Repositories that libgit2 misreads or cannot open, each from proposal to a guarded push and an audit."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest

from tests.support.hooks import assert_guarded
from tests.support.tools import need
from tests.support.world import RULES, Team


def assert_lands(team, clone):
    """The clone's edits go through propose, approve, apply, push and verify, and leave it clean."""
    change = clone.propose()
    reviewer = team.bob.at(clone.path)
    reviewer.env["PATH"] = clone.env["PATH"]
    reviewer.approve(change)
    clone.chg("apply", change)
    assert clone.git("status", "--porcelain").out == ""
    clone.push()
    assert clone.verify("--strict")["ok"]
    assert team.server.verify("--strict")["ok"]
    shown = clone.show(change)
    assert shown["landed"]
    return shown["proposal"]


@pytest.mark.slow
def test_autocrlf(team):
    clone = team.world.clone("crlf", "-c", "core.autocrlf=true", "-c", "core.safecrlf=warn", person="alice")
    clone.chg("hooks", "install")
    assert "\r\n" in clone.read("keys/allowed_signers")
    assert "nothing-to-propose" in clone.chg("propose", "-m", "why", code=None).codes
    clone.append("CLAUDE.md", "More.\r\n")
    change = clone.propose()
    assert clone.show(change)["proposal"]["after"] == RULES + "More.\n"
    clone.git("restore", "CLAUDE.md")
    team.bob.at(clone.path).approve(change)
    clone.chg("apply", change)
    assert clone.read("CLAUDE.md") == (RULES + "More.\n").replace("\n", "\r\n")
    clone.chg("signer", "add", "carol@example.com", team.world.folder("carol").key_file())
    assert_lands(team, clone)


def test_init_with_autocrlf_and_a_working_tree_encoding(world):
    alice = world.repo(files={".gitattributes": "AGENTS.md working-tree-encoding=UTF-16LE-BOM\n"})
    alice.git("config", "core.autocrlf", "true")
    alice.write("CLAUDE.md", "Be brief.\r\n")
    alice.write("AGENTS.md", "Be kind.\r\n".encode("utf-16"))
    alice.chg("init", "--no-hooks")
    alice.write("AGENTS.md", "Be café.\r\n".encode("utf-16"))
    assert alice.show(alice.land())["proposal"]["after"] == "Be café.\n"
    assert alice.git("status", "--porcelain").out == ""
    assert alice.verify("--strict")["ok"]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("first", ["lfs", "chg"])
def test_lfs_governs_the_pointer_and_uploads_the_file_whichever_hook_came_first(team, first):
    need("git-lfs")
    alice, data = team.alice, bytes(range(256)) * 64
    alice.git("remote", "set-url", "origin", f"file://{team.server.path}")
    if first == "chg":
        alice.chg("hooks", "install")
    alice.git("lfs", "install", "--local", code=0 if first == "lfs" else 2)
    alice.chg("hooks", "install")
    alice.git("lfs", "track", "*.bin", "*.jsonl")  # The ledger's own attributes must win.
    alice.commit()
    alice.write(".claude/model.bin", data)
    digest = hashlib.sha256(data).hexdigest()
    assert set(assert_lands(team, alice)["files"]) == {".claude/model.bin", ".gitattributes"}
    assert f"oid sha256:{digest}" in alice.git("cat-file", "blob", "HEAD:.claude/model.bin").out
    assert (alice.path / ".claude/model.bin").read_bytes() == data
    assert next(team.server.path.glob(f"lfs/objects/*/*/{digest}")).read_bytes() == data


@pytest.mark.slow
@pytest.mark.parametrize(
    "shape",
    [
        ("--cone", "ledger", "keys"),
        ("--cone", "--sparse-index", "src"),
        ("--no-cone", "/*", "!/ledger/entries/"),
    ],
    ids=["cone", "sparse-index", "no-entries"],
)
def test_sparse_checkout(team, shape):
    alice = team.alice
    alice.write("far/away/AGENTS.md", "Be kind.\n")
    alice.land(team.bob)
    alice.git("update-index", "-q", "--refresh")
    alice.git("sparse-checkout", "set", *shape)
    alice.chg("hooks", "install")
    alice.append("CLAUDE.md", "More.\n")
    assert list(assert_lands(team, alice)["files"]) == ["CLAUDE.md"]
    assert bool(alice.entry_files()) == ("ledger" in shape)
    alice.append("CLAUDE.md", "Again.\n")
    assert "drift" in alice.git("commit", "-qam", "edit").codes


@pytest.mark.slow
def test_a_change_outside_the_sparse_checkout_is_applied_and_the_signers_are_kept(team):
    alice, bob = team.alice, team.bob
    alice.write("far/AGENTS.md", "Be kind.\n")
    change = alice.propose()
    alice.push()
    bob.pull()
    bob.git("sparse-checkout", "set", "--cone", "--sparse-index", "src")
    bob.approve(change)
    bob.chg("apply", change)
    assert not (bob.path / "far").exists()
    assert bob.git("status", "--porcelain").out == ""
    assert "ledger/" in bob.git("ls-files", "--sparse").out.split()
    bob.chg("signer", "add", "carol@example.com", team.world.folder("carol").key_file())
    bob.land(alice)
    assert len(bob.git("show", "HEAD:keys/allowed_signers").out.splitlines()) == 3
    assert bob.verify("--strict")["ok"]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("missing", ["blob:none", "tree:0"])
def test_partial_clone(team, missing):
    team.alice.append("CLAUDE.md", "First.\n")
    team.publish()
    team.server.git("config", "uploadpack.allowFilter", "true")
    clone = team.world.clone("partial", f"--filter={missing}", "--sparse", person="alice")
    assert "\n?" in clone.git("rev-list", "--objects", "--missing=print", "HEAD").out
    clone.append("CLAUDE.md", "Second.\n")
    assert_lands(team, clone)


def test_a_partial_clone_that_cannot_fetch_is_never_called_verified(team):
    team.server.git("config", "uploadpack.allowFilter", "true")
    clone = team.world.clone("partial", "--filter=blob:none", "--sparse", person="alice")
    clone.git("remote", "set-url", "origin", "../gone.git")
    assert "object-unreadable" in clone.chg("verify", code=2).codes


def test_split_index(team):
    alice = team.alice
    alice.git("config", "core.splitIndex", "true")
    alice.git("update-index", "--split-index", "--index-version=4")
    alice.chg("hooks", "install")
    alice.append("CLAUDE.md", "More.\n")
    assert_lands(team, alice)
    assert alice.git("rev-parse", "--shared-index-path").out.strip()
    assert_guarded(alice)


@pytest.mark.slow
def test_reftable_on_the_server_and_in_the_clones(world, monkeypatch):
    git = Path(os.environ.get("CHG_TEST_NEW_GIT") or shutil.which("git"))
    if not git.exists() or world.folder("probe").run(git, "init", "--ref-format=reftable", code=None).code:
        pytest.skip("no git here knows reftable; see .ci/install-tools")
    (world.root / "bin").mkdir()
    (world.root / "bin/git").symlink_to(git)
    monkeypatch.setenv("PATH", str(world.root / "bin"), prepend=os.pathsep)
    for name in ("alice", "bob", "lead"):
        world.folder(".", name).git("config", "--global", "init.defaultRefFormat", "reftable")
    team = Team(world).build()
    for clone in (team.alice, team.server):
        assert clone.git("rev-parse", "--show-ref-format").out == "reftable\n"
    alice = team.alice
    alice.chg("hooks", "install")
    assert_guarded(alice)
    alice.append("CLAUDE.md", "More.\n")
    assert_lands(team, alice)

    alice.git("switch", "-qc", "side", "HEAD~1")
    alice.write("app.py", "ours\n")
    alice.commit()
    alice.git("switch", "-q", "main")
    alice.write("app.py", "theirs\n")
    alice.commit()
    alice.git("cherry-pick", "side", code=1)
    assert "operation-in-progress" in alice.chg("propose", "-m", "why", code=1).codes


@pytest.mark.slow
def test_a_submodules_pointer_is_content(team):
    alice, library = team.alice, team.world.repo("library")
    alice.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, ".claude/shared")
    alice.git("commit", "-qm", "name it", "--", ".gitmodules")
    assert assert_lands(team, alice)["files"][".claude/shared"]["after"]["mode"] == "160000"
    alice.git("config", "submodule..claude/shared.ignore", "all")
    alice.chg("hooks", "install")
    alice.at(".claude/shared").commit("newer")
    alice.git("add", "-f", ".claude/shared")
    assert "drift" in alice.git("commit", "-qm", "bump", "--allow-empty").codes
    assert "drift" in alice.push("--no-verify", code=1).codes
    alice.git("reset", "-q", "HEAD~1")
    assert_lands(team, alice)


@pytest.mark.slow
def test_a_ledger_inside_a_submodule(team):
    outer = team.world.repo("outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", team.server.path, "agents")
    inner = team.alice.at(outer.path / "agents")
    inner.chg("hooks", "install")
    assert_guarded(inner)
    inner.append("CLAUDE.md", "More.\n")
    assert_lands(team, inner)


def test_paths_with_accents_quotes_newlines_and_patterns(team):
    clone = team.world.clone("café 'one' \"two\" $x:y", person="alice")
    clone.chg("hooks", "install")
    names = [
        "café.md",
        "cafe\u0301.md",
        'a "b".md',
        "it's.md",
        "a\nb.md",
        "a\tb\\c.md",
        "*.md",
        "-x.md",
        ":(top).md",
    ]
    paths = sorted(f".claude/rules/{name}" for name in names)
    for path in paths:
        clone.write(path, "Be kind.\n")
    assert sorted(assert_lands(team, clone)["files"]) == paths
    for path in paths:
        clone.append(path, "More.\n")
    assert list(clone.show(clone.propose(".claude/rules/*.md"))["proposal"]["files"]) == [
        ".claude/rules/*.md"
    ]
    assert f"and {len(paths) - 1} more like it" in clone.git("commit", "-qam", "edit").err
    assert clone.chg("hooks", "report").text.count("[drift]") == len(paths)


@pytest.mark.slow
def test_a_repository_whose_own_folder_has_a_newline(team):
    clone = team.world.clone("two\nlines", person="alice")
    clone.chg("hooks", "install")
    clone.append("CLAUDE.md", "More.\n")
    assert_lands(team, clone)
    assert_guarded(clone)


def test_a_governed_name_that_is_not_utf8_gets_one_error(solo):
    solo.write(os.fsdecode(b".claude/caf\xe9.md"), "Be kind.\n")
    before = solo.snapshot()
    solo.chg("status")
    assert len(solo.chg("propose", "-m", "why", code=2).codes) == 1
    assert solo.snapshot() == before


@pytest.mark.parametrize("command", ["init", "status", "verify", "hooks install"])
def test_sha256_and_another_owner_get_a_clear_message(solo, command):
    other = solo.world.folder("sha256")
    other.git("init", "-q", "--object-format=sha256")
    assert other.chg(*command.split(), code=2).codes == {"sha256-repository"}
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert solo.chg(*command.split(), code=2, env=foreign).codes == {"unsafe-repository"}


def test_another_owners_repository_works_once_git_trusts_it(solo):
    if os.geteuid() != 0:
        pytest.skip("only root can give a folder away")
    solo.run("chown", "-R", "65534", ".")
    assert solo.chg("verify", code=2).codes == {"unsafe-repository"}
    solo.git("config", "--global", "safe.directory", solo.path)
    solo.append("CLAUDE.md", "More.\n")
    solo.land()
    assert solo.verify()["ok"]
