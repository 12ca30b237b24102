"""Each gets one message with a stable code and the right exit code, and the repository is as it was."""

import pytest

from tests.support import forge

PROPOSE = ("propose", "-m", "why")


def _refused(clone, arguments, code, exit_code=2):
    before = clone.snapshot()
    result = clone.chg(*arguments, code=exit_code)
    assert result.codes == {code}
    assert "next: " in result.err
    assert clone.snapshot() == before


@pytest.mark.parametrize("arguments", [("init",), PROPOSE, ("status",), ("verify",), ("hooks", "install")])
def test_outside_a_repository(world, arguments):
    assert "not-a-repository" in world.folder("nowhere").chg(*arguments, code=2).codes


@pytest.mark.parametrize("arguments", [PROPOSE, ("list",), ("verify",)])
def test_before_init(world, arguments):
    unborn = world.folder("unborn")
    unborn.git("init", "-q")
    for clone in (unborn, world.repo()):
        _refused(clone, arguments, "no-ledger")


def test_a_detached_head_reads_and_does_not_write(solo):
    solo.git("switch", "-q", "--detach")
    solo.append("CLAUDE.md", "x\n")
    _refused(solo, PROPOSE, "detached-head")
    solo.chg("status")
    solo.verify()


def test_during_a_merge(solo):
    solo.git("switch", "-qc", "topic")
    solo.commit()
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "--no-ff", "--no-commit", "topic")
    solo.append("CLAUDE.md", "x\n")
    _refused(solo, PROPOSE, "operation-in-progress", 1)


def test_no_email(solo):
    (solo.home / ".gitconfig").write_text("")
    solo.append("CLAUDE.md", "x\n")
    _refused(solo, PROPOSE, "no-identity")
    solo.verify()
    solo.git("config", "user.email", solo.email)
    solo.land()


def test_nothing_to_propose_and_paths_that_cannot_be(solo):
    _refused(solo, PROPOSE, "nothing-to-propose", 1)
    _refused(solo, (*PROPOSE, "app.py"), "not-governed")
    _refused(solo, (*PROPOSE, "nope.md"), "unknown-path")
    _refused(solo, (*PROPOSE, "../elsewhere"), "outside-repository")
    _refused(solo, (*PROPOSE, "--target", "x"), "bad-arguments")
    solo.append("CLAUDE.md", "x\n")
    _refused(solo, (*PROPOSE, "--type", "other"), "bad-type")
    _refused(solo, ("propose", "-m", " "), "no-reason")
    _refused(solo, ("propose", "-m", "caf\udce9"), "bad-text")
    _refused(solo, ("propose", "-m", "x" * 5_000_000), "record-too-large")
    solo.propose()
    _refused(solo, PROPOSE, "nothing-to-propose", 1)


def test_a_name_that_is_not_utf8(solo):
    solo.write(".claude/caf\udce9.md", "x\n")
    _refused(solo, PROPOSE, "bad-path")
    solo.commit()
    assert "drift" in solo.chg("verify", code=1).codes
    solo.chg("status")


def test_unknown_and_ambiguous_ids(solo):
    for path in ("AGENTS.md", "GEMINI.md"):
        solo.write(path, "x\n")
        change = solo.propose()
    _refused(solo, ("approve", "chg_ZZZ", "-m", "x"), "unknown-change")
    _refused(solo, ("show", ""), "unknown-change")
    _refused(solo, ("approve", "chg_0", "-m", "x"), "ambiguous-change")
    _refused(solo, ("approve", change, "-m", "x", "--push"), "not-published", 1)
    _refused(solo, ("approve", change, "-m", "x", "--supersedes", "dec_0"), "unknown-decision")
    honest = solo.show(change)["proposal"]
    forge.store(solo, forge.signed(solo, honest | {"rationale": "a look-alike"}))
    solo.commit()
    _refused(solo, ("approve", change, "-m", "x"), "ambiguous-change")
    assert solo.approve(honest["entry_hash"])["proposal_hash"] == honest["entry_hash"]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("old", "new", "code", "exit_code"),
    [
        ('"advise"  #', "advise #", "bad-policy", 2),
        ("exclude = []", "exclud = []", "policy-unknown-key", 2),
        ("high = 1", "high = 2", "quorum-out-of-reach", 1),
    ],
)
def test_a_broken_policy(solo, old, new, code, exit_code):
    solo.replace("ledger/policy.toml", old, new)
    _refused(solo, PROPOSE, code, exit_code)
    assert code in solo.chg("status").codes
    solo.commit()
    assert "drift" in solo.chg("verify", code=1).codes


def test_the_last_reviewer_cannot_be_removed(solo):
    _refused(solo, ("signer", "remove", solo.email), "quorum-out-of-reach", 1)
    _refused(solo, ("signer", "remove", "nobody@example.com"), "unknown-signer")
    _refused(solo, ("signer", "add", "twin@example.com", solo.key_file()), "key-taken", 1)


def test_a_shallow_clone_is_never_called_verified(solo):
    shallow = solo.world.clone("shallow", "--depth=1", source="alice")
    _refused(shallow, ("verify",), "shallow-clone")
    shallow.git("fetch", "-q", "--unshallow")
    shallow.verify()


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"{", "record-not-json"),
        (b" " * (4 * 2**20 + 1), "record-too-large"),
        (b"[" * 40 + b"]" * 40, "record-not-canonical"),
    ],
    ids=["not-json", "too-large", "too-deep"],
)
def test_a_bad_entry_is_named_with_its_commit_and_a_way_out(solo, content, code):
    path = f"ledger/entries/ab/{'ab' * 32}.jsonl"
    solo.write(path, content)
    commit = solo.commit()
    (problem,) = solo.verify(code=1)["problems"]
    assert (problem["code"], problem["path"], problem["commit"]) == (code, path, commit)
    assert "git chg recover" in problem["fix"]
    solo.chg("list")


@pytest.mark.slow
def test_an_entry_of_a_later_release_is_kept_and_ignored(solo):
    (adoption,) = forge.entries(solo)
    fields = {
        "schema": "git-chg.future/7",
        "entry_type": "future",
        "prev_hash": adoption["entry_hash"],
        "x": [1.5],
    }
    future = forge.store(solo, forge.signed(solo, fields))
    solo.commit()
    solo.append("CLAUDE.md", "x\n")
    assert solo.show(solo.land())["proposal"]["prev_hash"] == future["entry_hash"]
    assert solo.verify("--strict")["count"] == 4
    assert len(solo.chg("log", "--json").json) == 4


def test_a_record_edited_only_in_the_work_tree_is_pointed_out(solo):
    solo.entry_files()[0].write_text("{}")
    assert "uncommitted-record" in solo.chg("verify").codes


def test_a_governed_file_over_the_limit(solo):
    solo.write(".claude/model.bin", bytes(32 * 2**20 + 1))
    _refused(solo, PROPOSE, "file-too-large", 1)
