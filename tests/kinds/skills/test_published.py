import json

import pytest

from tests.kinds.skills.samples import eval_result, write_skill
from tests.kinds.skills.test_records import NOTES, add_eval, skill
from tests.support.world import codes

HASH = "ab" * 32
# As SkillProof's own `attest` writes it.
THEIRS = {
    "schema": "skillproof/1",
    "manifest": {
        "schema": "skillproof/1",
        "skill": {
            "name": "audit",
            "version": "1.2.0",
            "source": "github:team/audit",
            "content_hash": f"sha256:{HASH}",
        },
        "capabilities": {
            "network": {"outbound_domains": ["a.example"], "via": ["curl"]},
            "exec": {"shell": True, "interpreters": ["bash"]},
            "filesystem": {"reads": [], "writes": []},
            "secrets": {"env_vars": []},
            "agents": {"spawns_subagents": False, "subagent_types": []},
            "mcp": {"servers": []},
            "hygiene": {"unicode_issues": 0, "external_urls": [], "prompt_injection": []},
        },
        "declared": {"frontmatter": {}},
        "scan_version": "skillproof-scan/0.1.3",
        "signer": {"iss": "", "sub": "", "workflow": "", "commit": ""},
        "undeclared_findings": [],
    },
    "signer": {"iss": "", "sub": "", "workflow": "", "commit": ""},
    "timestamp": "2026-09-22T10:00:00.123Z",
    "version": "1.0.0",
}


def imported(clone, path):
    return clone.chg("import", path, "--json").json["imported"]


def test_export_then_import_elsewhere(solo):
    folder = write_skill(solo.path / NOTES, {"run.sh": "rm -r build; git push\n"})
    entry, result = skill(solo, "attest", NOTES), add_eval(solo)["result"]
    name, when = entry["subjects"][0].removeprefix("sha256:"), entry["created_at"]
    solo.chg("export", "../out")
    out = solo.world.root / "out"
    line = json.loads((out / f"ledger/attestations/{when[:4]}/{when[5:7]}/{name}.jsonl").read_text())
    assert line["manifest"].keys() == THEIRS["manifest"].keys()
    assert {group: set(keys) for group, keys in line["manifest"]["capabilities"].items()} == {
        group: set(keys) for group, keys in THEIRS["manifest"]["capabilities"].items()
    }
    assert line["manifest"]["capabilities"]["filesystem"]["writes"] == ["build"]
    assert line["git_chg"]["capabilities"]["exec"]["commands"] == ["git push"]
    assert json.loads((out / f"ledger/evals/{name}.jsonl").read_text()) == result
    assert imported(solo, out) == 0

    other = solo.world.repo("bob")
    other.chg("init", "--no-hooks")
    assert [imported(other, out), imported(other, out)] == [2, 0]
    known = skill(other, "show", folder)
    assert known["attestations"][0]["imported"] and len(known["evals"]) == 1 and known["signers"] == []
    assert codes(skill(other, "verify", folder, code=1)["problems"]) == {"not-exact"}
    assert other.verify()["ok"] and skill(other, "verify")["ok"]


def test_skillproofs_own_lines_go_in_and_out_unchanged(solo):
    path = f"ledger/attestations/2026/09/{HASH}.jsonl"
    theirs = solo.world.folder("theirs")
    theirs.write(path, ("\r\n" + json.dumps(THEIRS) + "\r\n\r\n").encode("utf-8-sig"))
    assert [imported(solo, theirs.path / path), imported(solo, theirs.path)] == [1, 0]
    solo.chg("export", "../out")
    assert json.loads((solo.world.root / "out" / path).read_text()) == THEIRS


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("{", "bad-json"),
        (json.dumps(THEIRS | {"timestamp": "../../x"}), "bad-attestation"),
        (json.dumps(eval_result(f"sha256:{HASH}", verdict="?")), "bad-eval"),
        (json.dumps(eval_result("sha256:" + "0" * 64)), "misfiled-record"),
    ],
    ids=range(4),
)
def test_one_bad_line_stops_the_import(solo, line, code):
    solo.write(f"../theirs/ledger/attestations/2026/09/{HASH}.jsonl", f"{json.dumps(THEIRS)}\n{line}\n")
    before = solo.snapshot()
    assert solo.chg("import", "../theirs", code=None).codes == {code}
    assert solo.snapshot() == before
