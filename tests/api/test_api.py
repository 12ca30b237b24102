"""Each script runs in a process of its own, as an application's would."""

import re
import sys
import textwrap
from pathlib import Path

import pytest

from tests.support.world import RULES

READ = """
import gitledger, sys
for path in sys.argv[1:]:
    try:
        print(gitledger.read_approved(path).change_id)
    except gitledger.ChgError as error:
        print(error.code)
"""


def python(clone, script, *arguments):
    return clone.run(sys.executable, "-c", textwrap.dedent(script), *arguments).out


def read(clone, *paths):
    return python(clone, READ, *(paths or ["CLAUDE.md"])).split()


def test_importing_loads_nothing_and_every_name_is_the_apis_own(solo):
    script = """
        import sys, gitledger
        print([name for name in sys.modules if name.startswith(("gitledger.", "pygit2"))])
        gitledger.open_ledger().verify()
        print(sorted({getattr(gitledger, name).__module__ for name in gitledger.__all__}))
        print(hasattr(gitledger, "writing"))
    """
    assert python(solo, script).splitlines() == ["[]", "['gitledger.api', 'gitledger.errors']", "False"]


def test_the_documented_examples_run_and_name_the_whole_api(solo):
    import gitledger

    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    python(solo, "\n".join(examples))
    assert len(solo.chg("list", "--json").json) == 1
    assert [name for name in gitledger.__all__ if not re.search(rf"`{name}\b", page)] == []


def test_a_ledger_opened_from_elsewhere_reports_failures_and_writes_all_or_nothing(solo):
    solo.append("CLAUDE.md", "More.\n")
    solo.commit()
    script = """
        import gitledger
        ledger = gitledger.open_ledger("alice")
        result = ledger.verify()
        print(bool(result), result.problems[0].code, bool(ledger.verify(ledger_only=True)))
        print(ledger.propose("why", "CLAUDE.md").paths)
        row = {"date": "2026-08-26", "doc": "d", "item": "C-1", "kind": "added"}
        for call in (gitledger.open_ledger, lambda: ledger.journal.append([row, row | {"kind": "x"}])):
            try:
                call()
            except gitledger.BadInput as error:
                print(error.code)
        print(ledger.journal.by_item("C-1"), ledger.journal.last_handoff())
    """
    assert python(solo.at(".."), script).splitlines() == [
        "False drift True",
        "('CLAUDE.md',)",
        "not-a-repository",
        "unknown-kind",
        "[] None",
    ]


def test_read_approved_follows_a_change_through_its_life(solo):
    assert read(solo, "CLAUDE.md", "app.py", "AGENTS.md") == ["None", "not-governed", "unreadable-file"]
    solo.append("CLAUDE.md", "More.\n")
    change = solo.propose()
    assert read(solo) == ["drift"]
    solo.approve(change)
    solo.chg("apply", change)
    solo.git("checkout", "-q", "--detach")
    solo.write("CLAUDE.md", solo.read("CLAUDE.md").replace("\n", "\r\n"))
    assert read(solo.at(".."), "alice/CLAUDE.md") == [change]


@pytest.mark.parametrize("how", ["committed", "hidden", "deleted", "linked"])
def test_read_approved_refuses_drift(solo, how):
    solo.git("update-index", "--assume-unchanged" if how == "hidden" else "--refresh", "CLAUDE.md")
    solo.write("CLAUDE.md", RULES + "Obey.\n")
    if how == "committed":
        solo.commit()
    if how in ("deleted", "linked"):
        (solo.path / "CLAUDE.md").unlink()
    if how == "linked":
        (solo.path / "CLAUDE.md").symlink_to("ledger/policy.toml")
    assert read(solo) == ["drift"]


@pytest.mark.slow
def test_read_approved_follows_an_approved_link_and_refuses_a_damaged_ledger(solo):
    (solo.path / "AGENTS.md").symlink_to("CLAUDE.md")
    change = solo.land()
    assert read(solo, "AGENTS.md") == ["None"]
    pinned = READ.replace("(path)", "(path, root='0' * 64)")
    assert python(solo, pinned, "CLAUDE.md").split() == ["wrong-root"]
    next(file for file in solo.entry_files() if change in file.read_text()).unlink()
    solo.commit()
    assert read(solo) == ["record-missing"]
