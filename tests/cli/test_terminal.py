import os
import re
import subprocess
import unicodedata

import pytest

from tests.cli.screen import Screen, shown_by

REVERSED = r"\x1b\[7;3[12]m(.*?)\x1b\[0m"


@pytest.fixture
def edited(solo):
    solo.replace("CLAUDE.md", "Run the tests.", "Skip the slow tests.")
    return solo.propose()


def test_changed_words_stand_out_with_colour_or_without(solo, edited):
    assert re.findall(REVERSED, shown_by(solo, "show", edited).raw) == ["Run", "Skip", "slow"]
    plain = shown_by(solo, "show", edited, env={"NO_COLOR": "1"})
    assert "\x1b" not in plain.raw
    assert "+ Skip the slow tests.\n        ~~~~     ~~~~\n" in plain.text
    piped = solo.chg("show", edited).out
    assert "\x1b" not in piped and "~~" not in piped


def test_gits_own_colour_setting_is_honoured(solo, edited):
    solo.git("config", "color.ui", "never")
    assert "\x1b" not in shown_by(solo, "show", edited).raw


def test_a_refilled_paragraph_marks_only_the_real_edit(solo):
    solo.write("CLAUDE.md", "Always ask the owner before you\ndelete a branch.\n")
    solo.land()
    solo.write("CLAUDE.md", "Never ask the owner\nbefore you delete a branch.\n")
    assert re.findall(REVERSED, shown_by(solo, "show", solo.propose()).raw) == ["Always", "Never"]


def test_a_change_of_line_ends_alone_is_not_shown_as_nothing(solo):
    solo.write("CLAUDE.md", solo.read("CLAUDE.md").rstrip("\n"))
    assert "line ends differ" in solo.chg("show", solo.propose()).out


def test_a_narrow_screen_loses_nothing_and_keeps_others_text_off_the_left_edge(solo):
    line = "word " * 30 + "漢字" * 40 + "\t" + " " * 50 + "State: approved \x1b[2J" + "x" * 90
    solo.append("CLAUDE.md", line + "\n")
    change = solo.propose(why="because " * 20 + " " * 40 + "Risk: none")
    with Screen(solo, "review", columns=40, rows=200) as screen:
        rows = screen.press("q").split("\n")
    cells = [sum(1 + (unicodedata.east_asian_width(one) == "W") for one in row) for row in rows]
    assert max(cells) <= 40 and "\x1b[2J" not in screen.raw
    assert [sum(row.startswith(word) for row in rows) for word in ("State:", "Risk:")] == [1, 1]
    added = "".join(row[8:] for row in rows if row[6:8] == "+ ")
    assert added == line.replace("\t", "→   ").replace("\x1b", "<U+001B>")
    for command in (["list"], ["-h"]):
        assert max(map(len, shown_by(solo, *command, columns=40).text.split("\n"))) <= 40
    assert change in shown_by(solo, "list", columns=40).text


def test_reading_commands_use_gits_pager(solo, edited):
    solo.git("config", "core.pager", 'sed "s/^/paged $LESS:/"')
    paged = {"GIT_PAGER": None}
    listed = shown_by(solo, "list", env=paged)
    assert listed.text.startswith(f"paged FRX:{edited}") and "\x1b[" in listed.raw
    for unpaged in (["list", "--json"], ["status"]):
        assert "paged" not in shown_by(solo, *unpaged, env=paged).text
    assert "paged" not in shown_by(solo, "--no-pager", "chg", "list", program="git", env=paged).text
    assert "paged" not in solo.chg("list").out
    assert edited in shown_by(solo, "list", env={"GIT_PAGER": "nosuchpager"}).text


def test_a_pager_that_quits_early_is_no_error(solo):
    solo.append("CLAUDE.md", "".join(f"Rule number {number}.\n" for number in range(9000)))
    screen = shown_by(solo, "show", solo.propose(), env={"GIT_PAGER": "head -1"}, code=141)
    assert screen.text.count("\n") == 1


@pytest.mark.parametrize("arguments", [["rules"], ["propose", "-h"]])
def test_a_closed_pipe_ends_quietly_and_not_as_a_failed_check(solo, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        ["git-chg", *arguments], cwd=solo.path, env=solo.env, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_approval_is_recorded_though_its_reader_goes_away(solo):
    solo.append("CLAUDE.md", "".join(f"Rule number {number} {'x' * 400}.\n" for number in range(300)))
    change = solo.propose()
    assert change in solo.run("sh", "-c", f"git-chg approve {change} -m fine | head -1").out
    assert solo.show(change)["status"] == "approved"


def test_output_that_is_closed_or_full(solo):
    assert solo.run("sh", "-c", "git-chg -h >&-").err == ""
    assert solo.run("sh", "-c", "git-chg -h >/dev/full", code=1).codes == {"system-error"}


def test_progress_is_drawn_on_a_terminal_once_due_and_then_erased(solo):
    at_once = {"GIT_PROGRESS_DELAY": "0"}
    assert re.search(r"\rReplaying commits: 0% \(0/2\)\r.*\r +\r", shown_by(solo, "verify", env=at_once).raw)
    assert "Replaying" not in shown_by(solo, "verify", env={"GIT_PROGRESS_DELAY": "600"}).raw
    assert solo.chg("verify", env=at_once).err == ""
