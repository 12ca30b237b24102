"""One verdict on every page and in every download, with past tampering dated."""

import json
from types import SimpleNamespace

import pytest
from jsonschema import Draft202012Validator

from tests.site.stories import bundles, save_bundles
from tests.site.test_building import api
from tests.site.test_report import rows_of
from tests.site.test_verify_button import downloaded
from tests.support.forge import entries, path_of
from tests.support.world import copy_world

TAMPERED, RESTORED, RECOVERED = (f"2090-0{month}-01T00:00:00Z" for month in (1, 2, 3))
SECRET = f"ghp_{'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'}"


@pytest.fixture(scope="module")
def history(_solo_template, tmp_path_factory):
    """A site after each step. A proposal is rewritten and its approval deleted; then each is mended."""
    alice = copy_world(_solo_template, tmp_path_factory.mktemp("tampered")).folder("alice")
    alice.append("CLAUDE.md", "Be kind.\n")
    found = SimpleNamespace(alice=alice, change=alice.land())
    paths = {one["entry_type"]: path_of(one) for one in entries(alice)}

    def publish(name, code):
        setattr(found, name, alice.world.root / name)
        alice.chg("site", alice.world.root / name, "--strict", code=code)

    publish("honest", 0)
    alice.env["GIT_COMMITTER_DATE"] = TAMPERED
    alice.replace(paths["proposal"], "because", "for no reason")
    (alice.path / paths["decision"]).unlink()
    found.commit = alice.commit()
    publish("failed", 1)
    alice.env["GIT_COMMITTER_DATE"] = RESTORED
    alice.git("revert", "--no-edit", "HEAD")
    publish("put_back", 1)
    alice.env["GIT_COMMITTER_DATE"] = RECOVERED
    found.recovery = alice.chg("recover", "-m", "A script went wrong", "--json").json["change_id"]
    alice.approve(found.recovery)
    publish("mended", 0)
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "state", "codes"),
    [
        ("honest", "passed", set()),
        ("failed", "failed", {"record-altered", "record-missing"}),
        ("put_back", "failed", {"record-altered"}),
        ("mended", "mended", set()),
    ],
)
def test_the_button_the_pages_and_the_downloads_agree(visitor, history, step, state, codes):
    site = getattr(history, step)
    verdict = api(site, "index.json")["verdict"]
    assert (verdict["state"], verdict["first_tampered_at"]) == (state, None if step == "honest" else TAMPERED)
    assert visitor.verify(site) == codes
    assert visitor.page.locator(".verdict.good").count() == (2 if state == "passed" else 0)
    assert (
        "What your browser checked" in visitor.text() and "no record in git was rewritten" in visitor.text()
    )
    pages = visitor.page.eval_on_selector_all("nav a", "(links) => links.map((one) => one.search)")
    for query in ["?page=nowhere", f"?change={history.change}"] + (pages if step == "failed" else []):
        visitor.open(site, query)
        assert visitor.verdict() == state and verdict["summary"] in visitor.page.inner_text("#verdict"), query
    assert ("2090-01-01" in verdict["summary"]) == (step != "honest")
    visitor.open(site, f"?change={history.change}")
    for document in (downloaded(visitor), api(site, f"changes/{history.change}")):
        assert (document["verdict"], document["chain_ok"]) == (verdict, not codes)
    Draft202012Validator(api(site, "schemas/index.json")).validate(api(site, "index.json"))


def test_each_event_has_its_dates(visitor, history):
    names = ("since_at", "restored_at", "excused_at", "excused_by", "change_id", "stands")
    listed = {
        one["code"]: [one[name] for name in names] for one in api(history.mended, "index.json")["tampering"]
    }
    assert listed == {
        "record-altered": [TAMPERED, RESTORED, RECOVERED, history.recovery, history.change, False],
        "record-missing": [TAMPERED, RESTORED, None, None, history.change, False],
    }
    text = visitor.open(history.mended)
    assert all(one in text for one in ("2090-01-01", "put back on 2090-02-01", "on 2090-03-01"))


@pytest.mark.slow
def test_a_change_tells_of_damage_to_its_own_records(visitor, history):
    for site, tone in ((history.failed, "bad"), (history.mended, "warn")):
        visitor.open(site, f"?change={history.change}")
        (notice,) = visitor.texts(f".notice.{tone}")
        assert "rewritten record" in notice and "deleted record" in notice
    text = visitor.open(history.mended, f"?change={history.recovery}")
    assert "rewritten record" in text and "changes no file" in text and not visitor.texts(".notice")


@pytest.mark.slow
def test_a_site_cannot_hide_what_a_recovery_tells(visitor, history, tmp_path):
    history.alice.chg("site", tmp_path / "site")
    data = bundles(tmp_path / "site")
    data["findings"]["tampering"] = []
    data["site"]["findings"]["tampering"] = {"count": 0, "first": []}
    data["site"]["verdict"] = bundles(history.honest)["site"]["verdict"]
    save_bundles(tmp_path / "site", data)
    assert visitor.verify(tmp_path / "site") == {"site-differs"}


def test_every_api_document_has_it(story):
    documents = [
        one for one in (story.site / "v1").rglob("*") if one.is_file() and one.parent.name != "schemas"
    ]
    assert {one.parent.name for one in documents} >= {"v1", "changes", "attest", "eval"}
    assert all(json.loads(one.read_text())["verdict"] == story.built.json["verdict"] for one in documents)


def test_each_form_of_the_report_has_it_whatever_the_period(history, tmp_path):
    chg, period = history.alice.chg, ("--until", "2001-01-01")
    for revision, state, code in ((history.commit, "failed", 1), ("HEAD", "mended", 0)):
        options = ("report", "--rev", revision, *period, "--strict")
        report = chg(*options, "--json", code=code).json
        assert report["verdict"]["state"] == state and len(report["tampering"]) == 2
        chg(*options, "--out", tmp_path / "audit.csv", code=code)
        *events, last = rows = rows_of((tmp_path / "audit.csv").read_text("utf-8-sig"))
        assert {row["verdict"] for row in rows} == {state} and last["notes"] == report["verdict"]["summary"]
        assert [row["time"] for row in events if row["category"] == "tampering"] == [TAMPERED] * 2
        text = chg(*options, code=code).out
        assert report["verdict"]["summary"] in text.split("\n")[2] and TAMPERED in text
    chg("report", "--rev", history.commit)


def test_a_record_dropped_within_an_unprotected_branch_fails_too(solo):
    solo.git("switch", "-qc", "side")
    solo.append("CLAUDE.md", "Be kind.\n")
    solo.propose()
    solo.git("restore", "CLAUDE.md")
    solo.git("revert", "--no-edit", "HEAD")
    report = solo.chg("report", "--json").json
    assert [(one["code"], one["stands"]) for one in report["tampering"]] == [("record-missing", True)]


@pytest.mark.slow
def test_a_scrub_is_dated_by_its_recovery(visitor, solo):
    solo.append("CLAUDE.md", "Be kind.\n")
    solo.land()
    old_tip = solo.head()
    solo.git("reset", "-q", "--hard", "HEAD~3")
    solo.env["GIT_COMMITTER_DATE"] = RECOVERED
    solo.approve(solo.chg("recover", "-m", "A leak", "--replaces", old_tip, "--json").json["change_id"])
    solo.chg("site", site := solo.world.root / "site", "--strict")
    assert not visitor.verify(site) and visitor.outcome() == "mended"
    assert ("history-replaced", RECOVERED) in [
        (one["code"], one["since_at"]) for one in api(site, "index.json")["tampering"]
    ]


def test_drift_is_a_diff_against_what_was_approved_at_the_time(visitor, solo):
    solo.write("CLAUDE.md", solo.read("CLAUDE.md") + f"Use {SECRET}.\n")
    solo.commit()
    solo.git("revert", "--no-edit", "HEAD")
    solo.append("CLAUDE.md", "Be rude.\n")
    solo.commit()
    solo.replace("CLAUDE.md", "rude", "kind")
    solo.land()
    solo.replace("CLAUDE.md", "Run the tests.\n", "")
    solo.commit()
    solo.chg("site", site := solo.world.root / "site")
    assert visitor.verify(site) == {"drift"} and "1 line removed" in visitor.text()
    assert "CLAUDE.md" in visitor.texts("#verify-result li")[0]
    assert ["ended" in text for text in visitor.texts(".drift > p:first-child")] == [False, True, True]
    visitor.page.click(".drift summary")
    assert visitor.page.inner_text(".drift tr.removed .text") == "Run the tests."
    for query in ("?page=findings", "?file=CLAUDE.md"):
        visitor.open(site, query)
        visitor.page.locator(".drift table").nth(1).wait_for()
        visitor.page.locator(".drift table").nth(0).wait_for()
        assert visitor.texts(".drift tr.removed .text") == ["Run the tests."]
        assert visitor.texts(".drift tr.added .text") == ["Be rude."]
        assert "likely secret" in visitor.texts(".drift")[-1]
    assert len(bundles(site)["drift-0"]) == 2
