"""Oversized and malformed pushes to a guarded bare repository, whose hook has 150 MiB and 5 CPU-seconds."""

import shlex

import pytest

from tests.limits.support import capped, commit, commit_adding, nested, one_file, store, tree, tree_bytes
from tests.support.world import codes

ENTRY = f"ledger/entries/ab/{'ab' * 32}.jsonl"
BLOB = f"ledger/blobs/ab/{'ab' * 32}"


@pytest.fixture
def alice(team):
    hook = team.server.path / "hooks/pre-receive"
    command = shlex.join([*capped(150, 5), "git-chg", "hook", "pre-receive"])
    hook.unlink()
    hook.write_text(f"#!/bin/sh\nexec {command}\n")
    hook.chmod(0o755)
    team.alice.git("config", "pack.compression", "1")
    team.alice.git("config", "pack.window", "0")
    return team.alice


def push(clone, oid, branch="main"):
    """The codes of the refusal; none if the push went through."""
    done = clone.push("origin", f"{oid}:refs/heads/{branch}", code=None)
    assert bool(done.code) == bool(done.codes), done.text
    return done.codes


def with_file(clone, path, oid):
    clone.git("update-index", "--add", "--cacheinfo", f"100644,{oid},{path}")
    oid = commit(clone, clone.git("write-tree").out.strip())
    clone.git("read-tree", "HEAD")
    return oid


def test_a_huge_file_is_never_loaded_and_passes_only_where_it_is_not_governed(alice):
    huge = store(alice, "blob", b"", padding_mib=160)
    honest = with_file(alice, "data.bin", huge)
    assert push(alice, honest) == set()
    alice.git("reset", "-q", honest)
    assert push(alice, with_file(alice, ENTRY, huge)) == {"record-too-large"}
    assert push(alice, with_file(alice, BLOB, huge), "topic") == {"record-too-large"}
    assert push(alice, with_file(alice, "AGENTS.md", huge)) == {"drift"}


def test_a_huge_commit_is_refused_and_a_long_message_is_not(alice, team):
    team.server.git("config", "receive.unpackLimit", "1")  # Packed, where the other tests' objects are loose.
    top = alice.head("HEAD^{tree}")
    assert push(alice, commit(alice, top, padding_mib=160)) == {"object-too-large"}
    assert push(alice, commit(alice, top, padding_mib=15)) == set()


def test_a_huge_tree_object_is_refused(alice):
    blob = store(alice, "blob", b"x")
    huge = store(alice, "tree", tree_bytes(("100644", f"{n:04}" + "x" * 32_000, blob) for n in range(5000)))
    assert push(alice, commit_adding(alice, "40000", huge)) == {"object-too-large"}


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_tree_that_repeats_itself_exponentially_is_refused(alice, branch):
    leaf = one_file(alice) if branch == "main" else store(alice, "tree", b"")
    bomb = nested(alice, 40, "ab", leaf)
    assert push(alice, commit_adding(alice, "40000", bomb), branch) == {"too-many-paths"}


def test_long_names_repeated_are_refused(alice):
    bomb = nested(alice, 15, ["a" * 50_000, "b" * 50_000], one_file(alice))
    assert push(alice, commit_adding(alice, "40000", bomb)) == {"too-many-paths"}


def test_a_very_deep_tree_is_refused_and_one_at_the_limit_is_not(alice):
    leaf = one_file(alice)
    for levels, refusal in ((1500, {"tree-too-deep"}), (256, {"tree-too-deep"}), (255, set())):
        assert push(alice, commit_adding(alice, "40000", nested(alice, levels, "d", leaf))) == refusal


def test_depth_is_counted_where_a_subtree_is_met_again_lower_down(alice):
    inner = nested(alice, 200, "d", one_file(alice))
    both = tree(alice, [("40000", "a", inner), ("40000", "b", nested(alice, 200, "e", inner))])
    assert push(alice, commit_adding(alice, "40000", both)) == {"tree-too-deep"}


def test_an_honest_push_of_many_files_passes(alice):
    blob = store(alice, "blob", b"x")
    folder = tree(alice, [("100644", f"{n:03}.py", blob) for n in range(500)])
    many = nested(alice, 1, [f"{n:03}" for n in range(100)], folder)
    assert push(alice, commit_adding(alice, "40000", many)) == set()


@pytest.mark.parametrize("mode", ["40755", "040000", "1040000"])
def test_an_odd_folder_mode_hides_no_governed_file(solo, mode):
    solo.git("reset", "-q", "--hard", commit_adding(solo, mode, one_file(solo, "CLAUDE.md")))
    assert solo.read("zz/CLAUDE.md") == "x"
    assert codes(solo.verify(code=1)["problems"]) == {"drift"}
