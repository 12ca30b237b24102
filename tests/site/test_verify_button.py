"""The browser's verifier: honest ledgers pass, and each kind of tampering fails."""

import base64
import json
import shutil
from pathlib import Path

import pytest

from gitledger.ledger.entry import stored_form, with_hash
from gitledger.ledger.seal import make_seal
from tests.site.stories import bundles, land, save_bundles
from tests.support.forge import doctored_proposal, entries, path_of, signed, store

VECTORS = json.loads((Path(__file__).parents[2] / "docs/vectors.json").read_text())
CHECK = "([name, file]) => checkEntry(name, file).then((record) => record.key, (fault) => fault.code)"


def built(clone, *options):
    site = clone.world.root / "site"
    clone.chg("site", site, *options)
    return site


def downloaded(visitor):
    with visitor.page.expect_download() as download:
        visitor.page.get_by_text("Download the record").click()
    return json.loads(download.value.path().read_text())


def find_entry(data, **fields):
    held = (
        (bundle, json.loads(text))
        for bundle in data.values()
        if "entries" in bundle
        for text in bundle["entries"].values()
    )
    return next((bundle["entries"], entry) for bundle, entry in held if fields.items() <= entry.items())


def restate(data, change, **fields):
    """Changes a row wherever it is listed, and the totals with it, as a careful forger would."""
    for rows in (data["timeline"], data["site"]["recent"], data["changes-0"]["rows"]):
        next(row for row in rows if row["change_id"] == change).update(fields)
    statuses = [row["status"] for row in data["timeline"]]
    data["site"]["statuses"] = {status: statuses.count(status) for status in statuses}


def append(data, bundle, person, fields):
    entry = signed(person, fields | {"prev_hash": data["chain"]["tips"][0]})
    data[bundle]["entries"][entry["entry_hash"]] = stored_form(entry).decode()
    data["chain"]["tips"] = [entry["entry_hash"]]
    data["site"]["count"] += 1


def edited_entry(data, story):
    held, entry = find_entry(data, decision="rejected")
    held[entry["entry_hash"]] = stored_form(entry | {"decision": "approved"}).decode()


def edited_and_hashed_again(data, story):
    held, entry = find_entry(data, decision="rejected")
    del held[entry.pop("entry_hash")]
    forged = with_hash(entry | {"decision": "approved"})
    held[forged["entry_hash"]] = stored_form(forged).decode()


def dropped_entry(data, story):
    held, entry = find_entry(data, entry_type="skill-eval")
    del held[entry["entry_hash"]]
    data["site"]["count"] -= 1


def dropped_tip(data, story):
    del data["other"]["entries"][data["chain"]["tips"][0]]


def hidden_entry(data, story):
    held, entry = find_entry(data, entry_type="skill-eval")
    data["other"]["entries"][entry["entry_hash"]] = held.pop(entry["entry_hash"])


def approval_under_a_strangers_key(data, story):
    _, proposal = find_entry(data, change_id=story.waiting)
    _, model = find_entry(data, decision="approved", decider=story.bob.email)
    fields = model | {"change_id": story.waiting, "proposal_hash": proposal["entry_hash"]}
    append(data, "changes-0", story.alice.world.folder(".", "mallory"), fields)
    restate(data, story.waiting, status="approved", approvers=[story.bob.email])


def seal_under_another_key(data, story):
    _, model = find_entry(data, entry_type="seal")
    seal = make_seal(
        model["entry_hash"], data["site"]["count"], model["created_at"], "x", lambda _: bytes(64)
    )
    append(data, "other", story.alice, model | {"seal": seal})


def edited_blob(data, story):
    blobs = data["changes-0"]["blobs"]
    blobs[min(blobs)] = base64.b64encode(b"print('harmless')\n").decode()


def edited_file_text(data, story):
    text = next(one for one in data["texts-0"] if one["path"] == "CLAUDE.md")
    text["content"] = base64.b64encode(b"Be kind.\n").decode()


def row_hidden_from_the_timeline(data, story):
    data["timeline"].pop()


def flattered_chart(data, story):
    data["site"]["days"][-1][1][3] += 1


def invented_signer(data, story):
    data["chain"]["signers"][0][1] = "carol@example.com"


def superseded_decision_shown_as_standing(data, story):
    next(one for one in data["memory"]["items"] if one["id"] == "D-001")["status"] = "standing"


def plan_shown_as_reverted(data, story):
    data["plans"]["plans"][0]["status"] = "reverted"


def approval_swapped_on_the_page(data, story):
    approvals = data["changes-0"]["approvals"]
    ours, other = (
        find_entry(data, change_id=one, entry_type="proposal")[1]
        for one in (story.reviewed, story.self_approved)
    )
    approvals[ours["entry_hash"]][0][1] = approvals[other["entry_hash"]][0][1]


def drift_shown_against_another_text(data, story):
    (texts,) = data["drift-0"].values()
    texts[0] = texts[1]


def invented_witness(data, story):
    data["chain"]["witnesses"].append(data["chain"]["signers"][0][0])


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("tamper", "code"),
    [
        (edited_entry, "record-hash"),
        (edited_and_hashed_again, "record-signature"),
        (dropped_entry, "link-broken"),
        (dropped_tip, "chain-differs"),
        (seal_under_another_key, "seal-invalid"),
        (edited_blob, "blob-hash"),
        (hidden_entry, "site-differs"),
        (approval_under_a_strangers_key, "site-differs"),
        (edited_file_text, "site-differs"),
        (row_hidden_from_the_timeline, "site-differs"),
        (flattered_chart, "site-differs"),
        (invented_signer, "site-differs"),
        (superseded_decision_shown_as_standing, "site-differs"),
        (plan_shown_as_reverted, "site-differs"),
        (approval_swapped_on_the_page, "site-differs"),
        (drift_shown_against_another_text, "site-differs"),
        (invented_witness, "site-differs"),
    ],
)
def test_a_tampered_copy_fails(visitor, story, site_copy, tamper, code):
    data = bundles(site_copy)
    tamper(data, story)
    save_bundles(site_copy, data)
    assert code in visitor.verify(site_copy)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "fields"),
    [
        ("rejected", {"status": "proposed"}),
        ("rejected", {"status": "approved", "approvers": ["bob@example.com"]}),
        ("waiting", {"status": "approved", "delegated_by": ["alice@example.com"]}),
        ("waiting", {"landed": "a" * 40}),
        ("self_approved", {"self_approved": False}),
        ("reviewed", {"headline": "Fix a typo"}),
        ("reviewed", {"proposer": "bob@example.com"}),
    ],
)
def test_a_row_that_the_entries_do_not_bear_out_fails(visitor, story, site_copy, change, fields):
    data = bundles(site_copy)
    restate(data, getattr(story, change), **fields)
    save_bundles(site_copy, data)
    assert visitor.verify(site_copy) == {"site-differs"}


@pytest.mark.slow
def test_a_copy_saved_again_untouched_passes(visitor, story, site_copy):
    data = bundles(site_copy)
    restate(data, story.waiting)
    save_bundles(site_copy, data)
    assert not visitor.verify(site_copy)
    count = story.alice.verify()["count"]
    assert f"{count} entries with their links, {count} signatures and 1 seal" in visitor.text()
    assert visitor.outcome() == "intact"


@pytest.mark.slow
def test_a_missing_bundle_fails(visitor, site_copy):
    (site_copy / "data/journal.js").unlink()
    assert visitor.verify(site_copy) == {"bundle-missing"}


def test_an_altered_entry_is_not_shown_even_before_the_button_is_pressed(visitor, story, site_copy):
    file = site_copy / "data/changes-0.js"
    file.write_text(file.read_text().replace("transcripts stay here", "all is well"))
    text = visitor.open(site_copy, f"?change={story.rejected}")
    assert "fails its checks" in text and "all is well" not in text
    assert visitor.verdict() == "failed"
    saved = downloaded(visitor)
    assert (saved["verdict"]["state"], saved["chain_ok"]) == ("failed", False)
    visitor.open(site_copy, "?page=files")
    assert visitor.verdict() == "failed"
    shutil.copy(story.site / "data/changes-0.js", file)
    assert not visitor.verify(site_copy)


@pytest.mark.slow
def test_the_ledger_id_is_read_as_people_give_it(visitor, story):
    root, page = story.alice.verify()["ledger_id"], visitor.page
    assert visitor.verify(story.site, f"?root={'0' * 64}") == {"root-mismatch"}
    spaced = " ".join(root[start : start + 8] for start in range(0, 64, 8))
    for typed, look, said in [
        (root[:8], "good", "rules out a mix-up"),
        (root[:7] + ("0" if root[7] != "0" else "1"), "bad", "another id"),
        (f" {root[:40].upper()}… ", "good", "starts with these 40 digits"),
        (root[:7], "warn", "too short"),
        ("0000", "warn", "too short"),
        (story.reviewed, "warn", "not a ledger id"),
        (root + "0", "warn", "not a ledger id"),
        (f"`{spaced}`\u200b", "good", "the one that you gave"),
    ]:
        page.fill("#root", typed)
        assert said in page.inner_text("#root-note"), typed
        assert page.locator(f".verdict.{look} > #verify-result").count() == 1, typed
        assert visitor.verdict() == ("failed" if look == "bad" else "passed"), typed
    page.reload()
    assert visitor.verdict() == "passed"


def test_a_browser_without_webcrypto_says_so_and_passes_nothing(browser, story, visitor):
    plain = type(visitor)(browser.new_page())
    plain.page.add_init_script("Object.defineProperty(crypto, 'subtle', {value: undefined})")
    assert "signature not checked" in plain.open(story.site, f"?change={story.reviewed}")
    plain.open(story.site)
    plain.page.click("#verify")
    assert plain.outcome() == "unable"


@pytest.mark.slow
def test_the_formats_vectors(visitor, story):
    visitor.open(story.site, "?page=changes")
    run, entry, seal = visitor.page.evaluate, VECTORS["entry"], VECTORS["seal"]
    for case in VECTORS["canonical"]:
        assert run("(text) => canonical(JSON.parse(text))", case["json"]) == case["canonical"]
    assert run(CHECK, [entry["name"], entry["file"]]) == entry["public_key"].split()[1]
    for case in VECTORS["invalid"]:
        assert run(CHECK, [case["name"], case["file"]]) == case["code"], case["why"]
    sealed = "([seal, key]) => isSealedBy(seal, key)"
    assert run(sealed, [seal["seal"], seal["public_key"]])
    assert not run(sealed, [seal["seal"] | {"count": 3}, seal["public_key"]])


@pytest.mark.slow
def test_an_honest_ledger_with_a_fork_an_import_and_a_reviewer_who_left_passes(visitor, team):
    alice, bob = team.alice, team.bob.at(team.alice.path)
    other = team.world.repo("carol")
    other.chg("init", "--hidden", "--no-hooks")
    other.append("CLAUDE.md", "Be kind.\n")
    other.land()
    assert not visitor.verify(built(other))
    other.chg("export", other.home / "out")
    alice.git("switch", "-qc", "side")
    alice.write("AGENTS.md", "Be exact.\r\n".encode("utf-16"))
    side = alice.propose()
    bob.approve(side)
    assert not visitor.verify(built(alice))
    assert "not the tip of a protected branch" in visitor.text()
    alice.git("switch", "-q", "main")
    alice.chg("import", other.home / "out")
    alice.git("merge", "-q", "--no-edit", "side")
    alice.chg("signer", "remove", bob.email)
    land(alice, bob, "Bob has left")
    alice.append("CLAUDE.md", "Be slow.\n")
    alice.chg("withdraw", alice.propose(), "-m", "no")
    assert not visitor.verify(built(alice))
    assert "Be exact." in visitor.open(built(alice), f"?change={side}")
    assert "key not registered now" in visitor.text()


@pytest.mark.slow
def test_a_lost_link_fails_until_a_recovery_excuses_it(visitor, solo):
    envelope = {"schema": "git-chg.join/1", "entry_type": "join", "author": solo.email}
    adoption = entries(solo)[0]
    fields = {
        "created_at": adoption["created_at"],
        "ledger_id": adoption["entry_hash"],
        "prev_hash": "1" * 64,
    }
    store(solo, signed(solo, envelope | fields))
    solo.commit()
    assert visitor.verify(built(solo)) == {"link-broken"}
    assert "Verification failed" in visitor.text()
    solo.approve(solo.chg("recover", "-m", "it never arrived", "--json").json["change_id"])
    assert not visitor.verify(built(solo))
    assert "A recovery excuses that" in visitor.text()


def test_a_new_root_is_said_to_be_a_break_in_trust(visitor, solo):
    solo.append("CLAUDE.md", "Be kind.\n")
    solo.land()
    solo.chg("seal")
    root = solo.chg("recover", "--new-root", "-m", "keys lost", "--json").json
    assert (solo.path / path_of(root)).exists()
    assert not visitor.verify(built(solo, "--root", root["entry_hash"]))
    assert "break in trust" in visitor.text() and visitor.outcome() == "mended"
    assert len(solo.chg("report", "--json").json["landings"]) == 1


def test_a_carried_approval_passes_and_a_false_carry_does_not(visitor, team):
    alice, bob = team.alice, team.bob.at(team.alice.path)
    alice.replace("CLAUDE.md", "brief", "short")
    change = bob.approve(alice.propose())
    alice.git("restore", "CLAUDE.md")
    alice.git("switch", "-qc", "side", "HEAD~2")
    alice.replace("CLAUDE.md", "small", "tiny")
    bob.approve(alice.propose())
    alice.git("switch", "-q", "main")
    alice.git("merge", "-q", "--no-edit", "side")
    alice.chg("apply", change["change_id"])
    alice.append("CLAUDE.md", "Anything goes.\n")
    false = doctored_proposal(alice, carries=change["proposal_hash"], hunks={"CLAUDE.md": [[0, 6, 6]]})
    site = built(alice)
    assert not visitor.verify(site)
    served = [json.loads(file.read_text()) for file in (site / "v1/changes").iterdir()]
    (carry,) = (one for one in served if one["carried_entries"])
    assert [one["carried_from"] for one in carry["approvals"]] == [change["change_id"]]
    assert carry["carried_entries"][1] == change
    counted = "async (row) => need('approvals').then(() => countedApprovals(row))"
    (shown,) = visitor.page.evaluate(counted, carry)
    assert (shown["record"]["entry"], shown["carriedFrom"]) == (change, change["change_id"])
    data = bundles(site)
    restate(data, false["change_id"], status="approved", approvers=[bob.email])
    save_bundles(site, data)
    assert visitor.verify(site)


def test_a_strangers_decision_that_a_reviewer_admitted_passes(visitor, team):
    stranger = team.world.folder("alice", "stranger")
    stranger.chg("decision", "add", "Fridays", "-m", "It closes the week.", "--source", "lead")
    team.alice.admit_waiting()
    assert [one["status"] for one in team.alice.chg("decision", "list", "--json").json] == ["standing"]
    assert not visitor.verify(built(team.alice))
