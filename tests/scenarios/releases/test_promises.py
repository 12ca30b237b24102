"""The two promises: programs written against a release keep working, and what it stored still verifies."""

import sys
from pathlib import Path

import pytest

from tests.scenarios.releases.installing import RELEASES, install_release, upgrade_in_place
from tests.scenarios.releases.story import RISKY, Story
from tests.support.hooks import assert_guarded, commit_file, first_record
from tests.support.world import World

TODAY = Path(sys.executable).parent
SURFACE = Path(__file__).with_name("surface.py")
# These print no JSON, or do not end by themselves. Tests of their own run them.
WITHOUT_JSON = {"agent hook", "completion", "demo", "mcp", "web"}


def key_paths(value, path=""):
    """Each key at any depth, as `.problems[].code`. Keys that are data, such as hashes, count as one."""
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")}
    if not isinstance(value, dict):
        return set()
    below = {f"{path}.{key if key.isidentifier() and len(key) < 30 else '*'}": value[key] for key in value}
    return set(below).union(*(key_paths(item, name) for name, item in below.items()))


def broken_answers(old, new):
    for (words, old_code, old_json), (_, new_code, new_json) in zip(old, new, strict=True):
        if new_code != old_code:
            yield f"{' '.join(words)}: exits {new_code}, and did exit {old_code}"
        if lost := key_paths(old_json) - key_paths(new_json):
            yield f"{' '.join(words)}: no longer gives {sorted(lost)}"


def withdrawn(old, new, path=""):
    """What `old` offered and `new` does not. A later release may accept more, and may demand less."""
    for key, offered in old.items():
        if key not in new:
            yield f"{path} {key} is gone"
        elif isinstance(offered, dict):
            yield from withdrawn(offered, new[key], f"{path} {key}")
        elif new[key] > offered if key == "demands" else new[key] != offered:
            yield f"{path} {key} was {offered}, and is {new[key]}"


def test_a_lost_key_flag_or_exit_code_is_noticed():
    old = [(("list",), 0, [{"id": 1, "by": {"name": "a"}}])]
    assert not list(broken_answers(old, [(("list",), 0, [{"id": 2, "by": {"name": "b", "key": "k"}}])]))
    assert len(list(broken_answers(old, [(("list",), 1, [{"id": 1, "by": {}}])]))) == 2
    form = {"accepts": {"--at": {"repeats": False}}, "demands": 1}
    assert not list(withdrawn(form, {"accepts": form["accepts"] | {"--new": {}}, "demands": 0}))
    assert len(list(withdrawn(form, {"accepts": {}, "demands": 2}))) == 2


@pytest.mark.parametrize("version", RELEASES)
# In a fresh process for each command, a missing import cannot hide behind another's.
@pytest.mark.parametrize(
    "today", [None, pytest.param(TODAY, marks=pytest.mark.slow)], ids=["forked", "fresh"]
)
def test_a_release_and_then_an_upgrade(version, today, tmp_path):
    for name in ("release", "then", "now"):
        (tmp_path / name).mkdir()
    programs = install_release(version, tmp_path / "release")
    then = Story(World(tmp_path / "then", programs)).play()
    read_then = then.read_everything()
    offered = then.alice.run(programs / "python", "-P", SURFACE, "gitledger.cli.main").json
    asked = {" ".join(words[:length]) for words, _, _ in then.answers for length in (1, 2, 3)}
    assert offered["commands"].keys() - asked == WITHOUT_JSON

    now = Story(World(tmp_path / "now", today)).play()
    now.read_everything()
    assert list(broken_answers(then.answers, now.answers)) == []
    offered_now = now.alice.run(sys.executable, "-P", SURFACE, "gitledger.cli.loading").json
    assert list(withdrawn(offered, offered_now)) == []

    upgrade_in_place(programs, tmp_path / "checkout")
    read_now = then.read_everything()
    assert list(broken_answers(read_then, read_now)) == []
    _assert_the_same_history(read_then, read_now)
    _assert_old_hooks_guard(then.team)


def _assert_the_same_history(read_then, read_now):
    before, after = ({words: data for words, _, data in answers} for answers in (read_then, read_now))
    verified = after["verify",]
    assert verified["ok"]
    assert [verified[key] for key in ("count", "ledger_id")] == [
        before["verify",][key] for key in ("count", "ledger_id")
    ]
    for listing in ("list", "log", "blame CLAUDE.md", "plan list", "decision list --all", "journal list"):
        rows = zip(before[tuple(listing.split())], after[tuple(listing.split())], strict=True)
        assert [problem for old, new in rows for problem in withdrawn(old, new, listing)] == []


def _assert_old_hooks_guard(team):
    alice = team.alice
    assert_guarded(alice)
    commit_file(alice)
    alice.append("CLAUDE.md", "Upgraded.\n")
    alice.land(team.bob)
    alice.push()
    alice.append("CLAUDE.md", RISKY)
    alice.git("rm", "-q", first_record(alice))
    alice.commit()
    for refused_by, options in (("pre-push", ()), ("the server", ("--no-verify",))):
        refusal = alice.push(*options, "origin", "HEAD", code=1)
        assert {"drift", "record-missing"} <= refusal.codes, refused_by
        assert ("remote:" in refusal.err) == (refused_by == "the server")
