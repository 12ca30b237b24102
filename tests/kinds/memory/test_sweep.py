import pytest

from gitledger.kinds.memory import DECISIONS_FILE
from tests.kinds.memory.support import FRIDAYS, MONDAYS, decide, stranger

FILES = {
    "README.md": "# Us\n\nWe send the weekly report on Fridays.\n",
    "config.toml": 'report_day = "friday"\n',
    "docs/wide.txt": "Reports go out on Friday.\r\n".encode("utf-16"),
    "docs/other.md": "The weekly report has a chart.\n",
    "logo.bin": b"\0Weekly report goes out Fridays",
}


def supersede(clone, files=FILES):
    for path, content in files.items():
        clone.write(path, content)
    clone.commit()
    decide(clone, FRIDAYS)
    decide(clone, MONDAYS, "--supersedes", "D-001")


def left(clone, *options):
    found = clone.chg("decision", "sweep", "D-001", "--dry-run", "--json", *options).json
    return [(one["path"], one["line"]) for one in found["left"]]


@pytest.mark.slow
def test_a_sweep_records_what_was_fixed_and_asks_about_the_rest(solo):
    supersede(solo)
    solo.write("untracked.md", FILES["README.md"])
    assert left(solo) == [("README.md", 3), ("config.toml", 1), ("docs/wide.txt", 1)]
    assert solo.chg("status", "--json").json["unswept"] == ["D-002"] and "D-002" in solo.chg("status").out
    solo.replace("README.md", "Fridays", "Mondays")
    date = solo.chg("decision", "sweep", "D-002", "--json").json["date"]
    assert solo.read(DECISIONS_FILE).endswith(f"\nsweep: fixed README.md ({date}) → Q-001, Q-002\n")
    assert solo.chg("status", "--json").json["unswept"] == [] and solo.verify()["ok"]


def test_a_second_sweep_asks_nothing_twice_and_closes_what_is_fixed(solo):
    supersede(solo)
    solo.chg("decision", "sweep", "D-001")
    assert solo.chg("decision", "sweep", "D-001", code=1).codes == {"already-swept"}
    assert solo.chg("decision", "sweep", "D-001", "--wording", "zebra", code=1).codes == {"already-swept"}
    solo.write("config.toml", 'report_day = "monday"\n')
    solo.commit()
    solo.chg("decision", "sweep", "D-001")
    questions = solo.chg("question", "list", "--all", "--json").json
    assert [one["status"] for one in questions] == ["open", "closed", "open"]


def test_what_a_sweep_refuses(solo):
    supersede(solo, {"many.md": "Weekly report goes out Fridays.\n" * 101 + "End  of WEEK\n"})
    decide(solo, ("Licence is MIT", "Simple."))
    assert solo.chg("decision", "sweep", "D-003", code=2).codes == {"nothing-to-sweep"}
    assert stranger(solo).chg("decision", "sweep", "D-002", code=1).codes == {"not-registered"}
    assert solo.chg("decision", "sweep", "D-002", code=1).codes == {"too-many-places"}
    assert left(solo, "--wording", "end of week") == [("many.md", 102)]
