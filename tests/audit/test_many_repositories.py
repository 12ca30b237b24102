"""`verify --repos FILE`."""

import pytest

from tests.support.world import codes


@pytest.fixture
def auditor(solo):
    """A folder of clones of one ledger: `good`, `also good` and the bare `bare.git`."""
    for name, *options in (("good",), ("also good",), ("bare.git", "--bare")):
        solo.world.clone(name, *options, person="alice", source=solo.path)
    return solo.world.folder(".", "auditor")


def audit(auditor, listing, *options, code=0):
    auditor.write("repos.txt", listing)
    return auditor.verify("--repos", "repos.txt", *options, code=code)


def verdicts(report):
    return [(row["repository"], row["ok"]) for row in report["repositories"]]


def test_honest_clones_pass_in_the_order_listed(auditor, solo):
    report, alone = audit(auditor, "good\nbare.git\nalso good\n./good/\n"), solo.verify()
    assert verdicts(report) == [("good", True), ("bare.git", True), ("also good", True)]
    assert (report["ok"], report["count"], report["problems"]) == (True, 3 * alone["count"], [])
    assert {(row["ledger_id"], row["commit"]) for row in report["repositories"]} == {
        (alone["ledger_id"], solo.head())
    }


def test_a_clone_fails_as_it_does_alone_and_spares_the_others(auditor):
    drifted = auditor.at("also good")
    drifted.append("CLAUDE.md", "Unapproved.\n")
    drifted.commit()
    report = audit(auditor, "also good\ngood\n", code=1)
    assert verdicts(report) == [("also good", False), ("good", True)]
    assert report["problems"] == [
        one | {"repository": "also good"} for one in drifted.verify(code=1)["problems"]
    ]
    assert auditor.chg("verify", "--repos", "repos.txt", code=1).codes == {"drift"}
    assert audit(auditor, "also good\n", "--ledger-only")["ok"]
    assert audit(auditor, "also good\n", "origin/main")["ok"]


def test_strict_fails_a_clone_on_its_warnings(auditor):
    clone = auditor.at("good")
    clone.append("CLAUDE.md", "Unapproved.\n")
    clone.commit()
    clone.git("revert", "--no-edit", "HEAD")
    assert codes(audit(auditor, "good\n")["warnings"]) == {"past-drift"}
    assert verdicts(audit(auditor, "good\nbare.git\n", "--strict", code=1)) == [
        ("good", False),
        ("bare.git", True),
    ]


def test_each_line_can_pin_its_ledger(auditor, solo):
    report = audit(auditor, f"also good  {solo.verify()['ledger_id'].upper()}\ngood\t{'0' * 64}\n", code=1)
    assert verdicts(report) == [("also good", True), ("good", False)]
    assert codes(report["problems"]) == {"wrong-root"}


@pytest.mark.slow
def test_what_cannot_be_verified_never_passes(auditor):
    auditor.world.repo("plain")
    auditor.world.clone("shallow", "--depth=1", source="good")
    (auditor.path / "good/failed-clone").mkdir()
    report = audit(auditor, "absent\nplain\nshallow\ngood/failed-clone\ngood 12ab\ngood\n", code=1)
    assert {one["repository"]: one["code"] for one in report["problems"]} == {
        "absent": "not-a-repository",
        "plain": "no-ledger",
        "shallow": "shallow-clone",
        "good/failed-clone": "not-a-repository",
        "good 12ab": "not-a-repository",
    }
    assert [name for name, ok in verdicts(report) if ok] == ["good"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_reads_as_people_save_it(auditor, encoding):
    listing = "# Ours\r\n\r\n  good \r\nbare.git".encode(encoding)
    assert verdicts(audit(auditor, listing)) == [("good", True), ("bare.git", True)]


def test_paths_start_from_the_lists_folder_or_from_here_for_standard_input(auditor):
    auditor.write("lists/repos.txt", "../good\n")
    assert auditor.verify("--repos", "lists/repos.txt")["ok"]
    assert auditor.chg("verify", "--repos", "-", "--json", stdin="good\n").json["ok"]


@pytest.mark.parametrize(
    ("listing", "options", "code"),
    [
        ("# None yet\n", (), "bad-repository-list"),
        ("#" * (4 * 2**20 + 1), (), "file-too-large"),
        ("good\n", ("--root", "0" * 64), "bad-arguments"),
        ("good\n", ("--forget",), "bad-arguments"),
    ],
    ids=["empty", "oversize", "root", "forget"],
)
def test_unusable_input_is_refused(auditor, listing, options, code):
    assert audit(auditor, listing, *options, code=2)["error"]["code"] == code
