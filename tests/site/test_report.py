import csv
import io

import pytest
from markdown_it import MarkdownIt

from tests.site.stories import land


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def commit_at(clone, time):
    clone.git("commit", "-qam", "edit", env={"GIT_COMMITTER_DATE": time})


def land_at(clone, time):
    """Every commit so far is dated so, since a landing cannot be older than the commits before it."""
    clone.append("CLAUDE.md", f"Note {time}.\n")
    change = clone.chg("propose", "-m", "why", "--json", env={"GIT_COMMITTER_DATE": time}).json["change_id"]
    clone.chg("approve", change, "-m", "fine", env={"GIT_COMMITTER_DATE": time})
    commit_at(clone, time)
    return change


def listed(clone, *period):
    return [one["change_id"] for one in clone.chg("report", *period, "--json").json["landings"]]


def test_each_landing_and_drift_is_set_apart(story):
    listed = rows_of(story.alice.chg("report", "--format", "csv").out)
    listed = [row for row in listed if row["category"] not in ("rejection", "reviewer", "verdict")]
    admissions = [row["category"] for row in listed if row["notes"].startswith("admits")]
    assert sorted(admissions) == ["delegated", "delegated", "reviewed"]
    rows = {row["category"]: row for row in listed if not row["notes"].startswith("admits")}
    assert {category: row["change_id"] for category, row in rows.items()} == {
        "self-approved": story.self_approved,
        "delegated": story.delegated,
        "reviewed": story.reviewed,
        "drift": "",
        "waiting": story.waiting,
    }
    del rows["waiting"]
    reviewed = [rows["reviewed"][name] for name in ("proposer", "approvers", "risk_level", "commit")]
    assert reviewed == [
        story.alice.email,
        story.bob.email,
        "high",
        story.alice.show(story.reviewed)["landed"],
    ]
    assert (rows["delegated"]["approvers"], rows["delegated"]["delegated_by"]) == ("", story.alice.email)
    assert rows["drift"]["commit"] == story.drifted
    sections = {part.partition("\n")[0]: part for part in story.alice.chg("report").out.split("\n## ")}
    for title in ("Self-approved", "Delegated", "Reviewed", "Drift"):
        assert [one for one, row in rows.items() if row["commit"] in sections[title]] == [title.lower()]


@pytest.mark.slow
def test_the_period_is_whole_days_in_utc_and_backdating_does_not_hide_a_landing(solo):
    march = land_at(solo, "2090-03-31T23:59:59Z")
    april = land_at(solo, "2090-03-31T20:00:00-0500")
    backdated = land_at(solo, "2080-01-01T00:00:00Z")
    assert listed(solo, "--since", "2090-03-31", "--until", "31 March 2090") == [march]
    report = solo.chg("report", "--since", "2090/04/01", "--json").json
    assert [(one["change_id"], bool(one["notes"])) for one in report["landings"]] == [
        (april, False),
        (backdated, True),
    ]
    assert report["landings_outside_period"] == 1


def test_drift_is_listed_in_every_period_that_it_touches(solo):
    solo.append("CLAUDE.md", "Unapproved.\n")
    commit_at(solo, "2090-02-01T00:00:00Z")
    assert solo.chg("report", "--until", "2090-01-31", "--json").json["drift"] == []
    later = rows_of(solo.chg("report", "--since", "2091-01-01", "--format", "csv").out)
    assert [row["category"] for row in later] == ["drift", "problem", "reviewer", "verdict"]
    assert "**FAILED**" in solo.chg("report").out


def test_a_change_on_an_unprotected_branch_has_not_landed(solo):
    solo.git("switch", "-qc", "side")
    solo.append("CLAUDE.md", "Be kind.\n")
    change = solo.propose()
    solo.approve(change)
    assert listed(solo) == []
    solo.git("fetch", "-q", ".", "side:main")
    assert listed(solo, "--rev", "main") == [change]


@pytest.mark.parametrize(
    ("period", "code"),
    [
        (("--since", "some time ago"), "bad-date"),
        (("--until", "03/04/2026"), "ambiguous-date"),
        (("--since", "2026-02-01", "--until", "2026-01-01"), "bad-period"),
    ],
)
def test_an_unusable_period_is_refused(solo, period, code):
    assert solo.chg("report", *period, code=2).codes == {code}


def test_hostile_text_stays_text(solo, tmp_path):
    why = '=cmd|"/c calc"!A1;+1\t@x\n<img src=x> [é](http://a.example) \x1b[2J'
    solo.append("CLAUDE.md", "Be kind.\n")
    land(solo, solo, why, "--agent", "-2+3")
    solo.chg("report", "--out", tmp_path / "audit.CSV")
    row, *_ = rows_of((tmp_path / "audit.CSV").read_text("utf-8-sig"))
    assert row["agent"] == "'-2+3"
    assert row["rationale"] == """'=cmd|"/c calc"!A1;'+1\t'@x <img src=x> [é](http://a.example) <U+001B>[2J"""
    html = MarkdownIt().enable("table").render(solo.chg("report").out)
    assert "<img" not in html and "<a " not in html
    assert "<td>=cmd|&quot;/c calc" in html


@pytest.mark.slow
def test_approvals_are_those_that_counted_with_their_times_and_reasons(team):
    alice, bob = team.alice, team.bob.at(team.alice.path)
    alice.append("CLAUDE.md", "Be kind.\n")
    change = alice.propose()
    bob.chg("request-changes", change, "-m", "Too vague")
    counted = bob.chg("approve", change, "-m", "Clear enough", "--json").json
    alice.chg("apply", change)
    bob.chg("approve", change, "-m", "An afterthought")
    report = alice.chg("report", "--json").json
    (approval,) = report["landings"][0]["approvals"]
    assert (approval["entry_hash"], approval["time"]) == (counted["entry_hash"], counted["decided_at"])
    assert [(one["decision"], one["outcome"]) for one in report["rejections"]] == [
        ("needs_changes", "landed")
    ]
    row = rows_of(alice.chg("report", "--format", "csv").out)[0]
    assert (row["approved_at"], row["approval_reasons"]) == (approval["time"], f"{bob.email}: Clear enough")
    text = alice.chg("report").out
    assert "Clear enough" in text and "Too vague" in text and "afterthought" not in text


def test_a_rejection_on_an_unmerged_branch_is_listed(team):
    alice, bob = team.alice, team.bob.at(team.alice.path)
    alice.git("switch", "-qc", "side")
    alice.append("CLAUDE.md", "Be rude.\n")
    change = alice.propose()
    bob.chg("reject", change, "-m", "=No <b>")
    alice.git("switch", "-q", "main")
    (row,) = [one for one in rows_of(alice.chg("report", "--format", "csv").out) if one["change_id"]]
    assert [row[name] for name in ("category", "change_id", "reviewer", "rationale", "notes")] == [
        *("rejection", change, bob.email, "'=No <b>", "rejected, now rejected")
    ]
    assert "<b>" not in MarkdownIt().enable("table").render(alice.chg("report").out)
    assert alice.chg("report", "--since", "2090-01-01", "--json").json["rejections"] == []


@pytest.mark.slow
def test_reviewers_come_and_go(team):
    alice = team.alice
    alice.env["GIT_COMMITTER_DATE"] = "2090-01-10T00:00:00Z"
    carol = team.add_reviewer("carol")
    alice.env["GIT_COMMITTER_DATE"] = "2090-02-10T00:00:00Z"
    alice.chg("signer", "remove", team.bob.email)
    removal = alice.land(carol, team.bob)

    def terms(*period):
        found = alice.chg("report", *period, "--json").json["reviewers"]
        return {one["reviewer"].partition("@")[0]: one for one in found}

    assert list(terms()) == ["alice", "bob", "carol"]
    assert (terms()["bob"]["until_at"], terms()["bob"]["ended_by"]) == ("2090-02-10T00:00:00Z", removal)
    assert terms()["carol"]["since_at"] == "2090-01-10T00:00:00Z"
    assert list(terms("--until", "2090-01-09")) == ["alice", "bob"]
    assert list(terms("--since", "2090-02-11")) == ["alice", "carol"]

    alice.chg("recover", "--new-root", "-m", "All keys are lost")
    after = terms()
    assert after["carol"]["until"] == alice.head() and after["alice"]["until"] is None
    assert "new root" in alice.chg("report").out.partition("## Reviewers")[2]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("url", "remote"),
    [
        ("https://bot:hunter2@example.com:8443/acme/shop.git/", "example.com/acme/shop"),
        ("https://bot:hun/t@er2@example.com/acme/shop?token=hunter2", "example.com/acme/shop"),
        ("git@example.com:acme/shop.git", "example.com/acme/shop"),
        ("ssh://git@example.com:22/acme/team/shop", "example.com/acme/team/shop"),
        ("https://example.com/acme/shop?token=a@hunter2/x", None),
        ("ext::helper --password hunter2", None),
        ("../server.git", None),
        ("C:/repos/server", None),
    ],
)
def test_the_repository_has_its_real_name_and_no_credentials(solo, url, remote):
    audit = solo.world.clone("audit", source="alice")
    audit.git("remote", "set-url", "origin", url)
    report = audit.chg("report", "--json").json
    name = remote.partition("/")[2] if remote else "alice"
    assert (report["repository"], report["remote"]) == (name, remote)
    assert audit.chg("report").out.startswith(f"# Change report: {name}\n")
    assert rows_of(audit.chg("report", "--format", "csv").out)[0]["repository"] == name
