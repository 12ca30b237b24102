import base64
import gzip
import hashlib
import json
import shutil

import pytest
import rfc8785
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from tests.support import forge


def _walk_as_the_protocol_does(folder):
    """Shares no code with the product."""
    document, seal = (
        json.loads((folder / f"ledger/{name}.json").read_bytes()) for name in ("ledger", "seal")
    )
    tip = "GENESIS"
    for entry in document["entries"]:
        assert entry["prev_hash"] == tip
        tip = hashlib.sha256(rfc8785.dumps({k: v for k, v in entry.items() if k != "entry_hash"})).hexdigest()
        assert entry["entry_hash"] == tip
    signature = base64.b64decode(seal.pop("signature")["sig"])
    load_pem_public_key((folder / "keys/ed25519.pub").read_bytes()).verify(signature, rfc8785.dumps(seal))
    assert (
        (seal["tip_hash"], seal["count"])
        == (tip, len(document["entries"]))
        == (document["tip_hash"], document["count"])
    )
    return document["entries"]


@pytest.fixture(params=["our-own", "the-real-one"])
def published(request, world):
    folder = world.root / "published"
    if request.param == "the-real-one":
        shutil.copytree(
            request.getfixturevalue("shared_data") / "change-1.0", folder, copy_function=shutil.copyfile
        )
        return folder
    issuer = world.repo("issuer")
    issuer.chg("init", "--no-hooks")
    issuer.append("CLAUDE.md", "Soyez brefs, café ☕.\n")
    issuer.land()
    issuer.chg("export", folder)
    return folder


@pytest.mark.slow_after(1)
def test_import_keeps_hashes_adds_nothing_twice_and_authorises_nothing(solo, published):
    theirs = _walk_as_the_protocol_does(published)
    solo.append("CLAUDE.md", "Be kind.\n")
    solo.land()
    assert solo.chg("import", published / "ledger/ledger.json", "--json").json["imported"] == len(theirs)
    assert all(json.loads(solo.read(forge.path_of(entry))) == entry for entry in theirs)
    assert solo.chg("import", published, "--json").json == {"imported": 0, "commit": None}
    change = theirs[0]["change_id"]
    assert solo.show(change)["status"] == "approved"
    assert "imported, unsigned" in solo.chg("show", change).out
    assert "imported-change" in solo.chg("apply", change, code=1).codes
    solo.chg("seal")
    solo.verify("--strict", "--seal", published / "ledger/seal.json")
    solo.chg("export", solo.home / "out")
    exported = _walk_as_the_protocol_does(solo.home / "out")
    assert {entry["entry_hash"] for entry in theirs} < {entry["source_hash"] for entry in exported}
    assert solo.chg("import", solo.home / "out", "--json").json["imported"] == 0


def _one_character(document):
    document["entries"][0]["rationale"] += "."


def _cut_short(document):
    document["entries"].pop()
    document.update(count=document["count"] - 1, tip_hash=document["entries"][-1]["entry_hash"])


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (_one_character, "record-hash"),
        (_cut_short, "seal-not-contained"),
        (lambda document: document["entries"].reverse(), "link-broken"),
        (lambda document: document.update(issuer="someone else"), "import-invalid"),
    ],
)
def test_a_damaged_ledger_is_refused(solo, published, damage, code):
    file, before = published / "ledger/ledger.json", solo.snapshot()
    document = json.loads(file.read_bytes())
    damage(document)
    file.write_text(json.dumps(document))
    assert code in solo.chg("import", file, code=1).codes
    assert solo.snapshot() == before


def test_import_needs_the_issuers_seal_and_key(solo, published):
    file = published / "ledger/ledger.json"
    assert "seal-invalid" in solo.chg("import", file, "--key", "keys/ed25519.pub", code=1).codes
    (published / "ledger").chmod(0o755)
    (published / "ledger/seal.json").rename(solo.home / "seal.json")
    assert "seal-missing" in solo.chg("import", file, code=2).codes
    file.write_text(file.read_text(), "utf-16", newline="\r\n")
    solo.chg("import", file, "--seal", solo.home / "seal.json")


def test_export_replaces_only_what_the_ledger_holds(solo, published):
    assert "export-over-ledger" in solo.chg("export", published, code=1).codes
    copy = shutil.copytree(published, solo.home / "copy", copy_function=shutil.copyfile)
    for folder in (copy, *copy.iterdir()):
        folder.chmod(0o755)
    solo.chg("import", copy)
    solo.chg("export", copy)
    solo.chg("export", copy)


def test_export_says_whose_seal_it_is_and_spares_the_ledger(team):
    team.alice.append("CLAUDE.md", "Be kind.\n")
    change = team.publish()
    assert "not the one in keys/ed25519.pub" in team.bob.chg("export", team.bob.home / "out").err
    assert team.alice.chg("export", team.alice.home / "out").err == ""
    assert "export-over-ledger" in team.alice.chg("export", ".", code=1).codes
    record = team.bob.chg("show", change, "--record").json
    assert (record["status"], record["chain_ok"], len(record["entries"])) == ("approved", True, 2)


@pytest.mark.slow
def test_real_edits_go_from_init_to_an_audit(world, shared_data):
    with gzip.open(shared_data / "edits/real.jsonl.gz", "rt", encoding="utf-8") as lines:
        edits = {edit["path"]: edit for edit in map(json.loads, lines) if edit["before"] and edit["after"]}
    chosen = [edit for path, edit in sorted(edits.items()) if path.endswith(("CLAUDE.md", "SKILL.md"))][::8][
        :5
    ]
    assert len(chosen) == 5
    server, alice = (
        world.folder("server.git", "lead"),
        world.repo("alice", {one["path"]: one["before"] for one in chosen}),
    )
    server.git("init", "-q", "--bare")
    server.chg("hooks", "install", "--server")
    alice.chg("init", "--enforce")
    for edit in chosen:
        alice.write(edit["path"], edit["after"])
        alice.land()
    alice.push(server.path, "main")
    auditor = world.clone("auditor")
    assert auditor.verify()["count"] == 11
    assert all(auditor.read(edit["path"]) == edit["after"] for edit in chosen)
