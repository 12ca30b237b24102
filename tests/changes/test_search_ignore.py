"""The real ripgrep does not find retired instructions."""

import pytest

from tests.support.tools import need

RETIRED = "Deploy on Fridays.\n"


def found(clone, *options):
    return clone.run(
        need("rg"), "-l", "--hidden", "-g", "!.git", *options, "Fridays", ".", code=None
    ).out.split()


def retire_an_instruction(clone):
    for text in (RETIRED, "Deploy on Mondays.\n"):
        clone.write("CLAUDE.md", text)
        clone.write("AGENTS.md", text * 2)
        clone.land()


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--hidden",)], ids=["plain", "hidden"])
def test_a_new_ledger_is_left_out_of_searches(world, options):
    alice = world.repo()
    alice.chg("init", "--no-hooks", *options)
    retire_an_instruction(alice)
    assert found(alice) == []
    assert found(alice, "--no-ignore")
    alice.verify("--strict")


def test_upgrade_brings_the_file_to_an_older_ledger(solo):
    solo.git("rm", "-q", "ledger/.ignore")
    solo.commit()
    retire_an_instruction(solo)
    assert found(solo)
    assert "ledger-searchable" in solo.chg("doctor", code=None).codes
    assert "ledger/.ignore" in solo.chg("upgrade").err
    assert found(solo) == []
    assert solo.git("status", "--porcelain").out == ""
    head = solo.head()
    solo.chg("upgrade")
    assert solo.head() == head
    solo.verify("--strict")


@pytest.mark.parametrize("files", [{"SKILL.md": "A skill.\n"}, {"CLAUDE.md": "Rules.\n"}])
def test_a_policy_that_governs_the_file_still_starts_verified(world, files):
    alice = world.repo(files=files)
    alice.chg("init", "--no-hooks", "--enforce", "--govern", ".ignore")
    alice.verify("--strict")
