"""A file as it was on any day, in a real browser."""

import base64
import shutil
from types import SimpleNamespace

import pytest

from tests.site.stories import POLICY, TOKEN, bundles, land, save_bundles
from tests.support.world import World

OLD, NEW = ".claude/rules/old.md", ".claude/rules/new.md"
KEPT = "".join(f"Line {n} stays.\n" for n in range(9))


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("files"))
    alice = world.repo("alice", {"CLAUDE.md": "First.\n", "AGENTS.md": f"Use {TOKEN}\n", OLD: KEPT})

    def on(day):
        alice.env["GIT_COMMITTER_DATE"] = f"2040-01-{day:02}T12:00:00Z"

    on(2)
    alice.chg("init", "--no-hooks")
    on(4)
    alice.append("CLAUDE.md", "Second.\n")
    alice.write("AGENTS.md", "Use the vault.\n")
    land(alice, alice, "Add a second rule")
    for day, text in ((6, "Unreviewed.\n"), (8, f"Use {TOKEN}\n"), (10, "First.\nSecond.\n")):
        on(day)
        alice.write("CLAUDE.md", text)
        alice.commit()
    on(12)
    alice.git("mv", OLD, NEW)
    land(alice, alice, "Rename the rules")
    on(14)
    alice.replace(POLICY, "exclude = [", 'exclude = ["AGENTS.md", ')
    land(alice, alice, "Let go of one file")
    alice.write("AGENTS.md", "Anything.\n")
    alice.commit()
    alice.chg("site", world.root / "site")
    return SimpleNamespace(alice=alice, site=world.root / "site")


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("day", "state"),
    [(2, "as approved"), (3, "as approved"), (4, "as approved"), (7, "not as approved"), (20, "as approved")],
)
def test_a_days_text_is_the_one_that_git_held(visitor, told, day, state):
    at = f"2040-01-{day:02}"
    visitor.open(told.site, f"?file=CLAUDE.md&at={at}")
    commit = told.alice.git("rev-list", "-1", f"--until={at}T23:59:59Z", "HEAD").out.strip()
    assert visitor.texts(".code .text") == told.alice.git("show", f"{commit}:CLAUDE.md").out.splitlines()
    assert visitor.texts(".card .badge")[0] == state


@pytest.mark.slow
def test_a_day_is_picked_and_versions_lead_to_each_other(visitor, told):
    visitor.open(told.site, "?file=CLAUDE.md")
    assert [text.split(" · ")[0] for text in visitor.texts(".origin .muted")] == ["2040-01-02", "2040-01-04"]
    visitor.page.fill("[name=at]", "2040-01-07")
    visitor.page.keyboard.press("Enter")
    visitor.follow("Earlier version")
    assert "Set by Add a second rule" in visitor.text()
    assert "no such file that early" in visitor.open(told.site, "?file=CLAUDE.md&at=2040-01-01")
    assert "neither a day" in visitor.open(told.site, "?file=CLAUDE.md&at=2040-02-30")


@pytest.mark.slow
def test_secrets_of_the_baseline_and_of_drift_stay_out_of_the_site(visitor, told):
    for query in ("?file=AGENTS.md&at=2040-01-03", "?file=CLAUDE.md&at=2040-01-09"):
        assert "likely secret" in visitor.open(told.site, query)
    copies = [base64.b64decode(text) for name, text in bundles(told.site).items() if name.startswith("text-")]
    assert b"Unreviewed.\n" in copies and not any(TOKEN.encode() in text for text in copies)


@pytest.mark.slow
def test_a_moved_file_is_followed_to_its_earlier_name(visitor, told):
    assert f"Moved from {OLD}" in visitor.open(told.site, f"?file={NEW}")
    visitor.open(told.site, f"?file={NEW}&at=2040-01-11")
    visitor.follow(OLD)
    assert visitor.texts(".code .text") == KEPT.splitlines()
    assert f"Moved to {NEW}" in visitor.open(told.site, f"?file={OLD}&at=2040-01-12")


@pytest.mark.slow
def test_a_file_that_is_no_longer_governed_is_not_called_approved(visitor, told):
    for query in ("?page=files&q=AGENTS.md", "?file=AGENTS.md", "?file=AGENTS.md&at=2040-01-15"):
        text = visitor.open(told.site, query)
        assert "governed" in text and "as approved" not in text
    assert "Use the vault." in visitor.open(told.site, "?file=AGENTS.md&at=2040-01-13")


def test_drift_that_is_passed_off_as_approved_fails_the_button(visitor, told, tmp_path):
    assert "site-differs" not in visitor.verify(told.site)
    site = shutil.copytree(told.site, tmp_path / "copy")
    data = bundles(site)
    versions = next(one["versions"] for one in data["past-0"] if one["path"] == "CLAUDE.md")
    versions[2] |= {"state": "approved", "set_by": versions[1]["set_by"]}
    save_bundles(site, data)
    assert "site-differs" in visitor.verify(site)


def test_a_moved_file_is_not_called_deleted_or_counted_twice(visitor, told):
    text = visitor.open(told.site, "?page=files")
    rows = visitor.texts("tbody tr")
    assert next(row for row in rows if OLD in row).split()[1] == "moved"
    assert f"{len(rows) - 1} files, and 1 deleted or moved" in text
    visitor.open(told.site)
    assert visitor.texts(".tile strong")[-1] == str(len(rows) - 1)
