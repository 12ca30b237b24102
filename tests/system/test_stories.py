"""What differs most between systems, through real git: line ends, names, the editor and the hooks."""

from tests.support.hooks import commit_file


def test_a_change_lands_from_a_clone_with_windows_line_ends(team):
    alice = team.world.clone("crlf", "--config", "core.autocrlf=true", person="alice")
    assert "\r\n" in alice.read("CLAUDE.md")
    alice.append("CLAUDE.md", "Be kind.\r\n")
    alice.land(team.bob)
    alice.push()
    team.bob.pull()
    assert team.bob.read("CLAUDE.md").endswith("small.\nBe kind.\n")
    assert alice.verify("--strict")["ok"] and team.bob.verify("--strict")["ok"]


def test_hooks_guard_a_clone_and_have_unix_line_ends(solo, real_hooks):
    solo.chg("hooks", "install")
    assert "\r" not in solo.read(".git/hooks/pre-commit")
    commit_file(solo)
    solo.entry_files()[0].unlink()
    assert "record-missing" in solo.git("commit", "-am", "drop", code=1).codes


def test_names_and_words_outside_ascii_are_kept(solo):
    path = ".claude/commands/привет 漢字.md"
    solo.write(path, "Say “hello”.\n")
    change = solo.at(".claude").propose("commands", why="Grüße")
    shown = solo.chg("show", change).out
    assert path in shown and "Grüße" in shown and "“hello”" in shown and "\r" not in shown


def test_the_reason_is_asked_for_in_gits_editor(solo):
    solo.append("CLAUDE.md", "Be kind.\n")
    change = solo.chg("propose", "--json", env={"GIT_EDITOR": "echo Kindness >"}).json["change_id"]
    assert "Kindness" in solo.chg("show", change).out


def test_doctor_finds_no_problem_in_a_new_ledger(solo):
    solo.chg("hooks", "install")
    assert solo.chg("doctor", "--json").json["ok"]
