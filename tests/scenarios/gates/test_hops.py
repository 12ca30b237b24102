"""Whatever a governed file leads into is governed, and so are attributes that change such a file on disk."""

import json

import pytest

from tests.scenarios.gates.steps import (
    DELEGATING,
    FILES,
    FORMAT_1,
    HOSTILE,
    RULES,
    SETTINGS,
    added_entries,
    approve,
    assert_fails_check,
    assert_lands,
    assert_refused,
    branch,
    check,
    edit,
    follow,
    link,
)
from tests.support import forge

NOTES = "docs/notes.md"
LEADS_OUT = ("ungoverned-reference", "drift")
HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": f"sh $CLAUDE_PROJECT_DIR/{NOTES}"}]}]}}


def _through_a_linked_folder(clone):
    link(clone, "manual", "docs")
    clone.append("CLAUDE.md", "@manual/notes.md\n")


def _up_from_a_linked_folder(clone):
    clone.write("docs/deep/keep", "")
    link(clone, ".claude/deep", "../docs/deep")
    link(clone, "AGENTS.md", ".claude/deep/../notes.md")


def _at_a_second_hop(clone):
    clone.write("docs/index.md", "@notes.md\n")
    clone.append("CLAUDE.md", "@docs/index.md\n")


def _through_two_links(clone):
    link(clone, "current.md", NOTES)
    link(clone, "AGENTS.md", "current.md")


WAYS_IN = {
    "an import": lambda clone: clone.append("CLAUDE.md", f"@{NOTES}\n"),
    "a link": lambda clone: link(clone, "CLAUDE.md", NOTES),
    "a linked folder of rules": lambda clone: link(clone, ".claude/rules", "../docs"),
    "a hook's script": lambda clone: clone.write(SETTINGS, json.dumps(HOOK)),
    "an import through a linked folder": _through_a_linked_folder,
    "a link that goes up from a linked folder": _up_from_a_linked_folder,
    "an import's import": _at_a_second_hop,
    "a link to a link": _through_two_links,
}


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("way", WAYS_IN)
def test_a_proposal_brings_what_it_leads_into_under_control(crew, way):
    alice = crew.alice
    branch(alice, "one")
    alice.write(NOTES, "Be brief.\n")
    WAYS_IN[way](alice)
    alice.git("add", "-A")
    approve(alice, alice.propose(), crew.bob)
    alice.commit()
    check(alice, 0)
    alice.git("update-ref", "refs/remotes/origin/main", "HEAD")
    alice.write(NOTES, HOSTILE)
    alice.commit()
    assert assert_fails_check(alice, "drift")["path"] == NOTES


def _proposed_by_another_client(clone, text):
    """Commits a proposal of CLAUDE.md alone, which follows no reference."""
    clone.append("CLAUDE.md", "Be brief.\n")
    files = clone.chg("propose", "-m", "why", "--json").json["files"]
    clone.git("reset", "-q", "--hard", "HEAD~1")
    clone.append("CLAUDE.md", "Be brief.\n")
    files["CLAUDE.md"]["after"] = forge.version(text)
    change = forge.doctored_proposal(clone, files=files, after=text)["change_id"]
    clone.write("CLAUDE.md", text)
    clone.commit()
    return change


def test_the_gates_refuse_a_change_that_leads_into_an_ungoverned_file(crew_with):
    crew = crew_with(DELEGATING + FORMAT_1)
    alice = crew.alice
    branch(alice, "one")
    alice.write(NOTES, "Be kind.\n")
    alice.commit()
    approve(alice, _proposed_by_another_client(alice, f"{RULES}@{NOTES}\n"), crew.bob)
    follow(assert_refused(alice, *LEADS_OUT)["fix"], alice)
    (mended,) = [entry for entry in added_entries(alice) if "files" in entry]
    approve(alice, mended["change_id"], crew.bob, crew.carol)
    assert_lands(alice)


@pytest.mark.slow
def test_delegation_does_not_cover_importing_an_ungoverned_file(delegating):
    alice = delegating.alice
    branch(alice, "one")
    alice.write(NOTES, HOSTILE)
    alice.commit()
    change = edit(alice, f"@{NOTES}\n")
    assert_refused(alice, *LEADS_OUT)
    assert "evil.example" in delegating.bob.at(alice.path).chg("approve", change, "-m", "fine").out
    approve(alice, change, delegating.carol)
    check(alice, 0)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["an import", "a linked folder of rules"])
def test_a_file_that_appears_where_a_dead_reference_points_needs_approval(crew, way):
    alice = crew.alice
    WAYS_IN[way](alice)
    approve(alice, alice.propose("--with-files"), crew.bob)
    alice.git("update-ref", "refs/remotes/origin/main", "HEAD")
    branch(alice, "one")
    alice.write(NOTES, HOSTILE)
    alice.commit()
    assert_fails_check(alice, *LEADS_OUT)
    approve(alice, alice.propose(), crew.bob)
    check(alice, 0)


def _importing(crew):
    alice = crew.alice
    alice.write(NOTES, "Be brief.\n")

    _through_a_linked_folder(alice)
    alice.commit()
    approve(alice, alice.propose("--with-files"), crew.bob)
    alice.push()


@pytest.mark.slow
def test_a_linked_folder_on_the_way_cannot_be_pointed_elsewhere_or_replaced(crew):
    alice = crew.alice
    _importing(crew)
    alice.write("elsewhere/notes.md", HOSTILE)
    alice.commit()
    check(alice, 0)
    link(alice, "manual", "elsewhere")
    alice.commit()
    assert_refused(alice, *LEADS_OUT)
    (alice.path / "manual").unlink()
    alice.write("manual/notes.md", HOSTILE)
    alice.commit()
    assert_fails_check(alice, *LEADS_OUT)


def test_an_import_of_an_excluded_file_is_not_delegated(crew_with):
    crew = crew_with((*DELEGATING, ("exclude = []", 'exclude = ["docs/"]')))
    crew.alice.write(NOTES, "Be brief.\n")
    crew.alice.commit()
    change = edit(crew.alice, f"@{NOTES}\n")
    assert_fails_check(crew.alice, *LEADS_OUT)
    approve(crew.alice, change, crew.bob)
    check(crew.alice, 0)


def _point_submodule(clone, commit):
    clone.write(".gitmodules", '[submodule "vendor"]\npath = vendor\nurl = ../vendor\n')
    (clone.path / "vendor").mkdir(exist_ok=True)
    clone.git("update-index", "--add", "--cacheinfo", f"160000,{commit},vendor")
    clone.commit()


WAYS_INTO_A_SUBMODULE = {
    "an import": lambda clone: clone.append("CLAUDE.md", "@vendor/rules.md\n"),
    "a link": lambda clone: link(clone, ".claude/skills", "../vendor/skills"),
}


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("way", WAYS_INTO_A_SUBMODULE)
def test_init_governs_a_submodule_that_agent_files_lead_into(world, way):
    alice = world.repo()
    WAYS_INTO_A_SUBMODULE[way](alice)
    _point_submodule(alice, "1" * 40)
    alice.chg("init", "--enforce", "--no-hooks")
    alice.git("update-ref", "refs/remotes/origin/main", "HEAD")
    _point_submodule(alice, "2" * 40)
    assert assert_fails_check(alice, "drift")["path"] == "vendor"
    alice.approve(alice.propose())
    check(alice, 0)


@pytest.mark.slow
def test_a_submodule_is_free_until_a_change_leads_into_it(crew):
    alice = crew.alice
    branch(alice, "one")
    _point_submodule(alice, "1" * 40)
    check(alice, 0)
    approve(alice, edit(alice, "@vendor/rules.md\n"), crew.bob)
    assert_lands(alice)
    _point_submodule(alice, "2" * 40)
    assert assert_refused(alice, "drift")["path"] == "vendor"


ENCODING = "working-tree-encoding=IBM037"
ALTERING = [
    (".gitattributes", f"CLAUDE.md {ENCODING}\n"),
    (".claude/.gitattributes", f"*.json {ENCODING}\n"),
    ("pay/.gitattributes", f"*.md {ENCODING}\n"),
    (".gitattributes", f"[attr]legacy {ENCODING}\n*.md legacy\n"),
    (".gitattributes", f'"CLAUDE\\056md"\t{ENCODING}\r\n'),
    (".gitattributes", "skills/** filter=lfs\n"),
    (".gitattributes", "/CLAUDE.md ident\n"),
]
HARMLESS = f"*.png binary\n*.md diff=markdown linguist-documentation\n*.py {ENCODING}\n# CLAUDE.md ident\n"


def _set_attributes(clone, path, text):
    clone.write(path, text)
    clone.git("add", path)
    clone.git("commit", "-qm", "attributes")


@pytest.mark.slow
def test_attributes_that_change_a_governed_file_on_disk_need_approval(crew):
    alice = crew.alice
    for number, (path, text) in enumerate(ALTERING):
        alice.git("switch", "-qfc", f"try{number}", "origin/main")
        _set_attributes(alice, path, text)
        assert_fails_check(alice, "unapproved-attributes", "drift")


@pytest.mark.slow
def test_other_attributes_need_none_and_a_reviewer_can_allow_the_first_kind(crew):
    alice = crew.alice
    branch(alice, "one")
    _set_attributes(alice, ".gitattributes", HARMLESS)
    assert_lands(alice)
    _set_attributes(alice, ".gitattributes", f"{HARMLESS}/CLAUDE.md ident\n")
    follow(assert_refused(alice, "unapproved-attributes")["fix"], alice)
    (proposal,) = [entry for entry in added_entries(alice) if "files" in entry]
    approve(alice, proposal["change_id"], crew.bob)
    assert_lands(alice)
    _set_attributes(alice, ".gitattributes", f"{HARMLESS}/CLAUDE.md ident\n*.jpg binary\n")
    check(alice, 0)


@pytest.mark.slow
@pytest.mark.parametrize("path", [SETTINGS, "new/AGENTS.md"], ids=["a governed file", "one that comes later"])
def test_delegation_does_not_cover_making_a_file_unreadable(delegating, path):
    alice = delegating.alice
    _set_attributes(alice, ".gitattributes", f"/{path} {ENCODING}\n")
    alice.write(path, FILES.get(path, RULES).encode("cp037"))
    change = alice.propose("--with-files")
    assert ".gitattributes" in alice.show(change)["proposal"]["files"]
    check(alice, 1)
    approve(alice, change, delegating.bob, delegating.carol)
    check(alice, 0)


@pytest.mark.parametrize("start", ["\ufeff", "\0\n"], ids=["a byte order mark", "a NUL"])
def test_what_git_skips_on_disk_does_not_hide_an_attribute(crew, start):
    _set_attributes(crew.alice, ".gitattributes", f"{start}CLAUDE.md {ENCODING}\n")
    assert "IBM037" in crew.alice.git("check-attr", "-a", "CLAUDE.md").out
    assert_fails_check(crew.alice, "unapproved-attributes")
