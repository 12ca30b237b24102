"""Skills as people write, store and run them."""

import pytest

from gitledger.git.ledger import Ledger
from gitledger.kinds.skills.content import EXECUTABLE, File
from gitledger.kinds.skills.lfs import pointer_to
from gitledger.kinds.skills.listing import skills_in
from gitledger.kinds.skills.scanner import scan_skill
from tests.kinds.skills.samples import files_of, items, page, scanned, write_skill
from tests.support.tools import need
from tests.support.world import codes

NOTES = "skills/notes"


@pytest.mark.parametrize(
    "field",
    [
        "argument-hint: [file] [format]",
        "when_to_use: Use when: it's due",
        "when_to_use: Use it\n  when: a report is due",
        'when_to_use: "Notes" and more',
        "when_to_use: `notes` on *.md",
        "paths: *.md",
    ],
)
def test_front_matter_that_agents_load_is_a_warning_and_hides_nothing(field):
    rest = "allowed-tools: [Read, Bash]\nhooks: {Stop: [{hooks: [{type: command, command: date}]}]}\n"
    loose, strict = ({"SKILL.md": page(fields=text)} for text in (f"{field}\n{rest}", rest))
    assert {one.code for one in scanned(loose).findings} == {"spec-yaml", "spec-unknown-field"}
    assert items(loose) == items(strict) >= {"allowed=Bash", "hooks=Stop"}


def test_a_key_that_is_given_twice_is_still_an_error():
    twice = page(fields="a: b: c\nallowed-tools: Read\nallowed-tools: Bash\n")
    assert "broken-frontmatter" in {one.code for one in scanned({"SKILL.md": twice}).findings}


@pytest.mark.parametrize(
    ("name", "folder", "is_valid"),
    [
        *((name, name, True) for name in ("résumé", "技能", "мой-навык", "2048", "no", "010")),
        ("re\u0301sume\u0301", "résumé", True),
        ("résumé", "re\u0301sume\u0301", True),
        *((name, name, False) for name in ("Résumé", "a_b", "a-", "a b", "a" * 65)),
    ],
)
def test_names(name, folder, is_valid):
    assert (not scan_skill(files_of({"SKILL.md": page(name=name)}), folder).findings) == is_valid


@pytest.mark.parametrize("typed", ["1.10", "2.0", "010", "1_0", "0x1F", "1.0e+3", "2026-01-02", "yes"])
def test_a_version_is_kept_as_typed(typed):
    for fields in ("version: {}\n", "metadata:\n  version: {} # ours\n", "a: b: c\nversion: {}\n"):
        assert scanned({"SKILL.md": page(fields=fields.format(typed))}).version == typed


def test_an_lfs_pointer_is_content_that_was_not_read():
    def kinds(files):
        return {item.partition("=")[0] for item in items(files)}

    pointer = pointer_to(b"date\n")
    assert kinds({"run.sh": pointer}) == kinds({"run.png": File(EXECUTABLE, pointer)}) == {"opaque"}
    assert items({"run.sh": pointer}) != items({"run.sh": pointer_to(b"other\n")})
    assert kinds({"logo.png": pointer}) == set()
    assert "opaque" in kinds({"logo.png": pointer, "run.sh": "bash logo.png\n"})
    assert "commands=curl" in items({"run.sh": pointer + b"curl example.com\n"})


@pytest.mark.slow
def test_a_skill_keeps_its_records_however_git_stores_it(solo):
    need("git-lfs")
    solo.git("lfs", "install", "--skip-repo")
    solo.write(".gitattributes", "*.png filter=lfs -text\n*.txt text eol=crlf\n")
    solo.commit()
    write_skill(solo.path / NOTES, {"logo.png": b"\x89PNG\0image", "a.txt": "One.\r\n"})
    change = solo.land()
    assert [row["change_id"] for row in solo.chg("skill", "show", NOTES, "--json").json["approvals"]] == [
        change
    ]
    (solo.path / NOTES / "a.txt").unlink()
    solo.land()
    solo.chg("skill", "attest", NOTES)
    (row,) = solo.chg("skill", "list", "--json").json["skills"]
    assert row["approved"] and row["attested"] and skills_in(Ledger.open(solo.path).view)[0].attested_by
    solo.write(f"{NOTES}/logo.png", b"\x89PNG\0other")
    assert solo.chg("skill", "show", NOTES, "--json").json["approvals"] == []


@pytest.mark.slow
def test_verify_and_list_go_by_what_is_installed(solo):
    solo.write(".gitignore", "*.log\n")
    write_skill(solo.path / NOTES, {"main.py": "print(1)\n"})
    solo.land()
    solo.chg("skill", "attest", NOTES)
    solo.commit()
    assert "notes: attested by" in solo.chg("skill", "verify", "--strict").out
    solo.git("update-index", "--assume-unchanged", f"{NOTES}/main.py")
    for path, named in (("__pycache__/a.pyc", "__pycache__"), ("run.log", "run.log"), ("main.py", "main.py")):
        solo.write(f"{NOTES}/{path}", "print(2)\n")
        (problem,) = solo.chg("skill", "verify", NOTES, "--json", code=1).json["problems"]
        assert problem["code"] == "not-attested" and named in problem["message"]
        (row,) = solo.chg("skill", "list", "--json").json["skills"]
        assert not row["approved"] and row["unapproved_files"] + row["ungoverned_files"] == [path]
        if path != "main.py":
            (solo.path / NOTES / path).unlink()
    said = solo.chg("skill", "verify").out
    assert "[not-attested]" in said and "attested by" not in said and "ok:" not in said
    assert codes(solo.chg("skill", "verify", "--strict", "--json", code=1).json["problems"]) == {
        "not-attested"
    }
