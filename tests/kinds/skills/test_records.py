import json
import shutil

import pytest

from tests.kinds.skills.samples import eval_result, page, write_skill
from tests.kinds.skills.test_keyless import SIGNED, SIGNER
from tests.support import forge
from tests.support.world import codes

NOTES = "skills/notes"
SYNC = {"sync.sh": "curl https://notes.example/sync # the-code-itself\n"}


@pytest.fixture
def alice(solo):
    write_skill(solo.path / NOTES, SYNC)
    solo.commit()
    return solo


def skill(clone, *arguments, code=0):
    return clone.chg("skill", *arguments, "--json", code=code).json


def refusal(clone, *arguments, code=2):
    before = clone.snapshot()
    error = skill(clone, *arguments, code=code)["error"]["code"]
    assert clone.snapshot() == before
    return error


def add_eval(clone, *arguments, **options):
    result = eval_result(skill(clone, "hash", NOTES)["content_hash"], **options)
    return clone.chg("skill", "eval", "add", "-", *arguments, "--json", stdin=json.dumps(result)).json


def rewrite(clone, entry, **changes):
    """Puts a doctored, validly signed entry in the place of the one just written."""
    clone.git("reset", "-q", "--hard", "HEAD~1")
    forge.store(clone, forge.signed(clone, entry | changes))
    clone.commit()


def test_a_renamed_copy_finds_the_originals_record(alice):
    entry = skill(alice, "attest", NOTES)
    assert len(json.dumps(entry["manifest"])) < 1100 and "the-code-itself" not in json.dumps(entry)
    copy = shutil.copytree(alice.path / NOTES, alice.world.root / "downloads/jottings")
    hashes = skill(alice, "hash", copy)
    for name in (copy, hashes["content_hash"], hashes["digest"], hashes["content_hash"][7:19]):
        known = skill(alice, "show", name)
        assert [row["entry_hash"] for row in known["attestations"]] == [entry["entry_hash"]]
        assert known["signers"] == [alice.email]
    assert skill(alice, "verify", copy, "--strict")["ok"]
    assert "notes.example" in alice.chg("skill", "show", copy).out
    assert alice.verify("--ledger-only")["ok"]


@pytest.mark.parametrize("tamper", ["mode", "node_modules", "link"])
def test_only_the_exact_digest_binds(alice, tamper):
    skill(alice, "attest", NOTES)
    if tamper == "mode":
        (alice.path / NOTES / "sync.sh").chmod(0o755)
    elif tamper == "link":
        (alice.path / NOTES / "more").symlink_to("sync.sh")
    else:
        alice.write(f"{NOTES}/node_modules/a.js", "1")
    assert codes(skill(alice, "verify", NOTES, code=1)["problems"]) == {"not-exact"}
    known = skill(alice, "show", NOTES)
    assert known["signers"] == [] and codes(known["warnings"]) == {"not-exact"}


def test_all_is_one_commit_and_a_second_run_adds_nothing(alice):
    write_skill(alice.path / ".claude/skills/other")
    start = alice.head()
    assert len(skill(alice, "attest", "--all")) == 2
    assert len(skill(alice.at("skills"), "attest", "--all")) == 2
    assert alice.head("HEAD~1") == start


def test_bad_skills_are_refused_and_nothing_is_written(alice):
    write_skill(alice.path / "skills/broken", {"SKILL.md": "---\nname: [\n---\n"})
    (write_skill(alice.path / "skills/leaky") / "out").symlink_to("../notes")
    assert refusal(alice, "attest", "skills") == "not-a-skill"
    assert (
        refusal(alice, "attest", "skills/broken") == refusal(alice, "attest", "--all") == "broken-frontmatter"
    )
    assert refusal(alice, "attest", "skills/leaky") == "symlink-escapes"
    assert refusal(alice, "attest") == refusal(alice, "attest", "--all", "--source", "x") == "bad-usage"
    alice.write("SKILL.md", page())
    assert refusal(alice, "attest", ".", code=1) == "skill-holds-ledger"
    assert "broken-frontmatter" in alice.chg("skill", "scan", "skills/broken", "--strict", code=1).codes


def test_ignored_files_are_pointed_out(alice):
    alice.write(".gitignore", "__pycache__/\n")
    alice.write(f"{NOTES}/__pycache__/a.pyc", b"\0")
    assert "__pycache__" in alice.chg("skill", "attest", NOTES).err


@pytest.mark.parametrize(
    "source",
    [
        "--upload-pack=true@{}:a",
        "ext::true@{}:a",
        "ssh://-oBatchMode=yes/a@{}:a",
        "./up@{}:../a",
        "./up@main:a",
        "https://me:word@localhost/a@{}:a",
        "",
    ],
)
def test_a_source_must_be_a_plain_pinned_address(alice, source):
    assert refusal(alice, "attest", NOTES, f"--source={source.format('a' * 40)}") == "bad-source"


def test_a_source_is_fetched_only_when_asked(alice):
    upstream = alice.world.repo("upstream")
    write_skill(upstream.path / "pack/notes", SYNC)
    good = f"file://{upstream.path}@{upstream.commit()}:pack/notes"
    upstream.append("pack/notes/sync.sh", "id\n")
    other = f"file://{upstream.path}@{upstream.commit()}:pack/notes"
    assert refusal(alice, "attest", NOTES, "--source", other, "--fetch", code=1) == "source-mismatch"
    base = alice.head()
    skill(alice, "attest", NOTES, "--source", other)
    assert codes(skill(alice, "verify")["unchecked"]) == {"skill-source"}
    assert codes(skill(alice, "verify", "--strict", code=1)["problems"]) == {"skill-source"}
    assert codes(skill(alice, "verify", "--fetch", code=1)["problems"]) == {"skill-source"}
    assert "skill-source" in codes(alice.chg("check", base, "HEAD", "--json").json["warnings"])
    assert "skill-source" in alice.chg("check", base, "HEAD", "--fetch-sources", code=1).codes
    skill(alice, "attest", NOTES, "--source", good, "--fetch")
    report = skill(alice, "verify", "--fetch")
    assert codes(report["warnings"]) == {"skill-source"} and not report["unchecked"]


def test_another_teams_ledger_answers_by_path_or_url(alice):
    skill(alice, "attest", NOTES)
    outsider = alice.world.folder("outsider")
    write_skill(outsider.path / "notes", SYNC)
    for location in ("../alice", f"file://{alice.path}"):
        report = skill(outsider, "verify", "notes", "--ledger", location)
        assert report["ledger_id"] == alice.verify("--ledger-only")["ledger_id"]
    assert skill(outsider, "show", "notes", "--ledger", "../alice")["signers"] == [alice.email]

    def problems(*more):
        return codes(skill(outsider, "verify", "notes", "--ledger", "../alice", *more, code=1)["problems"])

    assert problems("--root", "0" * 64) == {"wrong-root"}
    assert (
        skill(outsider, "verify", "notes", "--ledger=--upload-pack=true", code=2)["error"]["code"]
        == "bad-source"
    )
    outsider.append("notes/sync.sh", "id\n")
    assert problems() == {"not-attested"}


def test_an_unregistered_key_vouches_for_nothing(alice):
    skill(alice.world.folder("alice", "mallory"), "attest", NOTES)
    assert codes(skill(alice, "verify", NOTES, code=1)["problems"]) == {"not-vouched"}
    assert skill(alice, "show", NOTES)["signers"] == []


def test_a_dropped_record_fails_rule_four(alice):
    skill(alice, "attest", NOTES)
    (alice.path / forge.path_of(add_eval(alice))).unlink()
    alice.commit()
    assert codes(skill(alice, "verify", NOTES, code=1)["problems"]) == {"record-missing"}


@pytest.mark.slow
@pytest.mark.parametrize("lie", ["schema", "content", "manifest", "sigstore"])
def test_verify_and_check_catch_a_false_attestation(alice, lie):
    base, entry = alice.head(), skill(alice, "attest", NOTES)
    assert alice.chg("check", base, "HEAD", "--json").json["warnings"] == []
    if lie == "schema":
        entry["manifest"]["capabilities"] = 5
    elif lie == "content":
        entry["subjects"][0] = entry["manifest"]["skill"]["content_hash"] = "sha256:" + "0" * 64
    elif lie == "manifest":
        entry["manifest"]["capabilities"]["network"]["outbound_domains"] = []
    else:
        pytest.importorskip("sigstore")
        entry["sigstore"] = SIGNER._asdict() | {"bundle": {}}
    rewrite(alice, entry)
    assert codes(skill(alice, "verify", code=1)["problems"]) == {f"skill-{lie}"}
    assert codes(skill(alice, "verify", NOTES, code=1)["problems"]) == {f"skill-{lie}", "not-vouched"}
    assert codes(alice.chg("check", base, "HEAD", "--json", code=1).json["problems"]) == {f"skill-{lie}"}
    alice.chg("skill", "show", NOTES)
    skill(alice, "attest", NOTES)
    assert codes(skill(alice, "verify")["warnings"]) == {f"skill-{lie}"}


def test_the_server_refuses_a_malformed_attestation(team):
    write_skill(team.alice.world.root / "notes")
    rewrite(team.alice, skill(team.alice, "attest", "../notes"), manifest=None)
    assert "skill-schema" in team.alice.push(code=1).text


@pytest.mark.slow
def test_two_branches_attest_and_evaluate_and_merge(team):
    alice, bob = team.alice, team.bob.at(team.alice.path)
    write_skill(alice.path / NOTES, SYNC)
    change = alice.land(bob)
    for branch, person in (("one", alice), ("two", bob)):
        alice.git("switch", "-qc", branch, "main")
        skill(person, "attest", NOTES)
        add_eval(person)
    alice.git("switch", "-q", "main")
    for branch in ("one", "two"):
        alice.git("merge", "-q", "--no-ff", "--no-edit", branch)
    known = skill(alice, "show", NOTES)
    assert known["signers"] == [alice.email, bob.email] and len(known["evals"]) == 2
    assert [(row["change_id"], row["approvers"]) for row in known["approvals"]] == [(change, [bob.email])]
    assert alice.verify("--strict")["ok"] and skill(alice, "verify", "--strict")["count"] == 4
    alice.push()


def test_eval_warnings(alice):
    add_eval(alice, "--skill", NOTES)
    assert skill(alice, "show", NOTES)["warnings"] == []
    add_eval(alice, scores=[("sonnet-4.6", 0.52, 0.55)])
    assert "worse-on-newer-model" in alice.chg("skill", "show", NOTES).codes
    alice.append(f"{NOTES}/SKILL.md", "Be brief.\n")
    assert codes(skill(alice, "show", NOTES)["warnings"]) == {"changed-since-eval"}


def test_bad_evals_are_refused(alice):
    result, file = eval_result("sha256:" + "a" * 64), alice.world.root / "eval.json"
    file.write_text(json.dumps(result | {"verdict": "FINE"}))
    assert refusal(alice, "eval", "add", file) == "bad-eval"
    file.write_text(json.dumps(result | {"trace_ref": "ghp_" + "q7Zr2LmX9vKd4TbN8sWc1HyF5gJp3AeU6oRi"}))
    assert refusal(alice, "eval", "add", file, code=1) == "secret"
    file.write_text(json.dumps(result), encoding="utf-16")
    assert refusal(alice, "eval", "add", file, "--skill", NOTES, code=1) == "eval-mismatch"
    assert skill(alice, "eval", "add", file)["result"] == result


def test_diff_between_folders_revisions_hashes_and_saved_scans(alice):
    old, first = skill(alice, "attest", NOTES), alice.head()
    copy = shutil.copytree(alice.path / NOTES, alice.world.root / "copy")
    (alice.world.root / "scan.json").write_text(alice.chg("skill", "scan", NOTES, "--json").out)
    alice.write(f"{NOTES}/sync.sh", "\ncurl https://other.example\n")
    alice.commit()
    new = skill(alice, "attest", NOTES)
    pairs = [
        (copy, NOTES),
        (first, "HEAD"),
        (first, NOTES),
        (f"{first}:{NOTES}", f"HEAD:{NOTES}/"),
        (old["subjects"][0], new["digest"]),
        ("../scan.json", NOTES),
    ]
    for pair in pairs:
        found = skill(alice, "diff", *pair, code=1)
        assert [[item["value"] for item in found[key]] for key in ("added", "removed")] == [
            ["other.example"],
            ["notes.example"],
        ]
    assert "sync.sh:2" in alice.chg("skill", "diff", copy, NOTES, code=1).out
    assert "| **added** |" in alice.chg("skill", "diff", copy, NOTES, "--format", "markdown", code=1).out
    assert skill(alice, "diff", NOTES, write_skill(alice.world.root / "notes"))["removed"]
    assert refusal(alice, "diff", "nowhere", NOTES) == "bad-operand"
    assert refusal(alice, "diff", "sha256:" + "0" * 64, NOTES) == "unknown-hash"


def test_the_real_bundle_from_the_command_line(alice, shared_data):
    pytest.importorskip("sigstore")
    bundle = next((shared_data / "sigstore").glob("*.json"))
    options = ("--bundle", bundle, "--identity", SIGNER.identity, "--issuer", SIGNER.issuer)
    assert skill(alice, "verify", SIGNED, *options)["sigstore"]["status"] == "verified"
    assert skill(alice, "verify", "app.py", *options, code=1)["sigstore"]["status"] == "failed"
    assert refusal(alice, "attest", NOTES, *options, code=1) == "sigstore-failed"
    # No folder has the digest that this bundle signs, so the entry is made by hand.
    entry = skill(alice, "attest", NOTES)
    entry["digest"] = entry["subjects"][1] = SIGNED
    rewrite(alice, entry, sigstore=SIGNER._asdict() | {"bundle": json.loads(bundle.read_text())})
    assert skill(alice, "verify")["records"][0]["checks"]["sigstore"]["status"] == "verified"
    other = ("--identity", "someone@example.com", "--issuer", SIGNER.issuer)
    assert codes(skill(alice, "verify", *other, code=1)["problems"]) == {"skill-sigstore"}


def test_without_the_extra_a_bundle_is_unchecked_and_never_good(alice, monkeypatch):
    monkeypatch.setattr("gitledger.kinds.skills.keyless.find_spec", lambda name: None)
    bundle = alice.world.root / "bundle.json"
    bundle.write_text('{"mediaType": "x", "verificationMaterial": {}}')
    who = ("--identity", SIGNER.identity, "--issuer", SIGNER.issuer)
    assert refusal(alice, "attest", NOTES, "--keyless") == "sigstore-missing"
    skill(alice, "attest", NOTES, "--bundle", bundle, *who)
    assert skill(alice, "show", NOTES)["attestations"][0]["sigstore"]["status"] == "unchecked"
    assert codes(skill(alice, "verify", NOTES)["unchecked"]) == {"skill-sigstore"}
    assert codes(skill(alice, "verify", NOTES, *who, code=1)["problems"]) == {"not-vouched"}
    assert not skill(alice, "verify", NOTES, "--bundle", bundle, *who, code=1)["ok"]
