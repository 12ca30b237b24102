"""What waits on every fetched branch."""

import shlex
import shutil
from types import SimpleNamespace

import pytest
from jsonschema import Draft202012Validator

from tests.site.stories import bundles, save_bundles
from tests.site.test_building import api
from tests.site.test_report import rows_of
from tests.site.test_verdict import SECRET
from tests.support.forge import doctored_proposal
from tests.support.world import Team, copy_world


@pytest.fixture(scope="module")
def waits(_team_template, tmp_path_factory):
    """Alice's branches, as Bob has fetched them. Main then changes the line that `stale` edits."""
    team = Team(copy_world(_team_template, tmp_path_factory.mktemp("waiting")))
    alice, bob, ids = team.alice, team.bob, {}
    edits = {
        "stale": "brief",
        "open": "small",
        "approved": "English",
        "sent-back": "Name",
        "rejected": "tests",
    }
    reviews = {"approved": "approve", "sent-back": "request-changes", "rejected": "reject"}
    for name, word in edits.items():
        alice.git("switch", "-qc", name, "main")
        alice.replace("CLAUDE.md", word, name)
        ids[name] = alice.propose("--with-files", why=f"Say {name}")
        if name in reviews:
            bob.at(alice.path).chg(reviews[name], ids[name], "-m", "My view")
    alice.git("switch", "-qc", "leaky", "main")
    alice.write("AGENTS.md", "Be exact.\n")
    seen = {
        "account": 1,
        "repository": 1,
        "pull": 1,
        "login": "a",
        "commit": "",
        "url": "https://example.com/1",
    }
    ids["leaky"] = doctored_proposal(alice, rationale=f"Use {SECRET}", witnessed=seen)["change_id"]
    (alice.path / "AGENTS.md").unlink()
    alice.git("switch", "-q", "main")
    alice.replace("CLAUDE.md", "brief", "terse")
    team.publish()
    alice.push("origin", *edits)
    bob.git("fetch", "-q", "origin")
    bob.git("fetch", "-q", alice.path, "leaky:refs/remotes/origin/leaky")
    bob.git("branch", "unrelated", "origin/main")
    bob.chg("site", site := team.world.root / "site")
    return SimpleNamespace(bob=bob, ids=ids, site=site)


@pytest.mark.slow
def test_each_says_for_whom_it_waits_and_what_comes_next(visitor, waits):
    assert visitor.verify(waits.site) == set()
    assert "from other branches, which are not in this chain" in visitor.text()
    assert visitor.texts(".tile")[2].split() == ["5", "Waiting"]
    visitor.page.set_viewport_size({"width": 360, "height": 700})
    visitor.open(waits.site, "?page=waiting")
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 360
    names = ("stale", "open", "approved", "sent-back", "leaky")
    shown = dict(zip(names, (" ".join(text.split()) for text in visitor.texts(".waiting")), strict=True))
    assert all(f"origin/{name}" in text for name, text in shown.items())
    assert "unrelated" not in visitor.text()
    # Landing on the same file brought the request for changes to main.
    assert [name for name, text in shown.items() if "on another branch" not in text] == ["sent-back"]
    for name, parts in {
        "open": ["0 of 1", "Waits for bob@", f"git chg approve {waits.ids['open']}"],
        "approved": ["1 of 1: bob@", f"git chg apply {waits.ids['approved']}"],
        "sent-back": ["Changes requested by bob@", "Waits for alice@", "git chg propose"],
        "stale": ["landed first", "Waits for alice@", "--refresh"],
    }.items():
        assert all(part in shown[name] for part in parts), shown[name]
    assert visitor.texts(".waiting .badge.bad") == ["stale"]


@pytest.mark.slow
def test_one_has_a_page_that_sets_it_apart_from_the_chain(visitor, waits):
    visitor.open(waits.site, "?page=waiting")
    visitor.page.get_by_text("Say approved").click()
    visitor.page.wait_for_selector("table.code")
    assert "not part of this branch's chain" in visitor.text() and "My view" in visitor.text()
    assert visitor.texts("tr.added .text")[0].startswith("Write in approved.")
    assert bundles(waits.site)["site"]["count"] == waits.bob.verify()["count"]


@pytest.mark.slow
def test_the_timeline_and_a_files_page_do_not_pass_over_it(visitor, waits):
    text = visitor.open(waits.site, "?page=changes&path=CLAUDE.md&q=say+open")
    assert "0 changes" in text and "And 1 waiting on other branches" in text and "Say open" in text
    visitor.open(waits.site, "?file=CLAUDE.md")
    assert len(visitor.texts(".waiting")) == 4


def test_a_secret_and_a_strangers_link_are_not_passed_on(visitor, waits):
    assert "likely secret" in visitor.open(waits.site, f"?waiting={waits.ids['leaky']}")
    published = b"".join(file.read_bytes() for file in waits.site.rglob("*") if file.is_file())
    assert SECRET.encode() not in published and b"example.com/1" not in published


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("open", {"status": "approved"}),
        ("open", {"approvers": ["bob@example.com"]}),
        ("open", {"headline": "Fix a typo"}),
        ("open", {"in_chain": True}),
        ("open", {"pull_request": {"number": 1, "url": "https://example.com/1"}}),
        ("sent-back", {"status": "proposed"}),
    ],
)
def test_the_button_holds_it_against_its_entries(visitor, waits, tmp_path, name, claim):
    data = bundles(site := shutil.copytree(waits.site, tmp_path / "site"))
    for rows in (data["waiting"], data["site"]["findings"]["waiting"]["first"]):
        next(row for row in rows if row["change_id"] == waits.ids[name]).update(claim)
    save_bundles(site, data)
    assert visitor.verify(site) == {"site-differs"}


@pytest.mark.slow
def test_the_api_and_the_report_say_the_same_and_the_command_works(waits):
    index, bob = api(waits.site, "index.json"), waits.bob
    Draft202012Validator(api(waits.site, "schemas/index.json")).validate(index)
    assert index["waiting"] == bob.chg("report", "--json").json["waiting"]
    rows = {row["change_id"]: row for row in rows_of(bob.chg("report", "--format", "csv").out) if row["next"]}
    row = rows[waits.ids["open"]]
    assert (row["waits_for"], row["branches"]) == (bob.email, "origin/open")
    bob.run(*shlex.split(row["next"].split("`")[1]))
    (after,) = (
        one for one in bob.chg("report", "--json").json["waiting"] if one["change_id"] == row["change_id"]
    )
    assert after["status"] == "approved" and bob.email not in after["next"]
    bob.run(*shlex.split(after["next"].split("`")[1]))
    assert "Keep files open." in bob.read("CLAUDE.md") and bob.verify()["ok"]


def test_a_branch_that_removes_its_own_approver_or_lacks_its_blobs_raises_no_alarm(visitor, team):
    alice, bob = team.alice, team.bob.at(team.alice.path)
    alice.git("switch", "-qc", "broken")
    alice.git("mv", "CLAUDE.md", "AGENTS.md")
    alice.append("AGENTS.md", "Be kind.\n")
    broken = alice.propose("--with-files")
    alice.git("rm", "-rq", "ledger/blobs")
    alice.commit()
    alice.git("switch", "-qc", "side", "main")
    alice.chg("signer", "remove", bob.email)
    alice.land(bob)
    alice.chg("site", site := team.world.root / "site", "--strict")
    assert not visitor.verify(site) and len(visitor.texts(".waiting")) == 2
    assert "not in this site" in visitor.open(site, f"?change={broken}")
    assert "approved not landed" in visitor.open(site, "?page=changes&status=approved")
