"""`forge init` against a real Gitea, and what `doctor` and a job with a wrong key say afterwards."""

import tomllib

import pytest

from tests.scenarios.forges.project import FILES, Project
from tests.support.tools import free_port

SOURCE = ("--source", "git+https://forge.example/tools/git-chg@" + "5" * 40)


def policy_of(clone):
    return tomllib.loads(clone.read("ledger/policy.toml"))


def forge_checks(clone, **options):
    checks = clone.chg("doctor", "--json", code=None, **options).json["checks"]
    return {one["code"]: one["status"] for one in checks if one["topic"] == "forge"}


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("git@github.com:acme/agents.git", ".github/workflows/git-chg.yml"),
        ("https://gitlab.com/acme/tools/agents", ".gitlab/git-chg.yml"),
        ("ssh://git@codeberg.org/acme/agents.git", ".gitea/workflows/git-chg.yml"),
    ],
)
def test_step_one_needs_no_ledger_no_token_and_no_network(world, url, path):
    alice = world.repo()
    alice.git("remote", "add", "origin", url)
    done = alice.chg("forge", "init", *SOURCE, "--json").json
    assert (path in done["files"], done["witness"], done["change_id"]) == (True, None, None)
    assert sorted(alice.git("ls-files", "--others").out.split()) == sorted(done["files"])
    alice.chg("forge", "init", *SOURCE)
    alice.append(path, "# Ours.\n")
    assert alice.chg("forge", "init", *SOURCE, code=1).codes == {"uncommitted-edits"}


def test_on_gitea_the_jobs_join_the_workflows_that_the_project_has(world):
    alice = world.repo()
    alice.git("remote", "add", "origin", "https://codeberg.org/acme/agents")
    alice.write(".github/workflows/test.yaml", "on: push\n")
    assert ".github/workflows/git-chg.yml" in alice.chg("forge", "init", *SOURCE, "--json").json["files"]
    assert not (alice.path / ".gitea").exists()


def test_what_cannot_be_set_up_is_refused_with_nothing_written(bare_project):
    alice, before = bare_project.alice, bare_project.alice.snapshot()
    refusals = {
        "unknown-account": ("--reviewer", "nobody-of-that-name"),
        "bad-account": ("--reviewer", "bob=bob"),
        "key-in-work-tree": ("--reviewer", "bob", "--key-out", "witness.key"),
        "file-exists": ("--reviewer", "bob", "--key-out", alice.home / ".gitconfig"),
        "no-codeowners": ("--codeowners",),
        "no-reviewer": ("--new-key",),
        "unknown-forge": ("--kind", "bitbucket"),
        "bad-source": ("--reviewer", "bob", "--source", "git-chg"),
    }
    for code, options in refusals.items():
        assert alice.chg("forge", "init", *options, code=None).codes == {code}
    assert alice.chg("forge", "init", "bob", code=2, env={"CHG_FORGE_TOKEN": ""}).codes == {"no-token"}
    assert (alice.snapshot(), list(alice.path.glob(".git/chg-witness-*"))) == (before, [])

    done = alice.chg("forge", "init", "--reviewer", "bob", "carol", "--json").json
    assert [one["name"] for one in done["accounts"]] == ["@bob", "@carol", alice.email]
    assert alice.show(done["change_id"])["proposal"]["rationale"] == "Count reviews on the forge."
    (key,) = alice.path.glob(".git/chg-witness-*")
    assert (str(key), key.stat().st_mode & 0o777) == (done["key_file"], 0o600)
    assert done["witness"] in alice.run("ssh-keygen", "-lf", key).out


@pytest.mark.slow
def test_owners_come_from_codeowners(world, gitea):
    owners = "\ufeff# Who decides\r\n\\.claude/.* @carol\r\nCLAUDE\\.md @bob @gone\r\napp\\.py @dave\r\n"
    project = Project(world, gitea, FILES | {".gitea/CODEOWNERS": owners})
    alice = project.alice
    done = alice.chg("forge", "init", "--codeowners", "--key-out", project.key, "--json")
    assert "gone, who is left out" in done.err
    assert set(policy_of(alice)["reviewers"]) == {alice.email, "@bob", "@carol"}
    alice.approve(done.json["change_id"])
    alice.chg("apply", done.json["change_id"])
    alice.push()
    pull = project.open()
    pull.review("carol")
    assert "@bob" in pull.sync(code=1)["needs"][0]
    pull.approved("bob")
    assert "owner(s) of /CLAUDE.md" in alice.chg("signer", "remove", "@bob", code=1).err

    shared, bob = project.open(), project.clone("bob")
    bob.git("switch", "-q", shared.branch)
    bob.replace("CLAUDE.md", "kind", "curt")
    shared.push(clone=bob)
    shared.review("bob")
    shared.sync(code=1)
    assert "Its author can open a new one" in shared.comment


@pytest.mark.slow
def test_step_two_says_to_remove_the_jobs_that_have_no_key(bare_project):
    alice = bare_project.alice
    files = alice.chg("forge", "init", *SOURCE, "--json").json["files"]
    alice.commit()
    assert f"git rm {' '.join(files)}" in alice.chg("forge", "init", "bob", *SOURCE).err


def test_somebody_who_gets_a_key_is_tied_to_their_account(project):
    alice, bob = project.alice, project.clone("bob")
    added = alice.chg("signer", "add", bob.email, bob.key_file(), "--reviewer")
    assert f"forge init --reviewer LOGIN={bob.email}" in added.text
    alice.chg("forge", "init", "--reviewer", f"bob={bob.email}")
    policy = policy_of(alice)
    assert set(policy["reviewers"]) == set(policy["forge"]["accounts"]) == {alice.email, bob.email, "@carol"}


def test_a_replaced_witness_speaks_for_nobody_and_its_entries_can_be_listed(bare_project):
    project, alice = bare_project.with_witness(), bare_project.alice
    landed, waiting = project.open().approved(), project.open(edit=("files small", "files tiny"))
    landed.merge()
    waiting.approved()
    alice.pull()
    old, new_key = alice.run("ssh-keygen", "-lf", project.key).out.split()[1], alice.home / "new.key"

    def replace_key(clone):
        clone.env |= {"CHG_FORGE_TOKEN": alice.env["CHG_FORGE_TOKEN"]}
        done = clone.chg("forge", "init", "--new-key", "--key-out", new_key, "--json").json
        assert len(done["steps"]) == 2
        clone.approve(done["change_id"])

    replacement = project.open("alice", replace_key)
    replacement.review("bob")
    replacement.sync(env={"CHG_WITNESS_KEY": str(new_key)})
    replacement.merge()
    alice.pull()

    assert len(alice.chg("log", "--by", old, "--json").json) == 4
    assert "a key that is not the witness now" in alice.chg("log", "--by", old).out
    assert (waiting.run(code=2).codes, waiting.status) == ({"wrong-witness-key"}, "error")
    project.job.chg("check", "origin/main", waiting.clone.head(), code=1)
    as_a_secret = {"CHG_WITNESS_KEY": " ".join(new_key.read_text().split())}
    assert len(waiting.sync(env=as_a_secret)["recorded"]) == 2
    waiting.merge()
    project.audited()


def test_a_job_with_no_key_or_no_forge_gives_no_verdict(project):
    pull, before = project.open(), project.tip()
    pull.review("bob")
    faults = {
        "no-witness-key": {"CHG_WITNESS_KEY": ""},
        "bad-witness-key": {"CHG_WITNESS_KEY": "a-mangled-secret"},
        "forge-refused": {"CHG_FORGE_TOKEN": "0" * 40},
        "forge-unreachable": {"CHG_FORGE_API": f"http://127.0.0.1:{free_port()}"},
    }
    for code, variables in faults.items():
        failed = pull.run(code=2, env=variables)
        assert (failed.codes, pull.status, project.tip()) == ({code}, "error", before)
        assert "mangled" not in failed.text
    pull.sync()


def test_doctor_reads_the_protection_of_the_branch(bare_project):
    project, alice = bare_project.with_witness(), bare_project.alice
    found = forge_checks(alice)
    assert (found["branch-history"], found["status-required"]) == ("problem", "problem")
    project.protect()
    assert set(forge_checks(alice).values()) == {"ok"}
    project.forge.call("alice", "PUT", "actions/secrets/CHG_WITNESS_KEY", data="within reach")
    assert forge_checks(alice)["witness-key"] == "problem"
    assert forge_checks(alice, env={"CHG_FORGE_TOKEN": ""}) == {"witness": "ok", "no-token": "warning"}
